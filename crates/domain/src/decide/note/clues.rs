//! What the rest of a note says about which person a name in it means.

use itertools::Itertools;

use crate::{
    Entry, Id, View,
    command::{Note, NoteCommitment, NoteRelationship},
    gist::{self, Gist},
    identity::{Name, NameFit},
    normalise,
    record::{
        Assertion, Claim, CommitmentState, IdentifierKind, Label, Organization, Party, Predicate,
        Status,
    },
};

const WORDS_FOR_THE_OWNER: [&str; 7] =
    ["me", "i", "myself", "user", "the user", "owner", "the owner"];

pub fn is_word_for_the_owner(name: &str) -> bool {
    WORDS_FOR_THE_OWNER.contains(&&*normalise::name(name))
}

/// Whether one description of a commitment has all the words of the other, and so may be of the same
/// thing. "The tax report" is not "the sales report", but "the van" may be "the vanload".
pub fn is_same_task(one: &Gist, other: &Gist) -> bool {
    let is_form_of = |a: &String, b: &String| {
        a == b || a.len() >= 3 && a.chars().all(char::is_alphabetic) && b.starts_with(a)
    };
    let has = |words: &Gist, word: &String| {
        words.iter().any(|own| is_form_of(own, word) || is_form_of(word, own))
    };
    let is_within =
        |few: &Gist, many: &Gist| !few.is_empty() && few.iter().all(|word| has(many, word));
    is_within(one, other) || is_within(other, one)
}

/// The predicate as it is stored, and its two ends in the stored order.
fn as_stored(tie: &NoteRelationship) -> (Predicate, [&str; 2]) {
    let object = tie.object.as_deref().or(tie.organization.as_deref()).unwrap_or_default();
    match tie.predicate {
        Predicate::Child => (Predicate::Parent, [object, &tie.subject]),
        predicate => (predicate, [&tie.subject, object]),
    }
}

pub struct Clues<'a> {
    pub view: View<'a>,
    pub note: &'a Note,
    /// The name that is in question.
    pub label: &'a Label,
}

impl Clues<'_> {
    fn claims_about(&self, person: Id) -> Vec<Entry<'_, Assertion>> {
        let members = self.view.cluster(person).into_iter();
        let claims = members.flat_map(|id| self.view.state.referrers::<Assertion>(id));
        self.view.only(claims.filter(|claim| claim.status == Status::Active).collect())
    }

    /// Whether the note's words for a party can mean a stored one, if the name in question means `person`.
    fn can_mean(&self, written: &str, stored: Party, person: Id) -> bool {
        let stored_person = stored.person().map(|id| self.view.survivor(id));
        if normalise::name(written) == self.label.normalised {
            return stored_person == Some(person);
        }
        match (stored, stored_person) {
            (Party::Owner, _) => is_word_for_the_owner(written),
            (Party::Organization(id), _) => {
                self.view.get::<Organization>(id).is_some_and(|known| {
                    normalise::words_within(
                        &normalise::searchable(written),
                        &normalise::searchable(&known.name.value),
                    )
                })
            }
            (_, Some(other)) if other != person => {
                written.parse() == Ok(other)
                    || self.view.name_fit(written, other) > Some(NameFit::Surname)
            }
            _ => false,
        }
    }

    fn joins(&self, written: [&str; 2], stored: &Claim, person: Id) -> bool {
        let mut parties = stored.parties();
        let fits = |parties: &[Party]| {
            written.iter().zip(parties).all(|(name, party)| self.can_mean(name, *party, person))
        };
        let in_order = fits(&parties);
        parties.reverse();
        in_order || stored.predicate().is_some_and(Predicate::is_symmetric) && fits(&parties)
    }

    fn repeats(&self, tie: &NoteRelationship, stored: &Assertion, person: Id) -> bool {
        let Claim::Relationship { predicate, qualifier, .. } = &stored.claim else { return false };
        let (noted_predicate, ends) = as_stored(tie);
        let qualifiers =
            [qualifier, &tie.qualifier].map(|words| gist::of(words.as_deref().unwrap_or_default()));
        let is_vague = matches!(predicate, Predicate::Other | Predicate::Relative);
        *predicate == noted_predicate
            && stored.period.to.is_none()
            && (!is_vague || is_same_task(&qualifiers[0], &qualifiers[1]))
            && self.joins(ends, &stored.claim, person)
    }

    fn closes(&self, noted: &NoteCommitment, stored: &Assertion, person: Id) -> bool {
        let [debtor, beneficiary, description] =
            [&noted.debtor, &noted.beneficiary, &noted.description]
                .map(|text| text.as_deref().unwrap_or_default());
        let names = gist::of(&self.label.value);
        matches!(noted.state, Some(CommitmentState::Completed | CommitmentState::Cancelled))
            && stored.claim.is_pending()
            && is_same_task(
                &(&gist::of(description) - &names),
                &(&gist::of_folded(&stored.search) - &names),
            )
            && self.joins([debtor, beneficiary], &stored.claim, person)
    }

    /// Whether the note repeats or ends a tie that is on record for a person, or closes a commitment of theirs.
    pub fn point_to(&self, person: Id) -> bool {
        self.claims_about(person).iter().any(|stored| {
            self.note.relationships.iter().any(|tie| self.repeats(tie, stored, person))
                || self.note.commitments.iter().any(|noted| self.closes(noted, stored, person))
        })
    }

    /// Whether a first name is given a tie to the owner that its one holder is unlikely to have, as
    /// when the note has a colleague Sam and the known Sam is a brother.
    pub fn point_away_from(&self, person: Id) -> bool {
        if self.label.kind != IdentifierKind::Name || Name::parse(&self.label.value).is_full() {
            return false;
        }
        let kinship = |predicate: Predicate| {
            (predicate != Predicate::IntroducedBy)
                .then(|| predicate.is_kinship().then_some(predicate))
        };
        let claims = self.claims_about(person);
        let own_ties = claims.iter().filter(|claim| claim.claim.parties().contains(&Party::Owner));
        let known = own_ties.filter_map(|claim| kinship(claim.claim.predicate()?)).collect_vec();
        let ties =
            self.note.relationships.iter().filter(|tie| tie.replaces.is_none()).map(as_stored);
        let noted = ties.filter(|(_, ends)| {
            ends.iter().any(|end| is_word_for_the_owner(end))
                && ends.iter().any(|end| normalise::name(end) == self.label.normalised)
        });
        let noted = noted.filter_map(|(predicate, _)| kinship(predicate)).collect_vec();
        !known.is_empty() && !noted.is_empty() && !noted.iter().any(|tie| known.contains(tie))
    }
}
