//! Recall: finding what was said and what is believed.
//!
//! `search` answers a question with a list of hits, and `memories` with a list of claims. `brief`
//! starts from the same search, and writes a cited text that can be put in a prompt.

mod brief;
mod memories;
mod search;

use std::sync::Arc;

pub use brief::{Brief, Diagnosis, MessageDiagnosis, NewBrief, Trace, estimate_tokens};
pub use search::{Highlight, Hit, HitKind, Hits, Matching, NewSearch};
use tokio::sync::watch;

use crate::{jobs::Leases, store::Store};

/// Searches and writes briefs. It holds this process's search indexes and embedding model.
#[derive(Clone)]
pub struct Recall {
    store: Arc<Store>,
    indexes: Arc<search::Indexes>,
    embedding: watch::Sender<search::ModelState>,
    /// Of the processes that use the same embedding model, the one with the lease makes the
    /// vectors.
    leases: Leases,
}

impl Recall {
    pub(crate) fn new(store: Arc<Store>, leases: Leases) -> Recall {
        Recall { store, indexes: Arc::default(), embedding: Default::default(), leases }
    }
}
