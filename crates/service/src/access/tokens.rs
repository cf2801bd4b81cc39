//! Tokens, and their grants to other spaces.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use kith_domain::{ActorKind, Id, Refusal, Scope, Sensitivity};
use kith_log::{
    Hash,
    tables::tokens::{self, GrantRow, NewTokenRow, Rights, TokenRef},
};
use serde::Serialize;
use strum::VariantArray;
use uuid::Uuid;

use super::Access;
use crate::{Answer, Caller, Paged, Result, Space, store::random_id};

/// The rights of a token that is to be created. By default it is an owner's, with every right.
#[derive(Clone, Debug)]
pub struct NewToken {
    pub actor: ActorKind,
    pub scopes: Vec<Scope>,
    pub ceiling: Sensitivity,
}

impl Default for NewToken {
    fn default() -> NewToken {
        let scopes = Scope::VARIANTS.to_vec();
        NewToken { actor: ActorKind::Owner, scopes, ceiling: Sensitivity::Restricted }
    }
}

/// A token as an operator sees it. The token itself is never stored.
#[derive(Debug, Serialize)]
pub struct TokenInfo {
    /// This is also the actor id in the envelopes of the token's writes.
    pub id: Id,
    pub space: Option<String>,
    pub actor: String,
    pub scopes: Vec<String>,
    pub ceiling: String,
    /// The other spaces that it can pick.
    pub grants: Vec<String>,
    pub created_at: String,
    pub revoked_at: Option<String>,
}

/// What a token may do in another space. An owner's token stays an owner there, and an agent's an agent.
#[derive(Clone, Debug)]
pub struct Grant {
    pub scopes: Vec<Scope>,
    pub ceiling: Sensitivity,
    /// Whether it may decide promotions into the space, and erase the space.
    pub governs: bool,
}

/// A space that a token can pick.
#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Reachable {
    #[serde(skip)]
    pub id: Uuid,
    /// Null once it is erased.
    pub space: Option<String>,
    pub is_default: bool,
    pub actor: String,
    pub scopes: Vec<String>,
    pub ceiling: String,
    /// Whether it may decide promotions into the space, and erase the space.
    pub governs: bool,
}

/// Returns 256 random bits as text that is safe in a URL.
pub(super) fn random_secret() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>())
}

/// Tokens are 256 random bits, so a fast unsalted hash is enough.
pub(super) fn token_hash(token: &str) -> Hash {
    blake3::hash(token.as_bytes()).into()
}

/// An operator may name a token by its id or by the token itself.
fn token_ref(id_or_token: &str) -> TokenRef {
    TokenRef { id: id_or_token.parse().ok(), hash: token_hash(id_or_token) }
}

fn rights(scopes: &[Scope], ceiling: Sensitivity) -> Rights {
    Rights { scopes: scopes.iter().map(Scope::to_string).collect(), ceiling: ceiling.to_string() }
}

impl Access {
    /// The spaces that the token with this id can pick, its own first.
    pub async fn reachable(&self, token: Id) -> Result<Vec<Reachable>> {
        let rows = tokens::reachable(&self.store.database, token).await?;
        let spaces = rows.into_iter().map(|row| Reachable {
            id: row.space.0,
            space: row.name,
            is_default: row.is_default,
            actor: row.actor,
            scopes: row.rights.scopes,
            ceiling: row.rights.ceiling,
            governs: row.governs,
        });
        Ok(spaces.collect())
    }

    /// The spaces that the caller can pick, without those that were erased.
    pub async fn own_spaces(&self, caller: &Caller) -> Result<Answer<Paged<Reachable>>> {
        let mut items = self.reachable(caller.actor.id).await?;
        items.retain(|reachable| reachable.space.is_some());
        let position = self.store.head(caller.space).await?.position;
        Ok(Answer { position, body: Paged { items, next_cursor: None } })
    }

    /// Gives a token a grant to a space, or takes the grant away if it is `None`. `token` is the token
    /// or its id, and the id is returned.
    pub async fn grant(&self, token: &str, space: &Space, grant: Option<&Grant>) -> Result<Id> {
        let found = tokens::find_active(&self.store.database, token_ref(token)).await?;
        let token = found.ok_or(Refusal::not_found("token"))?;
        if token.tenant != space.tenant || token.home_name == space.name.as_str() {
            let problem = "must be another space of the token's own tenant";
            return Err(Refusal::invalid("space", problem).into());
        }
        if grant.is_some_and(|grant| grant.governs) && token.actor != ActorKind::Owner.to_string() {
            return Err(Refusal::invalid("governs", "is for a human's token only").into());
        }
        let space = match grant {
            Some(_) => self.ensure_space(space).await?,
            None => self.operator(space).await?.space,
        };
        let row = grant.map(|grant| GrantRow {
            rights: rights(&grant.scopes, grant.ceiling),
            governs: grant.governs,
        });
        tokens::set_grant(&self.store.database, token.id, space, row).await?;
        Ok(token.id)
    }

    /// Creates a token, and its space if that is new. Returns the token's id and the token, which is
    /// not stored and cannot be shown again.
    pub async fn create_token(&self, space: &Space, new: &NewToken) -> Result<(Id, String)> {
        self.issue_token(self.ensure_space(space).await?, new).await
    }

    pub(super) async fn issue_token(&self, space: Id, new: &NewToken) -> Result<(Id, String)> {
        let id = random_id();
        let token = format!("kith_{}", random_secret());
        let row = NewTokenRow {
            id,
            hash: token_hash(&token),
            space,
            actor: new.actor.to_string(),
            rights: rights(&new.scopes, new.ceiling),
            created_at: self.store.now().await?,
        };
        tokens::insert(&self.store.database, row).await?;
        Ok((id, token))
    }

    /// The tokens of one space or of all spaces, oldest first.
    pub async fn tokens(&self, space: Option<Id>) -> Result<Vec<TokenInfo>> {
        let rows = tokens::list(&self.store.database, space).await?;
        let infos = rows.into_iter().map(|row| TokenInfo {
            id: row.id,
            space: row.space_name,
            actor: row.actor,
            scopes: row.rights.scopes,
            ceiling: row.rights.ceiling,
            grants: row.grants,
            created_at: row.created_at.to_string(),
            revoked_at: row.revoked_at.map(|at| at.to_string()),
        });
        Ok(infos.collect())
    }

    /// Revokes a token, given its id or the token itself, and returns its id.
    pub async fn revoke_token(&self, space: Option<Id>, token: &str) -> Result<Id> {
        let now = self.store.now().await?;
        let id = tokens::revoke(&self.store.database, space, token_ref(token), now).await?;
        Ok(id.ok_or(Refusal::not_found("token"))?)
    }
}
