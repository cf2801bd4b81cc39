//! Comparing a claim from a card with the stored claims about the same person.

use crate::{
    assertions::comparison::{party_key, party_keys},
    draft::Draft,
    record::{Assertion, Claim, Party, Predicate},
};

/// The place on a card that a claim fills. An edit that puts something else there replaces it.
#[derive(PartialEq)]
pub enum Slot<'a> {
    Job,
    Birthday,
    Partner,
    Manager,
    /// Another fact, by its topic.
    Topic(&'a str),
}

/// The topic of a job title that comes with no employer.
pub const TITLE_TOPIC: &str = "job title";
/// The topic of the note on a card.
pub const NOTE_TOPIC: &str = crate::imports::card::Contact::NOTE_TOPIC;

/// Returns the place that a claim fills on the card of `person`. Most ties fill none, because a new
/// friend or child does not replace another.
pub fn slot_of<'a>(draft: &Draft, claim: &'a Assertion, person: Party) -> Option<Slot<'a>> {
    match &claim.claim {
        Claim::Fact { birthday: Some(_), .. } => Some(Slot::Birthday),
        Claim::Fact { .. } => match claim.making.topic.as_deref()? {
            TITLE_TOPIC => Some(Slot::Job),
            topic => Some(Slot::Topic(topic)),
        },
        Claim::Relationship { predicate: Predicate::Employment, .. } => Some(Slot::Job),
        Claim::Relationship { predicate: Predicate::Spouse | Predicate::Partner, .. } => {
            Some(Slot::Partner)
        }
        Claim::Relationship { predicate: Predicate::ReportsTo, subject, .. } => {
            (party_key(draft, *subject) == party_key(draft, person)).then_some(Slot::Manager)
        }
        _ => None,
    }
}

/// Whether two claims settle the same question, whatever they answer: the same person's birthday, or
/// the same tie between the same two parties.
pub fn is_same_question(draft: &Draft, old: &Assertion, new: &Assertion) -> bool {
    let is_alike = match (&old.claim, &new.claim) {
        (Claim::Fact { birthday: Some(_), .. }, Claim::Fact { birthday: Some(_), .. }) => true,
        (Claim::Fact { .. }, Claim::Fact { birthday: None, .. }) => old.search == new.search,
        (
            Claim::Relationship { predicate: was, qualifier: detail, .. },
            Claim::Relationship { predicate, qualifier, .. },
        ) => was == predicate && (*predicate != Predicate::Other || detail == qualifier),
        _ => false,
    };
    is_alike && party_keys(draft, &old.claim) == party_keys(draft, &new.claim)
}

/// Whether a stored claim on the same question already says all that a new one does.
pub fn says_as_much(old: &Assertion, new: &Assertion) -> bool {
    match (&old.claim, &new.claim) {
        (_, Claim::Fact { birthday: Some(day), .. }) => {
            old.claim.birthday() == Some(day)
                || day.starts_with("--")
                    && old.claim.birthday_in_year() == new.claim.birthday_in_year()
        }
        (_, Claim::Relationship { predicate: Predicate::Employment, qualifier, .. }) => {
            qualifier.is_none() || old.words().to_lowercase() == new.words().to_lowercase()
        }
        _ => true,
    }
}
