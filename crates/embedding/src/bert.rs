//! The BERT encoder, put together from rten's SIMD kernels.
//!
//! rten's own graph runner reads only ONNX, while embedding models are published as safetensors.
//! The texts of a batch lie end to end here, so no time is spent on padding either.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Softmax};
use serde::Deserialize;

use crate::{
    Error, Result,
    linear::Linear,
    weights::{LayerNorm, Weights, view},
};

/// The fields of a model's `config.json` that give its shape.
#[derive(Deserialize)]
pub struct Config {
    model_type: String,
    hidden_act: String,
    pub hidden_size: usize,
    intermediate_size: usize,
    layer_norm_eps: f32,
    pub max_position_embeddings: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    #[serde(default)]
    type_vocab_size: usize,
    vocab_size: usize,
}

struct Layer {
    query_key_value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    output_norm: LayerNorm,
}

pub struct Bert {
    pub config: Config,
    words: Vec<f32>,
    positions: Vec<f32>,
    segments: Vec<f32>,
    input_norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Layer {
    fn read(weights: &Weights, config: &Config, number: usize) -> Result<Layer> {
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let norm = |part: &str| {
            LayerNorm::read(weights, &name(part), config.hidden_size, config.layer_norm_eps)
        };
        let width = config.hidden_size;
        let wide = config.intermediate_size;
        let three = ["query", "key", "value"].map(|part| name(&format!("attention.self.{part}")));
        Ok(Layer {
            query_key_value: Linear::read(weights, &three, width, width)?,
            attention_output: Linear::read(
                weights,
                &[name("attention.output.dense")],
                width,
                width,
            )?,
            attention_norm: norm("attention.output")?,
            widen: Linear::read(weights, &[name("intermediate.dense")], width, wide)?,
            narrow: Linear::read(weights, &[name("output.dense")], wide, width)?,
            output_norm: norm("output")?,
        })
    }
}

impl Bert {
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
        let layers = (0..config.num_hidden_layers).map(|at| Layer::read(weights, &config, at));
        Ok(Bert {
            words: table("word", config.vocab_size)?,
            positions: table("position", config.max_position_embeddings)?,
            segments: table("token_type", config.type_vocab_size)?,
            input_norm: LayerNorm::read(weights, "embeddings", width, config.layer_norm_eps)?,
            layers: layers.collect::<Result<_>>()?,
            config,
        })
    }

    /// One row of `hidden_size` numbers for each token of each text, in their order.
    pub fn encode(&self, texts: &[Vec<u32>]) -> Result<Vec<f32>> {
        let width = self.config.hidden_size;
        let mut rows = self.look_up(texts)?;
        let mut projected = Vec::new();
        let mut widened = Vec::new();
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
            layer.widen.write_to(&rows, &mut widened);
            Gelu {}.map_mut(&mut widened);
            layer.narrow.add_to(&widened, &mut rows);
            layer.output_norm.apply(&mut rows);
        }
        Ok(rows)
    }

    fn look_up(&self, texts: &[Vec<u32>]) -> Result<Vec<f32>> {
        let width = self.config.hidden_size;
        let mut rows = Vec::new();
        for text in texts {
            for (token, position) in text.iter().zip(self.positions.chunks_exact(width)) {
                let word = self.words.chunks_exact(width).nth(*token as usize);
                let parts = word.ok_or(Error::Text)?.iter().zip(position).zip(&self.segments);
                rows.extend(parts.map(|((word, position), segment)| word + position + segment));
            }
        }
        self.input_norm.apply(&mut rows);
        Ok(rows)
    }

    /// Self-attention within one text. Each row of `projected` holds a token's query, key and value.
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
            let queries = view(&projected[head..], [tokens, head_width], [3 * width, 1]);
            let keys = view(&projected[width + head..], [head_width, tokens], [1, 3 * width]);
            let values = view(&projected[2 * width + head..], [tokens, head_width], [3 * width, 1]);
            multiply(&mut scores, queries, keys, (head_width as f32).sqrt().recip());
            for row in scores.chunks_exact_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            multiply(&mut mixed, view(&scores, [tokens, tokens], [tokens, 1]), values, 1.0);
            for (row, own) in attended.chunks_exact_mut(width).zip(mixed.chunks_exact(head_width)) {
                row[head..head + head_width].copy_from_slice(own);
            }
        }
    }
}
