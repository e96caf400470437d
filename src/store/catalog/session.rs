//! A session as it is listed.

use schema::{GroupId, Relation, SessionNumber, Time};
use schemars::JsonSchema;
use serde::Serialize;

use super::automation::Template;
use crate::base::mask::Masked;
use crate::store::project::{Location, Project};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Presence {
    Present,
    Deleted,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Session {
    pub id: String,
    pub tool: String,
    pub native_id: String,
    pub parent: Option<String>,
    pub relation: Option<Relation>,
    /// The root folder of the session's project.
    pub project: Option<String>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub title: Masked,
    pub started_at: Time,
    pub updated_at: Time,
    /// How many messages it has, apart from injected ones.
    pub messages: u32,
    /// How many of them a person typed.
    pub prompts: u32,
    /// Whether the tool still has the session's log.
    pub source: Presence,
    /// Whether it is known only from a history of prompts.
    pub partial: bool,
    pub machine: String,
    /// Only where sessions are listed or shown, as it takes reading their calls.
    #[serde(flatten)]
    pub spend: Option<Spend>,
    /// Whether a script, a hook or a bot seems to have sent its prompt.
    pub automated: bool,
    #[serde(skip)]
    pub number: SessionNumber,
    #[serde(skip)]
    pub group: GroupId,
    #[serde(skip)]
    pub project_key: Option<String>,
    /// The remote that its log names.
    #[serde(skip)]
    pub remote: Option<String>,
    #[serde(skip)]
    pub calls: u32,
    /// Bytes of prompts, replies, calls and output.
    #[serde(skip)]
    pub lengths: [u64; 4],
    /// Whether `exclude` in `config.toml` covers it.
    #[serde(skip)]
    pub is_excluded: bool,
    /// The hashes of `Header::fork_keys`, separated by spaces.
    #[serde(skip)]
    pub fork_keys: String,
    #[serde(skip)]
    pub shares_before: Option<i64>,
    /// The lowest number among the sessions that it is related to.
    #[serde(skip)]
    pub family: SessionNumber,
    /// The listed session that it counts for.
    #[serde(skip)]
    pub root: Option<SessionNumber>,
    #[serde(skip)]
    pub(super) project_remote: Option<String>,
    #[serde(skip)]
    pub(super) is_project_certain: bool,
    #[serde(skip)]
    pub(super) template: Option<Template>,
}

/// What a session used, with its subagents.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Spend {
    /// The model that wrote the most.
    pub model: Option<String>,
    /// In US dollars, at API prices.
    pub cost: Option<f64>,
}

impl Session {
    /// Whether an agent or an import made it, and not a person.
    pub fn is_delegated(&self) -> bool {
        matches!(self.relation, Some(Relation::Subagent | Relation::ApprovalReview | Relation::Copy))
    }

    /// Whether it is a top-level session.
    pub fn is_listed(&self) -> bool {
        self.root == Some(self.number)
    }

    /// A log without messages holds no conversation.
    pub(super) fn is_shown(&self, with_excluded: bool) -> bool {
        self.messages > 0 && (with_excluded || !self.is_excluded)
    }

    pub fn is_in(&self, project: &Project) -> bool {
        self.project_key.as_ref() == Some(&project.key)
    }

    /// The last part of the project's folder.
    pub fn project_name(&self) -> &str {
        self.project.as_deref().and_then(|root| root.rsplit('/').next()).unwrap_or_default()
    }

    /// `None` for a session with no folder.
    pub fn to_project(&self) -> Option<Project> {
        let (key, root) = self.project_key.clone().zip(self.project.clone())?;
        Some(Project { key, root, remote: self.project_remote.clone(), certain: self.is_project_certain })
    }

    pub(super) fn set_project(&mut self, project: Option<Project>) {
        let Some(Project { key, root, remote, certain }) = project else { return };
        (self.project_key, self.project) = (Some(key), Some(root));
        (self.project_remote, self.is_project_certain) = (remote, certain);
    }

    /// Empty for a session with no project.
    pub fn stored_project_key(&self) -> &str {
        self.project_key.as_deref().unwrap_or_default()
    }

    /// Where it ran. `None` if that is unknown.
    pub(super) fn location(&self) -> Option<Location<'_>> {
        let (folder, remote) = (self.cwd.as_deref()?, self.remote.as_deref());
        Some(Location { folder, machine: &self.machine, at: self.updated_at, remote, repository: None })
    }
}
