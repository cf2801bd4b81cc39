//! A dense layer, computed on 8-bit integers.
//!
//! Nearly all of a model's time goes here. Integers are two to three times as fast as floats, and
//! the vectors that come out differ from the exact ones by about one percent.

use std::mem::MaybeUninit;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_vecmath::{MinMax, Quantize};

use crate::{
    error::Result,
    weights::{Weights, matrix_view},
};

/// Multiplies a matrix of unsigned bytes by one of signed bytes, into 32-bit sums.
type Executor = GemmExecutor<u8, i8, i32>;

/// Multiplies each row by a matrix, and adds a bias.
pub struct Linear {
    /// The weights as signed bytes, with one column for each output.
    matrix: PackedBMatrix<i8>,
    /// For each output, the factor that turns the bytes of its column back into weights.
    scales: Vec<f32>,
    bias: Vec<f32>,
    /// The length of an input row.
    inputs: usize,
}

/// Rows of floats that have been rounded to bytes. Each row has one entry in `zeros` and one in
/// `scales`, and its bytes stand for `(byte - zero) * scale`.
#[derive(Default)]
struct QuantisedRows {
    bytes: Vec<u8>,
    zeros: Vec<u8>,
    scales: Vec<f32>,
}

impl QuantisedRows {
    /// Rounds rows of `width` numbers. Each row has a scale of its own, so a text's vector does not
    /// depend on the other texts in its batch.
    fn of(rows: &[f32], width: usize) -> QuantisedRows {
        let mut quantised =
            QuantisedRows { bytes: Vec::with_capacity(rows.len()), ..Default::default() };
        let mut buffer = vec![MaybeUninit::uninit(); width];
        for row in rows.chunks_exact(width) {
            let (lowest, highest) = MinMax::new(row).dispatch();
            let scale = ((highest.max(0.0) - lowest.min(0.0)) / 255.0).max(f32::MIN_POSITIVE);
            let zero = (-lowest.min(0.0) / scale).round() as u8;
            quantised
                .bytes
                .extend_from_slice(Quantize::new(row, &mut buffer, scale.recip(), zero).dispatch());
            quantised.zeros.push(zero);
            quantised.scales.push(scale);
        }
        quantised
    }
}

impl Linear {
    /// Reads the named layers and joins them side by side, so that one multiplication computes all
    /// of them. Each takes rows of `inputs` numbers and gives `outputs_each`.
    pub fn read(
        weights: &Weights,
        names: &[String],
        inputs: usize,
        outputs_each: usize,
    ) -> Result<Linear> {
        let executor = Executor::new();
        // Processors without VNNI instructions add two products in 16 bits. Weights that filled a
        // whole byte could overflow that, so they get seven bits there.
        let largest_unit = if executor.may_saturate() { 63.0 } else { 127.0 };
        let mut matrix = Vec::new();
        let mut scales = Vec::new();
        let mut bias = Vec::new();
        for name in names {
            for output in weights
                .tensor(&format!("{name}.weight"), &[outputs_each, inputs])?
                .chunks_exact(inputs)
            {
                let (lowest, highest) = MinMax::new(output).dispatch();
                let scale = (highest.max(-lowest) / largest_unit).max(f32::MIN_POSITIVE);
                matrix.extend(output.iter().map(|weight| (weight / scale).round() as i8));
                scales.push(scale);
            }
            bias.extend(weights.tensor(&format!("{name}.bias"), &[outputs_each])?);
        }
        // The file holds one row for each output, and the multiplication wants one column.
        let matrix = executor.prepack_b(matrix_view(&matrix, [inputs, bias.len()], [1, inputs]));
        Ok(Linear { matrix, scales, bias, inputs })
    }

    /// Replaces `output` with the layer's result for each row of `input`.
    pub fn write_to(&self, input: &[f32], output: &mut Vec<f32>) {
        output.clear();
        output.resize(input.len() / self.inputs * self.bias.len(), 0.0);
        self.add_to(input, output);
    }

    /// Adds the layer's result for each row of `input` to the same row of `output`.
    pub fn add_to(&self, input: &[f32], output: &mut [f32]) {
        let rows = QuantisedRows::of(input, self.inputs);
        let left = matrix_view(&rows.bytes, [rows.scales.len(), self.inputs], [self.inputs, 1]);
        let options = GemmOptions {
            a_quant: Some(QuantParams { zero_point: &rows.zeros }),
            ..GemmOptions::default()
        };
        let mut sums = vec![0; output.len()];
        Executor::new()
            .gemm(&mut sums, GemmInputA::Unpacked(left), GemmInputB::Packed(&self.matrix), options)
            .expect("the shapes were checked when the weights were read");
        let width = self.bias.len();
        for ((row, sums), row_scale) in
            output.chunks_exact_mut(width).zip(sums.chunks_exact(width)).zip(rows.scales)
        {
            for (((number, sum), scale), bias) in
                row.iter_mut().zip(sums).zip(&self.scales).zip(&self.bias)
            {
                *number += *sum as f32 * row_scale * scale + bias;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantised_row_is_within_one_step_of_its_numbers() {
        let numbers = [-1.0, 0.25, 3.0, 0.001, 0.002, 0.004];
        let rows = QuantisedRows::of(&numbers, 3);
        for (index, number) in numbers.into_iter().enumerate() {
            let scale = rows.scales[index / 3];
            let steps = f32::from(rows.bytes[index]) - f32::from(rows.zeros[index / 3]);
            assert!((steps * scale - number).abs() <= scale, "{number}");
        }
        assert!(rows.scales[1] < rows.scales[0] / 100.0);
    }
}
