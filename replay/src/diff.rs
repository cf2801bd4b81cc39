//! What was learned, corrected and merged between two cutoffs.

use std::collections::BTreeMap;

use kith_domain::{
    Id, Instant, Position,
    record::{self, OperationState},
};
use kith_projections::answer::{Operation, Written};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Account, Fold, Question};

#[derive(Debug, Serialize, ToSchema)]
pub struct Diff {
    pub from: Position,
    pub to: Position,
    /// People, organizations, assertions and interactions that are new.
    pub learned: Vec<Written>,
    pub corrected: Vec<Corrected>,
    /// Those that are no longer known, such as an entry that turned out not to be a person.
    pub dropped: Vec<Written>,
    /// Merges, and every other decision about who is who.
    pub merged: Vec<Operation>,
    pub policy_changed: bool,
    /// How many events between the two have been erased since.
    pub erased_events: u64,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = DiffCorrection)]
pub struct Corrected {
    pub before: Written,
    pub after: Written,
}

/// Each record, with the revisions that make it what it is.
fn records(account: Account) -> BTreeMap<Id, (Vec<(Id, u32)>, Written)> {
    let people = account.people.into_iter().map(|entry| {
        let held = entry.identifiers.iter().map(|held| (held.id, held.revision));
        (entry.person.id, entry.person.revision, held.collect(), Written::Person(entry))
    });
    let organizations = account
        .organizations
        .into_iter()
        .map(|one| (one.id, one.revision, vec![], Written::Organization(one)));
    let assertions = account
        .assertions
        .into_iter()
        .map(|one| (one.id, one.revision, vec![], Written::Assertion(Box::new(one))));
    let interactions = account.interactions.into_iter().map(|one| {
        let who = one.participants.iter().filter_map(|part| Some((part.person_id?, 0)));
        (one.id, one.revision, who.collect(), Written::Interaction(one))
    });
    let owner = account.owner.map(|owner| (Id::NIL, owner.revision, vec![], Written::Owner(owner)));
    let all =
        owner.into_iter().chain(people).chain(organizations).chain(assertions).chain(interactions);
    all.map(|(id, revision, parts, record)| (id, ([vec![(id, revision)], parts].concat(), record)))
        .collect()
}

impl Fold {
    /// What differs in a `later` fold. The question's `as_of` is used on both sides.
    pub fn diff(&self, later: &Fold, question: &Question) -> Diff {
        let question = Question { person: None, include_inactive: true, ..*question };
        let [mut before, after] = [self, later].map(|fold| {
            // An interaction that is yet to happen has still been learned.
            let ever = fold.account(&Question { as_of: Instant::MAX, ..question });
            let account = fold
                .account(&question)
                .zip(ever)
                .map(|(now, ever)| Account { interactions: ever.interactions, ..now });
            account.map(records).unwrap_or_default()
        });
        let mut learned = Vec::new();
        let mut corrected = Vec::new();
        for (id, (revisions, after)) in after {
            match before.remove(&id) {
                None => learned.push(after),
                Some((earlier, before)) if earlier != revisions => {
                    corrected.push(Corrected { before, after })
                }
                Some(_) => {}
            }
        }
        let mut operations = later.state.all::<record::Operation>();
        operations.retain(|done| {
            done.state != OperationState::Preview && done.revision.position > self.cutoff
        });
        Diff {
            from: self.cutoff,
            to: later.cutoff,
            learned,
            corrected,
            dropped: before.into_values().map(|(_, record)| record).collect(),
            merged: operations
                .iter()
                .filter_map(|done| later.renderer(&question).operation(done.id()))
                .collect(),
            policy_changed: self.state.policy() != later.state.policy(),
            erased_events: later.erased - self.erased,
        }
    }
}
