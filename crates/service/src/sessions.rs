//! Browser sessions, and the one-time links that open them. Only hashes of their secrets are stored.

use kith_domain::{Id, Instant, limits};
use uuid::Uuid;

use crate::{
    Error, Kith, NewToken, Result,
    tokens::{secret, token_hash},
};

/// What a session's secret begins with, where a token would stand.
pub const SESSION_PREFIX: &str = "session.";

impl Kith {
    async fn store_session(
        &self,
        secret: &str,
        (token, space): (Option<Id>, Option<Id>),
        owns_token: bool,
        minutes: usize,
    ) -> Result<()> {
        let now: Instant = kith_log::clock(&self.database).await?;
        let sql = "WITH expired AS (DELETE FROM kith.session WHERE expires_at <= $6 RETURNING token, owns_token),
                        revoked AS (UPDATE kith.token SET revoked_at = coalesce(revoked_at, $6) WHERE id IN (SELECT token FROM expired WHERE owns_token))
                   INSERT INTO kith.session VALUES ($1, $2, $3, $4, $5)";
        let query = sqlx::query(sql)
            .bind(token_hash(secret))
            .bind(token.map(|id| id.0))
            .bind(space.map(|id| id.0));
        let mut tx = self.database.administer().await?;
        query
            .bind(owns_token)
            .bind(now.plus_minutes(minutes).0)
            .bind(now.0)
            .execute(tx.connection())
            .await?;
        Ok(tx.commit().await?)
    }

    /// The code of a link that signs one browser in as a space's owner.
    pub async fn sign_in_code(&self, space: Id) -> Result<String> {
        let code = secret();
        self.store_session(&code, (None, Some(space)), false, limits::LINK_MINUTES)
            .await
            .map(|()| code)
    }

    /// Trades a link's code, or a token, for the two halves of a session's secret.
    pub async fn sign_in(&self, given: &str) -> Result<[String; 2]> {
        let now = kith_log::clock(&self.database).await?;
        let mut tx = self.database.administer().await?;
        let used = sqlx::query_scalar(
            "DELETE FROM kith.session WHERE hash = $1 AND token IS NULL AND expires_at > $2 RETURNING space",
        );
        let space: Option<Uuid> =
            used.bind(token_hash(given)).bind(now.0).fetch_optional(tx.connection()).await?;
        tx.commit().await?;
        let token = match space {
            Some(space) => self.issue_token(Id(space), &NewToken::default()).await?.0,
            // A session cannot renew itself.
            None if given.starts_with(SESSION_PREFIX) => return Err(Error::Unauthenticated),
            None => self.authenticate(given, None).await?.actor.id,
        };
        let halves = [secret(), secret()];
        let whole = format!("{SESSION_PREFIX}{}", halves.join("."));
        self.store_session(
            &whole,
            (Some(token), None),
            space.is_some(),
            limits::SESSION_DAYS * 24 * 60,
        )
        .await
        .map(|()| halves)
    }

    pub async fn sign_out(&self, whole: &str) -> Result<()> {
        let sql = "WITH ended AS (DELETE FROM kith.session WHERE hash = $1 RETURNING token, owns_token)
                   UPDATE kith.token SET revoked_at = coalesce(revoked_at, $2) WHERE id IN (SELECT token FROM ended WHERE owns_token)";
        let now = kith_log::clock(&self.database).await?;
        let mut tx = self.database.administer().await?;
        sqlx::query(sql).bind(token_hash(whole)).bind(now.0).execute(tx.connection()).await?;
        Ok(tx.commit().await?)
    }
}
