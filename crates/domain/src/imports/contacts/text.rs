//! Checking the values of a card, and writing them out as the text that is stored and cited.
//!
//! ```text
//! Hanne Moritz
//! Email: hanne@post.example
//! Works at: Larkfield Press, as Editor
//! Related (mother): Ute Moritz
//! ```

use std::ops::Range;

use itertools::Itertools;

use crate::{
    Id, dates,
    draft::Draft,
    identity::{Name, enrolment::name_label},
    imports::card::Contact,
    limits, normalise,
    record::{CardKeys, IdentifierKind, Label},
};

/// How the line that gives an employer begins.
pub const JOB: &str = "Works at: ";
/// How the line that gives a birthday begins.
pub const BIRTHDAY: &str = "Birthday: ";

/// An id of at least this many bytes is taken to be unique among all address books.
const LONG_ID_BYTES: usize = 16;

/// The last words that show a name to be a firm's, on a card that does not say so.
const LEGAL_FORMS: &[&str] =
    &["ag", "bv", "corp", "gmbh", "inc", "llc", "llp", "ltd", "plc", "pty", "sarl", "srl"];

/// A name, an address or a number, with its place in the card's text.
#[derive(Clone)]
pub struct Value {
    pub label: Label,
    pub span: Range<usize>,
}

/// What one line of a card claims about its person.
pub enum Detail {
    Job {
        organization: Label,
        title: Option<String>,
    },
    /// A job title on a card that names no organization.
    Title(String),
    Birthday(String),
    Related {
        name: Value,
        relation: String,
    },
    Note(String),
}

/// A line of the card's text that makes a claim.
pub struct Line {
    pub detail: Detail,
    pub span: Range<usize>,
}

/// A card whose values have been checked and written out.
#[derive(Default)]
pub struct CardText {
    pub text: String,
    /// Whether the card has more values, or a longer note, than is kept.
    pub is_truncated: bool,
    pub keys: CardKeys,
    /// The card's own id, if it could be that of a person in Kith, as on a card that Kith exported.
    pub exported_id: Option<Id>,
    pub is_organization: bool,
    /// The name with which the text begins.
    pub name: Option<Value>,
    pub other_names: Vec<Value>,
    /// The addresses and numbers, without those of forgotten people.
    pub addresses: Vec<Value>,
    /// The addresses and numbers of forgotten people, which the text leaves out.
    pub forgotten: Vec<Label>,
    pub lines: Vec<Line>,
}

/// Puts a value on one line of at most `max_chars` characters. Returns `None` if it is blank.
fn one_line(text: &str, max_chars: usize) -> Option<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).join(" ");
    let line: String = line.chars().take(max_chars).collect();
    (!line.is_empty()).then(|| line.trim_end().to_owned())
}

/// Reads a name. Phones fill in an address or a number where a card has no name, and that is none.
fn name_of(text: &str) -> Option<Label> {
    let name = name_label(&one_line(text, limits::NAME_CHARS)?)?;
    let is_address = normalise::contact(&name.value, None).is_some();
    (name.value.contains(char::is_alphabetic) && !is_address).then_some(name)
}

/// Returns what identifies a card across its edits. A short id, such as a row number, recurs in other
/// address books, so it counts only together with the first word of the name.
fn scoped_id(uid: &str, name: Option<&Label>) -> String {
    let first_word = name.and_then(|name| name.normalised.split(' ').next());
    match first_word.filter(|_| uid.len() < LONG_ID_BYTES) {
        Some(word) => format!("{uid} {word}"),
        None => uid.to_owned(),
    }
}

/// Whether a card is for a firm, although it does not say so.
fn is_firms_name(name: &Label, organization: Option<&Label>) -> bool {
    let last_word = name.normalised.rsplit_once(' ').map(|(_, word)| word.replace('.', ""));
    organization.is_some_and(|organization| organization.same_as(name))
        || last_word.is_some_and(|word| LEGAL_FORMS.contains(&word.as_str()))
}

/// Whether a label is the full name of someone who was forgotten.
pub fn is_forgotten_name(draft: &Draft, name: &Label) -> bool {
    Name::parse(&name.value).is_full()
        && draft.state.suppresses(&draft.context.secret.stored_name(name))
}

/// Whether a note has the full name of someone who was forgotten.
fn names_someone_forgotten(draft: &Draft, note: &str) -> bool {
    let words = note.split(' ').map(|word| word.trim_end_matches("'s").trim_end_matches("’s"));
    let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphabetic())).collect_vec();
    let is_capitalised = |word: &&str| word.starts_with(char::is_uppercase);
    let runs = (2..=4).flat_map(|length| words.windows(length)).filter(|run| {
        run.first().is_some_and(is_capitalised) && run.last().is_some_and(is_capitalised)
    });
    let names = runs.filter_map(|run| name_label(&run.join(" "))).take(limits::MENTIONS);
    // Counting makes every lookup, so that a partial state loads them together.
    names.filter(|name| is_forgotten_name(draft, name)).count() > 0
}

