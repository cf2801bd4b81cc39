//! Linking older records to people and repairing the directory, without reading any message again.

use itertools::Itertools;

use super::{
    commands::Relinking, eligibility::why_not_a_person, enrolment, mentions,
    operation::apply_without_preview, reassign, reference::Reference, resolver::resolve,
};
use crate::{
    Entry, Id, Instant,
    draft::{Draft, Editable},
    record::{
        Action, Admission, Assertion, Authority, Claim, Identifier, IdentifierKind, Label, Mention,
        Party, Person, Reason, Standing, Status,
    },
};

/// At most this many words at the start of a statement are read as a name.
const NAME_WORDS: usize = 4;

/// Examines a batch of records again, and returns the ids of those that it changed.
pub fn run(draft: &mut Draft, request: &Relinking) -> Vec<Id> {
    let start = draft.state.mark();
    if request.repairs {
        request.people.iter().for_each(|person| _ = dismiss_if_no_person(draft, *person));
        request.mentions.iter().for_each(|mention| _ = admit_if_tied(draft, *mention));
    }
    let open = request.mentions.iter().filter_map(|id| draft.state.get::<Mention>(*id));
    let labels =
        open.map(|mention| mention.label.clone()).unique_by(|label| label.normalised.clone());
    labels.collect_vec().iter().for_each(|label| mentions::revisit(draft, label));
    request.facts.iter().for_each(|fact| _ = link_fact(draft, *fact));
    draft.state.appended_since(start).map(|revision| revision.id).unique().collect()
}

/// Makes a reference for a label that is not in any message.
fn outside_message(label: &Label, at: Instant) -> Reference<'_> {
    Reference { label, name: None, at, mention: None }
}

/// Files a fact under a person if an agent filed it under the owner or the agent, and its statement
/// begins with that person's name.
fn link_fact(draft: &mut Draft, id: Id) -> Option<()> {
    let fact = Editable::from(draft.state.get::<Assertion>(id)?);
    let Assertion { claim, making, statement, evidence_at, .. } = &fact.body;
    let is_unlinked = matches!(claim, Claim::Fact { subject: Party::Owner | Party::Agent, .. })
        && (making.by_agent && making.extractor.is_none() && making.corrected_at.is_none());
    let words = statement.as_ref().filter(|_| is_unlinked)?.split_whitespace();
    let name =
        words.take_while(|word| word.starts_with(char::is_uppercase)).take(NAME_WORDS).join(" ");
    let label = enrolment::name_label(&name)?;
    let person = resolve(draft.view(), &outside_message(&label, *evidence_at)).person?;
    reassign::assertion(draft, &fact, |_| Party::Person(person));
    Some(())
}

/// Lets an unresolved name add a person, if the owner stated a claim between themselves and that
/// mention. The person is added when the mention is next resolved.
fn admit_if_tied(draft: &mut Draft, id: Id) -> Option<()> {
    let mut mention = Editable::from(draft.state.get::<Mention>(id)?);
    let ties = draft.state.keyed::<Assertion>(Mention::via_key(id)).iter().any(|claim| {
        claim.claim.parties().contains(&Party::Owner)
            && claim.status == Status::Active
            && claim.authority >= Authority::OwnerStated
            && !claim.making.tentative
    });
    let Mention { by_owner, admits, resolution, label, .. } = &mention.body;
    let is_nameless = label.kind == IdentifierKind::Role;
    if !ties || !by_owner || *admits || is_nameless || resolution.reason != Reason::Unknown {
        return None;
    }
    mention.body.admits = true;
    draft.revise(mention);
    Some(())
}

/// Dismisses a person none of whose labels could add anyone by the present rules, unless the owner
/// made, pinned or confirmed them, or they are merged.
fn dismiss_if_no_person(draft: &mut Draft, id: Id) -> Option<Id> {
    let view = draft.view();
    let person = view.get::<Person>(id).filter(|person| {
        person.standing == Standing::Provisional
            && !person.pinned
            && person.admission < Admission::Owner
    })?;
    let name = enrolment::name_label(&person.display_name);
    let is_barred = |identifier: &Entry<Identifier>| {
        let reference = Reference {
            name: name.as_ref(),
            ..outside_message(&identifier.label, identifier.evidence_at)
        };
        why_not_a_person(view.state, &reference).is_some()
    };
    let identifiers = view.identifiers_of(id);
    let is_only_barred =
        view.members(id).len() == 1 && !identifiers.is_empty() && identifiers.iter().all(is_barred);
    if !is_only_barred {
        return None;
    }
    apply_without_preview(draft, Action::NotAPerson { entries: vec![id] }, true).ok()
}
