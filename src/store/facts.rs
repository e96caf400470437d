//! Facts as rows of the archive. They are many, so a row repeats nothing.

use rusqlite::{Connection, params};
use schema::{Author, Change, Detail, SessionNumber};
use serde_json::{from_str, to_string};

use super::archive::Archive;
use super::archive::row_id::MessageRowId;
use crate::base::error::Result;
use crate::base::mask::Masked;
use crate::extract::facts::{Evidence, Fact, FactKey, Statement};

const REWOUND: &str = r#""rewound""#;

pub fn write(db: &Connection, session: SessionNumber, facts: crate::extract::Facts) -> Result<()> {
    facts.into_changes().try_for_each(|(key, fact)| match fact {
        Some(fact) => put(db, session, key, &fact),
        None => delete(db, session, key),
    })
}

fn put(db: &Connection, session: SessionNumber, (position, slot): FactKey, fact: &Fact) -> Result<()> {
    let Fact { message, at, author, text, detail, evidence } = fact;
    let detail = (*detail != Detail::default()).then(|| to_string(detail)).transpose()?;
    let (kind, evidence) = encode(evidence, *author)?;
    let mut insert = db.prepare_cached("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    insert.execute(params![session, position, slot, kind, message, at, author, text, detail, evidence])?;
    Ok(())
}

fn delete(db: &Connection, session: SessionNumber, (position, slot): FactKey) -> Result<()> {
    db.prepare_cached("DELETE FROM facts WHERE thread = ? AND position = ? AND slot = ?")?
        .execute((session, position, slot))?;
    Ok(())
}

pub fn remove_all(db: &Connection, session: SessionNumber) -> Result<()> {
    db.prepare_cached("DELETE FROM facts WHERE thread = ?")?.execute([session])?;
    Ok(())
}

pub fn clear(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("DELETE FROM facts")?)
}

/// The path of every changed file, each with its session.
pub fn changed_files(db: &Connection) -> Result<Vec<(SessionNumber, String)>> {
    let mut query = db.prepare("SELECT DISTINCT thread, text FROM facts WHERE kind = 'file_change'")?;
    Ok(query.query_map([], |row| Ok((row.get("thread")?, row.get("text")?)))?.collect::<Result<_, _>>()?)
}

/// The files that one call changed, each with how.
pub fn changed_by(archive: &Archive, call: MessageRowId) -> Result<Vec<(Masked, Option<Change>)>> {
    let masker = archive.row_masker()?;
    let mut query = archive.db.prepare_cached(
        "SELECT text, detail ->> 'change' AS change FROM facts
         WHERE thread = ? AND position = ? AND kind = 'file_change' ORDER BY slot",
    )?;
    let rows = query.query_map((call.session(), call.position()), |row| {
        Ok((masker.excerpt(row.get("text")?), row.get("change")?))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// The sessions with a fact that quotes a message whose id starts with these `bits` bits.
pub fn sessions_quoting(db: &Connection, start: i64, bits: usize) -> Result<Vec<SessionNumber>> {
    let mut query =
        db.prepare("SELECT DISTINCT thread FROM facts WHERE (message >> (64 - ?1)) & ((1 << ?1) - 1) = ?2")?;
    Ok(query.query_map((bits, start), |row| row.get("thread"))?.collect::<Result<_, _>>()?)
}

/// Which of a session's facts to read.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    /// Commands are most of the facts, and no status depends on them.
    WithoutCommands,
    /// Commands, changed files, commits and test results.
    Actions,
    Prompts,
    /// The person's statements, todo lists and commits: what still counts of an old session.
    Lasting,
}

/// A session's facts in order, each with the position of the message that gave rise to it. Rows that older rules wrote
/// in another form are skipped, until the session is derived again.
pub fn read(archive: &Archive, session: SessionNumber, wanted: Wanted) -> Result<Vec<(u32, Fact)>> {
    let condition = match wanted {
        Wanted::All => "1",
        Wanted::WithoutCommands => "kind <> 'command'",
        Wanted::Actions => "kind IN ('command', 'file_change', 'commit', 'test_result')",
        Wanted::Prompts => "kind = 'prompt'",
        Wanted::Lasting => "(kind = 'rule' OR kind = 'todo' OR kind = 'commit')",
    };
    let index = if wanted == Wanted::Lasting { "INDEXED BY facts_lasting" } else { "" };
    let masker = archive.row_masker()?;
    let mut query = archive.db.prepare_cached(&format!(
        "SELECT position, message, at, author, text, detail, kind, evidence FROM facts {index}
         WHERE thread = ? AND {condition} ORDER BY position, slot"
    ))?;
    let (mut rows, mut facts) = (query.query([session])?, Vec::new());
    while let Some(row) = rows.next()? {
        let json = row.get_ref("evidence")?.as_str_or_null()?.unwrap_or_default();
        let Some(evidence) = decode(row.get_ref("kind")?.as_str()?, json) else { continue };
        let mut detail = row.get_ref("detail")?.as_str_or_null()?.map(from_str).transpose()?;
        detail.iter_mut().for_each(|detail| masker.json(detail));
        let fact = Fact {
            message: row.get("message")?,
            at: row.get("at")?,
            author: row.get("author")?,
            text: masker.excerpt(row.get("text")?).into(),
            detail: detail.map(serde_json::from_value).transpose()?.unwrap_or_default(),
            evidence,
        };
        facts.push((row.get("position")?, fact));
    }
    Ok(facts)
}

/// The `kind` and `evidence` columns. Any statement of a person may prove a rule by being repeated, so all have that
/// kind, which `facts_lasting` indexes.
fn encode(evidence: &Evidence, author: Author) -> Result<(&'static str, Option<String>)> {
    Ok(match evidence {
        Evidence::Command => ("command", None),
        Evidence::FileChange => ("file_change", None),
        Evidence::RewoundChange => ("file_change", Some(REWOUND.to_owned())),
        Evidence::Commit => ("commit", None),
        Evidence::PullRequest => ("pull_request", None),
        Evidence::TestResult => ("test_result", None),
        Evidence::Failure => ("failure", None),
        Evidence::Step => ("step", None),
        Evidence::Plan => ("plan", None),
        Evidence::Todo(state) => ("todo", Some(to_string(state)?)),
        Evidence::Prompt(asks) => ("prompt", Some(to_string(asks)?)),
        Evidence::Reply { worked, claims_done } => ("reply", Some(to_string(&(worked, claims_done))?)),
        Evidence::Statement(Statement { kind, score, form }) => {
            (if author == Author::Person { "rule" } else { "statement" }, Some(to_string(&(kind, score, form))?))
        }
    })
}

fn decode(kind: &str, json: &str) -> Option<Evidence> {
    Some(match kind {
        "command" => Evidence::Command,
        "file_change" if json == REWOUND => Evidence::RewoundChange,
        "file_change" => Evidence::FileChange,
        "commit" => Evidence::Commit,
        "pull_request" => Evidence::PullRequest,
        "test_result" => Evidence::TestResult,
        "failure" => Evidence::Failure,
        "step" => Evidence::Step,
        "plan" => Evidence::Plan,
        "todo" => Evidence::Todo(from_str(json).ok()?),
        "prompt" => Evidence::Prompt(from_str(json).ok()?),
        "reply" => from_str(json).map(|(worked, claims_done)| Evidence::Reply { worked, claims_done }).ok()?,
        "rule" | "statement" => {
            from_str(json).map(|(kind, score, form)| Evidence::Statement(Statement { kind, score, form })).ok()?
        }
        _ => return None,
    })
}
