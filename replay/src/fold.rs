//! Replaying a log in memory, to get the records as they were known at a position.

use std::{panic::resume_unwind, sync::Arc};

use kith_domain::{ContentError, Id, Position, Revision, State, View, Viewer};
use kith_log::{Event, Result, Tx, erasure::Hidden, read};
use kith_projections::{Reader, answer::Renderer};
use tokio::{sync::mpsc, task::spawn_blocking};

use crate::{Account, Question, Walk};

/// The result of replaying a log up to a cutoff.
pub struct Fold {
    /// The revision of each record that was in force at the cutoff.
    pub state: State,
    /// The last position that counts as known.
    pub cutoff: Position,
    /// How many of the events up to the cutoff have had their content erased.
    pub erased: u64,
}

impl Fold {
    /// Makes an empty fold, to which [`Fold::apply`] is then given each event.
    pub fn new(cutoff: Position) -> Fold {
        Fold { state: State::complete(), cutoff, erased: 0 }
    }

    /// Folds the whole of a stored log, without reading any projection. Events that are `hidden` by
    /// an erasure in progress are treated as if they were already blanked.
    pub async fn of_log(tx: &mut Tx, space: Id, cutoff: Position, hidden: &Hidden) -> Result<Fold> {
        // Folding is heavy work, so it runs off the threads that serve requests. One chunk is
        // folded while the next is read.
        let (sender, mut chunks) = mpsc::channel::<Vec<Event>>(2);
        let folding = spawn_blocking(move || {
            let mut fold = Fold::new(cutoff);
            while let Some(events) = chunks.blocking_recv() {
                events.iter().try_for_each(|event| fold.apply(event))?;
            }
            Ok(fold)
        });
        let mut walk = Walk::new(space);
        while let Some(mut events) = walk.next(tx).await? {
            hidden.mask(tx, &mut events).await?;
            if sender.send(events).await.is_err() {
                break;
            }
        }
        drop(sender);
        folding.await.unwrap_or_else(|failure| resume_unwind(failure.into_panic()))
    }

    /// Folds only the records that an account of one person needs, which is much quicker than the
    /// whole log. The projections are used to find out which records those are, but their content
    /// comes from the log.
    ///
    /// It folds the whole log if the question names no person, or while an erasure is being cleaned
    /// up.
    pub async fn of_person(reader: &mut Reader, question: &Question) -> Result<Fold> {
        let snapshot = reader.cut.clone();
        if question.person.is_none()
            || snapshot.hidden.everything
            || !snapshot.hidden.erasures.is_empty()
        {
            return Fold::of_log(
                &mut reader.tx,
                snapshot.space,
                snapshot.position,
                &snapshot.hidden,
            )
            .await;
        }
        // Making the account from the projections loads exactly the records that it needs.
        reader.resolve(|renderer| Account::of(*renderer, question).is_some()).await?;
        let records = reader.resolve(|renderer| renderer.view.state.ids()).await?;
        let mut fold = Fold::new(snapshot.position);
        for batch in records.chunks(read::CHUNK) {
            let events =
                read::of_records(&mut reader.tx, snapshot.space, batch, Position::END).await?;
            events.iter().try_for_each(|event| fold.apply(event))?;
        }
        fold.erased = read::blanked(&mut reader.tx, snapshot.space, snapshot.position).await?;
        Ok(fold)
    }

    /// Applies one event. The events of a record must come in the order of the log.
    ///
    /// Events after the cutoff must be given too. They add no knowledge, but if one raises a
    /// record's sensitivity, that also applies to the record's past.
    pub fn apply(&mut self, event: &Event) -> Result<(), ContentError> {
        let record = event.envelope.record;
        if event.envelope.position <= self.cutoff {
            self.erased += u64::from(event.content.is_none());
            self.state.set(record, event.revision()?.map(Arc::new));
        } else if let Some(known) = self.state.record(record)
            && let Some(later) = event.revision()?
            && later.sensitivity > known.level
        {
            let raised = Revision { level: later.sensitivity, ..known.clone() };
            self.state.set(record, Some(Arc::new(raised)));
        }
        Ok(())
    }

    /// A renderer of the folded records, with the question's ceiling and time.
    pub fn renderer(&self, question: &Question) -> Renderer<'_> {
        Renderer {
            view: View { state: &self.state, ceiling: question.ceiling, viewer: Viewer::default() },
            as_of: question.as_of,
        }
    }

    /// What was known at the cutoff. Returns `None` if the question is about a person who was not
    /// known then, or who is hidden.
    pub fn account(&self, question: &Question) -> Option<Account> {
        let account = Account::of(self.renderer(question), question)?;
        Some(Account { position: self.cutoff, erased_events: self.erased, ..account })
    }
}

#[cfg(test)]
mod tests {
    use kith_domain::Sensitivity;

    use crate::fixtures::{Log, person, question};

    #[track_caller]
    fn check(log: &Log, cutoff: i64, names: &[&str], erased: u64) {
        let account = log.fold(cutoff).account(&question()).unwrap();
        let found: Vec<_> = account.people.iter().map(|entry| &entry.person.display_name).collect();
        assert_eq!(found, names);
        assert_eq!(account.erased_events, erased);
    }

    #[test]
    fn an_event_after_the_cutoff_is_not_known() {
        let log = Log::of_people(&["Tom", "Maya"]).with(1, person("Thomas"));
        check(&log, 0, &[], 0);
        check(&log, 2, &["Maya", "Tom"], 0);
        check(&log, 3, &["Maya", "Thomas"], 0);
    }

    #[test]
    fn a_sensitivity_raised_after_the_cutoff_hides_the_past() {
        let log = Log::of_people(&["Tom", "Maya"]);
        check(&log.with_sensitivity(1, person("Tom"), Sensitivity::Restricted), 2, &["Maya"], 0);
    }

    #[test]
    fn a_blanked_event_is_counted_and_leaves_its_record_unknown() {
        let log = Log::of_people(&["Tom", "Maya"]).with(1, person("Thomas")).blanked(3);
        check(&log, 2, &["Maya", "Tom"], 0);
        check(&log, 3, &["Maya"], 1);
    }
}
