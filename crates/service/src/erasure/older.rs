//! Keeping out of search what was erased by a release of Kith that had no search.
//!
//! Those erasures recorded no words to withhold, and what they erased cannot be read any more. Every
//! message that one of them touched is therefore withheld whole. Such a message is found in two ways:
//!
//! - A mention, an evidence link or a summary that the same command appended after it is blank.
//! - A suppression has the hash of the message, or of a name or an address in it.

use std::collections::HashSet;

use itertools::Itertools;
use kith_domain::{
    Id, Kind, Position, Record,
    erasure::Secret,
    normalise,
    record::{Fingerprint, IdentifierKind, Source, Withholding},
};
use kith_log::{
    Event, read,
    tables::older_erasures::{self, UpgradedSpace},
};

use super::{Erasures, steps::withhold};
use crate::Result;

/// A forgotten name is looked for in every sequence of up to this many words.
const MAX_NAME_WORDS: usize = 4;
/// The kinds of record that are derived from a message by the command that stores it.
const DERIVED_KINDS: [i16; 3] = [Kind::Mention as i16, Kind::Evidence as i16, Kind::Summary as i16];

/// The hashes of all that a space has suppressed, with the secret under which they were made.
struct Suppressed {
    secret: Secret,
    hashes: HashSet<String>,
}

impl Suppressed {
    fn contains(&self, fingerprint: &Fingerprint) -> bool {
        self.hashes.contains(&fingerprint.hash)
    }

    /// Whether quoting a message is suppressed, or its text or its speaker names someone forgotten.
    fn touches(&self, source: &Source) -> bool {
        let Some(fingerprint) = self.secret.source(source) else { return false };
        let speaker = source.message().and_then(|message| message.form.speaker.as_deref());
        self.contains(&self.secret.quoting(&fingerprint))
            || self.is_named_in(&source.text)
            || speaker.is_some_and(|speaker| self.is_named_in(speaker))
    }

    /// Whether a text has a suppressed address, phone number or name in it.
    fn is_named_in(&self, text: &str) -> bool {
        let words = words_of(text);
        // Only a capital tells the name "Will" from the word "will".
        let mut possible_names = (1..=MAX_NAME_WORDS)
            .flat_map(|length| words.windows(length))
            .filter(|sequence| !sequence[0].starts_with(char::is_lowercase));
        words.iter().any(|word| self.contains_address(word))
            || possible_names.any(|sequence| self.contains_name(&sequence.join(" ")))
    }

    fn contains_address(&self, word: &str) -> bool {
        word.contains(['@', '+'])
            && normalise::contact(word, None)
                .is_some_and(|label| self.contains(&self.secret.address(&label)))
    }

    fn contains_name(&self, name: &str) -> bool {
        let label = normalise::label(IdentifierKind::Name, name, None, None);
        label.is_ok_and(|label| self.contains(&self.secret.stored_name(&label)))
    }
}

/// Splits a text into words, without punctuation or a possessive "'s". An address stays one word.
fn words_of(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || "<>()[]\",;:!?".contains(c))
        .map(|word| word.trim_end_matches('.').trim_end_matches("'s").trim_end_matches("’s"))
        .filter(|word| !word.is_empty())
        .collect()
}

impl Erasures {
    /// Withholds those messages, once for each space that had erasures when the database was upgraded.
    pub(crate) async fn withhold_for_older_erasures(&self) -> Result<()> {
        let pending = older_erasures::pending(&self.store.database).await?;
        for UpgradedSpace { space, upgraded_at } in pending {
            self.clean_up(space).await?;
            let messages = self.touched_messages(space, upgraded_at).await?;
            let whole = |source| Withholding::new(source, [Withholding::WHOLE_MESSAGE]);
            let mut commit = self.store.lock(&[space]).await?;
            if !commit.head(space)?.hidden.everything {
                withhold(&mut commit, space, messages.into_iter().map(whole).collect()).await?;
            }
            older_erasures::mark_done(&mut commit.tx, space).await?;
            commit.finish().await?;
        }
        Ok(())
    }

    /// Finds the messages from before the upgrade that an erasure has touched.
    async fn touched_messages(&self, space: Id, upgraded_at: Position) -> Result<Vec<Id>> {
        let suppressed = self.read_suppressions(space).await?;
        let mut touched = Vec::new();
        // This is the message that the current command stored last, if it has stored one.
        let mut latest_message = None;
        self.for_each_event(space, upgraded_at, |event| {
            let envelope = event.envelope;
            if envelope.kind == Kind::Source as i16 {
                latest_message = None;
                if let Some(Record::Source(source)) = record_of(event) {
                    latest_message = source.message().map(|_| envelope.record);
                    touched.extend(suppressed.touches(&source).then_some(envelope.record));
                }
            } else if event.content.is_none()
                && envelope.revision == 1
                && DERIVED_KINDS.contains(&envelope.kind)
            {
                touched.extend(latest_message);
            }
            if envelope.ends_command {
                latest_message = None;
            }
        })
        .await?;
        Ok(touched.into_iter().unique().collect())
    }

    async fn read_suppressions(&self, space: Id) -> Result<Suppressed> {
        let mut hashes = HashSet::new();
        self.for_each_event(space, Position::END, |event| {
            if event.envelope.kind == Kind::Suppression as i16
                && let Some(Record::Suppression(suppression)) = record_of(event)
            {
                hashes.insert(suppression.print.hash);
            }
        })
        .await?;
        Ok(Suppressed { secret: self.store.keys.suppression_secret(), hashes })
    }

    /// Visits a space's events in order, up to and including the position `through`.
    async fn for_each_event(
        &self,
        space: Id,
        through: Position,
        mut visit: impl FnMut(&Event),
    ) -> Result<()> {
        let mut tx = self.store.database.read(space).await?;
        let mut after = Position(0);
        loop {
            let events = read::range(&mut tx, space, (after, through), read::CHUNK).await?;
            let Some(last) = events.last() else { return Ok(()) };
            after = last.envelope.position;
            events.iter().for_each(&mut visit);
        }
    }
}

/// The content of an event, unless it is blank or cannot be read.
fn record_of(event: &Event) -> Option<Record> {
    Some(event.revision().ok()??.record)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forgotten_name_or_address_is_found_in_a_text() {
        let secret = Secret([7; 32]);
        let name = |name| normalise::label(IdentifierKind::Name, name, None, None).unwrap();
        let fingerprints = [
            secret.stored_name(&name("Maya Chen")),
            secret.stored_name(&name("Will")),
            secret.address(&normalise::contact("maya@example.com", None).unwrap()),
        ];
        let hashes = fingerprints.into_iter().map(|fingerprint| fingerprint.hash).collect();
        let suppressed = Suppressed { secret, hashes };
        for (text, expected) in [
            ("I met Maya Chen.", true),
            ("It is Maya Chen's turn", true),
            ("From: M <maya@example.com>", true),
            ("Ask Will!", true),
            ("It will rain", false),
            ("I met Maya Lopez", false),
        ] {
            assert_eq!(suppressed.is_named_in(text), expected, "{text}");
        }
    }
}
