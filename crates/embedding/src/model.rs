//! A loaded model, which turns each text into a vector of length 1.

use std::{fs, path::Path};

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use safetensors::SafeTensors;
use serde::{Deserialize, de::DeserializeOwned};
use tokenizers::{EncodeOptions, Override, Tokenizer, TruncationParams};

use crate::{
    bert::Bert,
    error::{Error, Result},
    files::ModelFiles,
    weights::Weights,
};

/// The model reads at most this many tokens of a text. A passage is nearly always shorter.
const MAX_TOKENS: usize = 256;
/// How many texts one thread runs through the model together.
const TEXTS_IN_BATCH: usize = 4;

/// Questions and statements that have nothing to do with each other, for [`Model::chance`].
const UNRELATED_TEXTS: [(&str, &str); 6] = [
    ("When does the train leave?", "The soup needs a little more salt."),
    ("Who repaired the roof?", "Her violin lesson was moved to the morning."),
    ("What did the invoice come to?", "We saw two owls in the forest."),
    ("Which vaccine did I get?", "The printer on the third floor is out of paper."),
    ("Where is the conference held?", "He knitted a scarf for his grandson."),
    ("How tall is the new fence?", "Thanks for sending over the contract."),
];

/// The field of `1_Pooling/config.json` that says how the rows of a text's tokens become one
/// vector.
#[derive(Deserialize)]
struct Pooling {
    #[serde(default)]
    pooling_mode_cls_token: bool,
}

/// A sentence embedding model. Texts with similar meanings get vectors with a high cosine.
pub struct Model {
    bert: Bert,
    tokenizer: Tokenizer,
    /// Whether a text's vector is that of its first token, and not the mean of all of them.
    pools_first_token: bool,
    /// Models of the E5 family are trained with "query: " or "passage: " before each text.
    wants_prefixes: bool,
    fingerprint: [u8; 16],
    chance: f32,
    /// The low-priority threads that embed passages.
    background: ThreadPool,
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).map_err(|cause| Error::file(path, cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| Error::file(path, cause))
}

/// Lowers the priority of the calling thread, so that requests are served first. It does so only on
/// Linux, because elsewhere `nice` would slow the whole process.
fn lower_thread_priority() {
    if cfg!(target_os = "linux") {
        _ = rustix::process::nice(10);
    }
}

impl Model {
    /// Reads a model from disk. This blocks, so an async caller should do it on a thread of its
    /// own.
    pub fn load(files: &ModelFiles) -> Result<Model> {
        let config = read_json(&files.config)?;
        let pooling: Pooling = read_json(&files.pooling)?;
        let tokenizer = tokenizers::from_file(&files.tokenizer)
            .map_err(|cause| Error::file(&files.tokenizer, cause))?;
        let bytes = fs::read(&files.weights).map_err(|cause| Error::file(&files.weights, cause))?;
        let tensors =
            SafeTensors::deserialize(&bytes).map_err(|cause| Error::file(&files.weights, cause))?;
        let wants_prefixes = files.name.split(['/', '-', '_']).any(|word| word == "e5");
        let mut fingerprint = [0; 16];
        blake3::Hasher::new()
            .update(&[u8::from(wants_prefixes), u8::from(pooling.pooling_mode_cls_token)])
            .update(&bytes)
            .finalize_xof()
            .fill(&mut fingerprint);
        let background = ThreadPoolBuilder::new().start_handler(|_| lower_thread_priority());
        let mut model = Model {
            bert: Bert::read(&Weights(tensors), config)?,
            tokenizer,
            pools_first_token: pooling.pooling_mode_cls_token,
            wants_prefixes,
            fingerprint,
            chance: 0.0,
            background: background
                .build()
                .map_err(|cause| Error::Unsupported(cause.to_string()))?,
        };
        model.chance = model.measure_chance()?;
        Ok(model)
    }

    /// A hash of the weights and of how they are used. Vectors are stored under it, because those
    /// of two different models cannot be compared.
    pub fn fingerprint(&self) -> [u8; 16] {
        self.fingerprint
    }

    /// The usual cosine of a question and an unrelated passage. It is near 0 for some models and
    /// near 0.7 for others, so a similarity means something only in comparison with it.
    pub fn chance(&self) -> f32 {
        self.chance
    }

    /// The mean cosine of every question with every statement in [`UNRELATED_TEXTS`].
    fn measure_chance(&self) -> Result<f32> {
        let questions = self.embed_batch("query: ", &UNRELATED_TEXTS.map(|pair| pair.0))?;
        let statements = self.embed_batch("passage: ", &UNRELATED_TEXTS.map(|pair| pair.1))?;
        let pairs = questions.iter().flat_map(|one| statements.iter().map(|other| dot(one, other)));
        Ok(pairs.sum::<f32>() / (UNRELATED_TEXTS.len() * UNRELATED_TEXTS.len()) as f32)
    }

    /// The vector of a question. It is computed on the caller's thread, so that it does not wait
    /// behind passages.
    pub fn embed_question(&self, question: &str) -> Result<Vec<f32>> {
        self.embed_batch("query: ", &[question])?.pop().ok_or(Error::Text)
    }

    /// The vectors of some passages, in order. They are computed on every processor, at a low
    /// priority.
    pub fn embed_passages(&self, passages: &[&str]) -> Result<Vec<Vec<f32>>> {
        let batches: Result<Vec<_>> = self.background.install(|| {
            let batches = passages.par_chunks(TEXTS_IN_BATCH);
            batches.map(|batch| self.embed_batch("passage: ", batch)).collect()
        });
        Ok(batches?.concat())
    }

    /// The vectors of some texts. `prefix` is put before each, if the model was trained with
    /// prefixes.
    fn embed_batch(&self, prefix: &str, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let prefix = if self.wants_prefixes { prefix } else { "" };
        let tokenized = texts.iter().map(|text| self.tokenize(&format!("{prefix}{text}")));
        let tokenized = tokenized.collect::<Result<Vec<_>>>()?;
        let rows = self.bert.encode(&tokenized)?;
        let mut rows = rows.chunks_exact(self.bert.config.hidden_size);
        let vectors = tokenized.iter().map(|tokens| {
            let token_rows: Vec<&[f32]> = rows.by_ref().take(tokens.len()).collect();
            unit_sum(if self.pools_first_token { &token_rows[..1] } else { &token_rows })
        });
        Ok(vectors.collect())
    }

    /// The ids of a text's first tokens, as many as the model reads. The list is never empty.
    fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        let mut truncation = TruncationParams::default();
        truncation.max_length = MAX_TOKENS.min(self.bert.config.max_position_embeddings);
        let mut options = EncodeOptions::default();
        options.padding = Override::Off;
        options.truncation = Override::With(truncation);
        let encodings = self.tokenizer.encode(text, &options).wait().map_err(|_| Error::Text)?;
        let tokens = encodings.first().map(|encoding| encoding.ids().to_vec());
        tokens.filter(|tokens| !tokens.is_empty()).ok_or(Error::Text)
    }
}

fn dot(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// The sum of some rows, scaled to length 1.
fn unit_sum(rows: &[&[f32]]) -> Vec<f32> {
    let mut sum = rows[0].to_vec();
    for row in &rows[1..] {
        sum.iter_mut().zip(*row).for_each(|(total, number)| *total += number);
    }
    let length = dot(&sum, &sum).sqrt().max(f32::MIN_POSITIVE);
    sum.iter().map(|number| number / length).collect()
}
