//! The routes that preview and apply erasures, and that let what was erased be learned again.

use axum::http::StatusCode;
use kith_domain::{
    Id, Refusal,
    command::{Command, ErasureRequest, ErasureTarget, NewReadmission, Phase},
    record::{Choices, TargetKind},
};
use kith_projections::answer::{Operation, Readmission};
use kith_service::{Doomed, Paged};
use serde::Deserialize;
use utoipa::ToSchema;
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

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ErasureRequest)]
struct ErasureBody {
    phase: Phase,
    /// For a preview, unless the path names a person.
    target: Option<ErasureTarget>,
    /// For a person: also erase every message that is linked to them, or has their full name or address.
    with_sources: Option<bool>,
    /// For a person: also erase these records, which an earlier preview offered.
    #[serde(default)]
    #[schema(max_items = 1000)]
    also: Vec<Id>,
    /// For a person: also forget those who are known only from the messages that go.
    with_companions: Option<bool>,
    /// For a person: blank the names of files, folders and conversations that may name them.
    blank_labels: Option<bool>,
    /// The preview to apply.
    operation_id: Option<Id>,
}

impl ErasureBody {
    fn into_command(self) -> Command {
        let ErasureBody { phase, target, with_sources, operation_id, .. } = self;
        let choices = Choices {
            also: self.also,
            with_companions: self.with_companions.unwrap_or_default(),
            blank_labels: self.blank_labels.unwrap_or_default(),
        };
        Command::EraseWith(ErasureRequest { phase, target, with_sources, operation_id }, choices)
    }
}

/// Preview forgetting a person, or apply the preview. Only the owner can.
#[utoipa::path(post, path = "/v1/people/{id}/forget", request_body = ErasureBody, responses((status = 200, body = Operation)))]
async fn forget_person(mut write: Write<ErasureBody>) -> Reply {
    let person = ErasureTarget { kind: TargetKind::Person, id: write.id.to_string() };
    if write.body.target.replace(person).is_some() {
        return Err(Refusal::invalid("target", "is set by the path").into());
    }
    erase(write).await
}

/// Preview any erasure, or apply the preview. Only the owner can.
#[utoipa::path(post, path = "/v1/erasures", request_body = ErasureBody, responses((status = 200, body = Operation)))]
async fn erase(write: Write<ErasureBody>) -> Reply {
    write.submit(StatusCode::OK, ErasureBody::into_command).await
}

/// List the erasures that have begun, newest first.
#[utoipa::path(get, path = "/v1/erasures", params(PageParams), responses((status = 200, body = Paged<Operation>)))]
async fn list_erasures(List(read, listing): List) -> Reply {
    ok(read.kith.erasure.erasures(&read.caller, &listing).await)
}

/// List each revision that the preview of an erasure would erase.
#[utoipa::path(get, path = "/v1/people/operations/{id}/records", params(PageParams), responses((status = 200, body = Paged<Doomed>)))]
async fn list_previewed_records(List(read, listing): List) -> Reply {
    ok(read.kith.erasure.doomed(&read.caller, &listing, read.id()).await)
}

/// Allow what was erased to be learned again. Only the owner can.
#[utoipa::path(post, path = "/v1/readmissions", request_body = NewReadmission, responses((status = 201, body = Readmission)))]
async fn readmit(write: Write<NewReadmission>) -> Reply {
    write.submit(StatusCode::CREATED, Command::Readmit).await
}
