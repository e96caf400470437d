//! What the extractor found in one session.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use rusqlite::Connection;
use schema::{Author, Detail, EventKind, Time, TodoState};
use serde::{Deserialize, Serialize};

use super::stored;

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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sentence {
    pub decision: Score,
    pub open: Score,
    pub discovery: Score,
    /// What it would be as open work, if its words mark it as any.
    pub work: Option<EventKind>,
    /// Where the sentence itself is in the fact's text, which may quote its neighbours too.
    pub gist: Range<usize>,
    /// The number of its line in the message.
    pub line: u32,
    /// Whether a commit would settle it.
    pub awaits_commit: bool,
    /// Whether it begins a finding of a review.
    pub is_finding: bool,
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
        self.0.into_iter().try_for_each(|(key, change)| match change {
            Change::New(fact) | Change::Amended(fact) => stored::put(db, thread, key, &fact),
            Change::Withdrawn => stored::delete(db, thread, key),
        })
    }
}
