//! Finding the records whose text names a person without being linked to them.

use itertools::Itertools;

use super::pattern::NamePattern;
use crate::{
    Id, Kind, Record, Revision, View,
    identity::is_role_phrase,
    normalise,
    record::{
        Action, Claim, Destination, Identifier, IdentifierKind, Input, Label, Person, Provenance,
        Status,
    },
};

/// Whether any of the patterns matches the text that a record itself holds.
pub fn names_them(record: &Record, patterns: &[NamePattern]) -> bool {
    texts_of(record).iter().any(|text| patterns.iter().any(|pattern| pattern.is_in(text)))
}

/// Returns the first sentence or label of a record that any of the patterns matches.
pub fn words_that_name<'a>(record: &'a Record, patterns: &[NamePattern]) -> Option<&'a str> {
    let holds_one = |text: &&str| patterns.iter().any(|pattern| pattern.is_in(text));
    let text = texts_of(record).into_iter().find(holds_one)?;
    let sentences =
        text.split_inclusive(['\n', '!', '?']).flat_map(|line| line.split_inclusive(". "));
    let is_prose = !matches!(record, Record::Import(_) | Record::Delivery(_) | Record::Origin(_));
    Some(sentences.filter(|_| is_prose).find(holds_one).unwrap_or(text).trim())
}

/// Returns the record of an import, a delivery or a conversation, with "(erased)" in place of each
/// file, folder or other name that a pattern matches.
pub fn without_labels(stored: &Revision, patterns: &[NamePattern]) -> Record {
    let mut record = stored.record.clone();
    let labels: Vec<&mut String> = match &mut record {
        Record::Delivery(delivery) => delivery
            .folders
            .iter_mut()
            .chain(&mut delivery.message_id)
            .chain(&mut delivery.thread)
            .collect(),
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
    // The name of a conversation must stay unique, so its replacement has the conversation's id.
    let blank = if stored.kind() == Kind::Origin {
        format!("(erased {})", stored.id)
    } else {
        "(erased)".into()
    };
    for label in
        labels.into_iter().filter(|label| patterns.iter().any(|pattern| pattern.is_in(label)))
    {
        label.clone_from(&blank);
    }
    record
}

impl View<'_> {
    /// Returns every pattern that may name some people: their unmistakable labels, and each word of
    /// their names.
    pub fn possible_names(&self, people: &[Id]) -> Vec<NamePattern> {
        let identifiers = people.iter().flat_map(|id| self.state.referrers::<Identifier>(*id));
        let identifiers = identifiers.filter(|identifier| {
            identifier.status == Status::Active && identifier.revision.level <= self.ceiling
        });
        let shown = people
            .iter()
            .filter_map(|id| self.get::<Person>(*id))
            .filter(|person| !is_role_phrase(&person.display_name));
        let shown = shown.filter_map(|person| {
            normalise::label(IdentifierKind::Name, &person.display_name, None, None).ok()
        });
        let labels: Vec<Label> =
            identifiers.map(|identifier| identifier.label.clone()).chain(shown).collect();
        let patterns = labels.iter().flat_map(|label| {
            NamePattern::guesses(label).into_iter().chain(NamePattern::unmistakable(label))
        });
        patterns.sorted().dedup().collect()
    }
}

/// Returns the free text in a record, which may name someone whom the record does not depend on.
pub(crate) fn texts_of(record: &Record) -> Vec<&str> {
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
        Record::Delivery(delivery) => delivery
            .folders
            .iter()
            .chain(&delivery.message_id)
            .chain(&delivery.thread)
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
