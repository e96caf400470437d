//! What the extractor found in one session, and how it is stored.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use rusqlite::{Connection, params};
use schema::{Author, Detail, EventKind, Time, TodoState};
use serde::{Deserialize, Serialize};

/// A message's position in its session, and a number among that message's facts.
pub type FactKey = (u32, u32);

/// The log-odds, in tenths, that a sentence is what it is scored for.
pub type Score = i32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    /// The message that `text` quotes.
    pub message: i64,
    pub at: Time,
    pub author: Author,
    pub text: String,
    pub detail: Detail,
    pub evidence: Evidence,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Evidence {
    Command,
    FileChange,
    Commit,
    /// The text is the command that ran the tests.
    TestResult,
    /// The text is the name of the first test that failed in a run.
    Failure,
    /// An item of a todo list, when it first appears and whenever its state changes in a way that matters.
    Todo(TodoState),
    /// The start of a turn.
    Prompt(Asks),
    /// The end of a turn. The text is how the agent's last message began.
    Reply {
        /// Whether the turn called any tool.
        worked: bool,
        claims_done: bool,
    },
    /// What the agent last said it was about to do, in a turn that has not ended.
    Step,
    /// The title of a plan that was not turned down.
    Plan,
    /// A person's standing instruction.
    Rule,
    Sentence(Sentence),
}

/// What a prompt asks for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Asks {
    /// A change, in so many words.
    Task,
    /// An explanation or a review.
    Answer,
    /// A commit, a push or a pull request.
    Chore,
    /// That earlier work go on.
    Continuation,
    /// Nothing of its own: it greets, thanks or agrees.
    Nothing,
    Unclear,
}

/// Prose that may turn out to be a decision, open work or a discovery, once the rest of its session is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sentence {
    pub decision: Score,
    pub open: Score,
    pub discovery: Score,
    /// What it would be as open work.
    pub work: EventKind,
    /// Where the sentence itself is in the fact's text, which may quote its neighbours too.
    pub gist: Range<usize>,
    /// The number of its line in the message.
    pub line: u32,
    /// Whether a commit would settle it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaits_commit: bool,
}

impl Evidence {
    /// The `kind` column.
    fn name(&self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::FileChange => "file_change",
            Self::Commit => "commit",
            Self::TestResult => "test_result",
            Self::Failure => "failure",
            Self::Todo(_) => "todo",
            Self::Prompt(_) => "prompt",
            Self::Reply { .. } => "reply",
            Self::Step => "step",
            Self::Plan => "plan",
            Self::Rule => "rule",
            Self::Sentence(_) => "sentence",
        }
    }
}

/// Changes to a session's facts. A later message can amend or withdraw what an earlier one seemed to say.
#[derive(Default)]
pub struct Facts(BTreeMap<FactKey, Change>);

enum Change {
    /// A fact that has not been written yet.
    New(Fact),
    Amended(Fact),
    Withdrawn,
}

impl Facts {
    /// Adds a fact of the message at `position`.
    pub fn add(&mut self, position: u32, fact: Fact) -> FactKey {
        let last = self.0.range((position, 0)..=(position, u32::MAX)).next_back();
        let key = (position, last.map_or(0, |((_, slot), _)| slot + 1));
        self.0.insert(key, Change::New(fact));
        key
    }

    pub fn amend(&mut self, key: FactKey, fact: Fact) {
        match self.0.get_mut(&key) {
            Some(Change::New(unwritten)) => *unwritten = fact,
            _ => drop(self.0.insert(key, Change::Amended(fact))),
        }
    }

    pub fn withdraw(&mut self, key: FactKey) {
        if !matches!(self.0.remove(&key), Some(Change::New(_))) {
            self.0.insert(key, Change::Withdrawn);
        }
    }

    pub fn write(self, db: &Connection, thread: i64) -> Result<()> {
        let mut insert = db.prepare_cached("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        let mut delete = db.prepare_cached("DELETE FROM facts WHERE thread = ? AND position = ? AND slot = ?")?;
        for ((position, slot), change) in self.0 {
            let (Change::New(fact) | Change::Amended(fact)) = change else {
                delete.execute((thread, position, slot))?;
                continue;
            };
            let Fact { message, at, author, text, detail, evidence } = fact;
            let detail = (detail != Detail::default()).then(|| serde_json::to_string(&detail)).transpose()?;
            let (kind, evidence) = (evidence.name(), serde_json::to_string(&evidence)?);
            insert.execute(params![thread, position, slot, kind, message, at, author, text, detail, evidence])?;
        }
        Ok(())
    }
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
        Wanted::Lasting => "kind IN ('rule', 'todo', 'commit')",
    };
    let index = if wanted == Wanted::Lasting { "INDEXED BY facts_lasting" } else { "" };
    let mut query = db.prepare_cached(&format!(
        "SELECT position, message, at, author, text, detail, evidence FROM facts {index}
         WHERE thread = ? AND {condition} ORDER BY position, slot"
    ))?;
    let rows = query.query_and_then([thread], |row| {
        let detail = row.get_ref(5)?.as_str_or_null()?.map(serde_json::from_str).transpose()?;
        let fact = Fact {
            message: row.get(1)?,
            at: row.get(2)?,
            author: row.get(3)?,
            text: row.get(4)?,
            detail: detail.unwrap_or_default(),
            evidence: serde_json::from_str(row.get_ref(6)?.as_str()?)?,
        };
        Ok((row.get(0)?, fact))
    });
    rows?.collect()
}
