use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool};
use crate::context;
use crate::mcp::call::Call;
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

    fn run(self, call: Call) -> Result<String> {
        let budget = self.budget.unwrap_or(context::BUDGET);
        ensure!(BUDGETS.contains(&budget), "`budget` must be from {} to {} bytes", BUDGETS.start(), BUDGETS.end());
        // The caller knows its own session, whose first prompt would else be served as the goal.
        let request = context::Request { folder: &call.folder, sessions: &[], without: call.own_session() };
        let context = context::build(&call.archive, &call.catalog, &request)?;
        if context.is_empty() {
            return Ok(call.page(false).finish(&format!("No earlier work is known.{}", call.doubt())));
        }
        let notes = page::lines(&call.notes);
        Ok(format!("{notes}{}", context.markdown(budget.saturating_sub(notes.len()))))
    }
}