impl CardText {
    /// Checks a card and writes its text. Whatever it says of forgotten people is left out.
    pub fn new(draft: &Draft, contact: &Contact) -> CardText {
        let name = contact.name.as_deref().and_then(name_of);
        let organization = contact
            .organization
            .as_deref()
            .and_then(|text| one_line(text, limits::NAME_CHARS).and_then(|line| name_label(&line)));
        let uid = contact.uid.as_deref().map(str::trim).filter(|uid| !uid.is_empty());
        let secret = &draft.context.secret;
        let mut card = CardText {
            keys: CardKeys {
                uid: uid.map(|uid| secret.card("uid", &scoped_id(uid, name.as_ref()))),
                name: name.as_ref().map(|name| secret.card("name", &name.normalised)),
            },
            exported_id: uid.and_then(|uid| uid.rsplit(':').next()?.parse().ok()),
            is_organization: contact.is_organization
                || name.as_ref().map_or(organization.is_some(), |name| {
                    is_firms_name(name, organization.as_ref())
                }),
            ..CardText::default()
        };
        card.name = name.map(|name| card.write_label("", name));
        card.write_other_names(contact);
        card.write_addresses(draft, contact);
        card.write_job(organization, contact);
        let birthday = contact.birthday.as_ref().filter(|day| dates::check_birthday(day).is_ok());
        if let Some(day) = birthday {
            card.write_detail(&format!("{BIRTHDAY}{day}"), Detail::Birthday(day.clone()));
        }
        card.write_related(draft, contact);
        card.write_note(draft, contact);
        card
    }

    /// Returns the words in a span of the text.
    pub fn quote(&self, span: &Range<usize>) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    /// Appends a line, and returns its span.
    fn write_line(&mut self, line: &str) -> Range<usize> {
        let start = self.text.len();
        self.text.extend([line, "\n"]);
        start..start + line.len()
    }

    fn write_label(&mut self, heading: &str, label: Label) -> Value {
        let line = self.write_line(&format!("{heading}{}", label.value));
        Value { span: line.start + heading.len()..line.end, label }
    }

    fn write_detail(&mut self, line: &str, detail: Detail) {
        let span = self.write_line(line);
        self.lines.push(Line { detail, span });
    }

    fn write_other_names(&mut self, contact: &Contact) {
        self.is_truncated |= contact.other_names.len() > limits::CARD_VALUES;
        let names = contact.other_names.iter().take(limits::CARD_VALUES);
        for name in names.filter_map(|text| name_of(text)) {
            if !self.name.iter().chain(&self.other_names).any(|old| old.label.same_as(&name)) {
                let value = self.write_label("Also called: ", name);
                self.other_names.push(value);
            }
        }
    }

    /// Writes the addresses and numbers. One that is not whole, such as a short code, is only text.
    fn write_addresses(&mut self, draft: &Draft, contact: &Contact) {
        self.is_truncated |= contact.emails.len() + contact.phones.len() > limits::CARD_VALUES;
        let emails = contact.emails.iter().map(|text| ("Email: ", text));
        let phones = contact.phones.iter().map(|text| ("Phone: ", text));
        for (heading, text) in emails.chain(phones).take(limits::CARD_VALUES) {
            let Some(text) = one_line(text, limits::IDENTIFIER_CHARS) else { continue };
            match normalise::contact(&text, draft.state.country()) {
                None => _ = self.write_line(&format!("{heading}{text}")),
                Some(label) if draft.state.suppresses(&draft.context.secret.address(&label)) => {
                    self.forgotten.push(label)
                }
                Some(label) if self.addresses.iter().any(|old| old.label.same_as(&label)) => {}
                Some(label) => {
                    let value = self.write_label(heading, label);
                    self.addresses.push(value);
                }
            }
        }
    }

    fn write_job(&mut self, organization: Option<Label>, contact: &Contact) {
        let title = contact.title.as_deref().and_then(|text| one_line(text, limits::NAME_CHARS));
        match (organization, title) {
            (Some(firm), _) if self.is_organization => _ = self.write_label("Organization: ", firm),
            (Some(organization), title) => {
                let role = title.as_ref().map(|title| format!(", as {title}")).unwrap_or_default();
                let line = format!("{JOB}{}{role}", organization.value);
                self.write_detail(&line, Detail::Job { organization, title });
            }
            (None, Some(title)) => {
                self.write_detail(&format!("Job title: {title}"), Detail::Title(title))
            }
            (None, None) => {}
        }
    }

    fn write_related(&mut self, draft: &Draft, contact: &Contact) {
        self.is_truncated |= contact.related.len() > limits::CARD_VALUES;
        for related in contact.related.iter().take(limits::CARD_VALUES) {
            let name = name_of(&related.name).filter(|name| !is_forgotten_name(draft, name));
            let Some(name) = name else { continue };
            let relation = one_line(&related.relation, limits::NAME_CHARS).unwrap_or_default();
            let heading = match relation.as_str() {
                "" => "Related: ".to_owned(),
                relation => format!("Related ({relation}): "),
            };
            let start = self.text.len();
            let name = self.write_label(&heading, name);
            let span = start..name.span.end;
            self.lines.push(Line { detail: Detail::Related { name, relation }, span });
        }
    }

    fn write_note(&mut self, draft: &Draft, contact: &Contact) {
        let note = contact.note.as_deref().and_then(|text| one_line(text, limits::NOTE_CHARS + 1));
        let Some(mut note) = note.filter(|note| !names_someone_forgotten(draft, note)) else {
            return;
        };
        if note.chars().count() > limits::NOTE_CHARS {
            note.pop();
            self.is_truncated = true;
        }
        self.write_line("");
        self.write_detail(&format!("Note: {note}"), Detail::Note(note));
    }

    /// Whether the card has a mail address.
    pub fn has_email(&self) -> bool {
        self.addresses.iter().any(|address| address.label.kind == IdentifierKind::Email)
    }
}
