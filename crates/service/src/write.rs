//! Writing, and answering the retry of a write.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use kith_domain::{
    Outcome, Position, Refusal, Scope,
    command::{Command, CorrectionKind},
};
use kith_log::{
    Hash,
    idempotency::{self, Attempt},
    read,
};
use kith_projections::answer::Written;

use crate::{
    Answer, Caller, Error, Kith, Known, Moment, Result,
    commit::{Done, Job},
};

const CLEANUP_PATIENCE: Duration = Duration::from_secs(5);

/// What makes a retry recognisable.
pub struct Idempotency {
    /// The client's key. Each token has keys of its own.
    pub key: String,
    /// The request in a canonical form.
    pub request: Vec<u8>,
}

impl Kith {
    pub async fn write(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        command: Command,
    ) -> Result<Answer<Written>> {
        caller.require(Scope::PeopleWrite)?;
        let attempt = self.attempt(caller, idempotency);
        let done = match command {
            Command::Erase(asked) => self.erase(caller, attempt, asked, Default::default()).await?,
            Command::EraseWith(asked, choices) => {
                self.erase(caller, attempt, asked, choices).await?
            }
            Command::CorrectAssertion(asked) if asked.operation == CorrectionKind::Remove => {
                self.remove(caller, attempt, asked).await?
            }
            command => {
                self.submit(Arc::new(Job { caller: caller.clone(), command, attempt })).await?
            }
        };
        let answer = self.reply(caller, done, attempt).await?;
        // The write stands either way, and the worker tells them if this fails.
        if answer.body.revises_a_claim()
            && let Err(error) = self.tell_copies(caller.space).await
        {
            tracing::warn!(space = %caller.space, %error, "copies were not told of a correction yet");
        }
        Ok(answer)
    }

    /// The hashes of a write's key and of its request.
    pub(crate) fn attempt(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
    ) -> Option<(Hash, Hash)> {
        idempotency.map(|Idempotency { key, request }| {
            let key =
                self.keys.hash("idempotency", &[caller.actor.id.0.as_bytes(), key.as_bytes()]);
            (key, self.keys.hash("request", &[&request]))
        })
    }

    /// The reply to a retry, for a write whose preparation is too costly to do twice.
    pub(crate) async fn repeated(
        &self,
        caller: &Caller,
        attempt: Option<(Hash, Hash)>,
    ) -> Result<Option<Answer<Written>>> {
        let Some((key, request)) = attempt else { return Ok(None) };
        let first =
            idempotency::find(&mut self.database.read(caller.space).await?, &[(caller.space, key)])
                .await?
                .pop();
        match first {
            Some(first) => self.repeat(caller, first, request).await.map(Some),
            None => Ok(None),
        }
    }

    pub(crate) async fn reply(
        &self,
        caller: &Caller,
        done: Done,
        attempt: Option<(Hash, Hash)>,
    ) -> Result<Answer<Written>> {
        match (done, attempt) {
            (Done::Written(answer), _) => Ok(*answer),
            (Done::Refused(refusal), _) => Err(refusal.into()),
            (Done::Repeated(first), Some((_, request))) => {
                self.repeat(caller, first, request).await
            }
            (Done::Repeated(_), None) => Err(Error::Crashed),
        }
    }

    /// A write that must wait for an erasure's cleanup helps with it for a while.
    pub(crate) async fn submit(&self, job: Arc<Job>) -> Result<Done> {
        let started = Instant::now();
        loop {
            match self.queue.submit(self, job.clone()).await? {
                Done::Refused(Refusal::CleanupPending) if started.elapsed() < CLEANUP_PATIENCE => {
                    self.clean_up_round(Some(job.caller.space)).await?;
                }
                done => return Ok(done),
            }
        }
    }

    /// Renders the first attempt's reply again, under today's privacy.
    async fn repeat(
        &self,
        caller: &Caller,
        first: Attempt,
        request: Hash,
    ) -> Result<Answer<Written>> {
        let gone = || Refusal::not_found("Idempotency-Key");
        let known = Some(Known::Position(first.last));
        let mut reader =
            self.reader(caller, &Moment { known, ..Moment::now(caller.ceiling) }).await?.0;
        let span = (Position(first.first.0 - 1), first.last);
        let mut events = read::range(&mut reader.tx, first.space, span, i32::MAX as usize).await?;
        reader.cut.hidden.mask(&mut reader.tx, &mut events).await?;
        if idempotency::fingerprint(&events, &request).ok_or_else(gone)? != first.fingerprint {
            let advice = "was used for a different request; send a new key";
            return Err(Refusal::conflict("Idempotency-Key", "idempotency_conflict", advice).into());
        }
        let outcome: Outcome = serde_json::from_str(&first.outcome).map_err(|_| Error::Crashed)?;
        let body = reader.resolve(|renderer| renderer.written(&outcome)).await?.ok_or_else(gone)?;
        Ok(Answer { position: first.last, body })
    }
}
