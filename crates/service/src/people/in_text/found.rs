//! The result of looking for people in a text.

use itertools::Itertools;
use kith_domain::{Id, limits, normalise};
use kith_projections::Reader;

use crate::Result;

/// At most this many words of a text are tried as names, and as many as addresses.
pub const MAX_WORDS: usize = 200;

/// The people whom some words may mean.
pub struct Fit {
    pub people: Vec<Id>,
    /// Whether the words are sure to mean one of them, and not someone who is not on record.
    pub is_sure: bool,
}

impl Fit {
    pub fn sure(people: Vec<Id>) -> Fit {
        Fit { people, is_sure: true }
    }
}

/// A name, an address or a role that fits several people, or fits one person but not for certain.
#[derive(Clone)]
pub struct AmbiguousName {
    /// The words that the text uses.
    pub words: String,
    pub candidates: Vec<Id>,
}

/// The words by which a text refers to an identified person.
struct PersonWords {
    person: Id,
    words: String,
}

/// A person, and someone whom the first word of their name fits as well. The second may be the
/// person themselves.
struct Namesake {
    person: Id,
    other: Id,
}

/// Everyone to whom a text refers.
#[derive(Default)]
pub struct PeopleInText {
    /// The people who were identified beyond doubt, in the order in which they were found.
    pub identified: Vec<Id>,
    pub ambiguous: Vec<AmbiguousName>,
    /// For each person who was spoken of in messages but is not in the directory, the ids of their
    /// unresolved mentions.
    pub strangers: Vec<Vec<Id>>,
    pub organizations: Vec<Id>,
    /// The relationships by which a role such as "my sister" was resolved.
    pub basis: Vec<Id>,
    /// The words of the text that are the owner's own name.
    pub owner_names: Vec<String>,
    /// The words of the text that could be a name, but fit no person in the directory.
    pub unknown_names: Vec<String>,
    /// The people whom the text calls by another form of their name, as "Ken Lay" is of Kenneth Lay.
    pub likely: Vec<Id>,
    words_used: Vec<PersonWords>,
    namesakes: Vec<Namesake>,
}

impl PeopleInText {
    /// Puts first the people whom the caller gave by id. An ambiguous name that fits one of them is
    /// taken to mean that person.
    pub fn prefer(&mut self, chosen: &[Id]) {
        for name in std::mem::take(&mut self.ambiguous) {
            match chosen.iter().find(|id| name.candidates.contains(id)) {
                Some(&person) => {
                    self.note_namesakes(person, name.candidates);
                    self.words_used.push(PersonWords { person, words: name.words });
                }
                None => self.ambiguous.push(name),
            }
        }
        self.identified = chosen.iter().chain(&self.identified).copied().unique().collect();
    }

    /// Looks up who shares a first name with each identified person whose namesakes are not known
    /// yet, such as one who was found by id, address or role.
    pub async fn add_namesakes(&mut self, reader: &mut Reader) -> Result<()> {
        let unchecked =
            self.identified.iter().filter(|id| self.namesakes_of(**id).next().is_none());
        let unchecked = unchecked.copied().collect_vec();
        let first_names = reader.resolve(|renderer| {
            let first_name = |id: &Id| {
                let words = normalise::search_words(&renderer.person(*id)?.display_name);
                Some((*id, words.into_iter().next()?))
            };
            unchecked.iter().filter_map(first_name).collect_vec()
        });
        let (people, words): (Vec<Id>, Vec<String>) = first_names.await?.into_iter().unzip();
        for (person, holders) in people.into_iter().zip(reader.holders_of(&words).await?) {
            self.note_namesakes(person, holders.into_iter().sorted().take(limits::PAGE_MAX));
        }
        Ok(())
    }

    /// The identified people, followed by the candidates for each ambiguous name. An id may repeat.
    pub fn everyone_possible(&self) -> impl Iterator<Item = Id> {
        let candidates = self.ambiguous.iter().flat_map(|name| &name.candidates);
        self.identified.iter().chain(candidates).copied()
    }

    /// All the words of the text that stand for someone in the directory or for the owner.
    pub fn words_for_people(&self) -> Vec<String> {
        let identified = self.words_used.iter().map(|used| &used.words);
        let ambiguous = self.ambiguous.iter().map(|name| &name.words);
        identified.chain(ambiguous).chain(&self.owner_names).cloned().collect()
    }

    /// The words by which the text refers to one person.
    pub fn words_for(&self, person: Id) -> impl Iterator<Item = &str> {
        self.words_used
            .iter()
            .filter(move |used| used.person == person)
            .map(|used| used.words.as_str())
    }

    /// Those whom the first word of a person's name fits, which may include the person.
    pub fn namesakes_of(&self, person: Id) -> impl Iterator<Item = Id> {
        self.namesakes.iter().filter(move |pair| pair.person == person).map(|pair| pair.other)
    }

    pub(super) fn note_namesakes(&mut self, person: Id, others: impl IntoIterator<Item = Id>) {
        self.namesakes.extend(others.into_iter().map(|other| Namesake { person, other }));
    }

    /// Records whom some words fit. They identify a person only if they surely fit that one alone.
    pub(super) fn add(&mut self, words: &str, Fit { mut people, is_sure }: Fit) {
        people.sort_unstable();
        people.dedup();
        match people[..] {
            [person] if is_sure => {
                self.identified.push(person);
                self.words_used.push(PersonWords { person, words: words.into() });
            }
            [] => {}
            _ => {
                people.truncate(limits::CANDIDATES);
                self.ambiguous.push(AmbiguousName { words: words.into(), candidates: people });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;

    const MAYA_CHEN: Id = Id(Uuid::from_u128(1));
    const MAYA_PATEL: Id = Id(Uuid::from_u128(2));

    fn check(fit: Fit, chosen: &[Id], identified: &[Id], is_ambiguous: bool) {
        let mut found = PeopleInText::default();
        found.add("Maya", fit);
        found.prefer(chosen);
        assert_eq!(found.identified, identified);
        assert_eq!(!found.ambiguous.is_empty(), is_ambiguous);
    }

    #[test]
    fn a_name_identifies_only_the_one_person_whom_it_surely_fits() {
        check(Fit::sure(vec![MAYA_CHEN, MAYA_CHEN]), &[], &[MAYA_CHEN], false);
        check(Fit::sure(vec![MAYA_CHEN, MAYA_PATEL]), &[], &[], true);
        check(Fit { people: vec![MAYA_CHEN], is_sure: false }, &[], &[], true);
        check(Fit::sure(Vec::new()), &[], &[], false);
    }

    #[test]
    fn a_person_given_by_id_settles_a_name_that_fits_them() {
        check(Fit::sure(vec![MAYA_CHEN, MAYA_PATEL]), &[MAYA_PATEL], &[MAYA_PATEL], false);
        check(Fit { people: vec![MAYA_CHEN], is_sure: false }, &[MAYA_PATEL], &[MAYA_PATEL], true);
    }
}
