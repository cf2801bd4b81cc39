//! `kith.token` holds the hash of each token with its rights in its own space, and `kith.token_grant`
//! holds its rights in other spaces. Actors, scopes and ceilings are stored as words.

use kith_domain::{Id, Instant};
use sqlx::{AssertSqlSafe, Row, postgres::PgRow};
use uuid::Uuid;

use crate::{Database, Hash, Result};

/// The spaces `s` that a token `t` can pick, each with its rights `g` there: its own, and those granted.
const REACHABLE_SPACES: &str = "(SELECT t.space, t.scopes, t.ceiling, true AS governs
    UNION ALL SELECT space, scopes, ceiling, governs FROM kith.token_grant WHERE token = t.id) g
    JOIN kith.space s ON s.id = g.space";
/// The columns of [`REACHABLE_SPACES`] that make a [`ReachableRow`].
const REACHABLE_COLUMNS: &str = "s.id, s.name AS space, s.id = t.space AS is_default, t.actor, g.scopes, g.ceiling, g.governs AND t.actor = 'owner' AS governs";

/// What a token may do in one space.
pub struct Rights {
    pub scopes: Vec<String>,
    pub ceiling: String,
}

impl Rights {
    fn of(row: &PgRow) -> sqlx::Result<Rights> {
        Ok(Rights { scopes: row.try_get("scopes")?, ceiling: row.try_get("ceiling")? })
    }
}

/// A space that a token can pick.
pub struct ReachableRow {
    pub space: Id,
    /// `None` once the space is erased.
    pub name: Option<String>,
    /// Whether this is the token's own space.
    pub is_default: bool,
    pub actor: String,
    pub rights: Rights,
    /// Whether the token may decide promotions into the space, and erase the space.
    pub governs: bool,
}

impl ReachableRow {
    fn of(row: &PgRow) -> sqlx::Result<ReachableRow> {
        Ok(ReachableRow {
            space: Id(row.try_get("id")?),
            name: row.try_get("space")?,
            is_default: row.try_get("is_default")?,
            actor: row.try_get("actor")?,
            rights: Rights::of(row)?,
            governs: row.try_get("governs")?,
        })
    }
}

/// The spaces that a token can pick, its own first.
pub async fn reachable(database: &Database, token: Id) -> Result<Vec<ReachableRow>> {
    let sql = format!(
        "SELECT {REACHABLE_COLUMNS} FROM kith.token t, LATERAL {REACHABLE_SPACES} WHERE t.id = $1 ORDER BY is_default DESC, s.name"
    );
    let query = sqlx::query(AssertSqlSafe(sql)).bind(token.0);
    Ok(query.try_map(|row| ReachableRow::of(&row)).fetch_all(database.directory()).await?)
}

/// What a request presents: the hash of a token or of a session's secret, and the space that it picks.
pub struct Presented {
    pub hash: Hash,
    pub space_name: Option<String>,
}

/// A valid token that was presented.
pub struct Bearer {
    pub token: Id,
    /// The token's own space.
    pub home: Id,
    pub home_name: Option<String>,
    /// The space that was picked if the token can reach it, and otherwise the token's own.
    pub reached: ReachableRow,
}

/// Looks up many requests' tokens in one query. The answers are in the same order, with `None` for a
/// token that is unknown, revoked or expired.
pub async fn look_up(database: &Database, requests: &[Presented]) -> Result<Vec<Option<Bearer>>> {
    let sql = format!(
        "SELECT q.place, found.* FROM unnest($1::bytea[], $2::text[]) WITH ORDINALITY q(hash, name, place), LATERAL (
            SELECT {REACHABLE_COLUMNS}, t.id AS token, t.space AS home, (SELECT name FROM kith.space WHERE id = t.space) AS home_name
            FROM kith.token t, LATERAL {REACHABLE_SPACES}
            WHERE t.id = coalesce((SELECT id FROM kith.token WHERE hash = q.hash),
                (SELECT token FROM kith.session WHERE hash = q.hash AND expires_at > extract(epoch FROM now()) * 1e6))
            AND revoked_at IS NULL AND (s.id = t.space OR s.name = q.name) ORDER BY is_default LIMIT 1) found"
    );
    let hashes: Vec<_> = requests.iter().map(|request| &request.hash[..]).collect();
    let names: Vec<_> = requests.iter().map(|request| request.space_name.as_deref()).collect();
    let query = sqlx::query(AssertSqlSafe(sql)).bind(hashes).bind(names);
    let mut bearers: Vec<Option<Bearer>> = requests.iter().map(|_| None).collect();
    for row in query.fetch_all(database.directory()).await? {
        // PostgreSQL numbers the requests from 1.
        let place: i64 = row.try_get("place")?;
        bearers[place as usize - 1] = Some(Bearer {
            token: Id(row.try_get("token")?),
            home: Id(row.try_get("home")?),
            home_name: row.try_get("home_name")?,
            reached: ReachableRow::of(&row)?,
        });
    }
    Ok(bearers)
}

