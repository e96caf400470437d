//! The shape of a transcript's records.

use schema::Time;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::json::Field;

/// Record types that hold no conversation, or only a copy of it.
pub const BOOKKEEPING: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "bridge-session",
    "call-started",
    "content-replacement",
    "cost-state",
    "derived-from",
    "file-history-delta",
    "file-history-snapshot",
    "frame-link",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "progress",
    "tools-used",
    "worktree-state",
];

/// Most bytes of a log are in fields that are never needed, so each field is parsed only on demand.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub r#type: Field<'a>,
    pub subtype: Field<'a>,
    pub uuid: Field<'a>,
    pub parent_uuid: Field<'a>,
    pub timestamp: Field<'a>,
    pub session_id: Field<'a>,
    pub cwd: Field<'a>,
    pub relocated_cwd: Field<'a>,
    pub git_branch: Field<'a>,
    pub is_sidechain: Field<'a>,
    pub is_meta: Field<'a>,
    pub is_compact_summary: Field<'a>,
    pub is_api_error_message: Field<'a>,
    pub ai_title: Field<'a>,
    pub custom_title: Field<'a>,
    pub summary: Field<'a>,
    pub leaf_uuid: Field<'a>,
    pub version: Field<'a>,
    pub operation: Field<'a>,
    pub content: Field<'a>,
    pub origin: Option<&'a RawValue>,
    pub forked_from: Option<&'a RawValue>,
    pub message: Option<&'a RawValue>,
    pub attachment: Option<&'a RawValue>,
    pub tool_use_result: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Field<'a>,
    pub model: Field<'a>,
    pub content: Value,
    pub usage: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    pub r#type: Field<'a>,
    pub command_mode: Field<'a>,
    pub prompt: Option<&'a RawValue>,
}

impl<'a> Record<'a> {
    pub fn time(&self) -> Option<Time> {
        Time::parse(&self.timestamp.get())
    }

    pub fn message(&self) -> serde_json::Result<Message<'a>> {
        serde_json::from_str(self.message.map_or("{}", RawValue::get))
    }

    pub fn attachment(&self) -> serde_json::Result<Attachment<'a>> {
        serde_json::from_str(self.attachment.map_or("{}", RawValue::get))
    }
}
