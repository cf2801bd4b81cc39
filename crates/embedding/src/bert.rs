//! The BERT encoder, put together from the SIMD kernels of the `rten` crates.
//!
//! rten's own graph runner is not used, because it reads only ONNX and embedding models are
//! published as safetensors. Each token is one row of numbers, and the rows of all the texts in a
//! batch lie end to end in one slice, so no time is spent on padding.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Softmax};
use serde::Deserialize;

use crate::{
    error::{Error, Result},
    layer_norm::LayerNorm,
    linear::Linear,
    weights::{Weights, matrix_view},
};

/// The fields of a model's `config.json` that give its shape.
#[derive(Deserialize)]
pub struct Config {
    model_type: String,
    hidden_act: String,
    /// The number of dimensions of a token's row, and so of a text's vector.
    pub hidden_size: usize,
    intermediate_size: usize,
    layer_norm_eps: f32,
    /// The most tokens that the model can read in one text.
    pub max_position_embeddings: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    #[serde(default)]
    type_vocab_size: usize,
    vocab_size: usize,
}

/// One transformer layer: self-attention, and then a feed-forward network of two dense layers.
struct Layer {
    /// The three projections of attention, side by side.
    query_key_value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    /// The first dense layer, which widens each row to `intermediate_size`.
    intermediate: Linear,
    /// The second dense layer, which narrows each row to `hidden_size` again.
    output: Linear,
    output_norm: LayerNorm,
}

/// The weights of an encoder.
pub struct Bert {
    pub config: Config,
    /// One row for each token of the vocabulary.
    word_embeddings: Vec<f32>,
    /// One row for each position in a text.
    position_embeddings: Vec<f32>,
    /// One row for each segment of an input. Every input here is one segment, so only the first is
    /// used.
    segment_embeddings: Vec<f32>,
    input_norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Layer {
    /// Reads the layer with this number, counting from 0.
    fn read(weights: &Weights, config: &Config, number: usize) -> Result<Layer> {
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let norm = |part: &str| {
            LayerNorm::read(weights, &name(part), config.hidden_size, config.layer_norm_eps)
        };
        let width = config.hidden_size;
        let intermediate_width = config.intermediate_size;
        let projections =
            ["query", "key", "value"].map(|part| name(&format!("attention.self.{part}")));
        Ok(Layer {
            query_key_value: Linear::read(weights, &projections, width, width)?,
            attention_output: Linear::read(
                weights,
                &[name("attention.output.dense")],
                width,
                width,
            )?,
            attention_norm: norm("attention.output")?,
            intermediate: Linear::read(
                weights,
                &[name("intermediate.dense")],
                width,
                intermediate_width,
            )?,
            output: Linear::read(weights, &[name("output.dense")], intermediate_width, width)?,
            output_norm: norm("output")?,
        })
    }
}

impl Bert {
    /// Reads an encoder, and checks that every tensor has the shape that `config` gives.
    pub fn read(weights: &Weights, config: Config) -> Result<Bert> {
        let width = config.hidden_size;
        let has_whole_heads = width > 0 && width.checked_rem(config.num_attention_heads) == Some(0);
        if config.model_type != "bert" || config.hidden_act != "gelu" || !has_whole_heads {
            let problem = format!("it is of type {}, and only BERT is read", config.model_type);
            return Err(Error::Unsupported(problem));
        }
        let table = |name: &str, rows: usize| {
            weights.tensor(&format!("embeddings.{name}_embeddings.weight"), &[rows, width])
        };
        let layers =
            (0..config.num_hidden_layers).map(|number| Layer::read(weights, &config, number));
        Ok(Bert {
            word_embeddings: table("word", config.vocab_size)?,
            position_embeddings: table("position", config.max_position_embeddings)?,
            segment_embeddings: table("token_type", config.type_vocab_size)?,
            input_norm: LayerNorm::read(weights, "embeddings", width, config.layer_norm_eps)?,
            layers: layers.collect::<Result<_>>()?,
            config,
        })
    }

    /// Runs texts, given as token ids, through the encoder. Returns one row of `hidden_size`
    /// numbers for each token of each text, in their order.
    pub fn encode(&self, texts: &[Vec<u32>]) -> Result<Vec<f32>> {
        let width = self.config.hidden_size;
        let mut rows = self.embed_tokens(texts)?;
        let mut projected = Vec::new();
        let mut intermediate_rows = Vec::new();
        let mut attended = vec![0.0; rows.len()];
        for layer in &self.layers {
            layer.query_key_value.write_to(&rows, &mut projected);
            let mut start = 0;
            for text in texts {
                let end = start + text.len() * width;
                self.attend(&projected[3 * start..3 * end], &mut attended[start..end]);
                start = end;
            }
            layer.attention_output.add_to(&attended, &mut rows);
            layer.attention_norm.apply(&mut rows);
            layer.intermediate.write_to(&rows, &mut intermediate_rows);
            Gelu {}.map_mut(&mut intermediate_rows);
            layer.output.add_to(&intermediate_rows, &mut rows);
            layer.output_norm.apply(&mut rows);
        }
        Ok(rows)
    }

    /// The input to the first layer: for each token, the normalised sum of the embeddings of its
    /// word, its position and its segment.
    fn embed_tokens(&self, texts: &[Vec<u32>]) -> Result<Vec<f32>> {
        let width = self.config.hidden_size;
        let mut rows = Vec::new();
        for text in texts {
            for (token, position) in text.iter().zip(self.position_embeddings.chunks_exact(width)) {
                let word = self.word_embeddings.chunks_exact(width).nth(*token as usize);
                let parts =
                    word.ok_or(Error::Text)?.iter().zip(position).zip(&self.segment_embeddings);
                rows.extend(parts.map(|((word, position), segment)| word + position + segment));
            }
        }
        self.input_norm.apply(&mut rows);
        Ok(rows)
    }

    /// Computes self-attention within one text, head by head, and writes one row for each token to
    /// `attended`. Each row of `projected` holds a token's query, key and value, in that order.
    fn attend(&self, projected: &[f32], attended: &mut [f32]) {
        let width = self.config.hidden_size;
        let head_width = width / self.config.num_attention_heads;
        let tokens = attended.len() / width;
        let executor = GemmExecutor::<f32>::new();
        let multiply = |output: &mut [f32], left: Matrix<f32>, right: Matrix<f32>, alpha: f32| {
            let options = GemmOptions { alpha, ..GemmOptions::default() };
            executor
                .gemm(output, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
                .expect("the shapes were checked when the weights were read");
        };
        let mut scores = vec![0.0; tokens * tokens];
        let mut mixed = vec![0.0; tokens * head_width];
        for head in (0..width).step_by(head_width) {
            let queries = matrix_view(&projected[head..], [tokens, head_width], [3 * width, 1]);
            let keys =
                matrix_view(&projected[width + head..], [head_width, tokens], [1, 3 * width]);
            let values =
                matrix_view(&projected[2 * width + head..], [tokens, head_width], [3 * width, 1]);
            multiply(&mut scores, queries, keys, (head_width as f32).sqrt().recip());
            for row in scores.chunks_exact_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            multiply(&mut mixed, matrix_view(&scores, [tokens, tokens], [tokens, 1]), values, 1.0);
            for (row, head_values) in
                attended.chunks_exact_mut(width).zip(mixed.chunks_exact(head_width))
            {
                row[head..head + head_width].copy_from_slice(head_values);
            }
        }
    }
}
