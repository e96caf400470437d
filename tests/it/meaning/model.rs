//! Writes tiny models in the format of sentence-transformers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

pub const WIDTH: usize = 32;
pub const HEADS: usize = 4;
pub const LAYERS: usize = 2;
const INNER: usize = 48;
const POSITIONS: usize = 300;

/// The words that a model knows. Those of one line mean the same.
const SYNONYMS: [&str; 6] =
    ["cart basket trolley", "slow sluggish", "login signin", "database storage", "invoice bill", "acme123"];

const SPECIAL: [&str; 3] = ["[UNK]", "[CLS]", "[SEP]"];

pub fn vocabulary() -> Vec<&'static str> {
    SPECIAL.into_iter().chain(SYNONYMS.iter().flat_map(|words| words.split(' '))).collect()
}

/// By name, each tensor's shape and values.
pub struct Model(pub BTreeMap<String, (Vec<usize>, Vec<f32>)>);

impl Model {
    /// `value` is given a tensor's name and an index into it.
    pub fn new(mut value: impl FnMut(&str, usize) -> f32) -> Self {
        let tables = [("word", vocabulary().len()), ("position", POSITIONS), ("token_type", 2)];
        let mut shapes =
            tables.map(|(name, rows)| (format!("embeddings.{name}_embeddings.weight"), vec![rows, WIDTH])).to_vec();
        let mut layer = |name: String, shape: &[usize]| {
            shapes.extend([(format!("{name}.weight"), shape.to_vec()), (format!("{name}.bias"), vec![shape[0]])]);
        };
        layer("embeddings.LayerNorm".into(), &[WIDTH]);
        for n in 0..LAYERS {
            for name in ["self.query", "self.key", "self.value", "output.dense"] {
                layer(format!("encoder.layer.{n}.attention.{name}"), &[WIDTH, WIDTH]);
            }
            layer(format!("encoder.layer.{n}.attention.output.LayerNorm"), &[WIDTH]);
            layer(format!("encoder.layer.{n}.intermediate.dense"), &[INNER, WIDTH]);
            layer(format!("encoder.layer.{n}.output.dense"), &[WIDTH, INNER]);
            layer(format!("encoder.layer.{n}.output.LayerNorm"), &[WIDTH]);
        }
        let tensor = |(name, shape): (String, Vec<usize>)| {
            let values = (0..shape.iter().product()).map(|index| value(&name, index)).collect();
            (name, (shape, values))
        };
        Self(shapes.into_iter().map(tensor).collect())
    }

    /// Each line of `SYNONYMS` has an axis, from `first_axis` on. Other words count for nothing, and the layers change
    /// nothing.
    pub fn of_synonyms(first_axis: usize) -> Self {
        let vocabulary = vocabulary();
        let axis = |word| SYNONYMS.iter().position(|words| words.split(' ').any(|one| one == word));
        Self::new(|name, index| match name.contains("word_embeddings") {
            true => f32::from(axis(vocabulary[index / WIDTH]).is_some_and(|axis| first_axis + axis == index % WIDTH)),
            false => f32::from(name.ends_with("LayerNorm.weight")),
        })
    }

    pub fn files(&self) -> [(&'static str, Vec<u8>); 4] {
        let (mut header, mut data) = (Map::new(), Vec::new());
        for (name, (shape, values)) in &self.0 {
            let offsets = [data.len(), data.len() + 4 * values.len()];
            header.insert(name.clone(), json!({"dtype": "F32", "shape": shape, "data_offsets": offsets}));
            data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        }
        let header = Value::from(header).to_string().into_bytes();
        let config = json!({
            "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": INNER,
            "num_attention_heads": HEADS, "num_hidden_layers": LAYERS, "max_position_embeddings": POSITIONS,
            "layer_norm_eps": 1e-12,
        });
        let ids: Map<_, _> = vocabulary().into_iter().zip(0..).map(|(word, id)| (word.to_owned(), json!(id))).collect();
        let tokenizer = json!({
            "version": "1.0", "added_tokens": [], "normalizer": {"type": "Lowercase"},
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
            "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                      "max_input_chars_per_word": 100, "vocab": ids},
        });
        [
            ("model.safetensors", [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat()),
            ("tokenizer.json", tokenizer.to_string().into()),
            ("config.json", config.to_string().into()),
            ("1_Pooling/config.json", r#"{"pooling_mode_mean_tokens": true}"#.into()),
        ]
    }

    pub fn save(&self, folder: &Path) -> PathBuf {
        std::fs::create_dir_all(folder.join("1_Pooling")).unwrap();
        self.files().iter().for_each(|(name, content)| std::fs::write(folder.join(name), content).unwrap());
        folder.to_owned()
    }
}
