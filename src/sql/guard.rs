//! Holds a query to reading, within bounds.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::time::Instant;

use anyhow::{Result, ensure};
use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;

pub const ONLY_SELECT: &str = "only reading is allowed; send one SELECT over the views";

/// Functions that load code or hand out pointers.
const DENIED_FUNCTIONS: &[&str] = &["load_extension", "fts3_tokenizer"];

/// The longest value that a query can make, in bytes.
const LONGEST_VALUE: i32 = 64 << 20;

/// How many of SQLite's steps pass between two looks at the clock.
const STEPS: i32 = 200;

/// Checks the query without running it, and tells which tables it reads.
pub fn tables_read(db: &mut Connection, query: &str) -> Result<BTreeSet<String>> {
    let (sender, tables) = mpsc::channel();
    db.authorizer(Some(move |context: AuthContext| {
        if let AuthAction::Read { table_name, .. } = context.action {
            // The receiver outlives the authorizer.
            let _ = sender.send(table_name.to_ascii_lowercase());
        }
        judge(context)
    }))?;
    let statement = db.prepare(query)?;
    ensure!(statement.readonly() && statement.column_count() > 0, ONLY_SELECT);
    ensure!(statement.parameter_count() == 0, "the query has parameters; write their values into it");
    drop(statement);
    db.authorizer(None::<fn(AuthContext) -> Authorization>)?;
    Ok(tables.try_iter().collect())
}

pub fn restrict(db: &mut Connection, deadline: Instant) -> Result<()> {
    db.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)?;
    db.authorizer(Some(judge))?;
    Ok(db.progress_handler(STEPS, Some(move || Instant::now() >= deadline))?)
}

fn judge(context: AuthContext) -> Authorization {
    let is_allowed = match context.action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive => true,
        AuthAction::Function { function_name } => !DENIED_FUNCTIONS.contains(&function_name),
        AuthAction::Pragma { pragma_name, .. } => pragma_name.eq_ignore_ascii_case("table_info"),
        _ => false,
    };
    if is_allowed { Authorization::Allow } else { Authorization::Deny }
}
