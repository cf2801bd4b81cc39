//! The routes that record and correct interactions, and list a person's history of them.

use axum::http::StatusCode;
use kith_domain::{
    command::{Command, InteractionCorrection, InteractionFields},
    record::{Channel, InteractionKind, Role},
};
use kith_projections::{answer::Interaction, query::HistoryFilter};
use kith_service::History;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use crate::{
    reply::{Reply, ok},
    request::{List, PageParams, Read, Write, parse_param},
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_interaction))
        .routes(routes!(get_interaction))
        .routes(routes!(correct_interaction))
        .routes(routes!(list_history))
}

/// Record an interaction.
#[utoipa::path(post, path = "/v1/interactions", request_body = InteractionFields, responses((status = 201, body = Interaction)))]
async fn create_interaction(write: Write<InteractionFields>) -> Reply {
    write.submit(StatusCode::CREATED, Command::CreateInteraction).await
}

/// Read an interaction.
#[utoipa::path(get, path = "/v1/interactions/{id}", responses((status = 200, body = Interaction)))]
async fn get_interaction(read: Read) -> Reply {
    ok(read.kith.people.interaction(&read.caller, &read.moment, read.id()).await)
}

/// Correct or retract an interaction.
#[utoipa::path(post, path = "/v1/interactions/{id}/corrections", request_body = InteractionCorrection, responses((status = 200, body = Interaction)))]
async fn correct_interaction(write: Write<InteractionCorrection>) -> Reply {
    let id = write.id.into();
    write.submit(StatusCode::OK, |correction| Command::CorrectInteraction { id, correction }).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct HistoryParams {
    /// Occurred at or after this time.
    since: Option<String>,
    /// Occurred before this time.
    until: Option<String>,
    #[param(inline)]
    kind: Option<InteractionKind>,
    #[param(inline)]
    channel: Option<Channel>,
    /// The person's role.
    #[param(inline)]
    role: Option<Role>,
    /// Only interactions of unknown date, or none of them. By default they come last.
    undated: Option<bool>,
    /// Also list retracted interactions.
    include_inactive: Option<bool>,
}

/// List a person's interactions, newest first.
#[utoipa::path(get, path = "/v1/people/{id}/history", params(HistoryParams, PageParams), responses((status = 200, body = History)))]
async fn list_history(List(read, listing): List<HistoryParams>) -> Reply {
    let HistoryParams { ref since, ref until, kind, channel, role, undated, include_inactive } =
        read.params;
    let since = parse_param("since", since)?;
    let until = parse_param("until", until)?;
    let include_inactive = include_inactive.unwrap_or(false);
    let filter = HistoryFilter { since, until, kind, channel, role, undated, include_inactive };
    ok(read.kith.people.history(&read.caller, &listing, read.id(), &filter).await)
}
