//! Something worth remembering: derived from a message, or recorded by an agent or a person.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Change, Time};

named_enum! {
    /// What an event is about.
    EventKind {
        Goal = "goal",
        Decision = "decision",
        Rule = "rule",
        Discovery = "discovery",
        Todo = "todo",
        Bug = "bug",
        Blocker = "blocker",
        NextAction = "next_action",
        Checkpoint = "checkpoint",
        Commit = "commit",
        FileChange = "file_change",
        Command = "command",
        TestResult = "test_result",
    }
}

impl EventKind {
    /// Whether events of this kind are open until something closes them.
    pub fn is_work(self) -> bool {
        matches!(self, Self::Todo | Self::Bug | Self::Blocker | Self::NextAction)
    }
}

named_enum! {
    /// Where an event stands now.
    Status {
        Open = "open",
        // A goal, decision or rule that still holds. Work that is still to be done is `Open`.
        Current = "current",
        // A goal that has seen no progress for days while the project moved on.
        Stalled = "stalled",
        Done = "done",
        Superseded = "superseded",
    }
}

named_enum! {
    /// Whether an event was derived from a log or recorded on purpose.
    Origin {
        Derived = "derived",
        Recorded = "recorded",
    }
}

named_enum! {
    /// Whose words an event holds.
    Author {
        Person = "person",
        Agent = "agent",
        Tool = "tool",
    }
}

named_enum! {
    /// How a test run ended.
    Outcome {
        Pass = "pass",
        Fail = "fail",
    }
}

// Below, "a record" is an event that was recorded on purpose, and "a context" is the briefing that an agent is served.
// `caveats` are warnings that the event is out of date; those that need a look at git are added only in a context.
/// The fields that only some kinds of event have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Detail {
    /// The changed file, absolute or relative to the session's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed: Option<u32>,
    /// The names of the tests that failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failing: Vec<String>,
    /// Why a decision was taken, where its sentence says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The option that a decision turned down.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejected: Option<String>,
    /// The question or proposal that a person's short answer refers to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// For a report of what a turn changed: the id of the turn's prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    /// For such a report: the request or the subject of its commit, where that tells more than the report does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// Whether only a person can lift a blocker.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_person: bool,
    /// The hash of a commit, or of the one checked out at a checkpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The files with uncommitted changes at a checkpoint.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uncommitted: Vec<String>,
    /// The address of the pull request that a command opened, or that a goal led to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The memory file in which a person wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Whether it rests on a reading of prose, and not on a log's structure or on a record.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub guessed: bool,
    /// Whether a model of the user's chose it, with `curate`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub curated: bool,
    /// In a context: in how many sessions the person gave this instruction, if in several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<u32>,
    /// In a context: the other branch or worktree that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elsewhere: Option<String>,
    /// What has happened since, which its words cannot know. A context adds those that take the repository to tell.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Event {
    pub id: String,
    pub kind: EventKind,
    pub text: String,
    pub status: Option<Status>,
    /// Why the status changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    pub origin: Origin,
    pub author: Author,
    /// The tool in which it was said or recorded.
    pub tool: Option<String>,
    pub session: Option<String>,
    pub message: Option<String>,
    pub at: Time,
    #[serde(flatten)]
    pub detail: Detail,
}

impl Event {
    /// Whether it is an edit of a turn that the person took back. It is history, but no part of the work.
    pub fn is_rewound_edit(&self) -> bool {
        self.kind == EventKind::FileChange && self.status == Some(Status::Superseded)
    }
}
