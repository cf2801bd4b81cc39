//! Forming records from all the findings of a message, each of which is stored or rejected by
//! itself.

use itertools::Itertools;

use super::{
    aliases, claims,
    context::{MessageContext, Verdict},
    findings::{Finding, Findings, Formation, Found, IngestMessage, Objection, Rejection},
    meetings, namesakes,
    parties::PartyResolver,
    progress, remarks,
};
use crate::{
    Id, Result,
    draft::Draft,
    limits,
    record::{Form, Withholding},
    sources::{forgotten, messages},
    text::validate,
};

/// Stores a message, and forms records from its findings.
pub fn ingest_message(draft: &mut Draft, new: &IngestMessage) -> Result<Formation> {
    let speaker =
        new.speaker.as_ref().map(|name| validate::line("author", name, limits::NAME_CHARS));
    let form = Form {
        speaker: speaker.transpose()?,
        timezone: new.findings.timezone.clone(),
        proposed: new.is_proposed,
        ..Form::default()
    };
    let source = messages::create(draft, &new.source, form)?;
    Ok(form_from(draft, source, &new.findings))
}

/// Forms records from the findings of messages that are stored already, and returns those that were
/// made or changed. A message that has been erased since it was read is skipped.
pub fn form_stored(draft: &mut Draft, read: &[(Id, Findings)]) -> Result<Vec<Id>> {
    forgotten::check_no_cleanup(draft)?;
    let start = draft.state.mark();
    let formed = read
        .iter()
        .flat_map(|(source, findings)| form_records(draft, *source, findings))
        .collect_vec();
    let appended = draft.state.appended_since(start).map(|revision| revision.family());
    Ok(appended.unique().filter(|id| formed.contains(id)).collect())
}

/// Forms records from the findings of one stored message, and returns the ids of those that it made
/// or added to.
pub fn form_records(draft: &mut Draft, source: Id, findings: &Findings) -> Vec<Id> {
    form_from(draft, source, findings).formed
}

/// Forms records from each finding in turn. A finding that is rejected is rolled back. Its words
/// are kept out of search if a rule or an erasure rejected it.
fn form_from(draft: &mut Draft, source: Id, findings: &Findings) -> Formation {
    let rejected = findings.rejected.clone();
    let mut formation = Formation { source, formed: Vec::new(), rejected, to_forget: Vec::new() };
    let Some(message) = MessageContext::of(draft, source, findings) else { return formation };
    let mut resolver = PartyResolver::new(&message);
    let mut withheld = Vec::new();
    // Namesakes are told apart before anything is said of either. Findings that add people come
    // next, and then their aliases, so that the rest can be about those people.
    let priority = |finding: &&Finding| match finding.found {
        Found::Distinct(_) => 0,
        _ if message.may_admit(finding) => 1,
        Found::Alias { .. } => 2,
        _ => 3,
    };
    for finding in findings.found.iter().sorted_by_key(priority) {
        let start = draft.state.mark();
        let before = resolver.clone();
        let verdict = apply(draft, &mut resolver, finding);
        if matches!(verdict, Err(Objection::NeverRemember | Objection::Suppressed)) {
            withheld.push(finding.span.clone());
        }
        match verdict {
            Ok(people) if matches!(finding.found, Found::Forget(_)) => {
                formation.to_forget.extend(people)
            }
            Ok(records) => formation.formed.extend(records),
            Err(reason) => {
                draft.state.roll_back(start);
                resolver = before;
                // A rejected amendment is not reported, unless the owner's correction
                // stopped it.
                let is_silent = finding.is_amendment && reason != Objection::Corrected;
                formation
                    .rejected
                    .extend((!is_silent).then_some(Rejection { index: finding.index, reason }));
            }
        }
    }
    withheld.extend(remarks::link_people(draft, &mut resolver));
    forgotten::withhold(draft, Withholding::new(source, withheld));
    formation.formed = formation.formed.into_iter().unique().collect();
    formation.rejected.sort_by_key(|rejection| rejection.index);
    formation
}

