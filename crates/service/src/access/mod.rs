//! Access: spaces, tokens and browser sessions, and turning a request's token into a [`Caller`].

mod authentication;
mod read_limiter;
mod sessions;
mod tokens;

use std::sync::Arc;

use kith_domain::{Actor, Id, Refusal, Viewer, command::Command, limits};
use kith_log::{Head, tables::spaces};
pub use read_limiter::Admission;
pub use sessions::SESSION_PREFIX;
pub use tokens::{Grant, NewToken, Reachable, TokenInfo};

use crate::{
    Result,
    store::{Caller, Commit, Space, Store, is_shared, random_id},
};

/// Decides who may use which space, and creates spaces.
#[derive(Clone)]
pub struct Access {
    store: Arc<Store>,
    token_batcher: Arc<authentication::TokenBatcher>,
    read_limiter: Arc<read_limiter::ReadLimiter>,
}

impl Access {
    pub(crate) fn new(store: Arc<Store>) -> Access {
        Access { store, token_batcher: Arc::default(), read_limiter: Arc::default() }
    }

    /// The caller that the command line acts as, in a space that exists. It has every right.
    pub async fn operator(&self, space: &Space) -> Result<Caller> {
        let id = self.store.find_space(space).await?.ok_or(Refusal::not_found("space"))?;
        let caller = Caller::unrestricted(id, Actor::OPERATOR);
        let member = is_shared(Some(space.name.as_str())).then_some(caller.principal);
        Ok(Caller { viewer: Viewer { member, ..caller.viewer }, ..caller })
    }

    /// The id of a space, if it exists.
    pub async fn find_space(&self, space: &Space) -> Result<Option<Id>> {
        self.store.find_space(space).await
    }

    /// A space's name, or `None` once the space is erased.
    pub async fn space_name(&self, space: Id) -> Result<Option<String>> {
        self.store.space_name(space).await
    }

    /// The id of every space, with its tenant and name unless it was erased.
    pub async fn spaces(&self) -> Result<Vec<(Id, Option<Space>)>> {
        self.store.spaces().await
    }

    /// Returns a space's id. If the space is new, this creates it and appends its first event.
    pub async fn ensure_space(&self, space: &Space) -> Result<Id> {
        let length = space.tenant.chars().count();
        if !(1..=limits::NAME_CHARS).contains(&length) || space.tenant.contains(char::is_control) {
            return Err(Refusal::invalid("tenant", "must be one short line of text").into());
        }
        let id = random_id();
        let mut tx = self.store.database.administer().await?;
        let is_new = spaces::insert(&mut tx, id, &space.tenant, space.name.as_str()).await?;
        if !is_new {
            return Ok(self.operator(space).await?.space);
        }
        Head::create(&mut tx, id).await?;
        let mut commit = Commit::lock(tx, &[id], self.store.keys.suppression_secret()).await?;
        commit.run_as_system(id, Command::OpenSpace).await?;
        commit.finish().await?;
        Ok(id)
    }
}
