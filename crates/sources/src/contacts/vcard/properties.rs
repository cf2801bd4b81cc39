//! What the properties of a card mean, including those that Apple, Android and Outlook add.

use std::collections::HashMap;

use calcard::vcard::{VCard, VCardEntry, VCardKind, VCardParameterName, VCardValue};
use itertools::Itertools;
use kith_domain::{Instant, command::RelatedName};
use time::{
    OffsetDateTime,
    format_description::well_known::{Iso8601, Rfc3339},
};

use crate::{
    contacts::{
        name::NameParts,
        raw_card::{CardKind, RawCard, is_fax},
    },
    error::Damage,
};

const RELATED_BY_ID: &str =
    "A contact's related person was left out, because the card gives only an id for them.";
const UNDECODABLE: Damage =
    Damage::Malformed("a card's text is not in the character set that the card names");

/// Android's relations, by their number. The relation 0 has a label of its own.
const ANDROID_RELATIONS: [&str; 15] = [
    "",
    "assistant",
    "brother",
    "child",
    "domestic partner",
    "father",
    "friend",
    "manager",
    "mother",
    "parent",
    "partner",
    "referred by",
    "relative",
    "sister",
    "spouse",
];

/// The properties that Kith keeps.
#[derive(Clone, Copy, PartialEq)]
enum Property {
    FullName,
    NameParts,
    OtherName,
    Email,
    Phone,
    Organization,
    Title,
    Birthday,
    Note,
    Uid,
    Groups,
    Revised,
    Kind,
    /// Apple's label for another property of the same group, as `item1.X-ABLabel` is for `item1.TEL`.
    Label,
    /// A related person, whose relation is in a label or a type.
    Related,
    /// A related person, whose relation is in the name of the property.
    RelatedAs(&'static str),
    Android,
}

impl Property {
    /// Looks up a name that is in upper case.
    fn called(name: &str) -> Option<Property> {
        Some(match name {
            "FN" => Property::FullName,
            "N" => Property::NameParts,
            "NICKNAME" | "X-NICKNAME" | "X-MAIDENNAME" => Property::OtherName,
            "EMAIL" => Property::Email,
            "TEL" => Property::Phone,
            "ORG" => Property::Organization,
            "TITLE" => Property::Title,
            "BDAY" => Property::Birthday,
            "NOTE" => Property::Note,
            "UID" | "X-ABUID" => Property::Uid,
            "CATEGORIES" => Property::Groups,
            "REV" => Property::Revised,
            "KIND" | "X-ADDRESSBOOKSERVER-KIND" | "X-ABSHOWAS" => Property::Kind,
            "X-ABLABEL" => Property::Label,
            "RELATED" | "X-ABRELATEDNAMES" => Property::Related,
            "X-ANDROID-CUSTOM" => Property::Android,
            _ => Property::RelatedAs(match name.strip_prefix("X-")?.rsplit('-').next()? {
                "SPOUSE" | "SPOUSESNAME" => "spouse",
                "MANAGER" | "MANAGERSNAME" => "manager",
                "ASSISTANT" | "ASSISTANTSNAME" => "assistant",
                "CHILD" => "child",
                _ => return None,
            }),
        })
    }

