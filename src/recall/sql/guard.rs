//! Restricts a query to reading, and limits its time and the size of its values.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;

use crate::base::error::Result;

pub const ONLY_SELECT: &str = "only reading is allowed; send one SELECT over the views";

/// Functions that load code or hand out pointers.
const DENIED_FUNCTIONS: &[&str] = &["load_extension", "fts3_tokenizer"];

/// The longest value that a query can make, in bytes.
const LONGEST_VALUE: i32 = 64 << 20;

/// How many SQLite VM steps run between two checks of the deadline.
const STEPS: i32 = 200;

/// What a query does, as reported by SQLite's authorizer while it compiles the query.
#[derive(Default)]
pub struct Inspection {
    /// The tables that it reads, each with the views through which it does; `None` for none.
    pub tables: BTreeMap<String, BTreeSet<Option<String>>>,
    /// How many SELECTs the query has, apart from those inside the views.
    pub selects: usize,
    pub only_reads: bool,
    pub has_parameters: bool,
}

/// Compiles the query without running it.
pub fn inspect(db: &mut Connection, query: &str) -> rusqlite::Result<Inspection> {
    let found = Arc::new(Mutex::new(Inspection::default()));
    let shared = found.clone();
    db.authorizer(Some(move |context: AuthContext| {
        let mut found = shared.lock().unwrap_or_else(PoisonError::into_inner);
        match context.action {
            AuthAction::Read { table_name, .. } => {
                let readers = found.tables.entry(table_name.to_ascii_lowercase()).or_default();
                readers.insert(context.accessor.map(str::to_owned));
            }
            AuthAction::Select => found.selects += usize::from(context.accessor.is_none()),
            _ => {}
        }
        judge(context)
    }))?;
    let statement = db.prepare(query)?;
    let (only_reads, has_parameters) =
        (statement.readonly() && statement.column_count() > 0, statement.parameter_count() > 0);
    drop(statement);
    db.authorizer(None::<fn(AuthContext) -> Authorization>)?;
    let found = std::mem::take(&mut *found.lock().unwrap_or_else(PoisonError::into_inner));
    Ok(Inspection { only_reads, has_parameters, ..found })
}

/// Restricts all later statements to reading, and stops them at the deadline or once `cancelled` is set.
pub fn restrict(db: &mut Connection, deadline: Instant, cancelled: Arc<AtomicBool>) -> Result<()> {
    db.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)?;
    db.authorizer(Some(judge))?;
    Ok(db.progress_handler(STEPS, Some(move || cancelled.load(Ordering::Relaxed) || Instant::now() >= deadline))?)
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
