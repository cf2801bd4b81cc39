//! Spaces, tokens, and who is calling.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use kith_domain::{
    Actor, ActorKind, Id, Instant, Refusal, Scope, Sensitivity, SpaceName, command::Command, limits,
};
use kith_log::{Hash, Head};
use serde::Serialize;
use sqlx::{Row, postgres::PgRow};
use strum::VariantArray;
use uuid::Uuid;

use crate::{
    Error, Kith, Result,
    commit::{Commit, Job},
};

/// A space as people name it.
#[derive(Clone, Debug)]
pub struct Space {
    pub tenant: String,
    pub name: SpaceName,
}

#[derive(Clone, Debug)]
pub struct Caller {
    pub space: Id,
    pub actor: Actor,
    pub scopes: Vec<Scope>,
    pub ceiling: Sensitivity,
}

impl Caller {
    pub(crate) fn internal(space: Id, actor: Actor) -> Caller {
        Caller { space, actor, scopes: Scope::VARIANTS.to_vec(), ceiling: Sensitivity::Restricted }
    }

    pub fn require(&self, scope: Scope) -> Result<()> {
        self.scopes.contains(&scope).then_some(()).ok_or(Error::MissingScope(scope))
    }

    /// The same caller, with no more than an agent's authority.
    pub fn as_agent(&self) -> Caller {
        Caller { actor: Actor { kind: ActorKind::Agent, ..self.actor }, ..self.clone() }
    }

    /// The same caller, seeing no more than `ceiling`.
    pub fn clamped(&self, ceiling: Sensitivity) -> Caller {
        Caller { ceiling: self.ceiling.min(ceiling), ..self.clone() }
    }
}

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

#[derive(Debug, Serialize)]
pub struct TokenInfo {
    /// Also the actor id in the envelopes of its writes.
    pub id: Id,
    pub space: Option<String>,
    pub actor: String,
    pub scopes: Vec<String>,
    pub ceiling: String,
    pub created_at: String,
    pub revoked_at: Option<String>,
}

pub(crate) fn random_id() -> Id {
    Id(uuid::Builder::from_random_bytes(rand::random()).into_uuid())
}

/// Tokens are 256 random bits, so a fast unsalted hash is enough.
fn token_hash(token: &str) -> Hash {
    blake3::hash(token.as_bytes()).into()
}

impl Kith {
    /// `space` is the name that the request asked for, if any.
    pub async fn authenticate(&self, token: &str, space: Option<&str>) -> Result<Caller> {
        let sql = "SELECT t.id, t.space, actor, scopes, ceiling,
                       (SELECT name FROM kith.space WHERE id = t.space)
                   FROM kith.token t WHERE hash = $1 AND revoked_at IS NULL";
        type Grant = (Uuid, Uuid, String, Vec<String>, String, Option<String>);
        let query = sqlx::query_as(sql).bind(token_hash(token));
        let row: Option<Grant> = query.fetch_optional(self.database.directory()).await?;
        let (id, own_space, actor, scopes, ceiling, name) = row.ok_or(Error::Unauthenticated)?;
        if space.is_some_and(|asked| Some(asked) != name.as_deref()) {
            let advice = "the token was not granted this space";
            return Err(Refusal::forbidden("Kith-Space", "space_not_granted", advice).into());
        }
        Ok(Caller {
            space: Id(own_space),
            actor: Actor { id: Id(id), kind: actor.parse().map_err(|_| Error::Unauthenticated)? },
            scopes: scopes.iter().filter_map(|scope| scope.parse().ok()).collect(),
            ceiling: ceiling.parse().map_err(|_| Error::Unauthenticated)?,
        })
    }

    /// The command line's caller in an existing space.
    pub async fn operator(&self, space: &Space) -> Result<Caller> {
        let id = self.find_space(space).await?.ok_or(Refusal::not_found("space"))?;
        Ok(Caller::internal(id, Actor::OPERATOR))
    }

    async fn find_space(&self, space: &Space) -> Result<Option<Id>> {
        let query = sqlx::query_scalar("SELECT id FROM kith.space WHERE tenant = $1 AND name = $2");
        let query = query.bind(&space.tenant).bind(space.name.as_str());
        Ok(query.fetch_optional(self.database.directory()).await?.map(Id))
    }

