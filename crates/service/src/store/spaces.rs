//! Finding spaces by name. A space is one owner's memory, and has one log.

use kith_domain::{Id, Refusal, SpaceName};
use kith_log::tables::spaces;

use super::Store;
use crate::Result;

/// A space as people name it.
#[derive(Clone, Debug)]
pub struct Space {
    pub tenant: String,
    pub name: SpaceName,
}

/// Whether a space is an `org:tenant:` space, which several members share.
pub fn is_shared(space_name: Option<&str>) -> bool {
    space_name.is_some_and(|name| name.starts_with("org:"))
}

/// The refusal for a space that the token cannot pick. It does not say whether the space exists.
pub fn not_granted(field: &str) -> Refusal {
    Refusal::forbidden(field, "space_not_granted", "the token was not granted this space")
}

impl Store {
    pub async fn find_space(&self, space: &Space) -> Result<Option<Id>> {
        Ok(spaces::find(&self.database, &space.tenant, space.name.as_str()).await?)
    }

    /// A space's name, or `None` once the space is erased.
    pub async fn space_name(&self, space: Id) -> Result<Option<String>> {
        Ok(spaces::name(&self.database, space).await?)
    }

    /// The id of every space, with its tenant and name unless it was erased.
    pub async fn spaces(&self) -> Result<Vec<(Id, Option<Space>)>> {
        let named = |row: spaces::SpaceRow| {
            Some(Space { tenant: row.tenant?, name: row.name?.parse().ok()? })
        };
        let rows = spaces::all(&self.database).await?;
        Ok(rows.into_iter().map(|row| (row.id, named(row))).collect())
    }
}
