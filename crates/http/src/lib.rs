//! The HTTP API: a thin adapter from routes to [`kith_service::Kith`].

mod body;
mod error;
mod openapi;
mod reply;
mod request;
mod routes;

use axum::{Json, Router, extract::State, middleware, routing::get};
use kith_service::Kith;
pub use openapi::openapi;

pub fn router(kith: Kith) -> Router {
    let document = std::sync::Arc::new(openapi());
    Router::from(routes::all())
        .route("/healthz", get(health))
        .route("/openapi.json", get(async move || Json(document)))
        .layer(middleware::from_fn(reply::finish))
        .with_state(kith)
}

async fn health(State(kith): State<Kith>) -> Result<Json<serde_json::Value>, error::ApiError> {
    kith.check_health().await?;
    Ok(Json(serde_json::json!({ "status": "ok" })))
}
