//! Layer normalisation, which BERT applies to each token's row after every step.

use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::{error::Result, weights::Weights};

/// Gives each row a mean of 0 and a variance of 1, and then scales and shifts it.
pub struct LayerNorm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    /// A small number that is added to the variance, so that it is never zero.
    epsilon: f32,
}

impl LayerNorm {
    /// Reads the normalisation that follows the layer `name`, for rows of `width` numbers.
    pub fn read(weights: &Weights, name: &str, width: usize, epsilon: f32) -> Result<LayerNorm> {
        Ok(LayerNorm {
            scale: weights.tensor(&format!("{name}.LayerNorm.weight"), &[width])?,
            shift: weights.tensor(&format!("{name}.LayerNorm.bias"), &[width])?,
            epsilon,
        })
    }

    /// Normalises rows that lie end to end, in place.
    pub fn apply(&self, rows: &mut [f32]) {
        let width = self.scale.len();
        for row in rows.chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.shift),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_is_normalised_by_itself_and_then_scaled_and_shifted() {
        let norm = LayerNorm { scale: vec![1.0, 2.0], shift: vec![0.0, 10.0], epsilon: 0.0 };
        let mut rows = [1.0, 3.0, 8.0, 0.0];
        norm.apply(&mut rows);
        assert_eq!(rows, [-1.0, 12.0, 1.0, 8.0]);
    }
}
