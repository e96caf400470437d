//! A session as it is listed, and how it is read from its row.

use std::collections::HashMap;
use std::ops::Index;

use rusqlite::{Row, Statement};
use schema::{GroupId, Relation, SessionNumber, Time};
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::mask::{Masked, RowMasker};
use crate::store::archive::Archive;
use crate::store::project::{Location, Project};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Presence {
    Present,
    Deleted,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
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
    #[serde(skip)]
    pub(super) later_folders: Vec<String>,
    #[serde(skip)]
    pub(super) encoded_folder: Option<String>,
}

/// What a session used, with its subagents.
#[derive(Clone, Debug, Serialize, JsonSchema)]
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

    pub fn is_in(&self, project: &Project) -> bool {
        self.project_key.as_ref() == Some(&project.key)
    }

    /// The last part of the project's folder.
    pub fn project_name(&self) -> &str {
        self.project.as_deref().and_then(|root| root.rsplit('/').next()).unwrap_or_default()
    }

    /// Where it ran. `None` if that is unknown: such a session has no project.
    pub fn location(&self) -> Option<Location<'_>> {
        let (folder, remote) = (self.cwd.as_deref()?, self.remote.as_deref());
        Some(Location {
            folder,
            machine: &self.machine,
            at: self.updated_at,
            remote,
            group: Some(self.group),
            repository: None,
        })
    }

    /// All sessions, newest first, as their own logs describe them. Those `with_messages` are the real ones; the others
    /// are logs with no conversation.
    pub fn load_all(archive: &Archive, with_messages: bool) -> Result<Vec<Self>> {
        let mut query = archive.db.prepare(
            "SELECT *, EXISTS (SELECT 1 FROM sightings WHERE sightings.unit = threads.unit AND whole) AS present
             FROM threads WHERE (messages > 0) = ?",
        )?;
        let (columns, masker) = (Columns::of(&query), archive.row_masker()?);
        let rows = query.query_and_then([with_messages], |row| Self::from_row(row, &columns, masker))?;
        let mut sessions = rows.collect::<Result<Vec<_>>>()?;
        sessions.iter_mut().try_for_each(|session| super::clock::correct(archive, session))?;
        sessions.sort_unstable_by(|a, b| (b.updated_at, &b.id).cmp(&(a.updated_at, &a.id)));
        Ok(sessions)
    }

    fn from_row(row: &Row, columns: &Columns, masker: &RowMasker) -> Result<Self> {
        let later_folders: Option<String> = row.get(columns["later_folders"])?;
        let length = |name| row.get(columns[name]);
        Ok(Self {
            number: row.get(columns["number"])?,
            id: row.get(columns["id"])?,
            group: row.get(columns["unit"])?,
            tool: row.get(columns["tool"])?,
            native_id: row.get(columns["native_id"])?,
            parent: row.get(columns["parent"])?,
            relation: row.get(columns["relation"])?,
            shares_before: row.get(columns["shares_before"])?,
            cwd: row.get(columns["cwd"])?,
            later_folders: later_folders.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default(),
            encoded_folder: row.get(columns["encoded_folder"])?,
            branch: row.get::<_, Option<_>>(columns["branch"])?.map(|branch| masker.text(branch).into()),
            remote: row.get(columns["remote"])?,
            machine: row.get(columns["machine"])?,
            title: masker.excerpt(row.get(columns["title"])?),
            started_at: row.get(columns["started_at"])?,
            updated_at: row.get(columns["updated_at"])?,
            partial: row.get(columns["partial"])?,
            messages: row.get(columns["messages"])?,
            prompts: row.get(columns["prompts"])?,
            calls: row.get(columns["calls"])?,
            lengths: [
                length("user_bytes")?,
                length("assistant_bytes")?,
                length("call_bytes")?,
                length("output_bytes")?,
            ],
            fork_keys: row.get(columns["marks"])?,
            source: if row.get(columns["present"])? { Presence::Present } else { Presence::Deleted },
            automated: false,
            spend: None,
            project: None,
            project_key: None,
            is_excluded: false,
        })
    }
}

/// The index of each column by its name. A row would search all names for every value, and every command reads every
/// session.
struct Columns(HashMap<String, usize>);

impl Columns {
    fn of(query: &Statement) -> Self {
        Self(query.column_names().map(str::to_owned).zip(0..).collect())
    }
}

impl Index<&str> for Columns {
    type Output = usize;

    /// A name that the query lacks gives an index that no row has, and so an error when it is read.
    fn index(&self, name: &str) -> &usize {
        self.0.get(name).unwrap_or(&usize::MAX)
    }
}
