//! Tokens, and their grants to other spaces.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use kith_domain::{ActorKind, Id, Instant, Refusal, Scope, Sensitivity};
use kith_log::Hash;
use serde::Serialize;
use sqlx::{Row, postgres::PgRow};
use strum::VariantArray;
use uuid::Uuid;

use crate::{Answer, Caller, Kith, Paged, Result, Space, access::random_id};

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
    /// The other spaces that it can pick.
    pub grants: Vec<String>,
    pub created_at: String,
    pub revoked_at: Option<String>,
}

/// What a token may do in another space. It stays the human or the agent that it is.
#[derive(Clone, Debug)]
pub struct Grant {
    pub scopes: Vec<Scope>,
    pub ceiling: Sensitivity,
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

impl Reachable {
    pub(crate) fn of(row: &PgRow) -> sqlx::Result<Reachable> {
        Ok(Reachable {
            id: row.try_get("id")?,
            space: row.try_get("space")?,
            is_default: row.try_get("is_default")?,
            actor: row.try_get("actor")?,
            scopes: row.try_get("scopes")?,
            ceiling: row.try_get("ceiling")?,
            governs: row.try_get("governs")?,
        })
    }
}

/// A token `t`'s own space, and those that it was granted.
pub(crate) const REACH: &str = "(SELECT t.space, t.scopes, t.ceiling, true AS governs
    UNION ALL SELECT space, scopes, ceiling, governs FROM kith.token_grant WHERE token = t.id) g
    JOIN kith.space s ON s.id = g.space";
pub(crate) const REACHABLE: &str = "s.id, s.name AS space, s.id = t.space AS is_default, t.actor, g.scopes, g.ceiling, g.governs AND t.actor = 'owner' AS governs";

pub(crate) fn secret() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>())
}

/// Tokens are 256 random bits, so a fast unsalted hash is enough.
pub(crate) fn token_hash(token: &str) -> Hash {
    blake3::hash(token.as_bytes()).into()
}

impl Kith {
    /// The spaces that a token can pick, its own first.
    pub async fn reachable(&self, token: Id) -> Result<Vec<Reachable>> {
        let sql = format!(
            "SELECT {REACHABLE} FROM kith.token t, LATERAL {REACH} WHERE t.id = $1 ORDER BY is_default DESC, s.name"
        );
        Ok(sqlx::query(sqlx::AssertSqlSafe(sql))
            .bind(token.0)
            .try_map(|row| Reachable::of(&row))
            .fetch_all(self.database.directory())
            .await?)
    }

    pub async fn own_spaces(&self, caller: &Caller) -> Result<Answer<Paged<Reachable>>> {
        let mut items = self.reachable(caller.actor.id).await?;
        items.retain(|one| one.space.is_some());
        Ok(Answer {
            position: self.snapshot(caller.space).await?.1.position,
            body: Paged { items, next_cursor: None },
        })
    }

    /// Gives a token, or the token of that id, a grant to a space, or with `None` takes it away.
    pub async fn grant(&self, token: &str, space: &Space, grant: Option<&Grant>) -> Result<Id> {
        let sql = "SELECT t.id, t.actor, s.tenant, s.name FROM kith.token t JOIN kith.space s ON s.id = t.space
                   WHERE (t.id = $1 OR hash = $2) AND revoked_at IS NULL AND s.name IS NOT NULL";
        let query = sqlx::query_as(sql).bind(token.parse::<Uuid>().ok()).bind(token_hash(token));
        let found: Option<(Uuid, String, String, String)> =
            query.fetch_optional(self.database.directory()).await?;
        let (id, actor, tenant, home) = found.ok_or(Refusal::not_found("token"))?;
        if tenant != space.tenant || home == space.name.as_str() {
            return Err(Refusal::invalid(
                "space",
                "must be another space of the token's own tenant",
            )
            .into());
        } else if grant.is_some_and(|grant| grant.governs) && actor != ActorKind::Owner.to_string()
        {
            return Err(Refusal::invalid("governs", "is for a human's token only").into());
        }
        let space = if grant.is_some() {
            self.ensure_space(space).await?
        } else {
            self.operator(space).await?.space
        };
        let mut tx = self.database.administer().await?;
        sqlx::query("DELETE FROM kith.token_grant WHERE token = $1 AND space = $2")
            .bind(id)
            .bind(space.0)
            .execute(tx.connection())
            .await?;
        if let Some(Grant { scopes, ceiling, governs }) = grant {
            let insert = sqlx::query("INSERT INTO kith.token_grant VALUES ($1, $2, $3, $4, $5)")
                .bind(id)
                .bind(space.0);
            let insert = insert.bind(scopes.iter().map(Scope::to_string).collect::<Vec<_>>());
            insert.bind(ceiling.to_string()).bind(governs).execute(tx.connection()).await?;
        }
        tx.commit().await?;
        Ok(Id(id))
    }

    /// Returns the token's id and the token, which is not stored and cannot be shown again.
    pub async fn create_token(&self, space: &Space, new: &NewToken) -> Result<(Id, String)> {
        self.issue_token(self.ensure_space(space).await?, new).await
    }

    pub(crate) async fn issue_token(&self, space: Id, new: &NewToken) -> Result<(Id, String)> {
        let id = random_id();
        let token = format!("kith_{}", secret());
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
        let sql = "SELECT t.*, s.name, ARRAY(SELECT name FROM kith.token_grant g JOIN kith.space ON id = g.space
                       WHERE g.token = t.id AND name IS NOT NULL ORDER BY name) AS grants
                   FROM kith.token t JOIN kith.space s ON s.id = t.space
                   WHERE $1::uuid IS NULL OR t.space = $1 ORDER BY created_at";
        let info = |row: PgRow| {
            let time = |column| row.try_get(column).map(|at: Option<i64>| at.map(Instant));
            Ok(TokenInfo {
                id: Id(row.try_get("id")?),
                space: row.try_get("name")?,
                actor: row.try_get("actor")?,
                scopes: row.try_get("scopes")?,
                ceiling: row.try_get("ceiling")?,
                grants: row.try_get("grants")?,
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

pub(crate) fn not_granted(field: &str) -> Refusal {
    Refusal::forbidden(field, "space_not_granted", "the token was not granted this space")
}
