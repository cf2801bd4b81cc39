//! The routes under `/v1`, in one module for each subject.
//!
//! A handler's name, its `///` comment and its `#[utoipa::path]` attribute go into the OpenAPI
//! document. To add a route, write its handler and list it in its module's `routes` function.

mod assertions;
mod audit;
mod erasure;
mod identity;
mod imports;
mod interactions;
mod notes;
mod organizations;
mod people;
mod promotions;
mod recall;
mod rooms;
mod sources;

use axum::http::StatusCode;
use kith_domain::command::{Batch, Command};
use kith_projections::answer::BatchResults;
use kith_service::Kith;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{reply::Reply, request::Write};

type Routes = OpenApiRouter<Kith>;

/// Every route under `/v1`.
pub fn all() -> Routes {
    Routes::new()
        .merge(people::routes())
        .merge(assertions::routes())
        .merge(erasure::routes())
        .merge(identity::routes())
        .merge(imports::routes())
        .merge(interactions::routes())
        .merge(notes::routes())
        .merge(organizations::routes())
        .merge(promotions::routes())
        .merge(recall::routes())
        .merge(rooms::routes())
        .merge(sources::routes())
        .merge(audit::routes())
        .routes(routes!(batch))
}

/// Make up to 1,000 writes, all or none.
#[utoipa::path(post, path = "/v1/batch", request_body = Batch, responses((status = 200, body = BatchResults)))]
async fn batch(write: Write<Batch>) -> Reply {
    write.submit(StatusCode::OK, Command::Batch).await
}
