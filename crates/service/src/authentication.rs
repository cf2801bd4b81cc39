//! Who a token is. Requests that arrive together share one query, and nothing is cached: each is
//! answered by a query that began after it arrived, so a revocation holds from the next request on.

use std::sync::{Mutex, PoisonError};

use kith_domain::{Actor, Id, Scope, Seat, Viewer};
use kith_log::Hash;
use sqlx::{Row, postgres::PgRow};
use tokio::sync::oneshot;

use crate::{
    Caller, Error, Kith, Reachable, Result,
    access::is_shared,
    tokens::{REACH, REACHABLE, not_granted, token_hash},
};

struct Asking {
    hash: Hash,
    space: Option<String>,
    reply: oneshot::Sender<Result<Caller>>,
}

#[derive(Default)]
pub(crate) struct Doorway {
    waiting: Mutex<Vec<Asking>>,
    /// Held by whoever is asking the database for everyone.
    turn: tokio::sync::Mutex<()>,
}

impl Kith {
    /// `token` may be a session's secret. `space` is the name that the request asked for, if any.
    pub async fn authenticate(&self, token: &str, space: Option<&str>) -> Result<Caller> {
        let waiting = || self.doorway.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let (reply, mut answer) = oneshot::channel();
            waiting().push(Asking {
                hash: token_hash(token),
                space: space.map(str::to_owned),
                reply,
            });
            let answered = tokio::select! {
                biased;
                answered = &mut answer => answered,
                _turn = self.doorway.turn.lock() => {
                    let all = std::mem::take(&mut *waiting());
                    self.answer_all(all).await;
                    answer.await
                }
            };
            // No answer comes if whoever was asking hung up meanwhile.
            if let Ok(caller) = answered {
                return caller;
            }
        }
    }

    async fn answer_all(&self, all: Vec<Asking>) {
        let sql = format!(
            "SELECT q.place, found.* FROM unnest($1::bytea[], $2::text[]) WITH ORDINALITY q(hash, name, place), LATERAL (
                SELECT {REACHABLE}, t.id AS token, t.space AS home, (SELECT name FROM kith.space WHERE id = t.space) AS home_name
                FROM kith.token t, LATERAL {REACH}
                WHERE t.id = coalesce((SELECT id FROM kith.token WHERE hash = q.hash),
                    (SELECT token FROM kith.session WHERE hash = q.hash AND expires_at > extract(epoch FROM now()) * 1e6))
                AND revoked_at IS NULL AND (s.id = t.space OR s.name = q.name) ORDER BY is_default LIMIT 1) found"
        );
        let (hashes, spaces): (Vec<_>, Vec<_>) =
            all.iter().map(|one| (&one.hash[..], one.space.as_deref())).unzip();
        let rows = sqlx::query(sqlx::AssertSqlSafe(sql))
            .bind(hashes)
            .bind(spaces)
            .fetch_all(self.database.directory())
            .await;
        let rows = rows.map_err(|error| kith_log::Error::from(error).to_string());
        for (asking, place) in all.into_iter().zip(1i64..) {
            let row = rows
                .as_ref()
                .map(|rows| rows.iter().find(|row| row.try_get(0).ok() == Some(place)));
            _ = asking.reply.send(match row {
                Ok(row) => row
                    .ok_or(Error::Unauthenticated)
                    .and_then(|row| caller(row, asking.space.as_deref())),
                Err(cause) => Err(kith_log::Error::Unavailable(cause.clone()).into()),
            });
        }
    }
}

fn caller(row: &PgRow, space: Option<&str>) -> Result<Caller> {
    let reached = Reachable::of(row)?;
    if space.is_some_and(|asked| Some(asked) != reached.space.as_deref()) {
        return Err(not_granted("Kith-Space").into());
    }
    let kind = reached.actor.parse().map_err(|_| Error::Unauthenticated)?;
    let actor = Actor { id: Id(row.try_get("token")?), kind };
    // A person is known by their own space, so that a new token does not make them a stranger.
    let principal =
        if is_shared(row.try_get("home_name")?) { actor.id } else { Id(row.try_get("home")?) };
    let scopes: Vec<Scope> = reached.scopes.iter().filter_map(|scope| scope.parse().ok()).collect();
    let viewer = Viewer {
        seat: if reached.governs { Seat::Operator } else { Seat::Outside },
        member: is_shared(reached.space.as_deref()).then_some(principal),
        opens_sources: scopes.contains(&Scope::SourcesRead),
        ..Viewer::default()
    };
    let ceiling = reached.ceiling.parse().map_err(|_| Error::Unauthenticated)?;
    Ok(Caller { space: Id(reached.id), actor, principal, scopes, ceiling, viewer })
}
