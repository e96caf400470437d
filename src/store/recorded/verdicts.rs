//! Verdicts on events, and undoing them.

use std::collections::HashSet;

use schema::{Author, Event, Time};

use super::accepted;
use super::rows::{self, ResolutionRow};
use crate::base::error::{Context, Result};
use crate::base::ids;
use crate::store::archive::Archive;

/// Rows are only added, so a verdict is undone by the opposite one, with this and the first one's id as its note. Neither
/// counts then. An earlier release on another machine reads them as two verdicts, which comes to nearly the same.
const UNDOES: &str = "undoes ";

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Done,
    // The item was wrong, or no longer matters.
    Dismissed,
    Reopened,
}

impl Verdict {
    const ALL: [Self; 3] = [Self::Done, Self::Dismissed, Self::Reopened];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|verdict| verdict.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Dismissed => "dismissed",
            Self::Reopened => "reopened",
        }
    }
}

pub struct Resolution {
    pub event: String,
    pub verdict: Verdict,
    pub note: Option<String>,
    /// With `quote`, this finds the event again if a newer extractor has given it another id.
    pub session: Option<String>,
    pub quote: String,
    pub author: Author,
    pub at: Time,
}

pub fn resolve(archive: &Archive, event: &Event, verdict: Verdict, note: Option<&str>, author: Author) -> Result<()> {
    let note = note.filter(|note| !note.trim().is_empty()).map(|note| accepted(archive, note)).transpose();
    let row = ResolutionRow {
        id: ids::random()?,
        event: event.id.clone(),
        verdict: verdict.name().to_owned(),
        note: note.map_err(|error| error.in_field("note"))?.map(String::from),
        session: event.session.clone(),
        quote: event.text.clone(),
        author,
        machine: archive.settings.machine(),
        at: rows::next_time(&archive.recorded)?,
    };
    row.insert(&archive.recorded).map(drop)
}

/// Undoes the last verdict on the event, so that all is as if it had not been given. Returns whether there was one.
pub fn undo(archive: &Archive, event: &Event, author: Author) -> Result<bool> {
    let mut given = standing(archive)?;
    given.retain(|row| row.event == event.id);
    let Some(last) = given.pop() else { return Ok(false) };
    let before = given.last().and_then(|row| Verdict::named(&row.verdict));
    let opposite = if last.verdict == Verdict::Reopened.name() { Verdict::Done } else { Verdict::Reopened };
    resolve(archive, event, before.unwrap_or(opposite), Some(&format!("{UNDOES}{}", last.id)), author)?;
    Ok(true)
}

/// The rows that neither undo another nor were undone, oldest first.
fn standing(archive: &Archive) -> Result<Vec<ResolutionRow>> {
    let mut rows = ResolutionRow::all(&archive.recorded)?;
    let known: HashSet<_> = rows.iter().map(|row| (row.id.as_str(), &row.event)).collect();
    let pair = |row: &ResolutionRow| {
        let undone = row.note.as_ref()?.strip_prefix(UNDOES)?;
        known.contains(&(undone, &row.event)).then(|| [row.id.clone(), undone.to_owned()])
    };
    let void: HashSet<_> = rows.iter().filter_map(pair).flatten().collect();
    rows.retain(|row| !void.contains(&row.id));
    Ok(rows)
}

/// Oldest first.
pub fn resolutions(archive: &Archive) -> Result<Vec<Resolution>> {
    let masker = archive.masker();
    let resolution = |row: ResolutionRow| {
        Ok(Resolution {
            event: row.event,
            verdict: Verdict::named(&row.verdict).context("unknown verdict")?,
            note: row.note.map(|note| masker.mask(note).into()),
            session: row.session,
            quote: masker.mask(row.quote).into(),
            author: row.author,
            at: row.at,
        })
    };
    standing(archive)?.into_iter().map(resolution).collect()
}
