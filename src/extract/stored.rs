//! Facts as rows of the archive. They are many, so a row repeats nothing.

use anyhow::{Result, bail};
use rusqlite::{Connection, params};
use schema::Detail;
use serde_json::{from_str, to_string};

use super::facts::{Evidence, Fact, FactKey, Sentence};

pub fn put(db: &Connection, thread: i64, (position, slot): FactKey, fact: &Fact) -> Result<()> {
    let Fact { message, at, author, text, detail, evidence } = fact;
    let detail = (*detail != Detail::default()).then(|| to_string(detail)).transpose()?;
    let (kind, evidence) = encode(evidence)?;
    let mut insert = db.prepare_cached("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    insert.execute(params![thread, position, slot, kind, message, at, author, text, detail, evidence])?;
    Ok(())
}

pub fn delete(db: &Connection, thread: i64, (position, slot): FactKey) -> Result<()> {
    db.prepare_cached("DELETE FROM facts WHERE thread = ? AND position = ? AND slot = ?")?
        .execute((thread, position, slot))?;
    Ok(())
}

/// Which of a session's facts to read.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    /// Commands are most of the facts, and no status depends on them.
    WithoutCommands,
    /// Commands, changed files, commits and test results.
    Actions,
    /// Rules, todo lists and commits: what still counts of an old session.
    Lasting,
}

/// A session's facts in order, each with the position of the message that gave rise to it.
pub fn read(db: &Connection, thread: i64, wanted: Wanted) -> Result<Vec<(u32, Fact)>> {
    let condition = match wanted {
        Wanted::All => "1",
        Wanted::WithoutCommands => "kind <> 'command'",
        Wanted::Actions => "kind IN ('command', 'file_change', 'commit', 'test_result')",
        Wanted::Lasting => "(kind = 'rule' OR kind = 'todo' OR kind = 'commit')",
    };
    let index = if wanted == Wanted::Lasting { "INDEXED BY facts_lasting" } else { "" };
    let mut query = db.prepare_cached(&format!(
        "SELECT position, message, at, author, text, detail, kind, evidence FROM facts {index}
         WHERE thread = ? AND {condition} ORDER BY position, slot"
    ))?;
    let rows = query.query_and_then([thread], |row| {
        let detail = row.get_ref(5)?.as_str_or_null()?.map(from_str).transpose()?;
        let fact = Fact {
            message: row.get(1)?,
            at: row.get(2)?,
            author: row.get(3)?,
            text: row.get(4)?,
            detail: detail.unwrap_or_default(),
            evidence: decode(row.get_ref(6)?.as_str()?, row.get_ref(7)?.as_str_or_null()?.unwrap_or_default())?,
        };
        Ok((row.get(0)?, fact))
    });
    rows?.collect()
}

/// The `kind` and `evidence` columns.
fn encode(evidence: &Evidence) -> Result<(&'static str, Option<String>)> {
    Ok(match evidence {
        Evidence::Command => ("command", None),
        Evidence::FileChange => ("file_change", None),
        Evidence::Commit => ("commit", None),
        Evidence::TestResult => ("test_result", None),
        Evidence::Failure => ("failure", None),
        Evidence::Step => ("step", None),
        Evidence::Plan => ("plan", None),
        Evidence::Rule => ("rule", None),
        Evidence::Todo(state) => ("todo", Some(to_string(state)?)),
        Evidence::Prompt(asks) => ("prompt", Some(to_string(asks)?)),
        Evidence::Reply { worked, claims_done } => ("reply", Some(to_string(&(worked, claims_done))?)),
        Evidence::Sentence(Sentence { decision, open, discovery, work, gist, line, awaits_commit, is_finding }) => {
            let flags = u8::from(*awaits_commit) | u8::from(*is_finding) << 1;
            let fields = (decision, open, discovery, work, gist.start, gist.end, line, flags);
            ("sentence", Some(to_string(&fields)?))
        }
    })
}

fn decode(kind: &str, json: &str) -> Result<Evidence> {
    Ok(match kind {
        "command" => Evidence::Command,
        "file_change" => Evidence::FileChange,
        "commit" => Evidence::Commit,
        "test_result" => Evidence::TestResult,
        "failure" => Evidence::Failure,
        "step" => Evidence::Step,
        "plan" => Evidence::Plan,
        "rule" => Evidence::Rule,
        "todo" => Evidence::Todo(from_str(json)?),
        "prompt" => Evidence::Prompt(from_str(json)?),
        "reply" => from_str(json).map(|(worked, claims_done)| Evidence::Reply { worked, claims_done })?,
        "sentence" => {
            let (decision, open, discovery, work, start, end, line, flags): (_, _, _, _, _, _, _, u8) = from_str(json)?;
            let (gist, awaits_commit, is_finding) = (start..end, flags & 1 != 0, flags & 2 != 0);
            Evidence::Sentence(Sentence { decision, open, discovery, work, gist, line, awaits_commit, is_finding })
        }
        _ => bail!("the archive holds an unknown fact, {kind:?}; run `session-memory reindex`"),
    })
}
