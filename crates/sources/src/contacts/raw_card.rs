//! A card with its values as the file wrote them, and the tidying that makes a [`Contact`] of it.

use itertools::Itertools;
use kith_domain::{
    Instant,
    command::{Contact, ItemKind, RelatedName},
    limits,
};
use serde::{Deserialize, Serialize};

use super::{
    card_digest::card_digest,
    name::{NameParts, is_name},
};
use crate::{
    message::{Message, Skip},
    single_line::single_line,
};

const BAD_EMAIL: &str = "A contact's e-mail address was left out, because it is not an address.";
const ROUNDED_PHONE: &str = "A contact's phone number was left out, because a spreadsheet has \
    rounded it. Format that column as text, and export the contacts again.";
const TOO_MANY: &str = "A contact has more addresses, numbers or names than the limit allows, so \
    the last of them were left out.";
const LONG_NOTE: &str = "A contact's note is over the limit on size, so its end was left out.";

/// Each side of a comma or a slash is a phone number of its own only if it has this many digits.
const WHOLE_NUMBER_DIGITS: usize = 8;

/// What a card says that it is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum CardKind {
    #[default]
    Unstated,
    Person,
    Firm,
    /// A list of other cards, such as "Book club".
    Group,
}

/// A text that the card does not give is empty.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RawCard {
    pub kind: CardKind,
    pub uid: String,
    pub name: NameParts,
    pub other_names: Vec<String>,
    /// Each text may hold several addresses, and likewise each of `phones` several numbers.
    pub emails: Vec<String>,
    pub phones: Vec<String>,
    pub organization: String,
    pub title: String,
    pub birthday: String,
    pub related: Vec<RelatedName>,
    pub notes: Vec<String>,
    pub groups: Vec<String>,
    /// When the card was last changed.
    pub revised: Option<Instant>,
    pub warnings: Vec<String>,
}

/// Whether a label such as "Work Fax" marks a fax number. A whole office shares one, so it is not kept.
pub fn is_fax(label: &str) -> bool {
    label.to_lowercase().contains("fax")
}

fn short_text(text: &str) -> Option<String> {
    Some(single_line(text, limits::NAME_CHARS)).filter(|text| !text.is_empty())
}

fn without_scheme<'a>(text: &'a str, scheme: &str) -> &'a str {
    let split = text.split_at_checked(scheme.len());
    split.filter(|(start, _)| start.eq_ignore_ascii_case(scheme)).map_or(text, |(_, rest)| rest)
}

/// The addresses in a text such as `Ana <ana@example.org>; mailto:ruiz@example.org`.
fn addresses_in(text: &str) -> Vec<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || ",;<>()\"".contains(c));
    let words = words.map(|word| without_scheme(word.trim_matches('\''), "mailto:"));
    let addresses = words.filter(|word| word.trim_matches('@').contains('@'));
    addresses.filter(|word| word.len() <= limits::IDENTIFIER_CHARS).map(str::to_owned).collect()
}

/// The numbers in a text. A comma or a slash may also be inside one number, as in `030/901820`.
fn numbers_in(text: &str) -> Vec<String> {
    let digits = |text: &str| text.chars().filter(|c| c.is_numeric()).count();
    let text = text.replace(";ext=", " ext. ").replace(is_direction_mark, "");
    let text = match without_scheme(&text, "tel:") {
        uri if uri.len() < text.len() => uri.split(';').next().unwrap_or_default(),
        plain => plain,
    };
    let pieces = text.split([',', ';', '/', '\n']).filter(|piece| digits(piece) > 0).collect_vec();
    let are_whole = pieces.iter().all(|piece| digits(piece) >= WHOLE_NUMBER_DIGITS);
    let numbers = if are_whole { pieces } else { vec![text] };
    numbers.into_iter().filter_map(short_text).collect()
}

