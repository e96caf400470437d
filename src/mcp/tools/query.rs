use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool};
use crate::app::{SQL_VIEWS, SqlQuery, sql_cell};
use crate::base::error::Result;
use crate::base::text;
use crate::mcp::call::ToolCall;
use crate::mcp::page;

const MOST_ROWS: usize = 200;
const TIME: Duration = Duration::from_secs(5);

/// Where a value is cut, in characters.
const LONGEST_VALUE: usize = 400;

#[derive(Deserialize, JsonSchema)]
pub struct QueryHistory {
    #[serde(alias = "query")]
    sql: String,
    #[serde(default)]
    all_projects: bool,
}

impl Tool for QueryHistory {
    const NAME: &str = "query_history";
    const EFFECT: Effect = Effect::Reads;

    fn description() -> String {
        format!(
            "Run one SQLite SELECT, for what a search cannot give. Times are ISO, UTC. Full text: \
             WHERE search_index MATCH 'words' ORDER BY rank. Views:\n{}",
            SQL_VIEWS
        )
    }

    fn run(self, call: ToolCall) -> Result<String> {
        let mut page = call.page(self.all_projects);
        let wrong_project_hint = if self.all_projects { "" } else { call.wrong_project_hint()? };
        let project = (!self.all_projects).then_some(&call.project);
        let cancelled = call.envelope.cancelled.clone();
        let query = SqlQuery {
            sql: &self.sql,
            project,
            most_rows: MOST_ROWS,
            longest_value: LONGEST_VALUE,
            time_limit: TIME,
            cancelled,
        };
        let answer = call.snapshot.sql(query)?;

        // Half of the room each, so that the column names and one row always fit.
        let widest = page.room() / 2 - 1;
        page.add(&page::cut(&answer.columns.join(" | "), widest));
        let lines = answer.rows.iter().map(|row| {
            let values: Vec<_> = row.iter().map(|value| text::one_line(&sql_cell(value))).collect();
            page::cut(&values.join(" | "), widest)
        });
        let shown: Vec<_> = lines.take_while(|line| page.add(line)).collect();
        let rows = text::count(shown.len(), "row");
        let mut footer = match answer.more || shown.len() < answer.rows.len() {
            true => format!("The first {rows}; get the next with LIMIT and OFFSET, or select less."),
            false if shown.is_empty() => format!("No rows.{wrong_project_hint}"),
            false => format!("{rows}."),
        };
        if shown.iter().any(|line| line.contains('…')) {
            footer += " Values that end in … were cut; read on with substr() or read_session.";
        }
        Ok(page.finish(&footer))
    }
}
