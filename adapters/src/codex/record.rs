//! The envelope of a rollout's records, and where their messages go.

use schema::{Kind, ParsedMessage, Time};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Parsed;
use crate::json::Field;
use crate::text::hash;

/// Types of record and payload that hold no conversation, or only a copy of it.
pub const BOOKKEEPING: &[&str] = &[
    "additional_tools",
    "collab_agent_interaction_end",
    "collab_agent_spawn_end",
    "collab_close_end",
    "collab_waiting_end",
    "compaction",
    "context_compacted",
    "context_compaction",
    "dynamic_tool_call_request",
    "dynamic_tool_call_response",
    "dynamic_tools_updated",
    "entered_review_mode",
    "error",
    "exec_command_end",
    "ghost_snapshot",
    "guardian_assessment",
    "image_generation_call",
    "image_generation_end",
    "inter_agent_communication",
    "inter_agent_communication_metadata",
    "mcp_tool_call_end",
    "patch_apply_end",
    "sub_agent_activity",
    "task_complete",
    "thread_settings_applied",
    "token_count",
    "token_usage_record",
    "tool_search_call",
    "tool_search_output",
    "turn_aborted",
    "turn_context",
    "undo_completed",
    "view_image_tool_call",
    "web_search_end",
    "world_state",
];

/// The same, for the items of `item_completed`.
pub const BOOKKEEPING_ITEMS: &[&str] = &[
    "CollabAgentToolCall",
    "ContextCompaction",
    "DynamicToolCall",
    "EnteredReviewMode",
    "ExitedReviewMode",
    "Extension",
    "FunctionCallOutput",
    "HookPrompt",
    "ImageGeneration",
    "ImageView",
    "SubAgentActivity",
    "WebSearch",
];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub r#type: Field<'a>,
    pub record_type: Field<'a>,
    pub timestamp: Field<'a>,
    pub ordinal: Option<i64>,
    pub payload: Option<&'a RawValue>,
}

/// See `Adapter::is_shared`. Ordinals repeat after a rewind, so the line's time is checked too.
pub fn is_shared(line: &[u8], before: i64, until: Time) -> bool {
    let mut shared = false;
    let _ = crate::jsonl::records(line, |text| {
        let record: Record = serde_json::from_str(text)?;
        let is_later = Time::parse(&record.timestamp.get()).is_some_and(|at| at > until);
        shared = record.ordinal.is_some_and(|ordinal| ordinal < before) && !is_later;
        Ok(())
    });
    shared
}

/// Adds the messages of one record. They are keyed by time and text, which alone survive a migration.
pub struct Line<'a> {
    pub at: Option<Time>,
    pub offset: u64,
    pub out: &'a mut Parsed,
}

impl Line<'_> {
    pub fn key(&self, kind: Kind, text: &str) -> String {
        format!("{kind}:{}:{}", self.at.map_or(self.offset as i64, Time::millis), hash(text.as_bytes()))
    }

    pub fn say(&mut self, kind: Kind, text: &str) {
        self.out.push(ParsedMessage::new(self.key(kind, text), kind, text, self.at));
    }
}
