//! Finding a person's dossier, and checking that it is still up to date.

use crate::{
    Entry, Id, View,
    record::{Assertion, Dossier, Footing, Pause},
};

impl<'a> View<'a> {
    /// Returns the latest visible dossier of a person or of anyone who is merged with them.
    pub fn dossier_of(&self, person: Id) -> Option<Entry<'a, Dossier>> {
        let all = self
            .cluster(person)
            .into_iter()
            .flat_map(|id| self.only(self.state.referrers::<Dossier>(id)));
        all.max_by_key(|dossier| dossier.revision.position)
    }

    /// Returns the latest decision to pause or resume the dossier of a person or of anyone who is
    /// merged with them. A pause has no words, and it must hold for every caller, so no ceiling
    /// applies to it.
    pub fn pause_of(&self, person: Id) -> Option<Entry<'a, Pause>> {
        let all = self.cluster(person).into_iter().flat_map(|id| self.state.referrers::<Pause>(id));
        all.max_by_key(|pause| pause.revision.position)
    }

    /// Whether every assertion that a dossier rests on is visible, unchanged, and still about the
    /// dossier's person. A [`Footing`] holds an assertion's fields as they were when the dossier
    /// was written.
    pub fn upholds(&self, dossier: &Dossier) -> bool {
        let stands = |footing: &&Footing| {
            self.get::<Assertion>(footing.assertion).is_some_and(|claim| {
                Footing::of(claim.id(), &claim) == **footing
                    && self.concerns(&claim, dossier.person)
            })
        };
        // Unlike `all`, counting makes every lookup, so a partial state loads them together.
        dossier.footing.iter().filter(stands).count() == dossier.footing.len()
    }

    /// Whether a person, or anyone who is merged with them, is a party of a claim.
    pub(super) fn concerns(&self, claim: &Assertion, person: Id) -> bool {
        claim
            .claim
            .parties()
            .iter()
            .filter_map(|party| party.person())
            .any(|id| self.survivor(id) == self.survivor(person))
    }
}
