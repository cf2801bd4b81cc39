//! Conflicts between what the owner wrote directly and what a later note says.
//!
//! Both claims stand until the owner affirms one of them, or rejects or ends either.

use crate::{
    Entry, Id, View, When,
    draft::{Draft, Editable, editable},
    record::{Assertion, Authority, Cause, Making, Status},
};

impl<'a> View<'a> {
    /// Returns the owner's claims with which a claim from a note is still in conflict.
    pub fn disputed_by(&self, noted: &Assertion) -> Vec<Entry<'a, Assertion>> {
        let is_standing = noted.status == Status::Active
            && noted.authority < Authority::Owner
            && noted.replaced_by.is_none();
        let disputed = noted.making.disputes.iter().filter(|_| is_standing);
        let disputed = disputed.filter_map(|id| self.get::<Assertion>(*id));
        disputed.filter(|own| own.status == Status::Active && own.period.to.is_none()).collect()
    }

    /// Returns the claims from notes that are still in conflict with one of the owner's.
    pub fn disputing(&self, own: Id) -> Vec<Entry<'a, Assertion>> {
        let mut noted = self.only(self.state.keyed::<Assertion>(Making::disputing_key(Some(own))));
        noted.retain(|noted| self.disputed_by(noted).iter().any(|disputed| disputed.id() == own));
        noted
    }
}

/// Ends a claim at a date. It is retracted instead if it began after that date, or if it is a
/// birthday, because a wrong birthday was never true.
pub fn supersede(claim: &mut Assertion, end: When) {
    match claim.period.ending("", end) {
        Ok(period) if claim.claim.birthday().is_none() => {
            claim.period = period;
            claim.cause = Cause::Changed;
        }
        _ => {
            claim.status = Status::Retracted;
            claim.cause = Cause::Rejected;
        }
    }
}

/// Returns the next revision of each claim that loses when the owner affirms `winner`. An owner's
/// claim that loses is ended, and a note's claim that loses is retracted.
pub fn losers(draft: &Draft, winner: &Editable<Assertion>) -> Vec<Editable<Assertion>> {
    let period = &winner.body.period;
    let changed_at = period.to.clone().or(period.from.clone());
    let changed_at = changed_at.unwrap_or(When::sent(winner.body.first_evidence_at));
    let mut own = editable(draft.view().disputed_by(&winner.body));
    for claim in &mut own {
        supersede(&mut claim.body, changed_at.clone());
        claim.body.replaced_by = Some(winner.id);
    }
    let mut noted = match winner.body.authority {
        Authority::Owner => editable(draft.view().disputing(winner.id)),
        _ => Vec::new(),
    };
    for claim in &mut noted {
        claim.body.status = Status::Retracted;
        claim.body.cause = Cause::Rejected;
    }
    [own, noted].concat()
}
