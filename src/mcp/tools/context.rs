use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool};
use crate::app::{BUDGET, ContextQuery};
use crate::base::error::{Result, ensure};
use crate::mcp::call::ToolCall;
use crate::mcp::page;

const BUDGETS: std::ops::RangeInclusive<usize> = 1000..=100_000;

#[derive(Deserialize, JsonSchema)]
pub struct GetContext {
    /// Size in bytes; default 6000
    budget: Option<usize>,
}

impl Tool for GetContext {
    const NAME: &str = "get_context";
    const EFFECT: Effect = Effect::Reads;

    fn description() -> String {
        "Where earlier sessions, in any coding agent, left this project: goal, next action, rules, decisions, open work, \
         files and tests. Call it first when you start or continue work."
            .into()
    }

    fn run(self, call: ToolCall) -> Result<String> {
        let budget = self.budget.unwrap_or(BUDGET);
        ensure!(BUDGETS.contains(&budget), "`budget` must be from {} to {} bytes", BUDGETS.start(), BUDGETS.end());
        // The caller knows its own session, whose first prompt would otherwise be served as the goal.
        let query = ContextQuery { without: call.caller.session.as_deref(), ..ContextQuery::default() };
        let context = call.snapshot.context(&call.folder, &query)?;
        if context.is_empty() {
            return Ok(call.page(false).finish(&format!("No earlier work is known.{}", call.wrong_project_hint()?)));
        }
        let notes = page::lines(&call.notes);
        Ok(format!("{notes}{}", context.markdown(budget.saturating_sub(notes.len()))))
    }
}
