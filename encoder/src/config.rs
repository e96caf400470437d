//! Reads a model's settings, and refuses a model that would be run wrongly.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Deserialize)]
pub struct Config {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub max_position_embeddings: usize,
    pub layer_norm_eps: f32,
    hidden_act: String,
    position_embedding_type: Option<String>,
}

#[derive(Deserialize)]
struct Architecture {
    model_type: String,
}

#[derive(Deserialize)]
struct Pooling {
    pooling_mode_mean_tokens: bool,
}

pub fn read(folder: &Path) -> Result<Config> {
    let Architecture { model_type } = parse(folder, "config.json")?;
    ensure!(model_type == "bert", "its type is {model_type:?}, and only \"bert\" is supported");
    let config: Config = parse(folder, "config.json")?;
    ensure!(config.hidden_act == "gelu", "its activation is {:?}, and only \"gelu\" is supported", config.hidden_act);
    let positions = config.position_embedding_type.as_deref().unwrap_or("absolute");
    ensure!(positions == "absolute", "its positions are {positions:?}, and only \"absolute\" is supported");
    let (width, heads) = (config.hidden_size, config.num_attention_heads);
    ensure!(width > 0 && width.is_multiple_of(heads), "config.json: {heads} heads do not divide a width of {width}");
    let pooling: Pooling = parse(folder, "1_Pooling/config.json")?;
    ensure!(pooling.pooling_mode_mean_tokens, "it does not pool by the mean, and only that is supported");
    Ok(config)
}

fn parse<T: DeserializeOwned>(folder: &Path, name: &'static str) -> Result<T> {
    serde_json::from_slice(&std::fs::read(folder.join(name)).context(name)?).context(name)
}
