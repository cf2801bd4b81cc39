//! The rule by which each kind of record is erased. [`Plan`](super::Plan) has a `judge_` method for
//! each rule that needs one.

use crate::Kind;

/// When a record of some kind is erased. Under each of the first seven rules, a record is also
/// erased with anything that it depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// It is erased only with something that it depends on.
    WithDependencies,
    /// It is also erased when its remaining evidence no longer supports all of it.
    Evidenced,
    /// It is also erased when its last participant or its last source is.
    Shared,
    /// It is also erased when it came from messages, and no record that speaks of it is left.
    Admitted,
    /// It is also erased when it came from messages, and the last claim about it is erased.
    Claimed,
    /// It is also erased when it was imported, and its last delivery is erased.
    Delivered,
    /// It is also erased when its last message is.
    Container,
    /// It is erased only when its whole space is.
    WithSpace,
    /// It is never erased, because it is the record of an erasure and holds no content.
    Lasting,
}

impl Kind {
    /// Returns the rule for this kind. The match has no catch-all, so a new kind does not compile
    /// until it has a rule.
    pub fn erasure_rule(self) -> Rule {
        match self {
            Kind::Assertion => Rule::Evidenced,
            Kind::Interaction => Rule::Shared,
            Kind::Person => Rule::Admitted,
            Kind::Organization => Rule::Claimed,
            Kind::Origin => Rule::Container,
            Kind::Source => Rule::Delivered,
            Kind::Import
            | Kind::Delivery
            | Kind::Dossier
            | Kind::Pause
            | Kind::Promotion
            | Kind::RoomPerson
            | Kind::RoomFact
            | Kind::Withholding
            | Kind::Identifier
            | Kind::Evidence
            | Kind::Participant
            | Kind::Summary
            | Kind::Mention
            | Kind::Redirect
            | Kind::Separation
            | Kind::Suggestion
            | Kind::Operation => Rule::WithDependencies,
            Kind::Policy | Kind::Owner | Kind::Rule | Kind::Suppression | Kind::Readmission => {
                Rule::WithSpace
            }
            Kind::Erasure | Kind::Blanking | Kind::Receipt => Rule::Lasting,
        }
    }
}
