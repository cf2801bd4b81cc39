//! Finding the people whom a user may mean by a name that they type.

use itertools::Itertools;

use super::names::{Likeness, Name};
use crate::{
    Id, View, normalise,
    record::{Identifier, Person, Policy},
};

/// How well a typed name fits one of someone's names, from the weakest fit to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameFit {
    /// The typed name is one of the later words of the known name, as "Lay" or "Mr Lay" is for
    /// Kenneth Lay.
    Surname,
    /// The typed name is a shorter or longer form of the full name, as "Ken Lay" is.
    Likely,
    /// The typed name is the known name, or its first word.
    Sure,
}

/// Returns how well a typed name fits one known name, or `None` if it does not fit.
fn fit(typed: &str, known: &Name, policy: &Policy) -> Option<NameFit> {
    let given = Name::parse(typed);
    let likeness = given.likeness(known, policy);
    let has_title = normalise::searchable(typed).split(' ').count() > given.words.len();
    let ends_within =
        |one: &Name, other: &Name| other.words.iter().skip(1).any(|w| Some(w) == one.words.last());
    match &given.words[..] {
        _ if likeness == Likeness::Same => Some(NameFit::Sure),
        _ if likeness == Likeness::Conflicting => None,
        [word] if !has_title && known.words.first() == Some(word) => Some(NameFit::Sure),
        [_] => ends_within(&given, known).then_some(NameFit::Surname),
        _ => {
            let shares_surname = ends_within(&given, known) || ends_within(known, &given);
            let is_likely = likeness == Likeness::Compatible && known.is_full() && shares_surname;
            is_likely.then_some(NameFit::Likely)
        }
    }
}

impl View<'_> {
    /// Returns the best fit of a typed name to any name of a visible person.
    pub fn name_fit(&self, typed: &str, person: Id) -> Option<NameFit> {
        let shown = Name::parse(&self.get::<Person>(person)?.display_name);
        let names = self.names_of(person).into_iter().chain([shown]);
        names.filter_map(|known| fit(typed, &known, self.state.policy())).max()
    }

    /// Returns how well a typed name fits at best, and the visible people whom it fits that well.
    pub fn people_called(&self, typed: &str) -> Option<(NameFit, Vec<Id>)> {
        let words = Name::parse(typed).words;
        // The first word of a full name may be a nickname, so its other words are looked up.
        let distinctive = words.iter().skip(usize::from(words.len() > 1));
        let terms = distinctive.flat_map(|word| normalise::search_words(word));
        let holders = terms.flat_map(|term| {
            let key = Person::name_term_key(&term);
            let shown = self.only(self.state.keyed::<Person>(key)).into_iter().map(|one| one.id());
            let named = self.only(self.state.keyed::<Identifier>(key));
            shown.chain(named.into_iter().map(|identifier| identifier.person))
        });
        let people = holders.map(|id| self.survivor(id)).sorted().dedup();
        let fits = people.filter_map(|id| Some((self.name_fit(typed, id)?, id)));
        let best = fits.max_set_by_key(|(fit, _)| *fit);
        Some((best.first()?.0, best.into_iter().map(|(_, id)| id).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::{NameFit::*, *};

    #[test]
    fn a_typed_name_fits_by_its_first_word_its_short_forms_or_its_surname() {
        for (typed, known, expected) in [
            ("maya", "Maya Chen", Some(Sure)),
            ("Jose Nunez", "José Núñez", Some(Sure)),
            ("Ken Lay", "Lay, Kenneth", Some(Likely)),
            ("Maria Garcia", "Maria Garcia Lopez", Some(Likely)),
            ("Lay", "Kenneth Lay", Some(Surname)),
            ("Mrs Lee", "Tom Lee", Some(Surname)),
            ("Mrs Lee", "Lee Roe", None),
            ("Mrs Lee", "Mr Lee", None),
            ("Maya Patel", "Maya Chen", None),
            ("Maya Patel", "Maya", None),
            ("James Thomas", "Thomas James", None),
            ("Daniel", "Daniela Roe", None),
        ] {
            let found = fit(typed, &Name::parse(known), Policy::standard());
            assert_eq!(found, expected, "{typed} for {known}");
        }
    }
}
