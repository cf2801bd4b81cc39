//! Finding text that names a person without being linked to them.

use itertools::Itertools;

use crate::{
    Id, Kind, Record, Revision, View,
    identity::{Name, is_role_phrase},
    normalise,
    record::{
        Action, Claim, Destination, Identifier, IdentifierKind, Input, Label, Person, Provenance,
        Status,
    },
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
    /// The last digits of a number.
    Number(String),
    /// A full name, an address or a handle. Unlike a phrase, it does not span two paragraphs, and is not
    /// a part of a word with underscores.
    Identifier(String),
    /// All the digits of a phone number, which may be written without its country code.
    Phone(String),
    /// One word of a name without case or accents. It counts with a capital, or in a text that has none.
    FoldedWord(String),
}

impl Needle {
    /// "My brother" names nobody in particular, and gives no needle.
    pub fn of(label: &Label) -> Option<Needle> {
        let value = &label.value;
        let folded = normalise::name(&label.value);
        match label.kind {
            _ if value.chars().count() < SHORTEST => None,
            IdentifierKind::Role => None,
            IdentifierKind::Phone => {
                let digits = digits_of(label);
                Some(Needle::Number(digits[digits.len().saturating_sub(NUMBER_TAIL)..].to_owned()))
            }
            IdentifierKind::Name if !folded.contains(' ') => Some(Needle::Word(value.clone())),
            _ => Some(Needle::Phrase(folded)),
        }
    }

    /// What can mean nobody else and nothing else: a full name, an address, a number or a handle. A handle
    /// that could be a word counts only after its "@".
    pub fn unmistakable(label: &Label) -> Option<Needle> {
        let handle = normalise::name(label.value.trim_start_matches('@'));
        let could_be_a_word =
            handle.chars().all(char::is_alphabetic) || handle.chars().all(char::is_numeric);
        match (label.kind, Needle::of(label)?) {
            (IdentifierKind::Phone, _) => Some(Needle::Phone(digits_of(label))),
            (IdentifierKind::Handle, _) if could_be_a_word => {
                Some(Needle::Identifier(format!("@{handle}")))
            }
            (IdentifierKind::Handle, _) => Some(Needle::Identifier(handle)),
            (IdentifierKind::Name, _) if !Name::parse(&label.value).is_full() => None,
            (_, Needle::Phrase(phrase)) => Some(Needle::Identifier(phrase)),
            (_, needle) => Some(needle),
        }
    }

    /// All that may be a label, and may be something else: the words of a name in any spelling, the given
    /// name in a script without spaces, and the end of a number.
    fn guesses(label: &Label) -> Vec<Needle> {
        let mut guesses: Vec<Needle> = Needle::words_of(label).collect();
        let words = label.value.split(|c: char| !c.is_alphanumeric());
        let folded = words
            .filter(|word| guesses.contains(&Needle::Word(word.to_string())))
            .filter(|word| !word.contains(normalise::is_unspaced))
            .map(|word| Needle::FoldedWord(normalise::searchable(word)))
            .collect_vec();
        guesses.extend(folded);
        let is_unspaced_name = label.kind == IdentifierKind::Name
            && label.value.chars().count() > 2
            && label.value.chars().all(normalise::is_unspaced);
        if is_unspaced_name {
            guesses.push(Needle::Word(label.value.chars().skip(1).collect()));
        }
        guesses.extend(Needle::of(label).filter(|_| label.kind == IdentifierKind::Phone));
        guesses
    }

    /// Each word of a name, which may mean the person or may be just a word.
    pub fn words_of(label: &Label) -> impl Iterator<Item = Needle> {
        let is_name = matches!(label.kind, IdentifierKind::Name | IdentifierKind::Handle);
        let words = label.value.split([' ', ',', '@']).filter(move |_| is_name);
        let own_words = Name::parse(&label.value).words.concat();
        let is_own =
            move |word: &&str| own_words.contains(&normalise::searchable(word).replace(' ', ""));
        words
            .filter(|word| word.chars().count() > 1 && !word.ends_with('.'))
            .filter(is_own)
            .map(|word| Needle::Word(word.into()))
    }

