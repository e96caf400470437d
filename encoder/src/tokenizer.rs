//! Cuts texts into a model's tokens.
//!
//! Indexing a whole vocabulary takes most of a search's time, and for a multilingual model over a second and 300 MB.
//! So a tokenizer for one known text is built from only the pieces that occur in it, which gives the same tokens.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokenizers::pipeline::normalize_all;
use tokenizers::{EncodeOptions, Override, TruncationParams};

pub const FILE: &str = "tokenizer.json";

/// What a Unigram vocabulary has in place of a space.
const SPACE: char = '▁';

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    options: EncodeOptions,
    /// The model's id for each of this tokenizer's, where they differ.
    ids: Option<Vec<u32>>,
}

impl Tokenizer {
    /// With `only`, it is good for that text alone.
    pub fn open(folder: &Path, most_tokens: usize, only: Option<&str>) -> Result<Self> {
        let json = std::fs::read_to_string(folder.join(FILE))?;
        let Some(text) = only else { return Self::new(&json, most_tokens, None) };
        let definition = Definition::parse(&json)?;
        let bare = definition.narrowed(most_tokens, |_, _| false)?;
        let text =
            normalize_all(bare.inner.get_normalizers(), text).map_err(|error| anyhow!(error))?.replace(SPACE, " ");
        // The marks of a text's start and end are given by id, so no piece before them may go.
        let last_mark = bare.encode_as_numbered(&[""])?.concat().into_iter().max().unwrap_or_default();
        let prefix = definition.model.get("continuing_subword_prefix").and_then(Value::as_str).unwrap_or("##");
        definition.narrowed(most_tokens, |id, piece| {
            let letters = piece.strip_prefix(prefix).unwrap_or(piece);
            id <= last_mark || letters.split(SPACE).all(|part| text.contains(part))
        })
    }

    fn new(json: &str, most_tokens: usize, ids: Option<Vec<u32>>) -> Result<Self> {
        let mut options = EncodeOptions::default();
        options.padding = Override::Off;
        options.truncation = TruncationParams::new(most_tokens).into();
        // A "[SEP]" in a message is text like any other.
        options.encode_special_tokens = true;
        Ok(Self { inner: tokenizers::from_str(json).map_err(|error| anyhow!(error))?, options, ids })
    }

    pub fn encode(&self, texts: &[&str]) -> Result<Vec<Vec<u32>>> {
        let mut encoded = self.encode_as_numbered(texts)?;
        ensure!(encoded.iter().all(|ids| !ids.is_empty()), "it does not mark the start and the end of a text");
        if let Some(ids) = &self.ids {
            for id in encoded.iter_mut().flatten() {
                *id = *ids.get(*id as usize).context("a token is not in the vocabulary")?;
            }
        }
        Ok(encoded)
    }

    fn encode_as_numbered(&self, texts: &[&str]) -> Result<Vec<Vec<u32>>> {
        let encodings = self.inner.encode(texts, &self.options).wait().map_err(|error| anyhow!(error))?;
        Ok(encodings.iter().map(|encoding| encoding.ids().to_vec()).collect())
    }
}

/// The file, with its vocabulary taken out.
struct Definition<'a> {
    fields: Value,
    model: Value,
    /// Each piece with its id, and with its score if the model is Unigram. A piece's id is then its place in the list.
    pieces: Vec<(Piece<'a>, u32, Option<f64>)>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Piece<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Definition<'a> {
    fn parse(json: &'a str) -> Result<Self> {
        let (fields, model) = split_off(json, "model")?;
        let (model, vocabulary) = split_off(model, "vocab")?;
        let pieces = if vocabulary.starts_with('[') {
            let scored: Vec<(Piece, f64)> = serde_json::from_str(vocabulary)?;
            scored.into_iter().zip(0..).map(|((piece, score), id)| (piece, id, Some(score))).collect()
        } else {
            let ids: BTreeMap<Piece, u32> = serde_json::from_str(vocabulary)?;
            ids.into_iter().map(|(piece, id)| (piece, id, None)).collect()
        };
        Ok(Self { fields, model, pieces })
    }

    /// A tokenizer with the pieces that are `wanted`, and those that stand for unknown text.
    fn narrowed(&self, most_tokens: usize, wanted: impl Fn(u32, &str) -> bool) -> Result<Tokenizer> {
        let (unknown_id, unknown) = (self.model["unk_id"].as_u64().unwrap_or(0), self.model["unk_token"].as_str());
        let is_kept = |id: u32, piece: &str| {
            u64::from(id) <= unknown_id || Some(piece) == unknown || piece.starts_with("<0x") || wanted(id, piece)
        };
        let kept: Vec<_> = self.pieces.iter().filter(|(piece, id, _)| is_kept(*id, &piece.0)).collect();
        let is_list = kept.iter().any(|(.., score)| score.is_some());
        let mut fields = self.fields.clone();
        fields["added_tokens"] = json!([]);
        fields["model"] = self.model.clone();
        fields["model"]["vocab"] = match is_list {
            true => kept.iter().map(|(piece, _, score)| json!([piece.0, score])).collect(),
            false => kept.iter().map(|(piece, id, _)| (&*piece.0, *id)).collect(),
        };
        Tokenizer::new(&fields.to_string(), most_tokens, is_list.then(|| kept.iter().map(|(_, id, _)| *id).collect()))
    }
}

/// An object without one field, and that field's JSON.
fn split_off<'a>(object: &'a str, name: &str) -> Result<(Value, &'a str)> {
    let mut fields: BTreeMap<String, &RawValue> = serde_json::from_str(object)?;
    let field = fields.remove(name).with_context(|| format!("it has no {name}"))?;
    Ok((serde_json::to_value(fields)?, field.get()))
}
