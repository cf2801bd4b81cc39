//! Explaining to an operator why a given message is, or is not, quoted in the brief for a task.

use kith_domain::{Id, Scope, Sensitivity, record::Source, vocabulary};
use kith_recall::ranking::Ranked;
use serde::Serialize;

use super::{NewBrief, planning::PlannedBrief};
use crate::{
    Caller, Moment, Result,
    recall::{Recall, search},
};

vocabulary! {
    pub enum Reason {
        Shown, NotStored, AfterCutoff, SensitivityFilter, Withheld, NoWords, UnclearName, NoMatch,
        WeakMatch, RetrievalBudget,
    }
}

/// Whether a brief quotes a message, and why.
#[derive(Debug, Serialize)]
pub struct MessageDiagnosis {
    pub shown: bool,
    pub cause: Reason,
    /// The cause in a sentence or two, for a person to read.
    pub advice: &'static str,
    /// The place of the message's best passage among all ranked passages, counted from 1.
    pub rank: Option<usize>,
    /// The parts of that passage's score, for a person to read.
    pub score: Option<String>,
    /// How many passages of the space wait for a vector, and were matched only by their words.
    pub pending: usize,
}

impl Reason {
    fn advice(self) -> &'static str {
        match self {
            Reason::Shown => "The brief quotes it.",
            Reason::NotStored => "No message has this id. It may have been erased.",
            Reason::AfterCutoff => "It was sent or stored after the time asked about.",
            Reason::SensitivityFilter => {
                "It, a claim drawn from it or someone in it is above the ceiling, or belongs to another matter."
            }
            Reason::Withheld => {
                "Its words are withheld: they name someone forgotten, gave a claim that was removed, or were refused by a rule."
            }
            Reason::NoWords => {
                "It has no words that are indexed. The text of an SMS is not kept, and credentials are left out."
            }
            Reason::UnclearName => {
                "It may be about one of several people whom a name in the task fits. Give the person's id."
            }
            Reason::NoMatch => {
                "It shares no telling word with the task, and is not close to it in meaning."
            }
            Reason::WeakMatch => {
                "It matches too little, or a claim or another passage says the same."
            }
            Reason::RetrievalBudget => {
                "Better matches filled the brief. Raise max_items and max_tokens, or ask more narrowly."
            }
        }
    }
}

struct BestPassage {
    /// Its place among all ranked passages, counted from 1.
    rank: usize,
    ranked: Ranked,
}

/// The best of a message's passages, if any of them was ranked.
fn best_passage(planned: &PlannedBrief, message: Id) -> Option<BestPassage> {
    let retrieval = &planned.retrieval;
    let is_in_message =
        |ranked: &Ranked| retrieval.index().document_of(ranked.passage).stamp.record == message;
    let index = retrieval.ranked.iter().position(is_in_message)?;
    Some(BestPassage { rank: index + 1, ranked: retrieval.ranked[index] })
}

/// Finds the first reason that applies to a stored message. `is_before_cutoff` says whether the
/// message had been both sent and stored by the time asked about.
fn reason(planned: &PlannedBrief, message: Id, is_before_cutoff: bool) -> Reason {
    let retrieval = &planned.retrieval;
    let index = retrieval.index();
    let is_partly_withheld = !index.withheld(message).is_empty();
    let is_visible = index.passages_of(message).any(|passage| retrieval.visible.has(passage));
    let is_unclear = |passage| retrieval.query.is_unclear(index, &retrieval.visible, passage);
    match best_passage(planned, message) {
        _ if planned.plan.quoted_sources().any(|source| source == message) => Reason::Shown,
        Some(best) if best.ranked.is_relevant && planned.plan.truncated => Reason::RetrievalBudget,
        _ if is_partly_withheld => Reason::Withheld,
        Some(_) => Reason::WeakMatch,
        None if index.passages_of(message).next().is_none() => Reason::NoWords,
        None if !is_before_cutoff => Reason::AfterCutoff,
        None if !is_visible => Reason::SensitivityFilter,
        None if index.passages_of(message).any(is_unclear) => Reason::UnclearName,
        None => Reason::NoMatch,
    }
}

impl Recall {
    /// Plans the brief for `request`, and explains what became of one message.
    ///
    /// This is meant for an operator, because it also reveals that a message above `moment`'s
    /// ceiling exists.
    pub async fn diagnose_message(
        &self,
        caller: &Caller,
        moment: &Moment,
        message: Id,
        request: &NewBrief,
    ) -> Result<MessageDiagnosis> {
        caller.require(Scope::SourcesRead)?;
        let mut unrestricted =
            self.store.people_reader(caller, &Moment::now(Sensitivity::Restricted)).await?;
        let is_stored = unrestricted.resolve(|renderer| {
            renderer.view.get::<Source>(message).is_some_and(|source| source.message().is_some())
        });
        let is_stored = is_stored.await?;
        drop(unrestricted);
        let (mut reader, head) = self
            .store
            .reader_and_head(&caller.within_matter(request.matter.as_deref())?, moment)
            .await?;
        let planned = self.plan_brief(&mut reader, &head, request).await?;
        let index = planned.retrieval.index();
        let scope = search::index_scope(&reader.cut, true);
        let is_before_cutoff =
            index.documents_of(message).map(|number| index.document(number)).any(|document| {
                document.stamp.holds_at(scope.position) && document.occurred <= scope.sent_by
            });
        let cause =
            if is_stored { reason(&planned, message, is_before_cutoff) } else { Reason::NotStored };
        let best = best_passage(&planned, message);
        Ok(MessageDiagnosis {
            shown: cause == Reason::Shown,
            cause,
            advice: cause.advice(),
            rank: best.as_ref().map(|best| best.rank),
            score: best.map(|best| best.ranked.score.to_string()),
            pending: planned.retrieval.pending,
        })
    }
}
