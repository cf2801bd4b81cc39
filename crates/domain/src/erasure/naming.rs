//! Finding text that names a person without being linked to them.

use crate::{
    Record, normalise,
    record::{Action, Destination, IdentifierKind, Input, Label, Provenance},
};

/// The shortest name that is looked for. Shorter ones are too often something else.
const SHORTEST: usize = 3;
/// The end of a number, which is the same with or without its country code.
const NUMBER_TAIL: usize = 9;

/// Something that points to one person wherever it is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Needle {
    /// A name of one word, which only its capital tells from "will" or "grace".
    Word(String),
    /// A longer name, an address or a handle, in any case and with any spacing.
    Phrase(String),
    Number(String),
}

impl Needle {
    /// "My brother" names nobody in particular, and gives no needle.
    pub fn of(label: &Label) -> Option<Needle> {
        let (value, folded) = (&label.value, normalise::name(&label.value));
        match label.kind {
            _ if value.chars().count() < SHORTEST => None,
            IdentifierKind::Role => None,
            IdentifierKind::Phone => {
                let digits: String = label
                    .normalised
                    .chars()
                    .take_while(|c| *c != ';')
                    .filter(char::is_ascii_digit)
                    .collect();
                Some(Needle::Number(digits[digits.len().saturating_sub(NUMBER_TAIL)..].to_owned()))
            }
            IdentifierKind::Name if !folded.contains(' ') => Some(Needle::Word(value.clone())),
            _ => Some(Needle::Phrase(folded)),
        }
    }

    /// Lower-case ASCII that any text holding the needle has too. It may be empty.
    pub fn clue(&self) -> String {
        match self {
            Needle::Number(digits) => digits[digits.len() - 2..].to_owned(),
            Needle::Word(text) | Needle::Phrase(text) => {
                let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
                runs.max_by_key(|run| run.len()).unwrap_or_default().to_ascii_lowercase()
            }
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        match self {
            Needle::Word(word) => stands_whole(word, text),
            Needle::Phrase(phrase) => stands_whole(phrase, &normalise::name(text)),
            Needle::Number(digits) => {
                let joined = text.replace([' ', '-', '.', '(', ')', '\u{a0}', '\u{2013}'], "");
                joined.split(|c: char| !c.is_ascii_digit()).any(|number| number.ends_with(digits))
            }
        }
    }
}

/// Whether `part` is in a text, and not as a piece of a longer word, name or address.
fn stands_whole(part: &str, text: &str) -> bool {
    let joins = |c: char| (c.is_alphanumeric() && !normalise::is_unspaced(c)) || c == '@';
    let links: &[char] = if part.contains('@') { &['-', '.', '_', '+'] } else { &['-'] };
    text.match_indices(part).any(|(at, found)| {
        let (before, after) = (&text[..at], &text[at + found.len()..]);
        let before = before.strip_suffix(links).unwrap_or(before);
        !before.ends_with(joins) && !after.strip_prefix(links).unwrap_or(after).starts_with(joins)
    })
}

/// Whether a record's own words hold any of the needles.
pub fn names_them(record: &Record, needles: &[Needle]) -> bool {
    let texts: Vec<&str> = match record {
        Record::Source(source) => match &source.provenance {
            Provenance::Message(message) => [&source.text, &message.key]
                .into_iter()
                .chain(&message.form.speaker)
                .map(String::as_str)
                .collect(),
            Provenance::Direct { .. } => vec![&source.text],
        },
        Record::Delivery(copy) => copy
            .folders
            .iter()
            .chain(&copy.message_id)
            .chain(&copy.thread)
            .map(String::as_str)
            .collect(),
        Record::Import(import) => {
            let files = import.failures.iter().map(|failure| failure.file.as_str());
            let inputs = import.order.inputs.iter().map(
                |(Input::Path(name) | Input::Imap(name) | Input::Upload { name, .. })| {
                    name.as_str()
                },
            );
            files.chain(inputs).collect()
        }
        Record::Dossier(dossier) => {
            let claims = dossier.claims.iter().flat_map(|claim| {
                claim.evidence.iter().map(|cited| &cited.quote).chain([&claim.text])
            });
            claims
                .chain([&dossier.text, &dossier.reason])
                .chain(&dossier.manual_verification)
                .map(String::as_str)
                .collect()
        }
        Record::Summary(summary) => vec![&summary.text],
        Record::Evidence(link) if link.names.is_some() => vec![&link.quote],
        Record::Mention(mention) if mention.resolution.person.is_none() => {
            mention.name.iter().chain([&mention.label]).map(|label| label.value.as_str()).collect()
        }
        Record::Operation(operation) => match &operation.action {
            Action::Split { to: Destination::New(name), .. }
            | Action::Assign { to: Destination::New(name), .. } => vec![name],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    texts.iter().any(|text| needles.iter().any(|needle| needle.is_in(text)))
}
