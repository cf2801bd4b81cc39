//! Fetching and committing a slice, which is the messages of an import that share one transaction.
//!
//! The import's progress is saved in the same transaction, so a run can be killed at any time.

use kith_domain::{
    Id, Refusal,
    command::{Command, ImportStep, ImportedItem, ItemKind},
    record::{Author, Owner, Tally},
};
use kith_log::tables::imports::ImportKey;
use kith_projections::answer::Written;
use kith_sources::{Catalog, Entry};

use super::{
    Imports,
    progress::{Progress, ProgressRow},
};
use crate::{
    Error, Result,
    store::{LockedSpace, Write, random_id},
};

/// A slice ends early once its messages have more senders and recipients than this. That limits the
/// number of its events.
const SLICE_PARTIES: usize = 1_000;
/// The records that a slice has read are reused by the next one, unless there are this many.
const MAX_KEPT_RECORDS: usize = 20_000;

pub struct Slice<'a> {
    entries: &'a [Entry],
    /// The messages of those entries, without the ones that could not be fetched.
    items: Vec<ImportedItem>,
}

impl<'a> Slice<'a> {
    /// Fetches the messages of some entries, and runs the built-in extractor on them. The slice may end
    /// before the last of the entries.
    pub async fn fetch(catalog: &mut Catalog, entries: &'a [Entry], owner: &Owner) -> Result<Self> {
        let mut items = Vec::new();
        let mut size = 0;
        let mut parties = 0;
        for fetched in catalog.messages(entries).await? {
            size += 1;
            let Some(message) = fetched else { continue };
            let mut item = message.into_item(|address| catalog.survey.is_list(address));
            add_findings(&mut item, owner);
            parties += item.message.parties.len();
            if let ItemKind::Contact(card) = &mut item.kind {
                // A note that gives a password or a PIN is not stored at all.
                card.note.take_if(|note| kith_formation::holds_a_secret(note));
                parties += card.other_names.len() + card.emails.len();
                parties += card.phones.len() + card.related.len();
            }
            items.push(item);
            if parties > SLICE_PARTIES {
                break;
            }
        }
        Ok(Slice { entries: &entries[..size], items })
    }
}

/// Adds to a message what the built-in extractor finds in it. The text of a meeting or a card is nobody's
/// statement, so it is not read.
fn add_findings(ImportedItem { kind, message: imported }: &mut ImportedItem, owner: &Owner) {
    if matches!(kind, ItemKind::Meeting | ItemKind::Contact(_)) {
        return;
    }
    let message = kith_formation::Message {
        text: &imported.text,
        // Mail comes with no author, and the extractor reads it in the same way whoever wrote it.
        author: imported.author.unwrap_or(Author::Other),
        channel: imported.channel,
        at: imported.at,
        timezone: imported.timezone.as_deref().or(owner.timezone.as_deref()),
        passages: &imported.passages,
    };
    imported.findings = message.extract();
}

/// Commits the slices of one run, for as long as that run holds the import.
pub struct SliceWriter<'a> {
    imports: &'a Imports,
    key: ImportKey,
    /// The random id under which this run holds the import.
    holder: Id,
    pub progress: Progress,
    /// It has been given every entry that is done, and so yields [`Progress::done_hash`].
    done_hasher: blake3::Hasher,
    /// The records that the last slice read, which saves reading the same people again.
    kept_state: Option<LockedSpace>,
}

impl<'a> SliceWriter<'a> {
    /// Takes an import from any other run. Returns `None` if the import has no progress row.
    ///
    /// The run continues where the last one stopped, if the entries before that point are still the
    /// same. Otherwise it starts over, and the messages that are stored already add nothing to the log.
    pub async fn take_over(
        imports: &'a Imports,
        key: ImportKey,
        entries: &[Entry],
        selected: Tally,
    ) -> Result<Option<Self>> {
        let holder = random_id();
        let mut commit = imports.store.lock(&[key.space]).await?;
        key.claim(&mut commit.tx, holder).await?;
        let Some(row) = ProgressRow::read(&mut commit.tx, key.space, key.import).await? else {
            return Ok(None);
        };
        let hash_key = imports.store.keys.hash("import progress", &[]);
        let mut done_hasher = blake3::Hasher::new_keyed(&hash_key);
        hash_entries(&mut done_hasher, &entries[..row.progress.done.min(entries.len())]);
        let progress = if done_hasher.finalize().to_string() == row.progress.done_hash {
            row.progress.continued(selected)
        } else {
            done_hasher = blake3::Hasher::new_keyed(&hash_key);
            row.progress.started_over(selected)
        };
        progress.save(&mut commit.tx, key, holder).await?;
        commit.finish().await?;
        Ok(Some(SliceWriter { imports, key, holder, progress, done_hasher, kept_state: None }))
    }

    /// Commits a slice. Returns `false`, and commits nothing, if this run no longer holds the import.
    pub async fn commit(&mut self, slice: Slice<'_>) -> Result<bool> {
        let Imports { store, erasures, .. } = self.imports;
        let space = self.key.space;
        let step = ImportStep::Items { id: self.key.import, items: slice.items };
        let write = Write::by_system(space, Command::Import(Box::new(step)));
        let (mut commit, written) = loop {
            let mut commit = store.lock(&[space]).await?;
            if let Some(earlier) = self.kept_state.take() {
                commit.continue_from(earlier);
            }
            match commit.run_or_refuse(&write).await {
                // The cleanup needs the lock that this transaction holds.
                Err(Error::Refused(Refusal::CleanupPending)) => drop(commit),
                written => break (commit, written?),
            }
            erasures.clean_up(space).await?;
        };
        let Written::Arrived(outcomes) = written else { return Err(Error::Crashed) };
        self.progress.count_slice(slice.entries.len(), &outcomes);
        hash_entries(&mut self.done_hasher, slice.entries);
        self.progress.done_hash = self.done_hasher.finalize().to_string();
        if !self.progress.save(&mut commit.tx, self.key, self.holder).await? {
            return Ok(false);
        }
        let locked = commit.finish_keeping_state().await?.remove(&space);
        self.kept_state = locked.filter(|locked| locked.state.size() < MAX_KEPT_RECORDS);
        store.signals.announce_write();
        Ok(true)
    }
}

fn hash_entries(hasher: &mut blake3::Hasher, entries: &[Entry]) {
    for entry in entries {
        hasher.update(&entry.mark.to_le_bytes());
    }
}
