//! A dense layer, computed on 8-bit integers.
//!
//! Nearly all of a model's time goes here. Integers are two to three times as fast as floats, and
//! the vectors that come out differ from the exact ones by about one percent.

use std::mem::MaybeUninit;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_vecmath::{MinMax, Quantize};

use crate::{
    Result,
    weights::{Weights, view},
};

type Executor = GemmExecutor<u8, i8, i32>;

/// Multiplies each row by a matrix, and adds a bias.
pub struct Linear {
    matrix: PackedBMatrix<i8>,
    /// What one unit of each output's column of the matrix stands for.
    scales: Vec<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

/// Rows of bytes. In each row, a byte stands for `(byte - zero) * scale`.
#[derive(Default)]
struct QuantisedRows {
    bytes: Vec<u8>,
    zeros: Vec<u8>,
    scales: Vec<f32>,
}

impl QuantisedRows {
    /// Each row has a scale of its own, so a text's vector does not depend on the rest of its batch.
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
    /// Joins the named layers side by side, so that one multiplication computes all of them.
    pub fn read(weights: &Weights, names: &[String], inputs: usize, each: usize) -> Result<Linear> {
        let executor = Executor::new();
        // Processors without VNNI add two products in 16 bits, which full bytes could overflow.
        let largest_unit = if executor.may_saturate() { 63.0 } else { 127.0 };
        let mut matrix = Vec::new();
        let mut scales = Vec::new();
        let mut bias = Vec::new();
        for name in names {
            for output in
                weights.tensor(&format!("{name}.weight"), &[each, inputs])?.chunks_exact(inputs)
            {
                let (lowest, highest) = MinMax::new(output).dispatch();
                let scale = (highest.max(-lowest) / largest_unit).max(f32::MIN_POSITIVE);
                matrix.extend(output.iter().map(|weight| (weight / scale).round() as i8));
                scales.push(scale);
            }
            bias.extend(weights.tensor(&format!("{name}.bias"), &[each])?);
        }
        // The file holds one row for each output, and the multiplication wants one column.
        let matrix = executor.prepack_b(view(&matrix, [inputs, bias.len()], [1, inputs]));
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
        let left = view(&rows.bytes, [rows.scales.len(), self.inputs], [self.inputs, 1]);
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
