//! What a model chose from the sessions that it read. Each entry is a row of `events` under its session, so it is pushed
//! and forgotten with that. Its kind is not an `EventKind`, so it is never served as a recorded event.

use std::collections::HashSet;

use schema::{Author, EventKind, Time};
use serde::{Deserialize, Serialize};

use super::Verdict;
use super::rows::{self, EventRow};
use crate::base::error::Result;
use crate::base::ids;
use crate::store::archive::Archive;
use crate::store::project::Project;

/// The `kind` of these rows.
pub const KIND: &str = "curation";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// The session was read up to and including a message.
    Read {
        until: Place,
        /// How many messages the session had, if it was read to its end.
        messages: Option<u32>,
    },
    /// The row's text is a quote of a message.
    Kept { kind: EventKind, source: Place, importance: u8 },
    /// A message shows that an item no longer stands.
    Closed { event: String, closing: Closing, evidence: Place },
    /// The row's run was taken back. It has no session.
    Undone,
}

/// A message. A newer parser may give it another position.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub message: String,
    pub position: u32,
    pub at: Time,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Closing {
    Done,
    Superseded,
    Dismissed,
}

impl Closing {
    pub fn verdict(self) -> Verdict {
        if self == Self::Done { Verdict::Done } else { Verdict::Dismissed }
    }
}

pub struct Row {
    /// The id of the run of `curate` that made it.
    pub run: String,
    pub session: Option<String>,
    pub text: String,
    /// Whose words `text` is.
    pub author: Author,
    pub entry: Entry,
}

impl Row {
    pub fn new(run: &str, session: Option<&str>, entry: Entry) -> Self {
        let (run, session) = (run.to_owned(), session.map(str::to_owned));
        Self { run, session, text: String::new(), author: Author::Agent, entry }
    }
}

/// A row's `detail`. No field may share its name with one of `schema::Detail`, as which `pull` checks it.
#[derive(Serialize, Deserialize)]
struct Stored {
    run: String,
    entry: Entry,
}

/// The rows of some sessions, oldest first.
#[derive(Default)]
pub struct Curation {
    pub rows: Vec<Row>,
    /// The rows of the runs that were taken back.
    pub undone: Vec<Row>,
}

impl Curation {
    pub fn of<'a>(archive: &Archive, sessions: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let sessions: Vec<_> = sessions.into_iter().collect();
        Ok(Self::from_rows(archive, EventRow::of_kind(&archive.recorded, KIND, Some(&sessions))?))
    }

    pub fn all(archive: &Archive) -> Result<Self> {
        Ok(Self::from_rows(archive, EventRow::of_kind(&archive.recorded, KIND, None)?))
    }

    fn from_rows(archive: &Archive, rows: Vec<EventRow>) -> Self {
        let row = |row: EventRow| {
            // An entry that this release does not know may have come from another machine.
            let Stored { run, entry } = serde_json::from_str(row.detail.as_deref()?).ok()?;
            // Masked again, so that a new pattern covers old rows.
            let text = if row.text.is_empty() { row.text } else { archive.masker().mask(row.text).into() };
            Some(Row { run, session: row.session, text, author: row.author, entry })
        };
        let all = rows.into_iter().filter_map(row);
        let (undoings, rows): (Vec<_>, Vec<_>) = all.partition(|row| matches!(row.entry, Entry::Undone));
        let undone_runs: HashSet<_> = undoings.into_iter().map(|row| row.run).collect();
        let (undone, rows) = rows.into_iter().partition(|row| undone_runs.contains(&row.run));
        Self { rows, undone }
    }
}

/// Adds the rows. Call it within `Archive::recording`, so that all are stored or none.
pub fn append(archive: &Archive, project: &Project, rows: Vec<Row>) -> Result<()> {
    let (machine, at) = (archive.settings.machine(), rows::next_time(&archive.recorded)?);
    for Row { run, session, text, author, entry } in rows {
        let row = EventRow {
            id: ids::random()?,
            kind: KIND.to_owned(),
            text,
            author,
            tool: None,
            folder: project.root.clone(),
            remote: project.remote.clone(),
            repository: None,
            branch: None,
            session,
            detail: Some(serde_json::to_string(&Stored { run, entry })?),
            machine: machine.clone(),
            at,
        };
        row.insert(&archive.recorded)?;
    }
    Ok(())
}
