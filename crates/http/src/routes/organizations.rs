//! The routes that list, add and change organizations.

use axum::http::StatusCode;
use kith_domain::command::{Command, NewOrganization, OrganizationChange};
use kith_projections::answer::Organization;
use kith_service::Paged;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use crate::{
    reply::{Reply, ok},
    request::{List, PageParams, Read, Write},
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_organizations, create_organization))
        .routes(routes!(get_organization, update_organization))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct OrganizationParams {
    /// Words that each begin a word of the name.
    text: Option<String>,
    /// Also list retracted organizations.
    include_inactive: Option<bool>,
}

/// List organizations, newest first.
#[utoipa::path(get, path = "/v1/organizations", params(OrganizationParams, PageParams), responses((status = 200, body = Paged<Organization>)))]
async fn list_organizations(List(read, listing): List<OrganizationParams>) -> Reply {
    let text = read.params.text.as_deref();
    let inactive = read.params.include_inactive;
    ok(read
        .kith
        .people
        .organizations(&read.caller, &listing, text, inactive.unwrap_or(false))
        .await)
}

/// Add an organization.
#[utoipa::path(post, path = "/v1/organizations", request_body = NewOrganization, responses((status = 201, body = Organization)))]
async fn create_organization(write: Write<NewOrganization>) -> Reply {
    write.submit(StatusCode::CREATED, Command::CreateOrganization).await
}

/// Read an organization.
#[utoipa::path(get, path = "/v1/organizations/{id}", responses((status = 200, body = Organization)))]
async fn get_organization(read: Read) -> Reply {
    ok(read.kith.people.organization(&read.caller, &read.moment, read.id()).await)
}

/// Rename, retract, reinstate or reclassify an organization.
#[utoipa::path(patch, path = "/v1/organizations/{id}", request_body = OrganizationChange, responses((status = 200, body = Organization)))]
async fn update_organization(write: Write<OrganizationChange>) -> Reply {
    let id = write.id.into();
    write.submit(StatusCode::OK, |change| Command::UpdateOrganization { id, change }).await
}
