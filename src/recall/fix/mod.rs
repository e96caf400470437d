//! Finds where a pasted error went away: a command printed it, and a later run of that command succeeded without it.

mod runs;
mod signature;

use std::collections::BTreeMap;

use runs::Run;
use schema::{Kind, Time};
use schemars::JsonSchema;
use serde::Serialize;
use signature::Signature;

use super::diff;
use super::filter::Filter;
use super::request::{Quote, Requests};
use crate::base::error::Result;
use crate::base::text;
use crate::extract::QUOTE;
use crate::extract::facts::{Evidence, Fact};
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::catalog::{Catalog, Session, sort_newest_first};
use crate::store::facts::{self, Wanted};
use crate::store::{actions, index};

/// How many of the latest sessions with the error's words are examined.
const MOST_SESSIONS: usize = 30;

/// How many changes are shown, and how many changed lines of each.
const MOST_CHANGES: usize = 6;
const MOST_LINES: usize = 8;
const LONGEST_LINE: usize = 160;

#[derive(Serialize, JsonSchema)]
pub struct Fix {
    /// The id of the session or subagent that holds the messages.
    pub session: String,
    /// The line of the output that holds the error.
    pub error: String,
    /// The words by which the error was recognised.
    #[serde(skip)]
    pub words: String,
    /// The last run that printed the error.
    pub failed: FixRun,
    /// The first run after it that succeeded.
    pub passed: FixRun,
    /// The first edits and commands between the two.
    pub changes: Vec<FixChange>,
    pub more_changes: usize,
    /// What the agent said before the first change.
    pub reason: Option<Quote>,
}

#[derive(Serialize, JsonSchema)]
pub struct FixRun {
    pub command: String,
    /// The id of its output.
    pub message: String,
    pub at: Time,
}

#[derive(Serialize, JsonSchema)]
pub struct FixChange {
    pub message: String,
    /// The file that was edited, or `None` for a command.
    pub path: Option<String>,
    /// The first removed and added lines, or the command line.
    pub text: String,
}

/// The latest fix that changed something, else the latest time that the error went away by itself. `without` is the
/// id of a session to leave out.
pub fn find(
    archive: &Archive,
    catalog: &Catalog,
    pasted: &str,
    filter: &Filter,
    without: Option<&str>,
) -> Result<Option<Fix>> {
    let Some(signature) = Signature::of(pasted) else { return Ok(None) };
    let mut outputs = BTreeMap::<_, Vec<_>>::new();
    for row_id in index::lookup(&archive.db, index::TOOL_INDEX, &signature.words())? {
        outputs
            .entry(row_id.session())
            .or_default()
            .extend((row_id.kind() == Some(Kind::ToolResult)).then_some(row_id));
    }
    outputs.retain(|_, rows| !rows.is_empty());
    let mut sessions = catalog.load(archive, outputs.keys().copied())?;
    sessions.retain(|it| catalog.root_session(it).is_some_and(|top| filter.admits(top) && without != Some(&top.id)));
    sort_newest_first(&mut sessions);
    let (mut finder, mut fixes) =
        (Finder { archive, signature: &signature, requests: Requests::new(archive, catalog) }, Vec::new());
    for session in sessions.into_iter().take(MOST_SESSIONS) {
        fixes.extend(finder.in_session(session, &outputs[&session.number])?);
    }
    // Of equal fixes `max_by_key` takes the last, which is that of the older session, and not of a fork that copied its
    // fix.
    Ok(fixes.into_iter().max_by_key(|fix| (!fix.changes.is_empty(), fix.passed.at)))
}

struct Finder<'a> {
    archive: &'a Archive,
    signature: &'a Signature,
    requests: Requests<'a>,
}

impl Finder<'_> {
    /// `outputs` are the session's tool results that hold the signature's words, in any order.
    fn in_session(&mut self, session: &Session, outputs: &[MessageRowId]) -> Result<Option<Fix>> {
        let facts = facts::read(self.archive, session.number, Wanted::Actions)?;
        let runs = runs::of_session(self.archive, session, &facts)?;
        for (index, failed) in runs.iter().enumerate().rev().filter(|(_, run)| outputs.contains(&run.result)) {
            let output = self.requests.reader.read(failed.result)?;
            let Some(error) = self.signature.line_in(&output.text) else { continue };
            let later = &runs[index + 1..];
            let Some(passed) = later.iter().find(|run| run.succeeded && run.repeats(failed)) else { return Ok(None) };
            let is_between = |position: u32| failed.position < position && position < passed.position;
            let commands = later.iter().filter(|run| run.succeeded).map(|run| (run.position, run.command));
            let edits = facts
                .iter()
                .filter(|(_, fact)| fact.evidence == Evidence::FileChange)
                .map(|(position, fact)| (*position, fact));
            let mut changes: Vec<_> = edits.chain(commands).filter(|(position, _)| is_between(*position)).collect();
            changes.sort_by_key(|(position, fact)| (fact.evidence == Evidence::Command, *position));
            let words = self.signature.words();
            let shown = changes.iter().take(MOST_CHANGES).map(|(position, fact)| self.change(session, *position, fact));
            return Ok(Some(Fix {
                session: session.id.clone(),
                error: text::clip(error, QUOTE),
                words,
                failed: failed.into(),
                passed: passed.into(),
                changes: shown.collect::<Result<_>>()?,
                more_changes: changes.len().saturating_sub(MOST_CHANGES),
                reason: self
                    .requests
                    .reason(session, changes.first().map_or(passed.position, |(position, _)| *position))?,
            }));
        }
        Ok(None)
    }

    fn change(&mut self, session: &Session, position: u32, fact: &Fact) -> Result<FixChange> {
        let message = fact.message.to_string();
        if fact.evidence == Evidence::Command {
            return Ok(FixChange { message, path: None, text: fact.text.clone() });
        }
        let call = self.requests.reader.read(actions::message_at(self.archive, session.number, position)?)?;
        let diff = diff::of_file(&call.text, &fact.text).concat();
        let is_in = |sign: char, line: &str| diff.iter().any(|other| other.strip_prefix(sign) == line.get(1..));
        let changed =
            diff.iter().filter(|line| line.starts_with(['+', '-']) && !(is_in('+', line) && is_in('-', line)));
        let lines: Vec<_> = changed.take(MOST_LINES).map(|line| text::clip(line, LONGEST_LINE)).collect();
        let inside = session.cwd.as_deref().and_then(|cwd| fact.text.strip_prefix(cwd)?.strip_prefix(['/', '\\']));
        Ok(FixChange { message, path: Some(inside.unwrap_or(&fact.text).to_owned()), text: lines.join("\n") })
    }
}

impl From<&Run<'_>> for FixRun {
    fn from(run: &Run) -> Self {
        Self { command: run.command.text.clone(), message: run.result_id.clone(), at: run.ended_at }
    }
}