    pub fn is_in(&self, text: &str) -> bool {
        match self {
            Needle::Word(word) => stands_whole(word, text),
            Needle::Phrase(phrase) => stands_whole(phrase, &normalise::name(text)),
            Needle::Number(digits) => {
                numbers_in(text).iter().any(|number| number.ends_with(digits))
            }
            Needle::Identifier(label) => {
                // An underscore between letters joins them, as a hyphen does.
                let label = label.replace('_', "-");
                let text = text.replace('\r', "").replace('_', "-");
                text.split("\n\n")
                    .any(|paragraph| stands_whole(&label, &normalise::name(paragraph)))
            }
            Needle::Phone(digits) => numbers_in(&text.replace("(0)", "")).iter().any(|number| {
                let written = number.trim_start_matches('0');
                let least = digits.trim_start_matches('0').len().min(NUMBER_TAIL - 1);
                written.len() >= least && digits.ends_with(written)
            }),
            Needle::FoldedWord(folded) => {
                let has_capitals = text.contains(char::is_uppercase);
                let words = text.split(|c: char| !c.is_alphanumeric());
                words
                    .filter(|word| !has_capitals || word.starts_with(char::is_uppercase))
                    .any(|word| normalise::searchable(word) == *folded)
            }
        }
    }
}

/// The digits of a phone number, without any extension.
fn digits_of(label: &Label) -> String {
    label.normalised.chars().take_while(|c| *c != ';').filter(char::is_ascii_digit).collect()
}

/// The digits of each number in a text, without the spaces and signs that people put between them.
pub(super) fn numbers_in(text: &str) -> Vec<String> {
    let joined = text.replace([' ', '-', '.', '(', ')', '\u{a0}', '\u{2013}'], "");
    let numbers = joined.split(|c: char| !c.is_ascii_digit());
    numbers.filter(|number| !number.is_empty()).map(String::from).collect()
}

/// Whether `part` is in a text, and not as a piece of a longer word, name or address.
fn stands_whole(part: &str, text: &str) -> bool {
    let joins = |c: char| (c.is_alphanumeric() && !normalise::is_unspaced(c)) || c == '@';
    let links: &[char] = if part.contains('@') { &['-', '.', '_', '+'] } else { &['-'] };
    text.match_indices(part).any(|(at, found)| {
        let before = &text[..at];
        let after = &text[at + found.len()..];
        // The "@" before a handle joins it to nothing, unless it is that of an address.
        let before = before.strip_suffix(links).or(before.strip_suffix('@')).unwrap_or(before);
        !before.ends_with(joins) && !after.strip_prefix(links).unwrap_or(after).starts_with(joins)
    })
}

/// Whether a record's own words hold any of the needles.
pub fn names_them(record: &Record, needles: &[Needle]) -> bool {
    texts_of(record).iter().any(|text| needles.iter().any(|needle| needle.is_in(text)))
}

/// The first sentence or label of a record that holds any of the needles.
pub fn words_that_name<'a>(record: &'a Record, needles: &[Needle]) -> Option<&'a str> {
    let holds_one = |text: &&str| needles.iter().any(|needle| needle.is_in(text));
    let text = texts_of(record).into_iter().find(holds_one)?;
    let sentences =
        text.split_inclusive(['\n', '!', '?']).flat_map(|line| line.split_inclusive(". "));
    let is_prose = !matches!(record, Record::Import(_) | Record::Delivery(_) | Record::Origin(_));
    Some(sentences.filter(|_| is_prose).find(holds_one).unwrap_or(text).trim())
}

/// An import, a copy or a conversation, with each label that holds a needle replaced.
pub fn without_labels(stored: &Revision, needles: &[Needle]) -> Record {
    let mut record = stored.record.clone();
    let labels: Vec<&mut String> = match &mut record {
        Record::Delivery(copy) => {
            copy.folders.iter_mut().chain(&mut copy.message_id).chain(&mut copy.thread).collect()
        }
        Record::Import(import) => {
            let files = import.failures.iter_mut().map(|failure| &mut failure.file);
            let inputs = import.order.inputs.iter_mut();
            files
                .chain(inputs.map(
                    |(Input::Path(name) | Input::Imap(name) | Input::Upload { name, .. })| name,
                ))
                .collect()
        }
        Record::Origin(origin) => vec![&mut origin.name],
        _ => Vec::new(),
    };
    // The name of a conversation must stay unlike any other.
    let blank = if stored.kind() == Kind::Origin {
        format!("(erased {})", stored.id)
    } else {
        "(erased)".into()
    };
    for label in labels.into_iter().filter(|label| needles.iter().any(|needle| needle.is_in(label)))
    {
        label.clone_from(&blank);
    }
    record
}

