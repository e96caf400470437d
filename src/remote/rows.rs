//! Recorded events and resolutions as they travel in packs.

use schema::{Detail, GroupId};
use serde::{Deserialize, Serialize};

use super::coverage::Content;
use crate::base::error::{Result, ensure};
use crate::base::ids;
use crate::store::archive::Archive;
use crate::store::project::Projects;
use crate::store::recorded::Verdict;
use crate::store::recorded::rows::{EventRow, ResolutionRow};
use crate::store::{sessions, tombstones};

/// A row of `recorded.db`, with the id of the log group whose tombstone covers it.
#[derive(Serialize, Deserialize)]
pub struct Covered<Row> {
    #[serde(flatten)]
    pub row: Row,
    #[serde(rename = "unit")]
    pub group: Option<String>,
}

pub type Event = Covered<EventRow>;
pub type Resolution = Covered<ResolutionRow>;

/// The hash that stands for a row in the manifest. It is the one that the row's tombstone would have.
pub fn item(id: &str) -> i64 {
    ids::group(tombstones::RECORDED_EVENT, id).0
}

pub fn content(id: &str, group: Option<&str>, verdict_on: Option<&str>) -> Content {
    let group = group.and_then(ids::parse_hex).map(GroupId);
    Content { group, item: item(id), base: verdict_on.map(|event| (item(event), 0)), ..Content::default() }
}

/// The log group whose tombstone covers `session`. For an inline subagent, that is the group whose log it is in.
fn group_of(archive: &Archive, session: Option<&str>) -> Result<Option<String>> {
    let group = session.map(|session| sessions::group_of(&archive.db, session)).transpose()?.flatten();
    Ok(group.map(|group| group.to_string()).or(session.map(str::to_owned)))
}

impl Event {
    pub fn all(archive: &Archive) -> Result<Vec<Self>> {
        let cover = |row: EventRow| Ok(Self { group: group_of(archive, row.session.as_deref())?, row });
        EventRow::all(&archive.recorded)?.into_iter().map(cover).collect()
    }

    pub fn is_excluded(&self, projects: &Projects) -> bool {
        projects.excludes(&self.row.folder, &projects.of(&self.row.location()))
    }

    /// Refuses a row that this release cannot read, as it would make every later read fail.
    pub fn check(&self) -> Result<()> {
        let is_readable = self.row.detail.as_deref().is_none_or(|json| serde_json::from_str::<Detail>(json).is_ok());
        ensure!(is_readable, "event {} has details that this version cannot read", self.row.id);
        Ok(())
    }
}

impl Resolution {
    pub fn all(archive: &Archive) -> Result<Vec<Self>> {
        let cover = |row: ResolutionRow| Ok(Self { group: group_of(archive, row.session.as_deref())?, row });
        ResolutionRow::all(&archive.recorded)?.into_iter().map(cover).collect()
    }

    pub fn check(&self) -> Result<()> {
        ensure!(
            Verdict::named(&self.row.verdict).is_some(),
            "resolution {} has a verdict that this version lacks",
            self.row.id
        );
        Ok(())
    }
}