/// Hands a finding to the step for its kind. Returns the records that it formed or, for a request
/// to forget someone, that person.
fn apply(draft: &mut Draft, resolver: &mut PartyResolver, finding: &Finding) -> Verdict<Vec<Id>> {
    let is_owners =
        resolver.message.is_owners_chat() && !finding.is_tentative && !finding.is_hearsay;
    match &finding.found {
        Found::Distinct(_) | Found::Forget(_) | Found::Alias { .. } if !is_owners => {
            Err(Objection::NotTheOwner)
        }
        Found::Distinct(pair) => namesakes::tell_apart(draft, resolver, *pair),
        Found::Forget(who) => {
            let person =
                resolver.party(draft, *who, finding)?.person().ok_or(Objection::Unclear)?;
            Ok(vec![draft.view().survivor(person)])
        }
        Found::Alias { who, name } => {
            let person =
                resolver.party(draft, *who, finding)?.person().ok_or(Objection::Unclear)?;
            aliases::record(draft, resolver.message, person, *name).map(|()| Vec::new())
        }
        Found::Transition(progress) => progress::record(draft, resolver, finding, progress),
        Found::Interaction { .. } => meetings::record(draft, resolver, finding),
        _ => claims::record(draft, resolver, finding),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    use crate::{
        Outcome,
        command::Command,
        formation::findings::{EntityKind, MentionedEntity, Stance, Who},
        record::{Assertion, Authority, Mention, Person, Predicate, Status},
        test_space::TestSpace,
    };

    /// Ingests a message that starts with "Maya", and that says how she stands to its author.
    fn ingest(space: &mut TestSpace, author: &str, text: &str, stance: Stance) -> Formation {
        let maya = MentionedEntity {
            kind: EntityKind::Name,
            span: 0..4,
            role: None,
            anothers: None,
            described: None,
            is_namesake: false,
            is_being_named: false,
            must_be_known: false,
            binding: None,
        };
        let found = Found::Relationship {
            subject: Who::Figure(0),
            predicate: Predicate::Friend,
            object: Some(Who::Owner),
            qualifier: None,
        };
        let finding = Finding {
            index: 0,
            span: 0..text.len(),
            found,
            stance,
            from: None,
            to: None,
            is_tentative: false,
            is_hearsay: false,
            is_amendment: false,
        };
        let source = json!({ "conversation": "chat", "key": text, "role": author, "sent_at": "2025-01-01", "text": text });
        let message = IngestMessage {
            source: serde_json::from_value(source).unwrap(),
            speaker: None,
            is_proposed: false,
            findings: Findings { figures: vec![maya], found: vec![finding], ..Findings::default() },
        };
        match space.decide(Command::Tell(Box::new(message))).unwrap().outcome {
            Outcome::Formed(formation) => formation,
            other => panic!("a message gave {other:?}"),
        }
    }

    #[test]
    fn only_the_owners_words_add_a_person() {
        for (author, people, authority) in
            [("owner", 1, Authority::OwnerStated), ("other", 0, Authority::Reported)]
        {
            let mut space = TestSpace::new();

            let formation = ingest(&mut space, author, "Maya is a friend", Stance::Holds);

            assert_eq!(space.state.all::<Person>().len(), people, "{author}");
            assert_eq!(space.get::<Assertion>(formation.formed[0]).authority, authority);
        }
    }

    #[test]
    fn a_denial_retracts_the_stored_claim() {
        let mut space = TestSpace::new();
        let stated = ingest(&mut space, "owner", "Maya is my friend", Stance::Holds);

        let denied = ingest(&mut space, "owner", "Maya was never my friend", Stance::Never);

        assert_eq!(denied.formed, stated.formed);
        assert_eq!(space.get::<Assertion>(stated.formed[0]).status, Status::Retracted);
    }

    #[test]
    fn a_rejected_finding_leaves_no_mention_behind() {
        let mut space = TestSpace::new();

        let denied = ingest(&mut space, "owner", "Maya was never my friend", Stance::Never);

        assert_eq!(denied.rejected, [Rejection { index: 0, reason: Objection::NothingToChange }]);
        assert!(space.state.all::<Mention>().is_empty());
    }
}
