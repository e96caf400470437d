//! A tool's arguments: their schema, and reading them as models really send them.

use std::path::PathBuf;

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::base::error::{Result, bail, failure};
use crate::base::text;

/// The argument that every tool takes.
const PROJECT: &str = "project";

pub struct Arguments(JsonObject);

impl Arguments {
    /// Some models fill in every optional argument, with null or an empty string for those they do not mean.
    pub fn new(mut given: JsonObject) -> Self {
        given.retain(|_, value| !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty()));
        Self(given)
    }

    pub fn project(&self) -> Result<Option<PathBuf>> {
        match self.0.get(PROJECT) {
            None => Ok(None),
            Some(Value::String(folder)) => Ok(Some(folder.trim().into())),
            Some(_) => bail!("`project` must be a string: the path of the project's folder"),
        }
    }

    /// A note that names the unknown arguments, in case a model misspelt one. They are no error, as some clients add
    /// arguments of their own.
    pub fn ignored<T: JsonSchema>(&self) -> Option<String> {
        let schema = schema::<T>();
        let unknown: Vec<_> = self.0.keys().filter(|name| schema["properties"].get(name).is_none()).cloned().collect();
        let unknown = text::clip(&unknown.join(", "), 80);
        (!unknown.is_empty()).then(|| format!("Ignored: {unknown}. The arguments are {}.", listing(&schema)))
    }

    /// Some clients send every argument as a string, such as `"5"` for 5.
    pub fn parse<T: DeserializeOwned + JsonSchema>(mut self) -> Result<T> {
        let schema = schema::<T>();
        for (_, value) in self.0.iter_mut().filter(|(name, _)| schema["properties"][*name]["type"] != "string") {
            let meant = value.as_str().and_then(|text| serde_json::from_str(&text.to_ascii_lowercase()).ok());
            if let Some(meant @ (Value::Number(_) | Value::Bool(_))) = meant {
                *value = meant;
            }
        }
        serde_path_to_error::deserialize(Value::Object(self.0)).map_err(|error| {
            let problem = text::clip(&error.to_string().replace("missing field", "missing or empty"), 400);
            failure!("bad argument: {problem}. The arguments are {}.", listing(&schema))
        })
    }
}

/// A schema in the few keywords that every client and model accepts, which also keeps it short.
pub fn schema<T: JsonSchema>() -> JsonObject {
    let generator = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let full = generator.into_root_schema_for::<T>().to_value();
    let own = full["properties"].as_object().into_iter().flatten();
    let mut properties: JsonObject = own.map(|(name, property)| (name.clone(), compact(property))).collect();
    properties.insert(PROJECT.into(), json!({"type": "string", "description": "Default: cwd"}));
    let mut schema =
        JsonObject::from_iter([("type".into(), json!("object")), ("properties".into(), properties.into())]);
    schema.extend(full.get("required").map(|required| ("required".into(), required.clone())));
    schema
}

fn compact(property: &Value) -> Value {
    // An optional argument's type is a list that ends in "null".
    let mut compact = json!({"type": property["type"].get(0).unwrap_or(&property["type"])});
    if let Some(values) = property["enum"].as_array() {
        compact["enum"] = values.iter().filter(|value| !value.is_null()).cloned().collect();
    }
    if let Some(description) = property["description"].as_str() {
        compact["description"] = text::one_line(description).into();
    }
    compact
}

/// The arguments on one line, such as `query (string, required), limit (integer)`.
fn listing(schema: &JsonObject) -> String {
    let required = schema.get("required").and_then(Value::as_array);
    let describe = |(name, property): (&String, &Value)| {
        let need = if required.is_some_and(|names| names.contains(&json!(name))) { ", required" } else { "" };
        format!("{name} ({}{need})", property["type"].as_str().unwrap_or_default())
    };
    schema["properties"].as_object().into_iter().flatten().map(describe).collect::<Vec<_>>().join(", ")
}
