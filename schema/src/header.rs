//! What a session's logs say about the session as a whole.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Time;

named_enum! {
    /// How a log takes part in its session.
    Role {
        Transcript = "transcript",
        Snapshot = "snapshot",
        Export = "export",
        PlainText = "plain_text",
        Prompts = "prompts",
        Supplement = "supplement",
        Attachment = "attachment",
    }
}

impl Role {
    /// Whether the log is a copy of the conversation. A session is derived from its logs of the first such role
    /// that it has, in the order of declaration:
    ///
    /// - a `Transcript` grows by lines, and is parsed from where the last sync stopped;
    /// - a `Snapshot` is parsed whole, as are its lesser kin `Export` and `PlainText`;
    /// - `Prompts` are the session's lines of a prompt history, which make a partial session.
    ///
    /// Every `Supplement` (a title, a plan) is parsed whole after those. An `Attachment` is only kept, and read
    /// where a message names it.
    pub fn is_conversation(self) -> bool {
        self <= Self::Prompts
    }
}

named_enum! {
    /// How a session came from its parent.
    Relation {
        Fork = "fork",
        Subagent = "subagent",
        ApprovalReview = "approval_review",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TitleSource {
    Tool,
    Person,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    /// The id that the tool shows, where that differs from the key that the logs are filed under.
    pub native_id: Option<String>,
    /// The folder in which the session started.
    pub cwd: Option<String>,
    pub branch: Option<String>,
    /// The URL of the repository's remote.
    pub remote: Option<String>,
    pub title: Option<(TitleSource, String)>,
    /// Set on a fork, a subagent or a review, even where the parent is unknown.
    pub relation: Option<Relation>,
    /// The key of the session that this one came from.
    pub parent: Option<String>,
    /// For a fork that holds no copy: it shares its parent's messages with a lower ordinal.
    pub shares_before: Option<i64>,
    /// Native ids that a copy of this history would hold too, such as that of the first reply. Sessions with a mark
    /// in common are kin (a session's own key is one too), and a message that kin share is found once.
    pub marks: Vec<String>,
    /// Prompts that this session gave to subagents which do not name their parent, as hashes.
    pub delegated: Vec<String>,
    /// The hash of the first prompt, where a subagent's log looks like a person's session.
    pub opening: Option<String>,
    /// Native ids of the latest records, by which another session's log may give this one a title.
    pub leaves: Vec<String>,
    /// The titles that this log gives, each to the session with that leaf.
    pub leaf_titles: BTreeMap<String, String>,
    /// When the session began, for messages that carry no time.
    pub started_at: Option<Time>,
}

impl Header {
    /// A later title replaces an earlier one, except that a tool's never replaces a person's.
    pub fn set_title(&mut self, source: TitleSource, title: &str) {
        if !title.trim().is_empty() && self.title.as_ref().is_none_or(|(current, _)| *current <= source) {
            self.title = Some((source, title.trim().to_owned()));
        }
    }

    /// The first folder named is the session's; later ones follow the shell's `cd`.
    pub fn start_in(&mut self, cwd: &str) {
        if self.cwd.is_none() && !cwd.is_empty() {
            self.cwd = Some(cwd.to_owned());
        }
    }

    /// The last branch named is the session's, as that is where its work ended up.
    pub fn set_branch(&mut self, branch: &str) {
        if !branch.is_empty() && branch != "HEAD" && self.branch.as_deref() != Some(branch) {
            self.branch = Some(branch.to_owned());
        }
    }

    pub fn set_parent(&mut self, relation: Relation, parent: &str) {
        self.relation = Some(relation);
        self.parent = Some(parent.to_owned());
    }

    pub fn mark(&mut self, mark: &str) {
        if !self.marks.iter().any(|known| known == mark) {
            self.marks.push(mark.to_owned());
        }
    }
}
