use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool};
use crate::app::ProjectEvent;
use crate::base::error::Result;
use crate::mcp::call::ToolCall;
use crate::mcp::page;

/// How many bytes of an event's text are shown.
const EVENT_TEXT: usize = 800;

#[derive(Deserialize, JsonSchema)]
pub struct SearchMemory {
    /// Words or a question; omit for the newest
    query: Option<String>,
    #[serde(default)]
    all_projects: bool,
    #[serde(default)]
    offset: usize,
}

impl Tool for SearchMemory {
    const NAME: &str = "search_memory";
    const EFFECT: Effect = Effect::Reads;

    fn description() -> String {
        "Search only decisions, rules, discoveries and checkpoints, each with its date and whether it still stands. Use \
         it to learn why something is as it is, before you change it."
            .into()
    }

    fn run(self, call: ToolCall) -> Result<String> {
        let project = (!self.all_projects).then_some(&call.project);
        let memory = call.snapshot.search_memory(self.query.as_deref().unwrap_or_default(), project)?;
        let found = memory.hits;
        let mut page = call.page(self.all_projects);
        if found.is_empty() {
            let wrong_project_hint = if self.all_projects { "" } else { call.wrong_project_hint()? };
            return Ok(
                page.finish(&format!("Nothing matches. search_history covers whole transcripts.{wrong_project_hint}"))
            );
        }
        if memory.is_partial {
            page.add("Partial matches: the best does not hold every word.");
        }
        let line = |ProjectEvent { event, project }: &ProjectEvent| match project.as_ref().filter(|_| self.all_projects)
        {
            Some(project) => format!("{} (project {project})", page::event_line(event, EVENT_TEXT)),
            None => page::event_line(event, EVENT_TEXT),
        };
        let next = self.offset + found.iter().skip(self.offset).take_while(|hit| page.add(&line(hit))).count();
        let more =
            if next < found.len() { format!("{} more: offset={next}. ", found.len() - next) } else { String::new() };
        Ok(page.finish(&format!("\n{more}read_session(id) shows where an item was said.")))
    }
}
