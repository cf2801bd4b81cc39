//! The labels that never add anyone to the directory, such as pronouns, teams, role mailboxes and
//! the owner's own name.

use super::{
    given_names::is_given_name,
    mailbox::Mailbox,
    names::{Likeness, Name},
    reference::Reference,
    services::{is_service_address, is_service_name},
    surnames::{is_also_surname, is_surname_in},
};
use crate::{
    State, normalise,
    record::{IdentifierKind, Label, Policy, Reason},
};

/// Whether a label is one of the policy's pronouns.
pub fn is_pronoun(label: &Label, policy: &Policy) -> bool {
    !label.kind.is_contact() && policy.pronouns.contains(&label.normalised)
}

/// Words that make a phrase a description even when they are capitalised.
const KIN: &[&str] = &[
    "aunt", "boss", "brother", "cousin", "dad", "daughter", "father", "friend", "husband", "mom",
    "mother", "mum", "partner", "sister", "son", "uncle", "wife",
];

/// Whether a text is a description that stands in for a name, such as "my brother" or "Ana's boss".
/// "My Linh Tran" is a name.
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

/// Whether a name is the same as one of the owner's.
pub(crate) fn is_owners_name(state: &State, name: &Label) -> bool {
    let name = Name::parse(&name.value);
    let is_same =
        |own: &Label| name.likeness(&Name::parse(&own.value), state.policy()) == Likeness::Same;
    state.owner().is_some_and(|owner| owner.names.iter().any(is_same))
}

/// Returns the reason why a reference cannot stand for a new person, or `None` if it can.
pub fn why_not_a_person(state: &State, reference: &Reference) -> Option<Reason> {
    let policy = state.policy();
    let label = reference.label;
    let name = if label.kind.is_contact() { reference.name } else { Some(label) };
    let mailbox = Mailbox::of(label);
    let is_role = |mailbox: &Mailbox| {
        policy.role_mailboxes.contains(&label.normalised) || is_role_mailbox(mailbox, name, policy)
    };
    if mailbox.as_ref().is_some_and(is_role) {
        return Some(Reason::RoleMailbox);
    }
    let name = name?;
    if is_pronoun(name, policy) {
        Some(Reason::Pronoun)
    } else if is_owners_name(state, name) {
        Some(Reason::TheOwner)
    } else if is_group(name, mailbox.as_ref(), policy) {
        Some(Reason::Group)
    } else {
        let nameless =
            policy.anonymous_labels.contains(&name.normalised) || name.value.contains('@');
        (nameless && !label.kind.is_contact()).then_some(Reason::NotAPerson)
    }
}

/// Whether a name has a word that marks a group or a company, such as "team" or "Ltd", other than
/// as a surname. `mailbox` is the address that came with the name.
fn is_group(name: &Label, mailbox: Option<&Mailbox>, policy: &Policy) -> bool {
    let words = name.normalised.split([' ', ',', '-', '(', ')', '[', ']']);
    let unspaced = |word: &&String| word.chars().all(normalise::is_unspaced);
    let is_marker = |word: &&str| policy.group_words.contains(&word.replace('.', ""));
    // In "my team lead" only the last word says what is meant.
    if name.kind == IdentifierKind::Role {
        return words.rev().take(1).any(|word| is_marker(&word));
    }
    let parsed = Name::parse(&name.value);
    words.filter(is_marker).any(|marker| !is_surname_in(marker, &parsed, mailbox, policy))
        || policy.group_words.iter().filter(unspaced).any(|word| name.value.contains(word))
        || is_service_name(&parsed)
}

/// Whether an address belongs to a function or a mailing list. `name` is the display name that came
/// with it.
fn is_role_mailbox(mailbox: &Mailbox, name: Option<&Label>, policy: &Policy) -> bool {
    let parts: Vec<&str> = mailbox.local.split(['.', '-', '_']).collect();
    let is_role =
        |word: &str| policy.role_mailboxes.contains(word.trim_end_matches(char::is_numeric));
    let name = name.map(|name| Name::parse(&name.value));
    let words = name.as_ref().map_or(&[][..], |name| &name.words);
    // `sales-emea@` is a role mailbox, but `teresa.sales@` is not if the name beside it is Teresa
    // Sales, or if there is none.
    let spells_name = match (words, &parts[..]) {
        ([], [given, family]) => is_given_name(given, policy) && is_also_surname(family),
        ([first, _, ..], _) if !is_role(first) => {
            parts.iter().all(|part| words.iter().any(|word| word.starts_with(part)))
        }
        _ => false,
    };
    is_role(&parts.concat())
        || (!spells_name && parts.iter().any(|part| is_role(part)))
        || ["lists.", "list.", "groups.", "googlegroups."]
            .iter()
            .any(|host| mailbox.domain.starts_with(host))
        || is_service_address(mailbox, name.as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Instant;

    #[track_caller]
    fn check(value: &str, display_name: Option<&str>, expected: Option<Reason>) {
        let as_name = |text| normalise::label(IdentifierKind::Name, text, None, None).unwrap();
        let label = normalise::contact(value, None).unwrap_or_else(|| as_name(value));
        let name = display_name.map(as_name);
        let reference =
            Reference { label: &label, name: name.as_ref(), at: Instant(1), mention: None };
        assert_eq!(why_not_a_person(&State::complete(), &reference), expected);
    }

    #[test]
    fn pronouns_groups_and_role_mailboxes_are_not_people() {
        check("Ana Ruiz", None, None);
        check("she", None, Some(Reason::Pronoun));
        check("Investment Team", None, Some(Reason::Group));
        check("unknown", None, Some(Reason::NotAPerson));
        check("sales-emea@example.org", None, Some(Reason::RoleMailbox));
        check("ana@lists.example.org", None, Some(Reason::RoleMailbox));
        check("teresa.sales@example.org", Some("Teresa Sales"), None);
    }

    #[test]
    fn services_are_known_in_other_languages_and_by_their_form() {
        for address in [
            "klantenservice@example.org",
            "nao-responda@example.org",
            "shop_nicht.antworten@example.org",
            "segreteria.nord@example.org",
            "boats-leave@example.org",
            "x1@unsubscribe.example.org",
            "7f3a9c01d4e85b62a0c7e1@example.org",
        ] {
            check(address, None, Some(Reason::RoleMailbox));
        }
        check("sales.emea@example.org", Some("Sales Emea"), Some(Reason::RoleMailbox));
        check("n7@example.org", Some("Norvik Service Client"), Some(Reason::Group));
        check("n7@example.org", Some("Atención al Cliente"), Some(Reason::Group));
    }

    #[test]
    fn a_person_is_not_taken_for_a_service_or_a_group() {
        check("tjark@example.org", Some("Tjark Bank"), None);
        check("tjark@example.org", Some("Tjark Bank (Support Team)"), Some(Reason::Group));
        check("ingrid.list@example.org", None, None);
        check("ana.buero@example.org", Some("Ana Ruiz"), None);
        check("bok@example.org", Some("Ana Bok"), None);
        check("annemarievandenberg1984@example.org", None, None);
        check("7f3a9c01d4e85b62a0c7e1@example.org", Some("Ana Ruiz"), None);
        check("ana@users.noreply.example.org", Some("Ana Ruiz"), None);
    }

    #[test]
    fn a_possessive_starts_a_role_phrase_unless_a_name_follows() {
        for (text, expected) in
            [("my brother", true), ("Ana's Boss", true), ("My Linh Tran", false)]
        {
            assert_eq!(is_role_phrase(text), expected, "{text}");
        }
    }
}
