//! The HTTP API: a thin adapter from routes to [`kith_service::Kith`].

mod body;
mod error;
mod generators;
mod metrics;
mod openapi;
mod origin;
mod overload;
mod reply;
mod request;
mod routes;
mod stream;

use axum::{
    Json, Router,
    extract::{MatchedPath, Request, State},
    http::StatusCode,
    middleware::{self, Next},
    response::Response,
    routing::get,
};
use kith_service::Kith;
pub use openapi::openapi;

/// The routes that stay on while people are switched off: the audit trail, and erasure.
const ALWAYS_ON: [&str; 9] = [
    "/v1/spaces",
    "/v1/verify",
    "/v1/events",
    "/v1/replay",
    "/v1/diff",
    "/v1/checkpoint",
    "/v1/erasures",
    "/v1/people/operations/{id}",
    "/v1/people/operations/{id}/records",
];

async fn switched_off(
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response, error::ApiError> {
    if !ALWAYS_ON.contains(&route.as_str()) {
        let message = "the operator has switched people off; what is stored is kept";
        return Err(error::ApiError::new(StatusCode::NOT_FOUND, "people_disabled", message));
    }
    Ok(next.run(request).await)
}

/// Lets a request through to another adapter, with its [`kith_service::Caller`] as an extension.
async fn authenticated(
    State(kith): State<Kith>,
    mut request: Request,
    next: Next,
) -> Result<Response, error::ApiError> {
    origin::check(request.headers())?;
    let caller = request::caller(request.headers(), &kith).await?;
    kith.note_request(false);
    let _turn = kith.admit(&caller).await?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

/// `guarded` has the routes of other adapters that need a token.
pub fn router(kith: Kith, people_enabled: bool, guarded: Router<Kith>) -> Router {
    let document = std::sync::Arc::new(openapi());
    let api = Router::from(routes::all())
        .merge(guarded.route_layer(middleware::from_fn_with_state(kith.clone(), authenticated)));
    let api =
        api.route_layer(middleware::from_fn_with_state(overload::Room::default(), overload::shed));
    if people_enabled { api } else { api.route_layer(middleware::from_fn(switched_off)) }
        .route("/metrics", get(metrics::serve))
        .route("/healthz", get(health))
        .route("/openapi.json", get(async move || Json(document)))
        // The default fallback, and the layer around it, would be lost in a merge with another router.
        .fallback(async || StatusCode::NOT_FOUND)
        .layer(middleware::from_fn(reply::finish))
        .with_state(kith)
}

async fn health(State(kith): State<Kith>) -> Result<Json<serde_json::Value>, error::ApiError> {
    kith.check_health().await?;
    Ok(Json(serde_json::json!({ "status": "ok" })))
}
