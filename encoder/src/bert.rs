//! BERT's encoder with mean pooling, on the kernels of the `rten` runtime, which choose their vector instructions at
//! run time.
//!
//! Activations have a row for each feature and a column for each token, with a batch's texts side by side. So no text
//! is padded, and a weight matrix is the left operand, which the kernels read as the file has it, without packing.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Softmax};

use crate::config::Config;
use crate::weights::{Reader, Weights};

pub struct Bert {
    config: Config,
    weights: Weights,
}

impl Bert {
    pub fn open(folder: &Path, config: Config) -> Result<Self> {
        Ok(Self { config, weights: Weights::open(folder)? })
    }

    /// For each text, the sum of its tokens' outputs.
    pub fn run(&self, texts: &[&[u32]]) -> Result<Vec<Vec<f32>>> {
        let mut tokens = 0;
        let spans = texts.iter().map(|text| {
            tokens += text.len();
            tokens - text.len()..tokens
        });
        let (spans, config, weights) = (spans.collect(), &self.config, self.weights.reader()?);
        let mut pass = Pass { config, weights, kernel: GemmExecutor::new(), spans, tokens };
        let mut hidden = pass.look_up(texts)?;
        let mut scratch = vec![0.0; tokens * config.intermediate_size.max(4 * config.hidden_size)];
        for layer in 0..config.num_hidden_layers {
            pass.attention(&format!("encoder.layer.{layer}.attention"), &mut hidden, &mut scratch)?;
            pass.feed_forward(&format!("encoder.layer.{layer}"), &mut hidden, &mut scratch)?;
        }
        let pooled = |span: &Range<usize>| hidden.chunks(tokens).map(|row| row[span.clone()].iter().sum()).collect();
        Ok(pass.spans.iter().map(pooled).collect())
    }
}

/// One batch on its way through the model.
struct Pass<'a> {
    config: &'a Config,
    weights: Reader<'a>,
    kernel: GemmExecutor,
    /// The columns of each text.
    spans: Vec<Range<usize>>,
    tokens: usize,
}

/// What a linear layer does with the values that are in its output.
#[derive(Clone, Copy, PartialEq)]
enum Output {
    Replace,
    Add,
}

