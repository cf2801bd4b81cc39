//! Reading a model's weights, and layer normalisation.

use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};
use safetensors::{Dtype, SafeTensors};

use crate::{Error, Result};

pub struct Weights<'a>(pub SafeTensors<'a>);

impl Weights<'_> {
    /// The numbers of a tensor, which must have the given shape.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let lacking = || Error::Unsupported(format!("it has no 32-bit {name} of shape {shape:?}"));
        let tensor = self.0.tensor(name).map_err(|_| lacking())?;
        if tensor.dtype() != Dtype::F32 || tensor.shape() != shape {
            return Err(lacking());
        }
        Ok(tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }
}

/// Sees some numbers as a matrix whose rows and columns lie the given distances apart.
pub fn view<T>(numbers: &[T], shape: [usize; 2], strides: [usize; 2]) -> Matrix<'_, T> {
    Matrix::from_slice_with_strides(shape, numbers, strides)
        .expect("the shapes were checked when the weights were read")
}

/// Gives each row a mean of 0 and a variance of 1, and then scales and shifts it.
pub struct LayerNorm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn read(weights: &Weights, name: &str, width: usize, epsilon: f32) -> Result<LayerNorm> {
        Ok(LayerNorm {
            scale: weights.tensor(&format!("{name}.LayerNorm.weight"), &[width])?,
            shift: weights.tensor(&format!("{name}.LayerNorm.bias"), &[width])?,
            epsilon,
        })
    }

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
