//! Reading the tensors of a model's safetensors file, and viewing their numbers as matrices.

use rten_tensor::Matrix;
use safetensors::{Dtype, SafeTensors};

use crate::error::{Error, Result};

/// The named tensors of a model.
pub struct Weights<'a>(pub SafeTensors<'a>);

impl Weights<'_> {
    /// The numbers of a tensor, row after row. It must hold 32-bit floats and have the given shape.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let missing = || Error::Unsupported(format!("it has no 32-bit {name} of shape {shape:?}"));
        let tensor = self.0.tensor(name).map_err(|_| missing())?;
        if tensor.dtype() != Dtype::F32 || tensor.shape() != shape {
            return Err(missing());
        }
        Ok(tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }
}

/// Views a slice as a matrix, without copying it. `shape` is the number of rows and of columns.
/// `strides` is the distance in the slice from one row to the next, and from one column to the
/// next.
pub fn matrix_view<T>(numbers: &[T], shape: [usize; 2], strides: [usize; 2]) -> Matrix<'_, T> {
    Matrix::from_slice_with_strides(shape, numbers, strides)
        .expect("the shapes were checked when the weights were read")
}
