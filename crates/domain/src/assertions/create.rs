//! Storing a new assertion with its evidence.

use itertools::Itertools;

use super::{commands::AssertionFields, compose::compose};
use crate::{
    Id, Result, Sensitivity,
    draft::Draft,
    record::{Assertion, Support},
    sources::citations::{self, Cited},
};

/// Checks the fields of a new assertion, stores it, and returns its id.
pub fn from_fields(draft: &mut Draft, fields: &AssertionFields) -> Result<Id> {
    // A refusal of the citations waits until the fields are checked, so that a partial state loads
    // what both need in one pass.
    let cited = citations::check_all(draft, &fields.evidence);
    let assertion = compose(draft, None, fields)?;
    let cited = cited?;
    // A claim gives away what its sources say, so by default it is as private as the most private
    // of them.
    let usual = cited.iter().map(|cited| cited.sensitivity).max();
    let sensitivity = draft.classify(fields.sensitivity.or(usual))?;
    add(draft, sensitivity, assertion, cited)
}

/// Appends a new assertion with its evidence. Cited messages set its evidence times and its
/// authority. If none is cited, the write itself is the evidence.
pub fn add(
    draft: &mut Draft,
    sensitivity: Sensitivity,
    mut assertion: Assertion,
    cited: Vec<Cited>,
) -> Result<Id> {
    citations::check_not_removed(draft, &assertion, &cited)?;
    let words = assertion.words();
    if let Some((first, last)) = cited.iter().map(|cited| cited.at).minmax().into_option() {
        assertion.first_evidence_at = first;
        assertion.evidence_at = last;
        assertion.authority =
            cited.iter().map(|cited| cited.authority).max().unwrap_or(assertion.authority);
    }
    let id = draft.add(sensitivity, assertion);
    if cited.is_empty() {
        draft.cite_write(id, &[], &words, Support::Whole);
    }
    citations::link(draft, id, 1, cited);
    Ok(id)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    use crate::{
        Refusal,
        command::Command,
        policy::commands::{NewRule, RuleStep},
        record::{Category, Party, Predicate},
        test_space::{TestSpace, person_ref},
    };

    #[test]
    fn a_child_relationship_is_stored_as_a_parent_one() {
        let mut space = TestSpace::new();
        let ana = space.person("Ana Ruiz");

        let id = space.write(json!({ "create_assertion": {
            "kind": "relationship", "subject": person_ref(ana), "predicate": "child",
            "object": { "kind": "owner" },
        }}));

        let claim = &space.get::<Assertion>(id).body.claim;
        assert_eq!(claim.predicate(), Some(Predicate::Parent));
        assert_eq!(claim.parties(), [Party::Owner, Party::Person(ana)]);
    }

    #[test]
    fn a_refusal_names_the_field_at_fault() {
        let mut space = TestSpace::new();
        let ana = person_ref(space.person("Ana Ruiz"));
        let nobody = person_ref(Id::NIL);
        for (fields, field) in [
            (json!({ "subject": ana }), "kind"),
            (json!({ "kind": "fact", "subject": ana }), "statement"),
            (json!({ "kind": "fact", "subject": nobody, "statement": "rows" }), "subject.id"),
            (json!({ "kind": "fact", "subject": ana, "due": "2027" }), "due"),
            (json!({ "kind": "fact", "subject": ana, "birthday": "--02-30" }), "birthday"),
            (
                json!({ "kind": "relationship", "subject": ana, "predicate": "friend", "object": ana }),
                "object",
            ),
        ] {
            let refusal = space.try_write(json!({ "create_assertion": fields })).unwrap_err();
            assert_eq!(refusal.field(), field, "{fields}");
        }
    }

    #[test]
    fn a_never_remember_rule_refuses_facts_of_its_category() {
        let mut space = TestSpace::new();
        let new = NewRule { category: Category::Preference };
        let rule = space.decide_id(Command::Rule(RuleStep::Create(new))).unwrap();

        let written = space.try_write(json!({ "create_assertion": {
            "kind": "fact", "subject": { "kind": "owner" }, "category": "preference",
            "statement": "likes tea",
        }}));

        assert_eq!(written, Err(Refusal::NeverRemember(rule)));
    }
}
