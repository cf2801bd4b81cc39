//! Folding a log, in memory, into what was known at a position.

use std::{panic::resume_unwind, sync::Arc};

use kith_domain::{ContentError, Id, Position, Revision, State};
use kith_log::{Event, Result, Tx, erasure::Hidden, read};
use kith_projections::Reader;
use tokio::{sync::mpsc, task::spawn_blocking};

use crate::{Account, Question};

/// A walk through a log in order, a chunk at a time.
pub struct Walk {
    space: Id,
    after: Position,
}

impl Walk {
    pub fn new(space: Id) -> Walk {
        Walk { space, after: Position(0) }
    }

    pub async fn next(&mut self, tx: &mut Tx) -> Result<Option<Vec<Event>>> {
        let events = read::range(tx, self.space, (self.after, Position::END), read::CHUNK).await?;
        let Some(last) = events.last() else { return Ok(None) };
        self.after = last.envelope.position;
        Ok(Some(events))
    }
}

pub struct Fold {
    pub state: State,
    pub cutoff: Position,
    /// Events up to the cutoff whose content has been erased.
    pub erased: u64,
}

impl Fold {
    pub fn new(cutoff: Position) -> Fold {
        Fold { state: State::complete(), cutoff, erased: 0 }
    }

    /// Folds a whole stored log. It reads no projection.
    pub async fn of_log(tx: &mut Tx, space: Id, cutoff: Position, hidden: &Hidden) -> Result<Fold> {
        // One chunk is folded, off the threads that serve requests, while the next is read.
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

    /// Folds only the records that an account of one person reads. The projections say which those
    /// are, and all that the account says of them comes from the log.
    pub async fn of_person(reader: &mut Reader, question: &Question) -> Result<Fold> {
        let cut = reader.cut.clone();
        if question.person.is_none() || cut.hidden.everything || !cut.hidden.erasures.is_empty() {
            return Fold::of_log(&mut reader.tx, cut.space, cut.position, &cut.hidden).await;
        }
        reader.resolve(|renderer| Account::of(*renderer, question).is_some()).await?;
        let records = reader.resolve(|renderer| renderer.view.state.ids()).await?;
        let mut fold = Fold::new(cut.position);
        for some in records.chunks(read::CHUNK) {
            let events = read::of_records(&mut reader.tx, cut.space, some, Position::END).await?;
            events.iter().try_for_each(|event| fold.apply(event))?;
        }
        fold.erased = read::blanked(&mut reader.tx, cut.space, cut.position).await?;
        Ok(fold)
    }

    /// Takes the next event. Those after the cutoff teach nothing, but can make the past
    /// more sensitive.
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
}
