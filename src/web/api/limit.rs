//! The `limit` parameter that several routes share.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

/// The most items in one answer.
pub const LARGEST_PAGE: usize = 500;

/// How many items to return, which is `USUAL` unless given.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "usize")]
pub struct Limit<const USUAL: usize>(pub usize);

impl<const USUAL: usize> Default for Limit<USUAL> {
    fn default() -> Self {
        Self(USUAL)
    }
}

impl<const USUAL: usize> TryFrom<usize> for Limit<USUAL> {
    type Error = String;

    fn try_from(limit: usize) -> Result<Self, String> {
        let allowed = (1..=LARGEST_PAGE).contains(&limit);
        allowed.then_some(Self(limit)).ok_or_else(|| format!("must be from 1 to {LARGEST_PAGE}"))
    }
}

impl<const USUAL: usize> JsonSchema for Limit<USUAL> {
    fn schema_name() -> Cow<'static, str> {
        format!("Limit{USUAL}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let description = "The most items to return";
        json_schema!({"description": description, "type": "integer", "minimum": 1, "maximum": LARGEST_PAGE, "default": USUAL})
    }
}