/// Phones wrap a copied number in these invisible marks.
fn is_direction_mark(c: char) -> bool {
    matches!(c, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Keeps the first of each distinct item, up to the limit.
fn distinct<T>(
    items: impl Iterator<Item = T>,
    key: impl Fn(&T) -> String,
    warnings: &mut Vec<String>,
) -> Vec<T> {
    let mut kept = items.unique_by(key).take(limits::IDENTIFIERS + 1).collect_vec();
    if kept.len() > limits::IDENTIFIERS {
        kept.pop();
        warnings.push(TOO_MANY.to_owned());
    }
    kept
}

impl RawCard {
    /// Makes the message that stands for this card. `birthday` is the date that its text was found to
    /// mean. A group, and a card that identifies nobody, are marked to be skipped.
    pub fn into_message(mut self, birthday: Option<String>) -> Message {
        let mut warnings = std::mem::take(&mut self.warnings);
        let contact = Contact { birthday, ..self.contact(&mut warnings) };
        let has_name = contact.name.is_some() || contact.organization.is_some();
        let is_blank = !has_name && contact.emails.is_empty() && contact.phones.is_empty();
        let groups = self.groups.iter().filter_map(|group| short_text(group));
        Message {
            digest: card_digest(&contact),
            kind: ItemKind::Contact(Box::new(contact)),
            at: self.revised,
            skip: (is_blank || self.kind == CardKind::Group).then_some(Skip::Bulk),
            folders: groups.unique().take(limits::IDENTIFIERS).collect(),
            warnings: warnings.into_iter().unique().collect(),
            ..Message::default()
        }
    }

    fn contact(&self, warnings: &mut Vec<String>) -> Contact {
        let other_names = self.other_names.iter().filter_map(|name| short_text(name));
        let mut other_names = other_names.filter(|name| is_name(name));
        let organization = short_text(&self.organization);
        let name = self.name.shown().or_else(|| other_names.next());
        let is_organization = self.is_firm(name.as_deref(), organization.as_deref());
        let other_names = other_names.filter(|other| Some(other) != name.as_ref());
        Contact {
            // A small number is only the card's place in one file, and means another card in the next.
            uid: short_text(&self.uid).filter(|uid| uid.parse::<u32>().is_err()),
            other_names: distinct(other_names, String::clone, warnings),
            emails: self.tidy_emails(warnings),
            phones: self.tidy_phones(warnings),
            organization: organization.or(name.clone().filter(|_| is_organization)),
            name: name.filter(|_| !is_organization),
            title: short_text(&self.title),
            is_organization,
            birthday: None,
            related: self.tidy_related(warnings),
            note: self.tidy_note(warnings),
        }
    }

    /// A card that does not say what it is for is a firm's if it has no name but the firm's.
    fn is_firm(&self, name: Option<&str>, organization: Option<&str>) -> bool {
        match (self.kind, name, organization) {
            (CardKind::Firm | CardKind::Group, ..) => true,
            (CardKind::Person, ..) | (_, _, None) => false,
            (_, None, Some(_)) => true,
            (_, Some(name), Some(firm)) => {
                name.to_lowercase() == firm.to_lowercase() && !self.name.has_both()
            }
        }
    }

    fn tidy_emails(&self, warnings: &mut Vec<String>) -> Vec<String> {
        let given = self.emails.iter().filter(|text| text.contains(char::is_alphanumeric));
        let found = given.map(|text| addresses_in(text)).collect_vec();
        if found.iter().any(Vec::is_empty) {
            warnings.push(BAD_EMAIL.to_owned());
        }
        distinct(found.into_iter().flatten(), |email| email.to_lowercase(), warnings)
    }

    fn tidy_phones(&self, warnings: &mut Vec<String>) -> Vec<String> {
        let (rounded, whole): (Vec<_>, Vec<_>) =
            self.phones.iter().partition(|text| text.to_lowercase().contains("e+"));
        if !rounded.is_empty() {
            warnings.push(ROUNDED_PHONE.to_owned());
        }
        distinct(
            whole.into_iter().flat_map(|text| numbers_in(text.trim())),
            String::clone,
            warnings,
        )
    }

    fn tidy_related(&self, warnings: &mut Vec<String>) -> Vec<RelatedName> {
        let related = self.related.iter().filter_map(|one| {
            let name = short_text(&one.name).filter(|name| is_name(name))?;
            // Apple writes its own labels as `_$!<Mother>!$_`.
            let relation = one.relation.trim_matches(|c| "_$!<>* ".contains(c)).to_lowercase();
            Some(RelatedName { name, relation: single_line(&relation, limits::NAME_CHARS) })
        });
        distinct(related, |one| format!("{}:{}", one.relation, one.name), warnings)
    }

    fn tidy_note(&self, warnings: &mut Vec<String>) -> Option<String> {
        let notes = self.notes.iter().map(|note| note.trim()).filter(|note| !note.is_empty());
        let mut holder = Message::default();
        holder.set_body(&notes.unique().join("\n"));
        if holder.truncated {
            warnings.push(LONG_NOTE.to_owned());
        }
        Some(holder.body).filter(|note| !note.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_divided_only_into_whole_numbers() {
        for (text, expected) in [
            ("+44 7700 900100 / 020 7946 0100", &["+44 7700 900100", "020 7946 0100"][..]),
            ("030/901820", &["030/901820"]),
            ("tel:+1-202-555-0100;ext=12", &["+1-202-555-0100 ext. 12"]),
            ("tel:555-0100;phone-context=example.org", &["555-0100"]),
            ("\u{202a}+44 7700 900100\u{202c}", &["+44 7700 900100"]),
            ("n/a", &[]),
        ] {
            assert_eq!(numbers_in(text), expected);
        }
    }
}
