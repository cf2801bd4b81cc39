//! Labels that never bring anyone into the directory.

use super::{Likeness, Name, Reference};
use crate::{
    State, normalise,
    policy::Policy,
    record::{IdentifierKind, Label, Reason},
};

pub fn is_pronoun(label: &Label, policy: &Policy) -> bool {
    !label.kind.is_contact() && policy.pronouns.contains(&label.normalised)
}

/// Words that make a phrase a description even when they are capitalised.
const KIN: &[&str] = &[
    "aunt", "boss", "brother", "cousin", "dad", "daughter", "father", "friend", "husband", "mom",
    "mother", "mum", "partner", "sister", "son", "uncle", "wife",
];

/// "My brother" or "Ana's boss": a description that stands in for a name. "My Linh Tran" is a name.
pub fn is_role_phrase(text: &str) -> bool {
    let words: Vec<&str> = text.split_whitespace().collect();
    words.windows(2).enumerate().any(|(place, pair)| {
        let [owner, owned] = [pair[0], pair[1]].map(normalise::name);
        let is_determiner =
            place == 0 && ["my", "our", "his", "her", "their", "your"].contains(&owner.as_str());
        (is_determiner || owner.ends_with("'s"))
            && (pair[1].starts_with(char::is_lowercase) || KIN.contains(&owned.as_str()))
    })
}

pub(super) fn is_owners_name(state: &State, name: &Label) -> bool {
    let name = Name::parse(&name.value);
    let is_same =
        |own: &Label| name.likeness(&Name::parse(&own.value), state.policy()) == Likeness::Same;
    state.owner().is_some_and(|owner| owner.names.iter().any(is_same))
}

/// Why a reference cannot stand for a new person, if it cannot.
pub fn why_not_a_person(state: &State, reference: &Reference) -> Option<Reason> {
    let policy = state.policy();
    let label = reference.label;
    let name = if label.kind.is_contact() { reference.name } else { Some(label) };
    if label.kind == IdentifierKind::Email && is_role_mailbox(label, name, policy) {
        return Some(Reason::RoleMailbox);
    }
    let name = name?;
    if is_pronoun(name, policy) {
        Some(Reason::Pronoun)
    } else if is_owners_name(state, name) {
        Some(Reason::TheOwner)
    } else if is_group(name, policy) {
        Some(Reason::Group)
    } else {
        let nameless =
            policy.anonymous_labels.contains(&name.normalised) || name.value.contains('@');
        (nameless && !label.kind.is_contact()).then_some(Reason::NotAPerson)
    }
}

fn is_group(name: &Label, policy: &Policy) -> bool {
    let words = name.normalised.split([' ', ',', '-', '(', ')', '[', ']']);
    let unspaced = |word: &&String| word.chars().all(normalise::is_unspaced);
    let is_marker = |word: &str| policy.group_words.contains(&word.replace('.', ""));
    match name.kind {
        // In "my team lead" only the last word says what is meant.
        IdentifierKind::Role => words.rev().take(1).any(is_marker),
        _ => {
            words.into_iter().any(is_marker)
                || policy.group_words.iter().filter(unspaced).any(|word| name.value.contains(word))
        }
    }
}

fn is_role_mailbox(address: &Label, name: Option<&Label>, policy: &Policy) -> bool {
    let Some((local, domain)) = address.normalised.split_once('@') else { return false };
    let local = local.split('+').next().unwrap_or(local);
    let parts: Vec<&str> = local.split(['.', '-', '_']).collect();
    let is_role =
        |word: &str| policy.role_mailboxes.contains(word.trim_end_matches(char::is_numeric));
    let words = name.map(|name| Name::parse(&name.value).words).unwrap_or_default();
    // `sales-emea` is a role; `teresa.sales` is not, if it spells the name beside it.
    let spells_name =
        words.len() > 1 && parts.iter().all(|part| words.iter().any(|w| w.starts_with(part)));
    policy.role_mailboxes.contains(&address.normalised)
        || is_role(&parts.concat())
        || (!spells_name && parts.iter().any(|part| is_role(part)))
        || ["lists.", "list.", "groups.", "googlegroups."]
            .iter()
            .any(|host| domain.starts_with(host))
}
