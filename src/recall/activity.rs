//! Which files a project's sessions changed, and how many messages each day had.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use schema::{Event, EventKind, Kind};
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::{dates, normalize};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::store::messages::write::fingerprints;

#[derive(Default, Serialize, Deserialize)]
pub struct Activity {
    /// By path, relative to the project where it is inside, how often it was changed.
    pub files: BTreeMap<String, usize>,
    /// By day, such as `2026-03-01`, how many messages each tool has.
    pub days: BTreeMap<String, BTreeMap<String, u32>>,
    /// The name of the time zone whose days those are.
    pub zone: Option<String>,
}

impl Activity {
    pub fn add_edits<'a>(&mut self, catalog: &Catalog, events: impl Iterator<Item = &'a Event>) {
        for event in events.filter(|event| event.kind == EventKind::FileChange && !event.is_rewound_edit()) {
            let path = normalize::folder(event.detail.path.as_deref().unwrap_or(&event.text));
            let session = event.session.as_deref().and_then(|id| catalog.get(id));
            // A worktree's copy of a file counts as the file.
            let folders = session.into_iter().flat_map(|session| [&session.cwd, &session.project]).flatten();
            let inside =
                folders.filter_map(|folder| path.strip_prefix(&normalize::folder(folder))?.strip_prefix('/')).next();
            *self.files.entry(inside.unwrap_or(&path).to_owned()).or_default() += 1;
        }
    }

    pub fn add_messages(&mut self, archive: &Archive, sessions: &[&Session], zone: &TimeZone) -> Result<()> {
        self.zone = zone.iana_name().map(str::to_owned);
        let day = |time| dates::day_in(time, zone);
        for session in sessions {
            let mut add = |day: String, messages| {
                *self.days.entry(day).or_default().entry(session.tool.clone()).or_default() += messages;
            };
            // Most sessions lie within one day, and need not be read.
            if day(session.started_at) == day(session.updated_at) {
                add(day(session.started_at), session.messages);
                continue;
            }
            // Fingerprints give each message's time without reading its text.
            for (row_id, message) in fingerprints(&archive.db, session.number)? {
                if row_id.kind() != Some(Kind::Injected) {
                    add(day(message.at), 1);
                }
            }
        }
        Ok(())
    }

    /// At most `most` of the files, most often changed first.
    pub fn most_changed(&self, most: usize) -> Vec<(String, usize)> {
        let mut files: Vec<_> = self.files.clone().into_iter().collect();
        files.sort_by_key(|(_, changes)| Reverse(*changes));
        files.truncate(most);
        files
    }
}
