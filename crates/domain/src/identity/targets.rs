//! The steps that several identity actions share: checking two people, keeping them apart, and
//! finding or adding the person to whom records move.

use super::enrolment;
use crate::{
    Id, Refusal, Result, Sensitivity,
    draft::Draft,
    record::{Destination, Separation, SeparationCause},
};

/// Checks that two people are visible, and are neither the same nor merged with each other.
pub fn distinct(draft: &Draft, source: Id, target: Id) -> Result<[Id; 2]> {
    // Both are looked up before either is refused, so that a partial state loads them together.
    let source = draft.person("source_id", source);
    let target = draft.person("target_id", target);
    let source = source?;
    let target = target?;
    let view = draft.view();
    if source == target {
        Err(Refusal::conflict(
            "target_id",
            "same_person",
            "is the source itself; choose another person",
        ))
    } else if view.survivor(source) == view.survivor(target) {
        Err(Refusal::conflict(
            "target_id",
            "already_merged",
            "the two are merged already; undo that merge first",
        ))
    } else {
        Ok([source, target])
    }
}

/// Appends a separation of two people.
pub fn keep_apart(draft: &mut Draft, people: [Id; 2], cause: SeparationCause) {
    draft.add(Sensitivity::Public, Separation { people, cause, active: true });
}

/// The person to whom an action moves records.
pub struct Recipient {
    pub person: Id,
    /// Whether the action added them to the directory.
    pub is_new: bool,
}

impl Recipient {
    /// Finds the person that a destination names, or adds a new one with the given sensitivity.
    pub fn of(draft: &mut Draft, to: &Destination, sensitivity: Sensitivity) -> Result<Recipient> {
        match to {
            Destination::Person(id) => {
                Ok(Recipient { person: draft.person("target_id", *id)?, is_new: false })
            }
            Destination::New(name) => {
                let name = enrolment::checked_display_name(draft, name)?;
                let sensitivity = draft.classify(Some(sensitivity))?;
                let person = draft.mint();
                enrolment::add_person(draft, person, name, sensitivity, Vec::new());
                Ok(Recipient { person, is_new: true })
            }
        }
    }

    /// Returns the person's id if the action added them.
    pub fn created(&self) -> Option<Id> {
        self.is_new.then_some(self.person)
    }
}
