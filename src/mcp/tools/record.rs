use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool};
use crate::app::{Applied, RECORDABLE_KINDS, Verdict, recordable_kind};
use crate::base::error::Result;
use crate::base::{ids, text};
use crate::mcp::call::ToolCall;
use crate::mcp::page;

/// How many bytes of an item are repeated when it is resolved.
const ITEM_TEXT: usize = 300;

#[derive(Deserialize, JsonSchema)]
pub struct AppendEvent {
    #[schemars(extend("enum" = RECORDABLE_KINDS))]
    kind: String,
    /// A sentence or two that stand alone, with the reason
    text: String,
}

impl Tool for AppendEvent {
    const NAME: &str = "append_event";
    const EFFECT: Effect = Effect::Adds;

    fn description() -> String {
        "Record one thing that later sessions must know, when it comes up. A rule must quote the user's own words. \
         Commands, edits and test results are archived without this."
            .into()
    }

    fn run(self, call: ToolCall) -> Result<String> {
        let kind = recordable_kind(&self.kind)?;
        let applied = call.recorder().record(call.recording_folder()?, kind, &self.text)?;
        let note = if applied.event.kind == kind { "" } else { NOT_A_RULE };
        Ok(confirmation(&call, &[applied], note))
    }
}

const NOT_A_RULE: &str = "It is not a rule, as no recent prompt has these words as whole sentences; quote the user, who can also run `session-memory record rule`.";

/// Says what was recorded, and for which project.
pub fn confirmation(call: &ToolCall, recorded: &[Applied], more: &str) -> String {
    let item = |Applied { event, changed }: &Applied| {
        format!("{} {}{}", event.kind, ids::short(&event.id), if *changed { "" } else { " (already there)" })
    };
    let items: Vec<_> = recorded.iter().map(item).collect();
    let items = if items.is_empty() { String::new() } else { format!("Recorded {}. ", items.join(", ")) };
    let more = if more.is_empty() { String::new() } else { format!("{more} ") };
    format!("{}{items}{more}Project: {}", page::lines(&call.notes), text::printable(&call.project.root))
}

#[derive(Deserialize, JsonSchema)]
pub struct ResolveTodo {
    /// As get_context shows it
    id: String,
    /// Default done
    outcome: Option<Verdict>,
    /// Why, or the evidence
    note: Option<String>,
}

impl Tool for ResolveTodo {
    const NAME: &str = "resolve_todo";
    const EFFECT: Effect = Effect::AddsOnce;

    fn description() -> String {
        "Close a TODO, bug, blocker or goal once you have finished it. Can also dismiss an item that is wrong or was \
         reversed, or reopen one."
            .into()
    }

    fn run(self, call: ToolCall) -> Result<String> {
        let verdict = self.outcome.unwrap_or(Verdict::Done);
        let Applied { event, changed } =
            call.recorder().resolve(&self.id, Some(&call.project), verdict, self.note.as_deref())?;
        let mut page = call.page(false);
        page.add(&page::event_line(&event, ITEM_TEXT));
        Ok(page.finish(&if changed { format!("Marked as {}.", verdict.name()) } else { "It already stood so.".into() }))
    }
}
