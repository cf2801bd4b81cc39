//! What the rest of a note says about which person a name in it means.

use itertools::Itertools;

use super::commands::{Note, NoteCommitment, NoteRelationship};
use crate::{
    Entry, Id, View,
    identity::{Name, NameFit},
    normalise,
    record::{
        Assertion, Claim, CommitmentState, IdentifierKind, Label, Organization, Party, Predicate,
        Status,
    },
    stem_set::{self, StemSet},
};

const WORDS_FOR_THE_OWNER: [&str; 7] =
    ["me", "i", "myself", "user", "the user", "owner", "the owner"];

/// Whether a note's word for someone, such as "me", means the owner.
pub fn is_word_for_the_owner(name: &str) -> bool {
    WORDS_FOR_THE_OWNER.contains(&&*normalise::name(name))
}

/// Whether one description has all the stems of the other, and so may be of the same thing. "The
/// tax report" is not "the sales report".
pub fn is_same_task(one: &StemSet, other: &StemSet) -> bool {
    !one.is_disjoint(other) && (one.is_subset(other) || other.is_subset(one))
}

/// What someone is to the owner, as far as it tells two people apart. One friend may well be a
/// colleague too, but a brother is not a friend, a father not a son, and a cousin not a grandmother.
#[derive(PartialEq)]
enum RoleToOwner {
    /// A friend, a colleague, a partner or the like.
    Acquaintance,
    Sibling,
    Parent,
    Child,
    /// A relative or someone else, with the stems of the qualifier that says what they are.
    Described(Predicate, StemSet),
}

impl RoleToOwner {
    /// Returns the role in a relationship with the owner, or `None` if it says nothing of that.
    /// `is_owner_first` says that the owner is the subject.
    fn of(
        predicate: Predicate,
        is_owner_first: bool,
        qualifier: Option<&str>,
    ) -> Option<RoleToOwner> {
        Some(match predicate {
            Predicate::IntroducedBy => return None,
            Predicate::Sibling => RoleToOwner::Sibling,
            Predicate::Parent if is_owner_first => RoleToOwner::Child,
            Predicate::Parent => RoleToOwner::Parent,
            Predicate::Relative | Predicate::Other => {
                RoleToOwner::Described(predicate, stem_set::of(qualifier.unwrap_or_default()))
            }
            _ => RoleToOwner::Acquaintance,
        })
    }

    /// Whether one person is likely to have both roles.
    fn goes_with(&self, other: &RoleToOwner) -> bool {
        match (self, other) {
            (
                RoleToOwner::Described(predicate, words),
                RoleToOwner::Described(theirs, their_words),
            ) => {
                predicate == theirs
                    && (words.is_subset(their_words) || their_words.is_subset(words))
            }
            _ => self == other,
        }
    }
}

/// A relationship of a note in the direction in which it is stored: `child` becomes `parent`.
struct AsStored<'a> {
    predicate: Predicate,
    /// The note's names for the subject and the object.
    ends: [&'a str; 2],
}

fn as_stored(tie: &NoteRelationship) -> AsStored<'_> {
    let object = tie.object.as_deref().or(tie.organization.as_deref()).unwrap_or_default();
    match tie.predicate {
        Predicate::Child => AsStored { predicate: Predicate::Parent, ends: [object, &tie.subject] },
        predicate => AsStored { predicate, ends: [&tie.subject, object] },
    }
}

/// Compares a note with what is stored about the people whom one of its names may mean.
pub struct Clues<'a> {
    pub view: View<'a>,
    pub note: &'a Note,
    /// The name that is in question.
    pub label: &'a Label,
}

impl Clues<'_> {
    /// Returns the visible claims about a person that are not retracted.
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

    /// Whether the note's two names for the parties of a claim can mean those of a stored claim, if
    /// the name in question means `person`.
    fn joins(&self, written: [&str; 2], stored: &Claim, person: Id) -> bool {
        let mut parties = stored.parties();
        let fits = |parties: &[Party]| {
            written.iter().zip(parties).all(|(name, party)| self.can_mean(name, *party, person))
        };
        let in_order = fits(&parties);
        parties.reverse();
        in_order || stored.predicate().is_some_and(Predicate::is_symmetric) && fits(&parties)
    }

    /// Whether a relationship of the note is one that is stored for `person`, and has not ended.
    fn repeats(&self, tie: &NoteRelationship, stored: &Assertion, person: Id) -> bool {
        let Claim::Relationship { predicate, qualifier, .. } = &stored.claim else { return false };
        let AsStored { predicate: noted_predicate, ends } = as_stored(tie);
        let qualifiers = [qualifier, &tie.qualifier]
            .map(|words| stem_set::of(words.as_deref().unwrap_or_default()));
        let is_vague = matches!(predicate, Predicate::Other | Predicate::Relative);
        *predicate == noted_predicate
            && stored.period.to.is_none()
            && (!is_vague || is_same_task(&qualifiers[0], &qualifiers[1]))
            && self.joins(ends, &stored.claim, person)
    }

    /// Whether a commitment of the note completes or cancels one that is pending for `person`.
    fn closes(&self, noted: &NoteCommitment, stored: &Assertion, person: Id) -> bool {
        let [debtor, beneficiary, description] =
            [&noted.debtor, &noted.beneficiary, &noted.description]
                .map(|text| text.as_deref().unwrap_or_default());
        let names = stem_set::of(&self.label.value);
        matches!(noted.state, Some(CommitmentState::Completed | CommitmentState::Cancelled))
            && stored.claim.is_pending()
            && is_same_task(
                &(&stem_set::of(description) - &names),
                &(&stem_set::of_folded(&stored.search) - &names),
            )
            && self.joins([debtor, beneficiary], &stored.claim, person)
    }

    /// Whether the note repeats or ends a relationship that is stored for a person, or closes a
    /// commitment of theirs.
    pub fn point_to(&self, person: Id) -> bool {
        self.claims_about(person).iter().any(|stored| {
            self.note.relationships.iter().any(|tie| self.repeats(tie, stored, person))
                || self.note.commitments.iter().any(|noted| self.closes(noted, stored, person))
        })
    }

    /// Whether the note gives a first name a relationship to the owner that `person` is unlikely to
    /// have, as when the note has a colleague Sam and the known Sam is a brother.
    pub fn point_away_from(&self, person: Id) -> bool {
        if self.label.kind != IdentifierKind::Name || Name::parse(&self.label.value).is_full() {
            return false;
        }
        let claims = self.claims_about(person);
        let known = claims.iter().filter_map(|stored| match &stored.claim {
            Claim::Relationship { subject, predicate, object, qualifier }
                if [subject, object].contains(&&Party::Owner) =>
            {
                RoleToOwner::of(*predicate, *subject == Party::Owner, qualifier.as_deref())
            }
            _ => None,
        });
        let known = known.collect_vec();
        let noted =
            self.note.relationships.iter().filter(|tie| tie.replaces.is_none()).filter_map(|tie| {
                let AsStored { predicate, ends } = as_stored(tie);
                let is_theirs =
                    ends.iter().any(|end| normalise::name(end) == self.label.normalised);
                let owners_place =
                    ends.iter().position(|end| is_word_for_the_owner(end)).filter(|_| is_theirs)?;
                RoleToOwner::of(predicate, owners_place == 0, tie.qualifier.as_deref())
            });
        let noted = noted.collect_vec();
        let agrees = noted.iter().any(|role| known.iter().any(|own| own.goes_with(role)));
        !known.is_empty() && !noted.is_empty() && !agrees
    }
}
