//! Telling a person whose surname is also a word for a firm or a group, such as Jonas Bank, from
//! a firm or a group, such as Norvik Bank.

use super::{given_names::is_given_name, mailbox::Mailbox, names::Name, word_list::WordList};
use crate::record::Policy;

/// Words for a group that are common as surnames.
static COMMON: WordList = WordList::new("bank co via sales list root press");
/// Words for a group that are surnames too, but far more often follow a word such as "Advisory".
static RARE: WordList = WordList::new(
    "api board bot capital college company council hospital labs media school service sons staff",
);
/// Words that go before "Bank" and "List" and are no given names.
static QUALIFIERS: WordList =
    WordList::new("the my blood data food savings seed state time world mailing");

/// Whether a folded word for a group or a role is also a surname.
pub fn is_also_surname(word: &str) -> bool {
    COMMON.has(word) || RARE.has(word)
}

/// Whether a name that has the group word `marker` is a person's all the same. `mailbox` is the
/// address that came with it.
pub fn is_surname_in(
    marker: &str,
    name: &Name,
    mailbox: Option<&Mailbox>,
    policy: &Policy,
) -> bool {
    let is_given = |word: &String| word.chars().count() == 1 || is_given_name(word, policy);
    let given = match &name.words[..] {
        [given, family] if family == marker => given,
        [given, middle, family] if family == marker && is_given(middle) => given,
        // "Ana via Boats" is what a mailing list makes of a sender's name.
        [given, family, _] if family == marker && marker != "via" && is_given(given) => given,
        _ => return false,
    };
    if !is_also_surname(marker) || QUALIFIERS.has(given) {
        return false;
    }
    // Nothing follows this "via", so it names no list.
    if marker == "via" || (COMMON.has(marker) && is_given_name(given, policy)) {
        return true;
    }
    let Some(mailbox) = mailbox.filter(|mailbox| mailbox.spells(name)) else { return false };
    // A firm has its name in its domain, and a group does not shorten its first word to an initial.
    let has_initial = !mailbox.local.contains(given.as_str()) && mailbox.local.contains(marker);
    let is_in_domain = mailbox.domain.contains(given.as_str());
    is_given(given) || (!is_in_domain && (COMMON.has(marker) || has_initial))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::normalise;

    #[test]
    fn a_given_name_or_a_personal_address_makes_a_group_word_a_surname() {
        for (name, marker, address, expected) in [
            ("Tjark Bank", "bank", "tjark@example.org", true),
            ("Bank, Tjark", "bank", "tbank@example.org", true),
            ("Ingrid Bank", "bank", "", true),
            ("Ingrid Bank-Lund", "bank", "", true),
            ("Oriel Via", "via", "", true),
            ("Hugo Board", "board", "hugo.board@example.org", true),
            ("Tjark Staff", "staff", "tstaff@example.org", true),
            ("Norvik Bank", "bank", "", false),
            ("Norvik Bank", "bank", "loans@example.org", false),
            ("Norvik Bank", "bank", "norvik@norvikbank.example", false),
            ("Food Bank", "bank", "food.bank@example.org", false),
            ("Advisory Board", "board", "advisory.board@example.org", false),
            ("Victoria College", "college", "admissions@example.org", false),
            ("Hugo Ltd", "ltd", "hugo@example.org", false),
            ("Hugo via Boats", "via", "hugo@example.org", false),
        ] {
            let label = normalise::contact(address, None);
            let mailbox = label.as_ref().and_then(Mailbox::of);
            let found =
                is_surname_in(marker, &Name::parse(name), mailbox.as_ref(), Policy::standard());
            assert_eq!(found, expected, "{name} {address}");
        }
    }
}