impl View<'_> {
    /// All that may name some people: their unmistakable labels, and each word of their names.
    pub fn possible_names(&self, people: &[Id]) -> Vec<Needle> {
        let held = people.iter().flat_map(|id| self.state.referrers::<Identifier>(*id));
        let held = held
            .filter(|held| held.status == Status::Active && held.revision.level <= self.ceiling);
        let shown = people
            .iter()
            .filter_map(|id| self.get::<Person>(*id))
            .filter(|person| !is_role_phrase(&person.display_name));
        let shown = shown.filter_map(|person| {
            normalise::label(IdentifierKind::Name, &person.display_name, None, None).ok()
        });
        let labels: Vec<Label> = held.map(|held| held.label.clone()).chain(shown).collect();
        let needles = labels.iter().flat_map(|label| {
            Needle::guesses(label).into_iter().chain(Needle::unmistakable(label))
        });
        needles.sorted().dedup().collect()
    }
}

pub(super) fn texts_of(record: &Record) -> Vec<&str> {
    match record {
        Record::Assertion(claim) => {
            let own = match &claim.claim {
                Claim::Commitment { description, .. } => Some(description),
                Claim::Relationship { qualifier, .. } => qualifier.as_ref(),
                Claim::Fact { .. } => None,
            };
            claim.statement.iter().chain(own).map(String::as_str).collect()
        }
        Record::Origin(origin) => vec![&origin.name],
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
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_name_an_address_or_a_handle_is_unmistakable() {
        use IdentifierKind::{Email, Handle, Name, Phone};
        for (kind, value, text, expected) in [
            (Name, "Mark Ortiz", "Ask mark  ortiz.", true),
            (Name, "Mark Ortiz", "Thanks Mark\n\nOrtiz Plumbing sent the bill.", false),
            (Handle, "rmenon77", "Ask @rmenon77_art now.", false),
            (Handle, "r_menon77", "Ask _r_menon77_ now.", true),
            (Handle, "2024", "In 2024 we moved.", false),
            (Phone, "+14155550123", "Call (415) 555-0123.", true),
            (Phone, "+442079460173", "Call 020 7946 0173 or +44 (0)20 7946 0173.", true),
            (Phone, "+14155550123", "Call +44 415 555 0123.", false),
            (Phone, "+14155550123", "Order 9914155550123.", false),
            (Name, "June", "Due in June.", false),
            (Name, "王小明", "我见了王小明。", true),
            (Handle, "rmenon77", "Ask @rmenon77 about the kiln.", true),
            (Handle, "@rmenon77", "Ask RMenon77.", true),
            (Handle, "rmenon77", "Write to bo@rmenon77.example.", false),
            (Handle, "potter", "She is a potter.", false),
            (Handle, "potter", "Ask @potter.", true),
            (Email, "bo@example.org", "Not jim.bo@example.org.", false),
        ] {
            let label = normalise::label(kind, value, None, None).unwrap();
            let is_found = Needle::unmistakable(&label).is_some_and(|needle| needle.is_in(text));
            assert_eq!(is_found, expected, "{value} in {text}");
        }
    }

    #[test]
    fn other_spellings_of_a_name_are_guesses() {
        for (name, text, expected) in [
            ("José García", "Lunch with Jose Garcia.", true),
            ("José García", "GARCÍA got sacked.", true),
            ("Mark Ortiz", "mark is getting a divorce", true),
            ("Will Ortiz", "I will go.", false),
            ("王小明", "小明要离婚了。", true),
            ("김민수", "민수가 왔다.", true),
        ] {
            let label = normalise::label(IdentifierKind::Name, name, None, None).unwrap();
            let is_found = Needle::guesses(&label).iter().any(|needle| needle.is_in(text));
            assert_eq!(is_found, expected, "{name} in {text}");
        }
    }
}