    /// `None` once it is erased.
    pub async fn space_name(&self, space: Id) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT name FROM kith.space WHERE id = $1").bind(space.0);
        Ok(query.fetch_one(self.database.directory()).await?)
    }

    /// Every space, with its tenant and name unless it was erased.
    pub async fn spaces(&self) -> Result<Vec<(Id, Option<Space>)>> {
        let query = sqlx::query_as("SELECT id, tenant, name FROM kith.space ORDER BY tenant, name");
        let rows: Vec<(Uuid, Option<String>, Option<String>)> =
            query.fetch_all(self.database.directory()).await?;
        let space = |tenant: Option<String>, name: Option<String>| {
            Some(Space { tenant: tenant?, name: name?.parse().ok()? })
        };
        Ok(rows.into_iter().map(|(id, tenant, name)| (Id(id), space(tenant, name))).collect())
    }

    /// Finds a space, or starts its log.
    pub async fn ensure_space(&self, space: &Space) -> Result<Id> {
        let length = space.tenant.chars().count();
        if !(1..=limits::NAME_CHARS).contains(&length) || space.tenant.contains(char::is_control) {
            return Err(Refusal::invalid("tenant", "must be one short line of text").into());
        }
        let id = random_id();
        let mut tx = self.database.administer().await?;
        let insert =
            sqlx::query("INSERT INTO kith.space VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
        let insert = insert.bind(id.0).bind(&space.tenant).bind(space.name.as_str());
        if insert.execute(tx.connection()).await?.rows_affected() == 0 {
            return Ok(self.operator(space).await?.space);
        }
        Head::create(&mut tx, id).await?;
        let mut commit = Commit::within(tx, &[id], self.secret()).await?;
        commit.one(&Job::internal(id, Command::OpenSpace)).await?;
        commit.finish().await?;
        Ok(id)
    }

    /// Returns the token's id and the token, which is not stored and cannot be shown again.
    pub async fn create_token(&self, space: &Space, new: &NewToken) -> Result<(Id, String)> {
        let (id, space) = (random_id(), self.ensure_space(space).await?);
        let token = format!("kith_{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>()));
        let now = kith_log::clock(&self.database).await?;
        let mut tx = self.database.administer().await?;
        sqlx::query("INSERT INTO kith.token VALUES ($1, $2, $3, $4, $5, $6, $7)")
            .bind(id.0)
            .bind(token_hash(&token))
            .bind(space.0)
            .bind(new.actor.to_string())
            .bind(new.scopes.iter().map(Scope::to_string).collect::<Vec<_>>())
            .bind(new.ceiling.to_string())
            .bind(now.0)
            .execute(tx.connection())
            .await?;
        tx.commit().await?;
        Ok((id, token))
    }

    pub async fn tokens(&self, space: Option<Id>) -> Result<Vec<TokenInfo>> {
        let sql = "SELECT t.*, s.name FROM kith.token t JOIN kith.space s ON s.id = t.space
                   WHERE $1::uuid IS NULL OR t.space = $1 ORDER BY created_at";
        let info = |row: PgRow| {
            let time = |column| row.try_get(column).map(|at: Option<i64>| at.map(Instant));
            Ok(TokenInfo {
                id: Id(row.try_get("id")?),
                space: row.try_get("name")?,
                actor: row.try_get("actor")?,
                scopes: row.try_get("scopes")?,
                ceiling: row.try_get("ceiling")?,
                created_at: time("created_at")?.unwrap_or_default().to_string(),
                revoked_at: time("revoked_at")?.map(|at| at.to_string()),
            })
        };
        let query = sqlx::query(sql).bind(space.map(|space| space.0)).try_map(info);
        Ok(query.fetch_all(self.database.directory()).await?)
    }

    /// Revokes a token, given its id or the token itself, and returns its id.
    pub async fn revoke_token(&self, space: Option<Id>, token: &str) -> Result<Id> {
        let sql = "UPDATE kith.token SET revoked_at = coalesce(revoked_at, $4)
                   WHERE ($1::uuid IS NULL OR space = $1) AND (id = $2 OR hash = $3) RETURNING id";
        let now = kith_log::clock(&self.database).await?;
        let mut tx = self.database.administer().await?;
        let query = sqlx::query_scalar(sql)
            .bind(space.map(|space| space.0))
            .bind(token.parse::<Uuid>().ok());
        let id = query.bind(token_hash(token)).bind(now.0).fetch_optional(tx.connection()).await?;
        tx.commit().await?;
        Ok(id.map(Id).ok_or(Refusal::not_found("token"))?)
    }
}
