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
    /// - a `Snapshot` is parsed whole, as are the less complete `Export` and `PlainText`;
    /// - `Prompts` are the session's lines of a prompt history, which make a partial session.
    ///
    /// Every `Supplement` (a title, a plan) is parsed whole after those. An `Attachment` is only kept, and read
    /// where a message names it.
    pub fn is_conversation(self) -> bool {
        self <= Self::Prompts
    }
}

named_enum! {
    /// How a session came from its parent. `Moved` is the part of a conversation that went on in another folder, and
    /// `Copy` is another tool's import of the parent to which nothing was added.
    Relation {
        Fork = "fork",
        Subagent = "subagent",
        ApprovalReview = "approval_review",
        Moved = "moved",
        Copy = "copy",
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
    /// The folders that the person then moved the session to, in order.
    pub later_folders: Vec<String>,
    /// The folder that the work goes on in, while that is not `cwd`. A transcript's messages go to that folder's session.
    pub moved_to: Option<String>,
    /// The last branch in each folder that `moved_to` has named.
    pub moved_branches: BTreeMap<String, String>,
    /// The slug or hash under which the tool filed the folder. `Adapter::encodes_folder` compares it with a path.
    pub encoded_folder: Option<String>,
    pub branch: Option<String>,
    /// The URL of the repository's remote.
    pub remote: Option<String>,
    pub title: Option<(TitleSource, String)>,
    /// Set on a fork, a subagent or a review, even where the parent is unknown.
    pub relation: Option<Relation>,
    /// The key of the session that this one came from.
    pub parent: Option<String>,
    /// For a fork whose log does not repeat its parent's messages: it shares those whose ordinal is below this.
    pub shares_before: Option<i64>,
    /// Native ids that a copy of this history would hold too, such as that of the first reply. Sessions that share
    /// one, or where one names the other's key, are copies of one history, and their common messages are found once.
    pub fork_keys: Vec<String>,
    /// Prompts that this session gave to subagents which do not name their parent, as hashes.
    pub delegated: Vec<String>,
    /// The hash of the first prompt, where a subagent's log looks like a person's session.
    pub opening: Option<String>,
    /// A hash of the first prompt with its folder and time, by which another tool's import is traced to this session.
    pub first_prompt: Option<String>,
    /// Set where the history was imported from another tool.
    pub import: Option<Import>,
    /// Native ids of the latest records, by which another session's log may give this one a title.
    pub leaves: Vec<String>,
    /// The titles that this log gives, each to the session that has the key among its `leaves`.
    pub leaf_titles: BTreeMap<String, String>,
    /// When the session began, for messages that carry no time.
    pub started_at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// When the copy was made. The copied messages have their original, earlier times.
    pub at: Time,
    /// Hashes of the first few copied prompts, one of which is the original's `first_prompt`.
    pub prompts: Vec<String>,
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
        // A relative path would be resolved against the folder in which this program happens to run.
        if self.cwd.is_none() && !cwd.is_empty() && !cwd.starts_with('.') {
            self.cwd = Some(cwd.to_owned());
        }
    }

    /// Notes a folder that the session entered, for `exclude`.
    pub fn move_to(&mut self, folder: &str) {
        if !folder.is_empty() && !self.later_folders.iter().any(|known| known == folder) {
            self.later_folders.push(folder.to_owned());
        }
    }

    /// Gives the messages from here on to `folder`, which may be another project.
    pub fn continue_in(&mut self, folder: &str) {
        if self.cwd.is_some() && !folder.is_empty() {
            self.moved_to = (self.cwd.as_deref() != Some(folder)).then(|| folder.to_owned());
        }
        self.move_to(folder);
    }

    /// The last branch named is the session's, as that is where its work ended up.
    pub fn set_branch(&mut self, branch: &str) {
        match &self.moved_to {
            _ if branch.is_empty() || branch == "HEAD" => {}
            Some(folder) => drop(self.moved_branches.insert(folder.clone(), branch.to_owned())),
            None if self.branch.as_deref() != Some(branch) => self.branch = Some(branch.to_owned()),
            None => {}
        }
    }

    pub fn set_parent(&mut self, relation: Relation, parent: &str) {
        self.relation = Some(relation);
        self.parent = Some(parent.to_owned());
    }

    pub fn add_fork_key(&mut self, key: &str) {
        if !self.fork_keys.iter().any(|known| known == key) {
            self.fork_keys.push(key.to_owned());
        }
    }
}
