//! The embedding model of this process, and the job that gives passages their vectors.

use std::sync::Arc;

use itertools::Itertools;
use kith_domain::{Id, Matters, Position, Sensitivity};
use kith_embedding::{Model, ModelFiles};
use kith_projections::vectors::{self, NewVector};
use kith_recall::{
    document::passage_texts,
    index::{Scope, quantise},
};
use uuid::Uuid;

use crate::{Error, Result, jobs, jobs::Step, recall::Recall, store::on_thread};

/// How many passages of one space are embedded before the next space has its turn.
const PASSAGES_PER_STEP: usize = 512;
/// How many vectors are stored in one transaction. An interruption loses no more work than this.
const PASSAGES_PER_COMMIT: usize = 128;

/// An embedding model that is loaded and ready for use.
pub(crate) struct EmbeddingModel {
    pub model: Model,
    /// The model's fingerprint. Vectors are stored under it, so those of two models never mix.
    pub key: Uuid,
}

/// Whether this process has an embedding model.
#[derive(Clone, Default)]
pub(crate) enum ModelState {
    /// No model is used, and search matches words only.
    #[default]
    Off,
    /// The model is being downloaded or loaded. Meanwhile, passages count as waiting for a vector.
    Expected,
    Ready(Arc<EmbeddingModel>),
}

/// A passage that waits for its vector.
struct PendingPassage {
    record: Id,
    /// A hash of the words, which tells the passages of one record apart.
    digest: i64,
    words: String,
}

struct PendingPassages {
    /// The head of the log when the passages were read.
    position: Position,
    passages: Vec<PendingPassage>,
}

/// The background job that gives passages their vectors.
struct EmbeddingJob {
    recall: Recall,
    model: Arc<EmbeddingModel>,
}

impl jobs::Job for EmbeddingJob {
    const NAME: &str = "embedding";

    async fn due_spaces(&self) -> Result<Vec<Id>> {
        Ok(vectors::incomplete_spaces(&self.recall.store.database, self.model.key).await?)
    }

    async fn step(&self, space: Id) -> Result<Step> {
        let stored = self.recall.embed_next_passages(space, &self.model).await?;
        Ok(if stored > 0 { Step::More } else { Step::Idle })
    }
}

impl Recall {
    /// Says whether a model is on its way. Until it is loaded, search goes by words alone.
    pub fn expect_embedding_model(&self, is_expected: bool) {
        self.embedding.send_replace(if is_expected {
            ModelState::Expected
        } else {
            ModelState::Off
        });
    }

    /// Loads the model by which this process searches and embeds. Call it at most once.
    pub async fn use_embedding_model(&self, files: ModelFiles) -> Result<()> {
        let model = on_thread(move || Model::load(&files)).await??;
        let key = Uuid::from_bytes(model.fingerprint());
        self.embedding.send_replace(ModelState::Ready(Arc::new(EmbeddingModel { model, key })));
        Ok(())
    }

    /// The model, if it has been loaded.
    pub(super) fn embedding_model(&self) -> Option<Arc<EmbeddingModel>> {
        match &*self.embedding.borrow() {
            ModelState::Ready(model) => Some(model.clone()),
            _ => None,
        }
    }

    /// Whether a model is loaded or expected.
    pub(super) fn wants_vectors(&self) -> bool {
        !matches!(*self.embedding.borrow(), ModelState::Off)
    }

    /// Counts the passages of a space that wait for a vector. It is 0 if no model is loaded or
    /// expected.
    pub async fn pending_vectors(&self, space: Id) -> Result<usize> {
        let incomplete = match self.embedding_model() {
            Some(model) => vectors::incomplete_spaces(&self.store.database, model.key).await?,
            None => Vec::from_iter(self.wants_vectors().then_some(space)),
        };
        if !incomplete.contains(&space) {
            return Ok(0);
        }
        let (mut reader, head) = self.store.system_reader_and_head(space).await?;
        let loaded = self.current_index(&mut reader, &head).await?;
        let everything = Scope {
            position: head.position,
            sent_by: kith_domain::Instant::MAX,
            ceiling: Sensitivity::Restricted,
            matters: Matters::All,
            with_messages: true,
        };
        Ok(loaded.index.pending(&loaded.index.visible(&everything)))
    }

