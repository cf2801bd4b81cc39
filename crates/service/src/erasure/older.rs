//! Erasures that were made before there was search recorded no words to withhold, and what they
//! erased cannot be read any more. So every message that one of them touched is withheld whole.
//!
//! Such a message is known in two ways. An event that was appended right after it, in the same
//! command, is blank. Or a suppression has the hash of the message, or of a name or address in it.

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

use super::{Erasures, apply::withhold};
use crate::Result;

/// A forgotten name is looked for in every run of up to this many words.
const NAME_WORDS: usize = 4;

/// The hashes of everything that was suppressed.
struct Suppressed {
    secret: Secret,
    hashes: HashSet<String>,
}

impl Suppressed {
    fn has(&self, print: &Fingerprint) -> bool {
        self.hashes.contains(&print.hash)
    }

    fn touches(&self, source: &Source) -> bool {
        let Some(print) = self.secret.source(source) else { return false };
        let speaker = source.message().and_then(|message| message.form.speaker.as_deref());
        self.has(&self.secret.quoting(&print))
            || [source.text.as_str()].into_iter().chain(speaker).any(|text| self.is_named_in(text))
    }

    fn is_named_in(&self, text: &str) -> bool {
        let words = text.split(|c: char| c.is_whitespace() || "<>()[]\",;:!?".contains(c));
        let words = words
            .map(|word| word.trim_end_matches('.').trim_end_matches("'s").trim_end_matches("’s"));
        let words = words.filter(|word| !word.is_empty()).collect_vec();
        let is_address = |word: &&str| {
            word.contains(['@', '+'])
                && normalise::contact(word, None)
                    .is_some_and(|label| self.has(&self.secret.address(&label)))
        };
        // A name of one word is told from an ordinary word by its capital.
        let runs = (1..=NAME_WORDS).flat_map(|length| words.windows(length));
        let mut names =
            runs.filter(|run| !run[0].starts_with(char::is_lowercase)).map(|run| run.join(" "));
        words.iter().any(is_address)
            || names.any(|name| {
                let label = normalise::label(IdentifierKind::Name, &name, None, None);
                label.is_ok_and(|label| self.has(&self.secret.stored_name(&label)))
            })
    }
}

impl Erasures {
    /// Runs once for each space that had erasures when the database was upgraded.
    pub(crate) async fn withhold_for_older_erasures(&self) -> Result<()> {
        for UpgradedSpace { space, upgraded_at } in
            older_erasures::pending(&self.store.database).await?
        {
            self.clean_up(space).await?;
            let touched = self.touched_messages(space, upgraded_at).await?;
            let whole = |source| Withholding::new(source, [Withholding::WHOLE_MESSAGE]);
            let mut commit = self.store.lock(&[space]).await?;
            if !commit.head(space)?.hidden.everything {
                withhold(&mut commit, space, touched.into_iter().map(whole).collect()).await?;
            }
            older_erasures::mark_done(&mut commit.tx, space).await?;
            commit.finish().await?;
        }
        Ok(())
    }

    async fn touched_messages(&self, space: Id, upgraded_at: Position) -> Result<Vec<Id>> {
        let mut suppressed =
            Suppressed { secret: self.store.keys.suppression_secret(), hashes: HashSet::new() };
        self.each_event(space, Position::END, |event| {
            if event.envelope.kind == Kind::Suppression as i16
                && let Some(Record::Suppression(found)) = record_of(event)
            {
                suppressed.hashes.insert(found.print.hash);
            }
        })
        .await?;
        let drawn_kinds = [Kind::Mention, Kind::Evidence, Kind::Summary].map(|kind| kind as i16);
        let mut touched = Vec::new();
        let mut latest_message = None;
        self.each_event(space, upgraded_at, |event| {
            let envelope = event.envelope;
            if envelope.kind == Kind::Source as i16 {
                latest_message = None;
                if let Some(Record::Source(source)) = record_of(event) {
                    latest_message = source.message().map(|_| envelope.record);
                    touched.extend(suppressed.touches(&source).then_some(envelope.record));
                }
            } else if event.content.is_none()
                && envelope.revision == 1
                && drawn_kinds.contains(&envelope.kind)
            {
                touched.extend(latest_message);
            }
            latest_message = latest_message.filter(|_| !envelope.ends_command);
        })
        .await?;
        Ok(touched.into_iter().unique().collect())
    }

    async fn each_event(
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

fn record_of(event: &Event) -> Option<Record> {
    Some(event.revision().ok()??.record)
}
