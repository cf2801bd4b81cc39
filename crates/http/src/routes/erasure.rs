//! Erasure and readmission.

use axum::http::StatusCode;
use kith_domain::{
    Refusal,
    command::{Command, ErasureRequest, ErasureTarget, NewReadmission},
    record::TargetKind,
};
use kith_projections::answer::{Operation, Readmission};
use kith_service::{Doomed, Paged};
use utoipa_axum::routes;

use super::Routes;
use crate::{
    reply::{Reply, ok},
    request::{List, PageParams, Write},
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(forget_person))
        .routes(routes!(list_erasures, erase))
        .routes(routes!(list_previewed_records))
        .routes(routes!(readmit))
}

/// Preview forgetting a person, or apply the preview. Only the owner can.
#[utoipa::path(post, path = "/v1/people/{id}/forget", request_body = ErasureRequest, responses((status = 200, body = Operation)))]
async fn forget_person(mut write: Write<ErasureRequest>) -> Reply {
    let person = ErasureTarget { kind: TargetKind::Person, id: write.id.to_string() };
    if write.body.target.replace(person).is_some() {
        return Err(Refusal::invalid("target", "is set by the path").into());
    }
    erase(write).await
}

/// Preview any erasure, or apply the preview. Only the owner can.
#[utoipa::path(post, path = "/v1/erasures", request_body = ErasureRequest, responses((status = 200, body = Operation)))]
async fn erase(write: Write<ErasureRequest>) -> Reply {
    write.submit(StatusCode::OK, Command::Erase).await
}

/// List the erasures that have begun, newest first.
#[utoipa::path(get, path = "/v1/erasures", params(PageParams), responses((status = 200, body = Paged<Operation>)))]
async fn list_erasures(List(read, listing): List) -> Reply {
    ok(read.kith.erasures(&read.caller, &listing).await)
}

/// List each revision that the preview of an erasure would erase.
#[utoipa::path(get, path = "/v1/people/operations/{id}/records", params(PageParams), responses((status = 200, body = Paged<Doomed>)))]
async fn list_previewed_records(List(read, listing): List) -> Reply {
    ok(read.kith.doomed(&read.caller, &listing, read.id()).await)
}

/// Allow what was erased to be learned again. Only the owner can.
#[utoipa::path(post, path = "/v1/readmissions", request_body = NewReadmission, responses((status = 201, body = Readmission)))]
async fn readmit(write: Write<NewReadmission>) -> Reply {
    write.submit(StatusCode::CREATED, Command::Readmit).await
}