    /// Waits until a model is loaded, and then embeds the passages of each space in turn. Of the
    /// processes that use the same model, only one does so at a time. It never returns.
    pub async fn embed_forever(&self) {
        let mut changes = self.embedding.subscribe();
        let model = loop {
            match self.embedding_model() {
                Some(model) => break model,
                None => _ = changes.changed().await,
            }
        };
        let lease = format!("embedding {}", &model.key.to_string()[..8]);
        let run = || {
            let job = EmbeddingJob { recall: self.clone(), model: model.clone() };
            jobs::run_forever(job, self.store.signals.alarm())
        };
        self.leases.run_while_held(&lease, run).await;
    }

    /// Embeds the newest passages of a space that lack a vector, and returns how many vectors it
    /// stored. If none lacks one, it marks the space as complete.
    async fn embed_next_passages(&self, space: Id, model: &Arc<EmbeddingModel>) -> Result<u64> {
        let Some(PendingPassages { position, passages: mut waiting }) =
            self.newest_pending(space).await?
        else {
            return Ok(0);
        };
        if waiting.is_empty() {
            vectors::mark_complete(&self.store.database, space, model.key, position).await?;
        }
        let mut stored = 0;
        while !waiting.is_empty() {
            let batch = waiting.drain(..waiting.len().min(PASSAGES_PER_COMMIT)).collect_vec();
            let thread_model = model.clone();
            let new_vectors = on_thread(move || embed(&thread_model.model, &batch)).await??;
            stored +=
                vectors::store(&self.store.database, space, model.key, position, &new_vectors)
                    .await?;
        }
        Ok(stored)
    }

    /// Reads the words of the newest passages that lack a vector. It returns `None` while an
    /// erasure is being cleaned up, so that no vector is made of words that are about to go.
    async fn newest_pending(&self, space: Id) -> Result<Option<PendingPassages>> {
        let (mut reader, head) = self.store.system_reader_and_head(space).await?;
        if !head.hidden.erasures.is_empty() {
            return Ok(None);
        }
        let loaded = self.current_index(&mut reader, &head).await?;
        let index = &loaded.index;
        let passages = index.waiting_for_vectors();
        let passages = &passages[..passages.len().min(PASSAGES_PER_STEP)];
        let stamps = passages.iter().map(|passage| index.document_of(*passage).stamp);
        let stamps = stamps.unique_by(|stamp| stamp.from).collect_vec();
        let digests = passages.iter().map(|passage| index.passage(*passage).digest).collect_vec();
        let mut waiting = Vec::new();
        for revision in reader.revisions_stamped(&stamps).await? {
            for text in passage_texts(&revision.record, index.withheld(revision.id)) {
                let digest = text.digest();
                if digests.contains(&digest) {
                    waiting.push(PendingPassage { record: revision.id, digest, words: text.words });
                }
            }
        }
        let waiting =
            waiting.into_iter().unique_by(|passage| (passage.record, passage.digest)).collect();
        Ok(Some(PendingPassages { position: head.position, passages: waiting }))
    }
}

/// Runs the model on a batch. This keeps a processor busy, so call it through `on_thread`.
fn embed(model: &Model, batch: &[PendingPassage]) -> Result<Vec<NewVector>, Error> {
    let words = batch.iter().map(|passage| passage.words.as_str()).collect_vec();
    let embedded = batch.iter().zip(model.embed_passages(&words)?);
    let new_vectors = embedded.map(|(passage, vector)| NewVector {
        record: passage.record,
        digest: passage.digest,
        bytes: quantise(&vector),
    });
    Ok(new_vectors.collect())
}