    fn of(entry: &VCardEntry) -> Option<Property> {
        Property::called(&entry.name.as_str().to_ascii_uppercase())
    }
}

/// Whether Kith keeps the property that has this name, in upper case.
pub fn is_kept(name: &str) -> bool {
    Property::called(name).is_some()
}

/// Reads the text of one card.
pub fn read(text: &str, now: Instant) -> Result<RawCard, Damage> {
    let parsed = VCard::parse(text).map_err(|_| Damage::Malformed("a card cannot be parsed"))?;
    if parsed.entries.iter().flat_map(|entry| &entry.values).any(|one| one.as_binary().is_some()) {
        return Err(UNDECODABLE);
    }
    let group_of = |entry: &VCardEntry| entry.group.as_deref().map(str::to_lowercase);
    let labels = parsed.entries.iter().filter(|entry| Property::of(entry) == Some(Property::Label));
    let labels: HashMap<String, &str> = labels
        .filter_map(|entry| Some((group_of(entry)?, entry.values.first()?.as_text()?)))
        .collect();
    let mut card = RawCard::default();
    for entry in &parsed.entries {
        let label = group_of(entry).and_then(|group| labels.get(&group).copied());
        if let Some(property) = Property::of(entry) {
            add(&mut card, property, entry, label);
        }
    }
    card.revised = card.revised.filter(|revised| *revised <= now);
    Ok(card)
}

fn add(card: &mut RawCard, property: Property, entry: &VCardEntry, label: Option<&str>) {
    let values = entry.values.iter().map(text_of).collect_vec();
    let value = values.first().cloned().unwrap_or_default();
    match property {
        Property::FullName => set_once(&mut card.name.full, value),
        Property::NameParts => add_name_parts(&mut card.name, values),
        Property::OtherName => card.other_names.extend(values),
        Property::Email => card.emails.push(value),
        Property::Phone if is_only_fax(entry, label) => {}
        Property::Phone => card.phones.push(value),
        Property::Organization => set_once(&mut card.organization, value),
        Property::Title => set_once(&mut card.title, value),
        Property::Birthday => set_once(&mut card.birthday, birthday(entry, value)),
        Property::Note => card.notes.push(value),
        Property::Uid => set_once(&mut card.uid, value),
        Property::Groups => card.groups.extend(values),
        Property::Revised => card.revised = revised(&value),
        Property::Kind => card.kind = kind(entry, &value).unwrap_or(card.kind),
        Property::Label => {}
        Property::Related if value.contains(':') && !value.contains(' ') => {
            card.warnings.push(RELATED_BY_ID.to_owned());
        }
        Property::Related => {
            let typed = types(entry).into_iter().find(|word| word != "pref");
            let relation = label.map(str::to_owned).or(typed).unwrap_or_default();
            card.related.push(RelatedName { name: value, relation });
        }
        Property::RelatedAs(relation) => {
            card.related.push(RelatedName { name: value, relation: relation.to_owned() });
        }
        Property::Android => add_android_field(card, &value),
    }
}

fn text_of(value: &VCardValue) -> String {
    match value {
        VCardValue::Component(words) => words.join(" "),
        _ => value.as_text().unwrap_or_default().to_owned(),
    }
}

/// Of a property that a card repeats, the first value counts.
fn set_once(field: &mut String, value: String) {
    if field.trim().is_empty() {
        *field = value;
    }
}

fn add_name_parts(name: &mut NameParts, values: Vec<String>) {
    if name.family.is_empty() && name.given.is_empty() {
        let NameParts { family, given, middle, prefix, suffix, .. } = name;
        for (part, value) in [family, given, middle, prefix, suffix].into_iter().zip(values) {
            *part = value;
        }
    }
}

/// The types of a property in lower case, whether written as `TYPE=FAX` or only as `FAX`.
fn types(entry: &VCardEntry) -> Vec<String> {
    let types = entry.parameters(&VCardParameterName::Type).filter_map(|value| value.as_text());
    types.map(str::to_lowercase).collect()
}

fn is_only_fax(entry: &VCardEntry, label: Option<&str>) -> bool {
    let types = types(entry);
    let takes_calls = types.iter().any(|word| word == "voice" || word == "cell");
    !takes_calls && types.iter().map(String::as_str).chain(label).any(is_fax)
}

/// A birthday's text, less any year that Apple marks as made up. A date in another calendar than the
/// Gregorian is passed over.
fn birthday(entry: &VCardEntry, value: String) -> String {
    let parameter = |name: &str| {
        let found = entry.params.iter().find(|one| one.name.as_str().eq_ignore_ascii_case(name));
        found?.value.as_text()
    };
    if parameter("CALSCALE").is_some_and(|scale| !scale.to_lowercase().starts_with("gregor")) {
        return String::new();
    }
    match parameter("X-APPLE-OMIT-YEAR").and_then(|year| value.strip_prefix(year)) {
        Some(rest) => format!("--{}", rest.trim_start_matches('-')),
        None => value,
    }
}

/// Reads a time such as `2025-03-04T10:00:00Z` or `20250304T100000Z`, or a date.
fn revised(text: &str) -> Option<Instant> {
    let compact = || OffsetDateTime::parse(text, &Iso8601::DEFAULT).ok()?.format(&Rfc3339).ok();
    text.parse().ok().or_else(|| compact()?.parse().ok())
}

fn kind(entry: &VCardEntry, value: &str) -> Option<CardKind> {
    match (entry.values.first()?, value.trim().to_lowercase().as_str()) {
        (VCardValue::Kind(VCardKind::Individual), _) => Some(CardKind::Person),
        (VCardValue::Kind(VCardKind::Org), _) | (_, "company" | "org") => Some(CardKind::Firm),
        (VCardValue::Kind(_), _) | (_, "group") => Some(CardKind::Group),
        _ => None,
    }
}

/// Reads a row of Android's database, such as `vnd.android.cursor.item/relation;Bo Falk;2;`.
fn add_android_field(card: &mut RawCard, row: &str) {
    let mut cells = row.split(';');
    let [table, value, number, label] = std::array::from_fn(|_| cells.next().unwrap_or_default());
    match table.rsplit('/').next() {
        Some("nickname") => card.other_names.push(value.to_owned()),
        Some("contact_event") if number == "3" => set_once(&mut card.birthday, value.to_owned()),
        Some("relation") => {
            let known = number.parse().ok().and_then(|number: usize| ANDROID_RELATIONS.get(number));
            let relation = known.copied().filter(|word| !word.is_empty()).unwrap_or(label);
            card.related
                .push(RelatedName { name: value.to_owned(), relation: relation.to_owned() });
        }
        _ => {}
    }
}
