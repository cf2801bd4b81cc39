//! Imports, and the receipt of each copy of a message that they bring.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Channel, Kind, Links};
use crate::{Id, Instant, Key};

vocabulary! {
    pub enum Stage { Preview, Queued, Completed, Cancelled, Failed }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Path(String),
    /// A URL with no password.
    Imap(String),
    Upload {
        id: Id,
        name: String,
    },
}

/// What an import was asked to do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub inputs: Vec<Input>,
    pub account: Option<String>,
    /// The owner's addresses, and the names that they write under.
    pub me: Vec<String>,
    pub names: Vec<String>,
    pub since: Option<Instant>,
    /// Exclusive.
    pub until: Option<Instant>,
    /// Keyed hashes of addresses, domains and folders, so that a filter names nobody.
    pub only: Vec<String>,
    pub excluded: Vec<String>,
    pub max_records: Option<usize>,
}

/// Once an import is complete, `read` is the sum of the next five.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Tally {
    pub read: usize,
    pub imported: usize,
    /// Copies, messages already stored, and those that are `suppressed`.
    pub duplicates: usize,
    /// Lists, automatic mail, and `drafts` and `spam`.
    pub bulk: usize,
    /// Outside the dates, `excluded` by a filter, or `over_cap`.
    pub out_of_range: usize,
    pub failed: usize,
    pub drafts: usize,
    pub spam: usize,
    /// Erased before, or from or to nobody but forgotten people.
    pub suppressed: usize,
    pub excluded: usize,
    pub over_cap: usize,
    /// The messages that it takes up, copies included.
    pub selected: usize,
    /// How many of those differ from each other. Unknown for IMAP.
    pub distinct: Option<usize>,
}

impl Tally {
    pub fn remaining(&self) -> usize {
        self.read.saturating_sub(
            self.imported + self.duplicates + self.bulk + self.out_of_range + self.failed,
        )
    }
}

/// A message or file that was skipped. For IMAP, `file` is the folder and `offset` the UID.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Failure {
    pub file: String,
    pub offset: u64,
    pub reason: String,
}

/// An import. Its progress between two stages is kept beside the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub order: Order,
    pub stage: Stage,
    /// Its account, once it has started.
    pub origin: Option<Id>,
    pub tally: Tally,
    /// The first and last dates in its input.
    pub span: Option<(Instant, Instant)>,
    pub channels: Vec<Channel>,
    pub failures: Vec<Failure>,
    /// Why it failed.
    pub problem: Option<String>,
    /// What looks like a mistake in its order.
    pub warnings: Vec<String>,
    /// The owner's addresses and names that it was the first to give, normalised.
    pub added: Vec<String>,
}

impl Import {
    /// The key of the imports that have started.
    pub fn started_key() -> Key {
        Key::of(&["imports", "started"])
    }

    /// Whether any worker can run it. Paths and passwords are only where the command line is.
    pub fn is_portable(&self) -> bool {
        self.order.inputs.iter().all(|input| !matches!(input, Input::Path(_) | Input::Imap(_)))
    }
}

impl Links for Import {
    fn depends_on(&self) -> Vec<Id> {
        self.origin.into_iter().collect()
    }

    fn keys(&self) -> Vec<Key> {
        let started = (self.stage != Stage::Preview).then(Import::started_key);
        [Kind::Import.key()].into_iter().chain(started).collect()
    }
}

/// One copy of an imported message. The message is kept for as long as it has one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub source: Id,
    pub origin: Id,
    /// No dependency: undoing the import spares the copies that a correction rests on.
    pub import: Id,
    pub folders: Vec<String>,
    pub message_id: Option<String>,
    pub thread: Option<String>,
}

impl Delivery {
    pub fn list_key(import: Id) -> Key {
        Key::of(&["deliveries", &import.to_string()])
    }
}

impl Links for Delivery {
    fn depends_on(&self) -> Vec<Id> {
        vec![self.source, self.origin]
    }

    fn parent(&self) -> Option<Id> {
        Some(self.source)
    }

    fn keys(&self) -> Vec<Key> {
        vec![Delivery::list_key(self.import)]
    }
}
