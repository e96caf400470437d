//! Turns texts into vectors with a BERT model of the sentence-transformers family, as its hub publishes it.
//!
//! Internal to `session-memory`: its interface is not stable. It is a crate of its own so that a debug build can
//! optimise it, with the generic kernels that it instantiates.

mod bert;
mod config;
mod tokenizer;
mod vector;
mod weights;

use std::path::Path;

use anyhow::{Context, Result};
use bert::Bert;
use rayon::prelude::*;
use tokenizer::Tokenizer;
pub use vector::similarity;

/// The rest of a longer text is ignored. These models were trained on no more.
const MOST_TOKENS: usize = 256;

/// How many tokens go through the model together. Each batch reads the weights once.
const BATCH_TOKENS: usize = 768;

pub struct Encoder {
    tokenizer: Tokenizer,
    bert: Bert,
}

impl Encoder {
    /// With `only`, it opens much faster, and is good for that text alone.
    pub fn open(folder: &Path, only: Option<&str>) -> Result<Self> {
        let config = config::read(folder)?;
        let tokenizer = Tokenizer::open(folder, config.max_position_embeddings.min(MOST_TOKENS), only);
        Ok(Self {
            tokenizer: tokenizer.context(tokenizer::FILE)?,
            bert: Bert::open(folder, config).context(weights::FILE)?,
        })
    }

    /// A vector for each text, in the form that `similarity` takes. It uses the threads of the current rayon pool.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<u8>>> {
        let encoded = self.tokenizer.encode(texts).context(tokenizer::FILE)?;
        let (mut batches, mut tokens) = (Vec::<Vec<&[u32]>>::new(), 0);
        for ids in &encoded {
            tokens += ids.len();
            match batches.last_mut() {
                Some(batch) if tokens <= BATCH_TOKENS => batch.push(ids),
                _ => {
                    batches.push(vec![ids]);
                    tokens = ids.len();
                }
            }
        }
        let pooled = batches.par_iter().map(|batch| self.bert.run(batch)).collect::<Result<Vec<_>>>();
        pooled.context(weights::FILE)?.iter().flatten().map(|values| vector::quantize(values)).collect()
    }
}
