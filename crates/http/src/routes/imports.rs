//! The routes that upload a file, import it, and follow, cancel or resume the import.

use axum::{
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode},
};
use kith_projections::answer::Import;
use kith_service::{Kith, NewUploadImport, Paged, Upload};
use utoipa_axum::routes;

use super::Routes;
use crate::{
    reply::{Reply, ok, with_status},
    request::{List, NoParams, PageParams, Read, Write, authenticate, idempotency_key},
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(upload))
        .routes(routes!(list_imports, create_import))
        .routes(routes!(get_import))
        .routes(routes!(cancel_import))
        .routes(routes!(resume_import))
}

/// Upload a file to import, as the whole body. Like all import routes it also needs `sources.read`.
#[utoipa::path(post, path = "/v1/people/imports/uploads", request_body(content = String, content_type = "application/octet-stream"), responses((status = 201, body = Upload)))]
async fn upload(State(kith): State<Kith>, headers: HeaderMap, body: Body) -> Reply {
    let caller = authenticate(&headers, &kith).await?;
    let key = idempotency_key(&headers)?;
    with_status(
        StatusCode::CREATED,
        kith.imports.upload(&caller, &key, body.into_data_stream()).await,
    )
}

/// Preview or start the import of an upload. Only the owner can.
#[utoipa::path(post, path = "/v1/people/imports", request_body = NewUploadImport, responses((status = 201, body = Import)))]
async fn create_import(write: Write<NewUploadImport>) -> Reply {
    with_status(
        StatusCode::CREATED,
        write.kith.imports.import_upload(&write.caller, write.idempotency, write.body).await,
    )
}

/// List imports, newest first.
#[utoipa::path(get, path = "/v1/people/imports", params(PageParams), responses((status = 200, body = Paged<Import>)))]
async fn list_imports(List(read, listing): List) -> Reply {
    ok(read.kith.imports.imports(&read.caller, &listing).await)
}

/// Read an import, with its progress.
#[utoipa::path(get, path = "/v1/people/imports/{id}", responses((status = 200, body = Import)))]
async fn get_import(read: Read) -> Reply {
    ok(read.kith.imports.import(&read.caller, &read.moment, read.id()).await)
}

/// Stop an import. What it has brought stays.
#[utoipa::path(post, path = "/v1/people/imports/{id}/cancel", responses((status = 200, body = Import)))]
async fn cancel_import(write: Write<NoParams>) -> Reply {
    ok(write.kith.imports.cancel_import(&write.caller, Some(write.idempotency), write.id).await)
}

/// Start a previewed import, or go on with one that was cancelled or failed.
#[utoipa::path(post, path = "/v1/people/imports/{id}/resume", responses((status = 200, body = Import)))]
async fn resume_import(write: Write<NoParams>) -> Reply {
    ok(write
        .kith
        .imports
        .resume_import(&write.caller, Some(write.idempotency), write.id, false)
        .await)
}
