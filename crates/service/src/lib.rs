//! Kith's use cases. HTTP and the command line are thin adapters over [`Kith`].

mod access;
mod admission;
mod agenda;
mod audit;
mod authentication;
mod candidates;
mod commit;
mod compat;
mod context;
mod cursor;
mod demand;
mod directory;
mod dossier;
mod erasure;
mod extraction;
mod feed;
mod identity;
mod import;
mod introductions;
mod jobs;
mod keys;
mod memory;
mod messages;
mod notes;
mod policy;
mod promotion;
mod queue;
mod reads;
mod relink;
mod rooms;
mod rules;
mod search;
mod sessions;
mod startup;
mod status;
mod tokens;
mod write;

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

pub use access::{Caller, Space};
pub use admission::Admission;
pub use agenda::{Agenda, AgendaWindow, Birthday, Lapsed};
pub use audit::{EventEnvelope, SpaceVerdict};
pub use candidates::{Candidate, NamedParty};
#[allow(deprecated)]
pub use compat::{NewContext, Recalled};
pub use context::{Brief, Diagnosis, MessageDiagnosis, NewBrief, Trace, estimate_tokens};
pub use cursor::{Listing, Paged};
pub use directory::{PeopleFound, PersonFound, TieFilter};
pub use dossier::{DossierHistory, Reviewed};
pub use erasure::{Doomed, PersonExport, ReceiptBundle, Restored};
pub use extraction::{Extraction, ExtractionState, Extractor, Reextract};
pub use feed::FeedPosition;
pub use identity::{Deduped, Wanted};
pub use import::{ImportOptions, NewImport, Upload};
pub use introductions::Introduction;
pub use jobs::Alarm;
pub use keys::write_private;
use kith_domain::{Position, Refusal, Scope};
use kith_log::Database;
pub use messages::NewMessage;
pub use policy::{Named, PolicyPlan, Resettled};
pub use reads::{History, Known, Moment, Section};
pub use relink::Relinked;
pub use rooms::{RoomExport, RoomRecall, Turn};
pub use search::{Highlight, Hit, HitKind, Hits, Matching, NewSearch};
pub use sessions::SESSION_PREFIX;
pub use startup::Settings;
pub use status::{SpaceStatus, Status};
pub use tokens::{Grant, NewToken, Reachable, TokenInfo};
use tokio::sync::{Semaphore, watch};
pub use write::Idempotency;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// A [`Refusal::Ambiguous`], with what tells its people apart.
    #[error("`{field}` may mean more than one person; say which by their id")]
    Ambiguous { field: String, candidates: Vec<Candidate> },
    #[error("the token is missing, unknown or revoked")]
    Unauthenticated,
    #[error("the token lacks the `{0}` scope")]
    MissingScope(Scope),
    #[error("too many requests are waiting")]
    Overloaded,
    #[error(transparent)]
    Storage(#[from] kith_log::Error),
    #[error(transparent)]
    Input(#[from] kith_sources::Error),
    /// Something that an operator must put right before Kith can go on.
    #[error("{0}")]
    Setup(String),
    #[error("cannot use {path}: {cause}")]
    File { path: PathBuf, cause: std::io::Error },
    #[error("a write failed unexpectedly")]
    Crashed,
}

impl Error {
    /// Whether the same request may succeed later, or on another server.
    pub fn is_transient(&self) -> bool {
        use kith_log::Error::{Busy, ProjectionVersion, Unavailable};
        matches!(
            self,
            Error::Overloaded | Error::Storage(Unavailable(_) | Busy | ProjectionVersion(_))
        )
    }
}

impl From<kith_embedding::Error> for Error {
    fn from(error: kith_embedding::Error) -> Error {
        Error::Setup(error.to_string())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Error {
        Error::Storage(error.into())
    }
}

/// A result, and the log position at which it was answered or committed.
#[derive(Debug)]
pub struct Answer<T> {
    pub position: Position,
    pub body: T,
}

/// A handle to one Kith database. Clones share its connections and its write queue.
#[derive(Clone)]
pub struct Kith {
    database: Database,
    keys: Arc<keys::Keys>,
    queue: Arc<queue::Queue>,
    doorway: Arc<authentication::Doorway>,
    turnstiles: Arc<admission::Turnstiles>,
    /// Where receipts are kept, apart from the database.
    receipts: Arc<Path>,
    /// Where uploads wait for their import.
    uploads: Arc<Path>,
    activity: Arc<demand::Activity>,
    /// The model that also reads new messages, and what it may cost in a day in one space.
    model: Option<Arc<(kith_formation::model::Model, u64)>>,
    embedding: watch::Sender<search::ModelState>,
    indexes: Arc<search::Indexes>,
    erasing: Arc<Semaphore>,
    /// Under which this process holds leases.
    process: kith_domain::Id,
    commits: watch::Sender<()>,
    news: watch::Sender<()>,
    stopping: Arc<AtomicBool>,
}

impl Kith {
    /// Whether the database answers.
    pub async fn check_health(&self) -> Result<()> {
        kith_log::clock(&self.database).await?;
        Ok(())
    }

    fn secret(&self) -> kith_domain::erasure::Secret {
        kith_domain::erasure::Secret(self.keys.hash("suppression", &[]))
    }

    async fn commit(&self, spaces: &[kith_domain::Id]) -> Result<commit::Commit> {
        commit::Commit::within(self.database.write(spaces).await?, spaces, self.secret()).await
    }

    /// The key that checks this log's signatures, in hex.
    pub fn public_key(&self) -> String {
        hex::encode(self.keys.signing.verifying_key())
    }

    pub fn verifying_key(&self) -> ed25519_dalek::VerifyingKey {
        self.keys.signing.verifying_key()
    }

    /// Asks open streams to end, ahead of a shutdown.
    pub fn begin_stopping(&self) {
        self.stopping.store(true, Ordering::Relaxed);
        self.wake();
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::Relaxed)
    }

    /// Waits for transactions in progress, then closes the connections.
    pub async fn close(&self) {
        self.database.close().await;
    }
}