impl Pass<'_> {
    fn look_up(&mut self, texts: &[&[u32]]) -> Result<Vec<f32>> {
        let width = self.config.hidden_size;
        let longest = texts.iter().map(|text| text.len()).max().unwrap_or_default();
        let positions = self.weights.rows("embeddings.position_embeddings.weight", 0..longest, width)?.to_vec();
        let segment = self.weights.vector("embeddings.token_type_embeddings.weight", width)?;
        let mut hidden = vec![0.0; width * self.tokens];
        let tokens = texts.iter().flat_map(|text| text.iter().zip(positions.chunks(width)));
        for (column, (&id, position)) in tokens.enumerate() {
            let word = self.weights.rows("embeddings.word_embeddings.weight", id as usize..id as usize + 1, width)?;
            for feature in 0..width {
                hidden[feature * self.tokens + column] = word[feature] + position[feature] + segment[feature];
            }
        }
        self.normalize("embeddings.LayerNorm", &mut hidden)?;
        Ok(hidden)
    }

    fn attention(&mut self, name: &str, hidden: &mut [f32], scratch: &mut [f32]) -> Result<()> {
        let (inputs, rest) = scratch.split_at_mut(3 * hidden.len());
        for (role, output) in ["query", "key", "value"].into_iter().zip(inputs.chunks_mut(hidden.len())) {
            self.linear(&format!("{name}.self.{role}"), hidden, output, Output::Replace)?;
        }
        let (attended, head_width) =
            (&mut rest[..hidden.len()], self.config.hidden_size / self.config.num_attention_heads);
        let (mut scores, mut mixed) = (Vec::new(), Vec::new());
        for (head, output) in attended.chunks_mut(head_width * self.tokens).enumerate() {
            for span in &self.spans {
                let (length, start) = (span.len(), head * head_width * self.tokens + span.start);
                let part = |role: usize| {
                    let values = &inputs[role * hidden.len() + start..];
                    Matrix::from_slice_with_strides([head_width, length], values, [self.tokens, 1])
                };
                let (queries, keys, values) = (part(0)?, part(1)?, part(2)?);
                scores.resize(length * length, 0.0);
                let scaled = GemmOptions { alpha: (head_width as f32).sqrt().recip(), ..GemmOptions::default() };
                multiply(&self.kernel, queries.transposed(), keys, &mut scores, scaled)?;
                for row in scores.chunks_mut(length) {
                    Softmax::new_mut(row).dispatch();
                }
                mixed.resize(head_width * length, 0.0);
                let shares = Matrix::from_data([length, length], &scores[..]).transposed();
                multiply(&self.kernel, values, shares, &mut mixed, GemmOptions::default())?;
                for (row, mixed) in output.chunks_mut(self.tokens).zip(mixed.chunks(length)) {
                    row[span.clone()].copy_from_slice(mixed);
                }
            }
        }
        self.linear(&format!("{name}.output.dense"), attended, hidden, Output::Add)?;
        self.normalize(&format!("{name}.output.LayerNorm"), hidden)
    }

    fn feed_forward(&mut self, name: &str, hidden: &mut [f32], scratch: &mut [f32]) -> Result<()> {
        let wide = &mut scratch[..self.config.intermediate_size * self.tokens];
        self.linear(&format!("{name}.intermediate.dense"), hidden, wide, Output::Replace)?;
        Gelu {}.map_mut(wide);
        self.linear(&format!("{name}.output.dense"), wide, hidden, Output::Add)?;
        self.normalize(&format!("{name}.output.LayerNorm"), hidden)
    }

    fn linear(&mut self, name: &str, input: &[f32], output: &mut [f32], mode: Output) -> Result<()> {
        let (inputs, outputs) = (input.len() / self.tokens, output.len() / self.tokens);
        let bias = self.weights.vector(&format!("{name}.bias"), outputs)?;
        let weights =
            Matrix::from_data([outputs, inputs], self.weights.rows(&format!("{name}.weight"), 0..outputs, inputs)?);
        let beta = if mode == Output::Add { 1.0 } else { 0.0 };
        let options = GemmOptions { beta, bias: Some(BiasVector::Column(&bias)), ..GemmOptions::default() };
        multiply(&self.kernel, weights, Matrix::from_data([inputs, self.tokens], input), output, options)
    }

    /// Layer normalization, of each column.
    fn normalize(&mut self, name: &str, hidden: &mut [f32]) -> Result<()> {
        let width = self.config.hidden_size;
        let gains = self.weights.vector(&format!("{name}.weight"), width)?;
        let biases = self.weights.vector(&format!("{name}.bias"), width)?;
        let (mut means, mut variances, share) = (vec![0.0; self.tokens], vec![0.0; self.tokens], 1.0 / width as f32);
        for row in hidden.chunks(self.tokens) {
            means.iter_mut().zip(row).for_each(|(mean, value)| *mean += value * share);
        }
        for row in hidden.chunks_mut(self.tokens) {
            for ((value, mean), variance) in row.iter_mut().zip(&means).zip(&mut variances) {
                *value -= mean;
                *variance += *value * *value * share;
            }
        }
        let scales: Vec<_> =
            variances.iter().map(|variance| (variance + self.config.layer_norm_eps).sqrt().recip()).collect();
        for ((row, gain), bias) in hidden.chunks_mut(self.tokens).zip(gains).zip(biases) {
            row.iter_mut().zip(&scales).for_each(|(value, scale)| *value = *value * scale * gain + bias);
        }
        Ok(())
    }
}

fn multiply(
    kernel: &GemmExecutor,
    left: Matrix,
    right: Matrix,
    output: &mut [f32],
    options: GemmOptions<f32, f32, f32>,
) -> Result<()> {
    Ok(kernel.gemm(output, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)?)
}
