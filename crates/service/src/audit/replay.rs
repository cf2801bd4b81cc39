//! Working out answers, and the projections themselves, again from the events of the log.

use kith_domain::{Id, Refusal, Scope};
use kith_projections::Reader;
use kith_replay::{
    Account, Diff, Fold, Question,
    rebuild::{self, Progress, Rebuilt},
};

use super::Audit;
use crate::{Answer, Caller, Error, Known, Moment, Result, store::on_thread};

impl Audit {
    /// Folds the log to the moment's cutoff, and gives an account of what was then believed about one
    /// person, or about everyone.
    pub async fn replay(
        &self,
        caller: &Caller,
        moment: &Moment,
        person: Option<Id>,
        include_inactive: bool,
    ) -> Result<Answer<Account>> {
        caller.require(Scope::Audit)?;
        let mut reader = self.store.reader(caller, moment).await?;
        let question = Question {
            as_of: reader.cut.as_of,
            ceiling: reader.cut.ceiling,
            person,
            include_inactive,
        };
        let fold = Fold::of_person(&mut reader, &question).await?;
        let account = on_thread(move || fold.account(&question)).await?;
        let body = account.ok_or(Refusal::not_found("person"))?;
        Ok(Answer { position: reader.cut.position, body })
    }

    /// Folds the log to two cutoffs, and says what changed between them. By default, `to` is the
    /// moment's cutoff.
    pub async fn diff(
        &self,
        caller: &Caller,
        moment: &Moment,
        from: Known,
        to: Option<Known>,
    ) -> Result<Answer<Diff>> {
        caller.require(Scope::Audit)?;
        let start = Moment { known: Some(from), ..*moment };
        let end = Moment { known: to.or(moment.known), ..*moment };
        let start_position = self.reader_for_field("from", caller, &start).await?.cut.position;
        let mut reader = self.reader_for_field("to", caller, &end).await?;
        let snapshot = &reader.cut;
        let tx = &mut reader.tx;
        if start_position > snapshot.position {
            return Err(Refusal::invalid("from", "must not be later than `to`").into());
        }
        let before = Fold::of_log(tx, snapshot.space, start_position, &snapshot.hidden).await?;
        let after = Fold::of_log(tx, snapshot.space, snapshot.position, &snapshot.hidden).await?;
        let question = Question {
            as_of: snapshot.as_of,
            ceiling: snapshot.ceiling,
            person: None,
            include_inactive: true,
        };
        let body = on_thread(move || before.diff(&after, &question)).await?;
        Ok(Answer { position: snapshot.position, body })
    }

    /// Builds the projections of all spaces again from their logs, and swaps them in for the present ones.
    pub async fn rebuild(&self, report: &(dyn Fn(Progress) + Sync)) -> Result<Rebuilt> {
        Ok(rebuild::rebuild(&self.store.database, report).await?)
    }

    /// Opens a reader. If the moment's cutoff is invalid, the refusal names the request's `field`.
    async fn reader_for_field(
        &self,
        field: &str,
        caller: &Caller,
        moment: &Moment,
    ) -> Result<Reader> {
        match self.store.reader(caller, moment).await {
            Err(Error::Refused(Refusal::Invalid { problem, .. })) => {
                Err(Refusal::invalid(field, problem).into())
            }
            other => other,
        }
    }
}
