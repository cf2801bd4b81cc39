//! Finding the caller behind a token.
//!
//! Requests that arrive together share one query, and nothing is cached. Each request is answered by a
//! query that began after it arrived, so a revocation holds from the next request on.

use std::sync::{Mutex, MutexGuard, PoisonError};

use kith_domain::{Actor, Scope, Seat, Viewer};
use kith_log::tables::tokens::{self, Bearer, Presented};
use tokio::sync::oneshot;

use super::{Access, tokens::token_hash};
use crate::{
    Caller, Error, Result,
    store::{is_shared, not_granted},
};

/// Collects the tokens that wait to be looked up.
#[derive(Default)]
pub struct TokenBatcher {
    batch: Mutex<Batch>,
    /// The request that holds this lock runs the query for all that are waiting.
    query_lock: tokio::sync::Mutex<()>,
}

/// The two lists are in the same order.
#[derive(Default)]
struct Batch {
    requests: Vec<Presented>,
    replies: Vec<oneshot::Sender<Result<Caller>>>,
}

impl TokenBatcher {
    fn batch(&self) -> MutexGuard<'_, Batch> {
        self.batch.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, request: Presented) -> oneshot::Receiver<Result<Caller>> {
        let (reply, answer) = oneshot::channel();
        let mut batch = self.batch();
        batch.requests.push(request);
        batch.replies.push(reply);
        answer
    }
}

impl Access {
    /// Returns the caller that a token or a session's secret stands for. `space` is the name of the
    /// space that the request picked; without one, the token's own is used.
    pub async fn authenticate(&self, token: &str, space: Option<&str>) -> Result<Caller> {
        let batcher = &self.token_batcher;
        loop {
            let request =
                Presented { hash: token_hash(token), space_name: space.map(str::to_owned) };
            let mut answer = batcher.add(request);
            let answered = tokio::select! {
                biased;
                answered = &mut answer => answered,
                _lock = batcher.query_lock.lock() => {
                    let batch = std::mem::take(&mut *batcher.batch());
                    self.answer_batch(batch).await;
                    answer.await
                }
            };
            // No answer comes if the request that ran the query was cancelled. This one then asks again.
            if let Ok(caller) = answered {
                return caller;
            }
        }
    }

    async fn answer_batch(&self, Batch { requests, replies }: Batch) {
        match tokens::look_up(&self.store.database, &requests).await {
            Ok(bearers) => {
                for ((request, reply), bearer) in requests.iter().zip(replies).zip(bearers) {
                    _ = reply.send(caller_of(bearer, request.space_name.as_deref()));
                }
            }
            Err(error) => {
                for reply in replies {
                    _ = reply.send(Err(kith_log::Error::Unavailable(error.to_string()).into()));
                }
            }
        }
    }
}

fn caller_of(bearer: Option<Bearer>, picked_space: Option<&str>) -> Result<Caller> {
    let Bearer { token, home, home_name, reached } = bearer.ok_or(Error::Unauthenticated)?;
    if picked_space.is_some() && picked_space != reached.name.as_deref() {
        return Err(not_granted("Kith-Space").into());
    }
    let kind = reached.actor.parse().map_err(|_| Error::Unauthenticated)?;
    let ceiling = reached.rights.ceiling.parse().map_err(|_| Error::Unauthenticated)?;
    let scopes: Vec<Scope> =
        reached.rights.scopes.iter().filter_map(|scope| scope.parse().ok()).collect();
    // Someone with a personal space is identified by that space, so they stay the same member of an
    // organization when they get a new token.
    let principal = if is_shared(home_name.as_deref()) { token } else { home };
    let viewer = Viewer {
        seat: if reached.governs { Seat::Operator } else { Seat::Outside },
        member: is_shared(reached.name.as_deref()).then_some(principal),
        opens_sources: scopes.contains(&Scope::SourcesRead),
        ..Viewer::default()
    };
    let actor = Actor { id: token, kind };
    Ok(Caller { space: reached.space, actor, principal, scopes, ceiling, viewer })
}
