//! The log itself, under the `audit` scope.

use kith_domain::Position;
use kith_replay::Account;
use kith_service::{EventEnvelope, Paged};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use crate::{
    reply::{Reply, ok},
    request::{List, PageParams, Read, parsed},
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_events)).routes(routes!(replay))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct EventParams {
    /// The position after which to start; 0 by default.
    after: Option<u64>,
}

/// List envelopes in log order. They hold no content.
#[utoipa::path(get, path = "/v1/events", params(EventParams, PageParams), responses((status = 200, body = Paged<EventEnvelope>)))]
async fn list_events(List(read, listing): List<EventParams>) -> Reply {
    let after = read.params.after.unwrap_or(0).try_into().map_or(Position::END, Position);
    ok(read.kith.events(&read.caller, &listing, after).await)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct ReplayParams {
    /// A person's id; the whole space by default.
    person: Option<String>,
    /// Also tell what is retracted, or does not hold at `as_of`.
    include_inactive: Option<bool>,
}

/// Fold the log to the cutoff, and tell what was known.
#[utoipa::path(get, path = "/v1/replay", params(ReplayParams), responses((status = 200, body = Account)))]
async fn replay(read: Read<ReplayParams>) -> Reply {
    let person = parsed("person", &read.params.person)?;
    let inactive = read.params.include_inactive.unwrap_or(false);
    ok(read.kith.replay(&read.caller, &read.moment, person, inactive).await)
}
