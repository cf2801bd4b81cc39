//! `kith.space` gives each space's id a tenant and a name. Erasing a space removes both.

use kith_domain::Id;
use uuid::Uuid;

use crate::{Database, Result, Tx};

pub struct SpaceRow {
    pub id: Id,
    pub tenant: Option<String>,
    pub name: Option<String>,
}

/// The id of the space that has this name in this tenant.
pub async fn find(database: &Database, tenant: &str, name: &str) -> Result<Option<Id>> {
    let sql = "SELECT id FROM kith.space WHERE tenant = $1 AND name = $2";
    let query = sqlx::query_scalar(sql).bind(tenant).bind(name);
    Ok(query.fetch_optional(database.directory()).await?.map(Id))
}

/// A space's name, or `None` once the space is erased.
pub async fn name(database: &Database, space: Id) -> Result<Option<String>> {
    let query = sqlx::query_scalar("SELECT name FROM kith.space WHERE id = $1").bind(space.0);
    Ok(query.fetch_one(database.directory()).await?)
}

/// Every space, erased ones included, in the order of their tenants and names.
pub async fn all(database: &Database) -> Result<Vec<SpaceRow>> {
    let query = sqlx::query_as("SELECT id, tenant, name FROM kith.space ORDER BY tenant, name");
    let rows: Vec<(Uuid, Option<String>, Option<String>)> =
        query.fetch_all(database.directory()).await?;
    Ok(rows.into_iter().map(|(id, tenant, name)| SpaceRow { id: Id(id), tenant, name }).collect())
}

/// Adds a space. Returns `false`, and adds nothing, if the tenant already has one of that name.
pub async fn insert(tx: &mut Tx, space: Id, tenant: &str, name: &str) -> Result<bool> {
    let sql = "INSERT INTO kith.space VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    let query = sqlx::query(sql).bind(space.0).bind(tenant).bind(name);
    Ok(query.execute(tx.connection()).await?.rows_affected() == 1)
}
