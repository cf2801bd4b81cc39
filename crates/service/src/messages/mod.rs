//! Storing what was said, and forming claims from it.
//!
//! Words arrive as a turn of a conversation (`ingest`), as a structured note (`notes`) or as a single
//! fact (`memories`). `sources` reads them back, and `extraction` runs an extractor over them later.

mod extraction;
mod ingest;
mod memories;
mod note_secrets;
mod notes;
mod sources;

use std::sync::Arc;

pub use extraction::{Extraction, ExtractionState, Extractor, Reextract};
pub use ingest::NewMessage;
use kith_formation::model::{Micros, Model};

use crate::{erasure::Erasures, store::Store, writes::Writes};

/// Stores what people and assistants say, and runs the extractors over it.
#[derive(Clone)]
pub struct Messages {
    store: Arc<Store>,
    writes: Writes,
    /// A message that says "forget Maya" is answered with the preview of that erasure.
    erasures: Erasures,
    /// The language model that reads new messages after the built-in extractor has, if there is one.
    model: Option<Arc<BudgetedModel>>,
}

/// A language model, with the limit on what calls to it may cost.
struct BudgetedModel {
    model: Model,
    /// The most that one job may spend or, for new messages, one space in one day.
    budget: Micros,
}

impl Messages {
    pub(crate) fn new(store: Arc<Store>, writes: Writes, erasures: Erasures) -> Messages {
        Messages { store, writes, erasures, model: None }
    }

    pub(crate) fn set_model(&mut self, model: Model, budget: Micros) {
        self.model = Some(Arc::new(BudgetedModel { model, budget }));
    }

    /// Whether a language model reads new messages.
    pub fn has_model(&self) -> bool {
        self.model.is_some()
    }
}
