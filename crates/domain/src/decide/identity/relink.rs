//! Linking older records to people, and mending the directory, without reading any message again.

use itertools::Itertools;

use super::{at_once, mention, reassign};
use crate::{
    Id, Instant,
    command::Relinking,
    decide::draft::{Draft, Held},
    identity::{Reference, resolve, why_not_a_person},
    record::{
        Action, Admission, Assertion, Authority, Claim, Mention, Party, Person, Reason, Standing,
        Status,
    },
};

/// The most words in a name that a statement is tried for.
const NAME_WORDS: usize = 4;

/// Returns the records that it changed.
pub fn run(draft: &mut Draft, asked: &Relinking) -> Vec<Id> {
    let start = draft.state.mark();
    if asked.repairs {
        asked.people.iter().for_each(|person| _ = dismiss_if_no_person(draft, *person));
        asked.mentions.iter().for_each(|found| _ = admit_if_tied(draft, *found));
    }
    let open = asked.mentions.iter().filter_map(|id| draft.state.get::<Mention>(*id));
    let labels = open.map(|found| found.label.clone()).unique_by(|label| label.normalised.clone());
    labels.collect_vec().iter().for_each(|label| mention::revisit(draft, label));
    asked.facts.iter().for_each(|fact| _ = link_fact(draft, *fact));
    draft.state.appended_since(start).map(|revision| revision.id).unique().collect()
}

fn passing(label: &crate::record::Label, at: Instant) -> Reference<'_> {
    Reference { label, name: None, at, mention: None }
}

/// An agent's note that begins with someone's name, and was filed under nobody, is about them.
fn link_fact(draft: &mut Draft, id: Id) -> Option<()> {
    let fact = Held::from(draft.state.get::<Assertion>(id)?);
    let Assertion { claim, making, statement, evidence_at, .. } = &fact.body;
    let is_unlinked = matches!(claim, Claim::Fact { subject: Party::Owner | Party::Agent, .. })
        && (making.by_agent && making.extractor.is_none() && making.corrected_at.is_none());
    let words = statement.as_ref().filter(|_| is_unlinked)?.split_whitespace();
    let name =
        words.take_while(|word| word.starts_with(char::is_uppercase)).take(NAME_WORDS).join(" ");
    let label = mention::name_label(&name)?;
    let person = resolve(draft.view(), &passing(&label, *evidence_at)).person?;
    reassign::assertion(draft, &fact, |_| Party::Person(person));
    Some(())
}

/// Admits someone whom the owner's own words tie to the owner.
fn admit_if_tied(draft: &mut Draft, id: Id) -> Option<()> {
    let mut found = Held::from(draft.state.get::<Mention>(id)?);
    let ties = draft.state.keyed::<Assertion>(Mention::via_key(id)).iter().any(|claim| {
        claim.claim.parties().contains(&Party::Owner)
            && claim.status == Status::Active
            && claim.authority >= Authority::OwnerStated
            && !claim.making.tentative
    });
    let Mention { by_owner, admits, resolution, label, .. } = &found.body;
    let is_nameless = label.kind == crate::record::IdentifierKind::Role;
    (ties && *by_owner && !admits && !is_nameless && resolution.reason == Reason::Unknown)
        .then_some(())?;
    found.body.admits = true;
    draft.revise(found);
    Some(())
}

/// Takes out an entry that today's rules would not let in, unless the owner stands behind it.
fn dismiss_if_no_person(draft: &mut Draft, id: Id) -> Option<Id> {
    let view = draft.view();
    let person = view.get::<Person>(id).filter(|person| {
        person.standing == Standing::Provisional
            && !person.pinned
            && person.admission < Admission::Owner
    })?;
    let name = mention::name_label(&person.display_name);
    let is_barred = |held: &crate::Entry<crate::record::Identifier>| {
        let reference = Reference { name: name.as_ref(), ..passing(&held.label, held.evidence_at) };
        why_not_a_person(view.state, &reference).is_some()
    };
    let held = view.identifiers_of(id);
    (view.members(id).len() == 1 && !held.is_empty() && held.iter().all(is_barred)).then_some(())?;
    at_once(draft, Action::NotAPerson { entries: vec![id] }, true).ok()
}
