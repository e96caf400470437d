//! What people and agents told this program: events, and verdicts on events. Rows are only added.

mod belonging;
pub mod checked;
pub mod sessions;

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
pub use belonging::Belonging;
use rusqlite::params;
use schema::{Author, Detail, Event, EventKind, Origin, Status, Time};

use crate::archive::Archive;
use crate::project::{Project, Projects};
use crate::{git, ids, text};

/// The longest text that can be recorded, in characters.
pub const LONGEST_TEXT: usize = 4000;

pub struct NewEvent<'a> {
    pub kind: EventKind,
    pub text: &'a str,
    pub author: Author,
    pub tool: Option<&'a str>,
    /// Where the work is done: any folder of the project.
    pub folder: &'a Path,
    pub session: Option<&'a str>,
    pub detail: Detail,
}

/// A recorded event. Its status is left for `events` to work out.
pub struct Recorded {
    pub event: Event,
    pub project: Project,
    pub branch: Option<String>,
    pub machine: String,
}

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
    /// With `quote`, this finds the event again where a new extractor gave it another id.
    pub session: Option<String>,
    pub quote: String,
    pub author: Author,
    pub at: Time,
}

pub fn append(archive: &Archive, projects: &Projects, new: NewEvent) -> Result<Event> {
    let NewEvent { kind, author, tool, folder, session, detail, .. } = new;
    let text = accepted(archive, new.text)?;
    let row = Row { kind: kind.name(), text: &text, author, tool, folder, session, detail: &detail };
    let (id, at) = row.insert(archive, projects)?;
    let status = match kind {
        EventKind::Goal | EventKind::Decision | EventKind::Rule => Some(Status::Current),
        _ => kind.is_work().then_some(Status::Open),
    };
    let (tool, session) = (tool.map(str::to_owned), session.map(str::to_owned));
    Ok(Event {
        id,
        kind,
        text,
        status,
        cause: None,
        origin: Origin::Recorded,
        author,
        tool,
        session,
        message: None,
        at,
        detail,
    })
}

/// A row of `events`, with its text already accepted.
struct Row<'a> {
    kind: &'a str,
    text: &'a str,
    author: Author,
    tool: Option<&'a str>,
    folder: &'a Path,
    session: Option<&'a str>,
    detail: &'a Detail,
}

impl Row<'_> {
    /// The row's id and time.
    fn insert(&self, archive: &Archive, projects: &Projects) -> Result<(String, Time)> {
        let Self { kind, text, author, tool, folder, session, detail } = *self;
        let (id, at, machine) = (random_id()?, next_time(archive)?, archive.settings.machine());
        let Project { root, remote, .. } = projects.at(folder);
        let branch = git::ask(folder, &["symbolic-ref", "--short", "HEAD"]);
        let detail = (*detail != Detail::default()).then(|| serde_json::to_string(detail)).transpose()?;
        archive.recorded.execute(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![id, kind, text, author, tool, root, remote, branch, session, detail, machine, at],
        )?;
        Ok((id, at))
    }
}

/// Now, or just after the last rows if they are of this very moment: ids are random, so only time keeps rows in order.
fn next_time(archive: &Archive) -> Result<Time> {
    let sql =
        "SELECT max(?1, coalesce(max(at) + 1, 0)) FROM (SELECT at FROM events UNION ALL SELECT at FROM resolutions)
               WHERE at BETWEEN ?1 AND ?1 + 1000";
    Ok(archive.recorded.query_row(sql, [Time::now()], |row| row.get(0))?)
}

pub fn resolve(archive: &Archive, event: &Event, verdict: Verdict, note: Option<&str>, author: Author) -> Result<()> {
    let note = note.filter(|note| !note.trim().is_empty()).map(|note| accepted(archive, note)).transpose()?;
    archive.recorded.execute(
        "INSERT INTO resolutions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            random_id()?,
            event.id,
            verdict.name(),
            note,
            event.session,
            event.text,
            author,
            archive.settings.machine(),
            next_time(archive)?
        ],
    )?;
    Ok(())
}

/// Oldest first, without those of excluded projects. Masked again, so that a new pattern covers old rows.
pub fn events(archive: &Archive, projects: &Projects) -> Result<Vec<Recorded>> {
    let mut query = archive.recorded.prepare(
        "SELECT id, kind, text, author, tool, folder, remote, branch, session, detail, machine, at FROM events ORDER BY at, id",
    )?;
    let (mut rows, mut events, masker) = (query.query([])?, Vec::new(), archive.masker());
    while let Some(row) = rows.next()? {
        // A kind that this release does not know may have come from another machine.
        let Ok(kind) = row.get(1) else { continue };
        let folder: String = row.get(5)?;
        let project = projects.on(row.get_ref(10)?.as_str()?, &folder, row.get::<_, Option<String>>(6)?.as_deref());
        if projects.excludes(&folder, &project) {
            continue;
        }
        let event = Event {
            id: row.get(0)?,
            kind,
            text: masker.mask(row.get_ref(2)?.as_str()?).into_owned(),
            status: None,
            cause: None,
            origin: Origin::Recorded,
            author: row.get(3)?,
            tool: row.get(4)?,
            session: row.get(8)?,
            message: None,
            at: row.get(11)?,
            detail: serde_json::from_str(row.get_ref(9)?.as_str_or_null()?.unwrap_or("{}"))?,
        };
        events.push(Recorded { event, project, branch: row.get(7)?, machine: row.get(10)? });
    }
    Ok(events)
}

/// Oldest first.
pub fn resolutions(archive: &Archive) -> Result<Vec<Resolution>> {
    let sql = "SELECT event, verdict, note, session, quote, author, at FROM resolutions ORDER BY at, id";
    let (mut query, masker) = (archive.recorded.prepare(sql)?, archive.masker());
    let rows = query.query_and_then([], |row| {
        let name = row.get_ref(1)?.as_str()?;
        Ok(Resolution {
            event: row.get(0)?,
            verdict: Verdict::ALL.into_iter().find(|verdict| verdict.name() == name).context("unknown verdict")?,
            note: row.get_ref(2)?.as_str_or_null()?.map(|note| masker.mask(note).into_owned()),
            session: row.get(3)?,
            quote: masker.mask(row.get_ref(4)?.as_str()?).into_owned(),
            author: row.get(5)?,
            at: row.get(6)?,
        })
    })?;
    rows.collect()
}

/// The text as it would be stored, or why it is refused.
pub fn accepted(archive: &Archive, given: &str) -> Result<String> {
    let given = given.trim_start_matches('\u{feff}').trim();
    ensure!(
        given.chars().nth(LONGEST_TEXT).is_none(),
        "the text is over {LONGEST_TEXT} characters; shorten it, or record it in parts"
    );
    // A control character inside a secret would hide it from the masker.
    let printable = text::printable(given);
    ensure!(!printable.trim().is_empty(), "the text is empty; say in a sentence what is to be remembered");
    Ok(archive.masker().mask(printable.trim()).into_owned())
}

pub fn random_id() -> Result<String> {
    Ok(ids::hex(getrandom::u64().map_err(|error| anyhow!("cannot get random bytes: {error}"))? as i64))
}
