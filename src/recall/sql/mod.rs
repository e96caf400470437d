//! Read-only SQL over documented views.
//!
//! A query never runs on the archive. It runs on a database in memory, into which the views that it reads are copied,
//! for the chosen project alone. So no SQL, however it names things, can reach raw records or another project.

mod fill;
mod guard;
mod matching;
mod texts;

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, Statement};
use serde::Serialize;
use serde_json::Value;

use crate::base::error::{Error, Result, ensure};
use crate::base::text;
use crate::store::archive::Archive;
use crate::store::catalog::Catalog;
use crate::store::project::Project;

/// The longest query, in bytes.
pub const LONGEST_QUERY: usize = 100_000;

/// The views and their columns, for help texts. A test checks this against `views.sql`.
pub const VIEWS: &str = "\
sessions(id,tool,native_id,parent,relation,project,cwd,branch,title,started_at,updated_at,messages,prompts,source,partial,machine)
messages(id,session,position,kind,text,at,tool,call,action,exit_code,rewound)
search_index(message,session,kind,text,at,rank,search_index)
events(id,kind,text,status,cause,origin,author,tool,project,session,message,at,path,change,exit_code,outcome,passed,failed,failing,question,branch,commit_hash,uncommitted)
todos(id,kind,text,status,cause,origin,author,tool,project,session,message,at)
files(id,path,change,tool,project,session,message,at)
checkpoints(id,text,branch,commit_hash,uncommitted,origin,author,tool,project,session,message,at)
usage(session,subagent,tool,project,at,model,input,output,cache_read,cache_write,cost)";

pub struct Request<'a> {
    pub query: &'a str,
    /// The one project that the views hold; `None` for all.
    pub project: Option<&'a Project>,
    /// The most rows of the answer.
    pub rows: usize,
    /// The length in characters at which a text in the answer is truncated.
    pub longest_value: usize,
    /// How long the query may run, once the views are filled.
    pub time: Duration,
    /// Set from another thread to stop the query.
    pub cancelled: Arc<AtomicBool>,
}

#[derive(Serialize)]
pub struct Answer {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    /// Whether the limit left rows out.
    pub more: bool,
}

/// Takes the archive by value, because functions registered with SQLite must own what they read from.
pub fn run(archive: Archive, catalog: &Catalog, request: &Request) -> Result<Answer> {
    let query = text::without_bom(request.query);
    ensure!(query.len() <= LONGEST_QUERY, "the query is over {LONGEST_QUERY} bytes; shorten it");
    let scope = fill::Scope::new(&archive, catalog, request.project)?;
    let (archive, hits) = (Arc::new(Mutex::new(archive)), Arc::new(Mutex::new(HashMap::new())));

    let mut db = Connection::open_in_memory()?;
    texts::define(&db, archive.clone(), scope.sessions.iter().map(|session| session.number).collect())?;
    matching::define(&db, hits.clone())?;
    db.execute_batch(include_str!("views.sql"))?;

    let inspection = guard::inspect(&mut db, query).map_err(|error| explain(error, request))?;
    ensure!(inspection.only_reads, invalid: "query", "{}", guard::ONLY_SELECT);
    ensure!(!inspection.has_parameters, invalid: "query", "the query has parameters; write their values into it");
    let transaction = db.transaction()?;
    for (table, readers) in &inspection.tables {
        let archive = archive.lock().expect("no function has run yet");
        match table.as_str() {
            "sessions" => fill::sessions(&transaction, &archive, &scope)?,
            "_messages" => fill::messages(&transaction, &archive, &scope)?,
            "events" => fill::events(&transaction, &archive, &scope, readers)?,
            "usage" => fill::usage(&transaction, &archive, &scope)?,
            "_hits" => *hits.lock().expect("nor here") = matching::fill(&transaction, &archive, &scope, query)?,
            _ => {}
        }
    }
    // SQLite indexes a join by itself, but would scan a whole table for each row of a correlated subquery.
    if inspection.selects > 1 {
        transaction.execute_batch(include_str!("indexes.sql"))?;
    }
    transaction.commit()?;

    guard::restrict(&mut db, Instant::now() + request.time, request.cancelled.clone())?;
    answer(&mut db.prepare(query)?, request).map_err(|error| explain(error, request))
}

fn answer(statement: &mut Statement, request: &Request) -> rusqlite::Result<Answer> {
    let columns: Vec<_> = statement.column_names().map(str::to_owned).collect();
    let (mut cursor, mut rows) = (statement.raw_query(), Vec::new());
    while let Some(row) = cursor.next()? {
        if rows.len() == request.rows {
            return Ok(Answer { columns, rows, more: true });
        }
        let values = (0..columns.len()).map(|n| Ok(json(row.get_ref(n)?, request.longest_value)));
        rows.push(values.collect::<rusqlite::Result<_>>()?);
    }
    Ok(Answer { columns, rows, more: false })
}

fn json(value: ValueRef, longest: usize) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => text::clip(&String::from_utf8_lossy(bytes), longest).into(),
    }
}

/// A value as a cell of a table.
pub fn show(value: &Value) -> String {
    value.as_str().map_or_else(|| if value.is_null() { "NULL".to_owned() } else { value.to_string() }, str::to_owned)
}

/// Turns an SQLite error into one that says how to fix the query.
fn explain(error: rusqlite::Error, request: &Request) -> Error {
    let (code, message) = match error {
        rusqlite::Error::MultipleStatement => {
            return Error::invalid("query", "there are several statements; send one SELECT");
        }
        rusqlite::Error::SqlInputError { error, msg, .. } => (Some(error.code), msg),
        other => (other.sqlite_error_code(), other.to_string()),
    };
    let explained = match code {
        Some(ErrorCode::OperationInterrupted) => {
            let seconds = request.time.as_secs_f32();
            format!(
                "the query was stopped after {seconds} s; narrow it, or find words with search_index MATCH, not LIKE"
            )
        }
        Some(ErrorCode::AuthorizationForStatementDenied) => guard::ONLY_SELECT.to_owned(),
        // SQLite has one code for all mistakes in a statement, so every such error gets the same help.
        _ => format!("{message}; {}, in SQLite's dialect. The views are:\n{VIEWS}", guard::ONLY_SELECT),
    };
    Error::invalid("query", explained)
}
