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

/// The passages that one space has embedded before the next space has a turn.
const PASSAGES_IN_TURN: usize = 512;
/// The passages whose vectors are stored together. An interruption loses no more than these.
const PASSAGES_IN_COMMIT: usize = 128;

pub(crate) struct EmbeddingModel {
    pub model: Model,
    /// Under which its vectors are stored.
    pub key: Uuid,
}

#[derive(Clone, Default)]
pub(crate) enum ModelState {
    #[default]
    Off,
    /// It is being downloaded or read. Passages count as pending meanwhile.
    Expected,
    Ready(Arc<EmbeddingModel>),
}

/// A passage that waits for its vector.
struct Waiting {
    record: Id,
    digest: i64,
    words: String,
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
        let stored = self.recall.embed_some(space, &self.model).await?;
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

    pub(crate) fn embedding_model(&self) -> Option<Arc<EmbeddingModel>> {
        match &*self.embedding.borrow() {
            ModelState::Ready(model) => Some(model.clone()),
            _ => None,
        }
    }

    pub(crate) fn wants_vectors(&self) -> bool {
        !matches!(*self.embedding.borrow(), ModelState::Off)
    }

    /// How many passages of a space wait for a vector. Without a model, none do.
    pub async fn pending_vectors(&self, space: Id) -> Result<usize> {
        let incomplete = match self.embedding_model() {
            Some(model) => vectors::incomplete_spaces(&self.store.database, model.key).await?,
            None => Vec::from_iter(self.wants_vectors().then_some(space)),
        };
        if !incomplete.contains(&space) {
            return Ok(0);
        }
        let (mut reader, head) = self.store.system_reader_and_head(space).await?;
        let loaded = self.index(&mut reader, &head).await?;
        let everything = Scope {
            position: head.position,
            sent_by: kith_domain::Instant::MAX,
            ceiling: Sensitivity::Restricted,
            matters: Matters::All,
            with_messages: true,
        };
        Ok(loaded.index.pending(&loaded.index.visible(&everything)))
    }

    /// Embeds the passages of every space in turns, once a model is loaded. Of the processes that use
    /// one model, one does this at a time. Never returns.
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

    /// Embeds the newest passages of a space that lack a vector, and returns how many it stored.
    async fn embed_some(&self, space: Id, model: &Arc<EmbeddingModel>) -> Result<u64> {
        let Some((position, mut waiting)) = self.newest_waiting(space).await? else { return Ok(0) };
        if waiting.is_empty() {
            vectors::mark_complete(&self.store.database, space, model.key, position).await?;
        }
        let mut stored = 0;
        while !waiting.is_empty() {
            let batch = waiting.drain(..waiting.len().min(PASSAGES_IN_COMMIT)).collect_vec();
            let own_model = model.clone();
            let made = on_thread(move || embed(&own_model.model, &batch)).await??;
            stored +=
                vectors::store(&self.store.database, space, model.key, position, &made).await?;
        }
        Ok(stored)
    }

    /// With the position at which they were read. `None` while an erasure is being cleaned up.
    async fn newest_waiting(&self, space: Id) -> Result<Option<(Position, Vec<Waiting>)>> {
        let (mut reader, head) = self.store.system_reader_and_head(space).await?;
        if !head.hidden.erasures.is_empty() {
            return Ok(None);
        }
        let loaded = self.index(&mut reader, &head).await?;
        let index = &loaded.index;
        let passages = index.waiting_for_vectors();
        let passages = &passages[..passages.len().min(PASSAGES_IN_TURN)];
        let stamps = passages.iter().map(|passage| index.document_of(*passage).stamp);
        let stamps = stamps.unique_by(|stamp| stamp.from).collect_vec();
        let digests = passages.iter().map(|passage| index.passage(*passage).digest).collect_vec();
        let mut waiting = Vec::new();
        for revision in reader.revisions_stamped(&stamps).await? {
            for text in passage_texts(&revision.record, index.withheld(revision.id)) {
                let digest = text.digest();
                if digests.contains(&digest) {
                    waiting.push(Waiting { record: revision.id, digest, words: text.words });
                }
            }
        }
        let waiting = waiting.into_iter().unique_by(|one| (one.record, one.digest)).collect();
        Ok(Some((head.position, waiting)))
    }
}

fn embed(model: &Model, batch: &[Waiting]) -> Result<Vec<NewVector>, Error> {
    let words = batch.iter().map(|one| one.words.as_str()).collect_vec();
    let made = batch.iter().zip(model.embed_passages(&words)?);
    let new = made.map(|(one, vector)| NewVector {
        record: one.record,
        digest: one.digest,
        bytes: quantise(&vector),
    });
    Ok(new.collect())
}
