//! Writing, and answering the retry of a write.

use kith_domain::{Outcome, Position, Refusal, Scope, command::Command};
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
        let job = self.job(caller, idempotency, command)?;
        let attempt = job.attempt;
        let done = self.queue.submit(&self.database, job).await?;
        self.reply(caller, attempt, done).await
    }

    pub(crate) fn job(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        command: Command,
    ) -> Result<Job> {
        caller.require(Scope::PeopleWrite)?;
        let attempt = idempotency.map(|Idempotency { key, request }| {
            let key =
                self.keys.hash("idempotency", &[caller.actor.id.0.as_bytes(), key.as_bytes()]);
            (key, blake3::hash(&request).into())
        });
        Ok(Job { caller: caller.clone(), command, attempt })
    }

    pub(crate) async fn reply(
        &self,
        caller: &Caller,
        attempt: Option<(Hash, Hash)>,
        done: Done,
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
        let events = read::range(&mut reader.tx, first.space, span, i32::MAX as usize).await?;
        if idempotency::fingerprint(&events, &request).ok_or_else(gone)? != first.fingerprint {
            let advice = "was used for a different request; send a new key";
            return Err(Refusal::conflict("Idempotency-Key", "idempotency_conflict", advice).into());
        }
        let outcome: Outcome = serde_json::from_str(&first.outcome).map_err(|_| Error::Crashed)?;
        let body = reader.resolve(|lens| lens.written(&outcome)).await?.ok_or_else(gone)?;
        Ok(Answer { position: first.last, body })
    }
}
