//! What the extractor found in one session.

use std::collections::BTreeMap;

use schema::{Author, Detail, EventKind, Time, TodoState};
use serde::{Deserialize, Serialize};

/// A message's position in its session, and a number among that message's facts.
pub type FactKey = (u32, u32);

/// Points for the cues that a statement shows. With `LIKELY` or more it becomes an event, and with less only a note.
pub type Score = i32;
pub const LIKELY: Score = 5;

/// The score of what rests on structure, or was recorded, and not on a reading of prose.
pub const SURE: Score = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    /// The message that `text` quotes.
    pub message: schema::MessageId,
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
    /// An edit in a turn that the person took back. Some tools leave it in the file.
    RewoundChange,
    Commit,
    /// The text is the address of a pull request that was opened.
    PullRequest,
    /// The text is the command that ran the tests.
    TestResult,
    /// The text is the name of the first test that failed in a run.
    Failure,
    /// An item of a todo list, when it first appears and whenever its state changes in a way that matters.
    Todo(TodoState),
    /// The start of a turn.
    Prompt(Asks),
    /// The end of a turn. The text is how the agent's closing reply began.
    Reply {
        /// Whether the turn called any tool.
        worked: bool,
        claims_done: bool,
    },
    /// What the agent last said it was about to do, in a turn that has not ended.
    Step,
    /// The title of a plan that was not turned down.
    Plan,
    Statement(Statement),
}

/// What a prompt asks for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Asks {
    /// A change, asked for explicitly.
    Task,
    /// That the findings of a review be fixed.
    Fixes,
    /// That the last change be taken back.
    Undo,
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

/// Words that seem to state a rule, a decision, a discovery or open work.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub kind: EventKind,
    pub score: Score,
    pub form: Form,
}

/// How a statement was made, which tells what can end it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    Plain,
    /// The person answered a question, or labelled their words as a TODO.
    Explicit,
    /// The person picked one of the agent's options, or agreed to its proposal.
    Picked,
    /// The person adds it to a go-ahead, as in "yes, and commit as you go".
    InPassing,
    /// The person takes something back.
    Reversal,
    /// The agent said it in the middle of a turn.
    Narration,
    /// It is part of a plan.
    Planned,
    /// It sums up a reply that reports changes, or a plan.
    Report,
    PlanReport,
    /// The first line of a review's finding.
    Finding,
    /// The agent offers to do it, or asks whether to.
    Offer,
    /// A commit would settle it.
    AwaitsCommit,
    /// It is explicitly put off.
    Deferred,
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

    /// Each changed fact by its key, with `None` for one that was withdrawn.
    pub fn into_changes(self) -> impl Iterator<Item = (FactKey, Option<Fact>)> {
        self.0.into_iter().map(|(key, change)| match change {
            Change::New(fact) | Change::Amended(fact) => (key, Some(fact)),
            Change::Withdrawn => (key, None),
        })
    }
}