/// Names a token either by its id or by the hash of its secret.
#[derive(Clone, Copy)]
pub struct TokenRef {
    pub id: Option<Uuid>,
    pub hash: Hash,
}

/// A token that is not revoked, and whose own space is not erased.
pub struct ActiveToken {
    pub id: Id,
    pub actor: String,
    pub tenant: String,
    pub home_name: String,
}

pub async fn find_active(database: &Database, token: TokenRef) -> Result<Option<ActiveToken>> {
    let sql = "SELECT t.id, t.actor, s.tenant, s.name FROM kith.token t JOIN kith.space s ON s.id = t.space
               WHERE (t.id = $1 OR hash = $2) AND revoked_at IS NULL AND s.name IS NOT NULL";
    let query = sqlx::query_as(sql).bind(token.id).bind(token.hash);
    let row = query.fetch_optional(database.directory()).await?;
    Ok(row.map(|(id, actor, tenant, home_name)| ActiveToken {
        id: Id(id),
        actor,
        tenant,
        home_name,
    }))
}

/// A token's rights in a space that is not its own.
pub struct GrantRow {
    pub rights: Rights,
    pub governs: bool,
}

/// Replaces a token's grant to a space. `None` takes the grant away.
pub async fn set_grant(
    database: &Database,
    token: Id,
    space: Id,
    grant: Option<GrantRow>,
) -> Result<()> {
    let mut tx = database.administer().await?;
    let delete = sqlx::query("DELETE FROM kith.token_grant WHERE token = $1 AND space = $2");
    delete.bind(token.0).bind(space.0).execute(tx.connection()).await?;
    if let Some(GrantRow { rights, governs }) = grant {
        let insert = sqlx::query("INSERT INTO kith.token_grant VALUES ($1, $2, $3, $4, $5)");
        let insert = insert.bind(token.0).bind(space.0).bind(rights.scopes).bind(rights.ceiling);
        insert.bind(governs).execute(tx.connection()).await?;
    }
    tx.commit().await
}

pub struct NewTokenRow {
    pub id: Id,
    pub hash: Hash,
    pub space: Id,
    pub actor: String,
    pub rights: Rights,
    pub created_at: Instant,
}

pub async fn insert(database: &Database, token: NewTokenRow) -> Result<()> {
    let mut tx = database.administer().await?;
    sqlx::query("INSERT INTO kith.token VALUES ($1, $2, $3, $4, $5, $6, $7)")
        .bind(token.id.0)
        .bind(token.hash)
        .bind(token.space.0)
        .bind(token.actor)
        .bind(token.rights.scopes)
        .bind(token.rights.ceiling)
        .bind(token.created_at.0)
        .execute(tx.connection())
        .await?;
    tx.commit().await
}

pub struct TokenRow {
    pub id: Id,
    /// The name of the token's own space, or `None` once that is erased.
    pub space_name: Option<String>,
    pub actor: String,
    pub rights: Rights,
    /// The names of the other spaces that it can pick.
    pub grants: Vec<String>,
    pub created_at: Instant,
    pub revoked_at: Option<Instant>,
}

/// The tokens of one space or of all spaces, oldest first. Revoked tokens are listed too.
pub async fn list(database: &Database, space: Option<Id>) -> Result<Vec<TokenRow>> {
    let sql = "SELECT t.*, s.name, ARRAY(SELECT name FROM kith.token_grant g JOIN kith.space ON id = g.space
                   WHERE g.token = t.id AND name IS NOT NULL ORDER BY name) AS grants
               FROM kith.token t JOIN kith.space s ON s.id = t.space
               WHERE $1::uuid IS NULL OR t.space = $1 ORDER BY created_at";
    let token = |row: PgRow| {
        let time = |column| row.try_get(column).map(|at: Option<i64>| at.map(Instant));
        Ok(TokenRow {
            id: Id(row.try_get("id")?),
            space_name: row.try_get("name")?,
            actor: row.try_get("actor")?,
            rights: Rights::of(&row)?,
            grants: row.try_get("grants")?,
            created_at: time("created_at")?.unwrap_or_default(),
            revoked_at: time("revoked_at")?,
        })
    };
    let query = sqlx::query(sql).bind(space.map(|space| space.0)).try_map(token);
    Ok(query.fetch_all(database.directory()).await?)
}

/// Revokes a token, and returns its id if there is one. With `space`, only a token of that space is
/// found. A token that was revoked before keeps its earlier time.
pub async fn revoke(
    database: &Database,
    space: Option<Id>,
    token: TokenRef,
    now: Instant,
) -> Result<Option<Id>> {
    let sql = "UPDATE kith.token SET revoked_at = coalesce(revoked_at, $4)
               WHERE ($1::uuid IS NULL OR space = $1) AND (id = $2 OR hash = $3) RETURNING id";
    let query = sqlx::query_scalar(sql).bind(space.map(|space| space.0));
    let query = query.bind(token.id).bind(token.hash).bind(now.0);
    let mut tx = database.administer().await?;
    let id = query.fetch_optional(tx.connection()).await?;
    tx.commit().await?;
    Ok(id.map(Id))
}
