use std::time::Duration;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool};
use crate::mcp::call::Call;
use crate::mcp::page;
use crate::{sql, text};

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
            "Run one SQLite SELECT, for counts, lists and joins that a search cannot give. Times are ISO, UTC. Full text: \
             WHERE search_index MATCH 'words' ORDER BY rank. Views:\n{}",
            sql::VIEWS
        )
    }

    fn run(self, call: Call) -> Result<String> {
        let mut page = call.page(self.all_projects);
        let doubt = if self.all_projects { "" } else { call.doubt() };
        let project = (!self.all_projects).then_some(&call.project);
        let request =
            sql::Request { query: &self.sql, project, rows: MOST_ROWS, longest_value: LONGEST_VALUE, time: TIME };
        let answer = sql::run(call.archive, &call.catalog, &request)?;

        // Half of the room each, so that the names and one row always fit.
        let widest = page.room() / 2 - 1;
        page.add(&page::cut(&answer.columns.join(" | "), widest));
        let lines = answer.rows.iter().map(|row| {
            let values: Vec<_> = row.iter().map(|value| text::one_line(&sql::show(value))).collect();
            page::cut(&values.join(" | "), widest)
        });
        let shown: Vec<_> = lines.take_while(|line| page.add(line)).collect();
        let rows = text::count(shown.len(), "row");
        let mut footer = match answer.more || shown.len() < answer.rows.len() {
            true => format!("The first {rows}; get the next with LIMIT and OFFSET, or select less."),
            false if shown.is_empty() => format!("No rows.{doubt}"),
            false => format!("{rows}."),
        };
        if shown.iter().any(|line| line.contains('…')) {
            footer += " Values that end in … were cut; read on with substr() or read_session.";
        }
        Ok(page.finish(&footer))
    }
}
