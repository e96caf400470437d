//! One message as a parser reads it, with what it does in terms that name no tool.

use serde::{Deserialize, Serialize};

use crate::Time;

named_enum! {
    /// Who or what a message came from.
    Kind {
        User = "user",
        Assistant = "assistant",
        Reasoning = "reasoning",
        ToolCall = "tool_call",
        ToolResult = "tool_result",
        Summary = "summary",
        Injected = "injected",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ParsedMessage {
    /// Unique in its session, and the same after the log is rewritten. The message's id is its hash.
    pub key: String,
    pub kind: Kind,
    pub text: String,
    /// Where this is unknown, the previous message's time stands in, or else the log's.
    pub at: Option<Time>,
    /// The native id that a tool call and its result share.
    pub call: Option<String>,
    /// The native name of the tool that was called.
    pub tool: Option<String>,
    pub actions: Vec<Action>,
    /// The subagent that this belongs to, where its messages sit inline in the parent's log.
    pub subagent: Option<String>,
    /// The attachment that holds the whole text; `text` is used if the attachment is missing.
    pub side_file: Option<String>,
    /// The record's number, for a fork that names the point at which it left this session.
    pub ordinal: Option<i64>,
    /// Whether the person took back the turn that this is part of.
    pub rewound: bool,
}

impl ParsedMessage {
    pub fn new(key: impl Into<String>, kind: Kind, text: impl Into<String>, at: Option<Time>) -> Self {
        Self {
            key: key.into(),
            kind,
            text: text.into(),
            at,
            call: None,
            tool: None,
            actions: Vec::new(),
            subagent: None,
            side_file: None,
            ordinal: None,
            rewound: false,
        }
    }

    pub fn call(call: &str, tool: &str, text: impl Into<String>, at: Option<Time>) -> Self {
        let message = Self::new(format!("call:{call}"), Kind::ToolCall, text, at);
        Self { call: Some(call.to_owned()), tool: Some(tool.to_owned()), ..message }
    }

    pub fn result(call: &str, text: impl Into<String>, at: Option<Time>) -> Self {
        Self { call: Some(call.to_owned()), ..Self::new(format!("result:{call}"), Kind::ToolResult, text, at) }
    }

    pub fn with(mut self, actions: impl IntoIterator<Item = Action>) -> Self {
        self.actions.extend(actions);
        self
    }
}

/// What a message does. An action sits on the call where the arguments tell it, else on the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// Runs a shell command.
    Run(String),
    /// On a result: more of the command's output may come, under this handle. With `Exit`, the command has ended but
    /// its output is yet to be read.
    Running(String),
    /// On a call, or on a notice that stands as a result: concerns the background command with this handle.
    Poll(String),
    /// On a result: the command's exit code.
    Exit(i32),
    /// Changes a file, unless the call's result is `Failed` or `Rejected`.
    Edit { path: String, change: Change },
    /// Replaces the todo list.
    SetTodos(Vec<Todo>),
    /// Adds or updates items, matched by id. An empty text leaves an item's text as it was.
    MergeTodos(Vec<Todo>),
    /// The message's text is a plan. On a call, a result that is not `Failed` or `Rejected` approves it.
    Plan,
    /// On a call: puts a question to the person.
    Ask,
    /// On a result: the person's answer to a question.
    Answer { question: String, answer: String },
    /// On a result: the call did not do what it was asked to.
    Failed,
    /// On a result: the person refused the call, with their reason where they gave one.
    Rejected(Option<String>),
    /// The message's text is a file that the tool keeps with the session, under this name.
    Artifact(String),
}

named_enum! {
    /// What an edit did to its file.
    Change {
        Created = "created",
        Changed = "changed",
        Removed = "removed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Todo {
    pub id: Option<String>,
    pub text: String,
    pub state: TodoState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TodoState {
    Pending,
    InProgress,
    Blocked,
    Done,
    Cancelled,
}
