//! What people and agents recorded: events, and verdicts on events. Rows are only added, except by `forget`.

pub mod curation;
pub mod rows;
pub mod sessions;
mod verdicts;

use std::path::Path;

use rows::EventRow;
use schema::{Author, Detail, Event, EventKind, Origin, Status};
pub use verdicts::{Resolution, Verdict, resolutions, resolve, undo};

use crate::base::error::{Result, ensure};
use crate::base::mask::Masked;
use crate::base::{git, ids, text};
use crate::store::archive::Archive;
use crate::store::project::{Project, Projects};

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

/// A recorded event. Its status is not set: `recall::events` works that out.
pub struct Recorded {
    pub event: Event,
    pub project: Project,
    pub branch: Option<String>,
    pub machine: String,
}

pub fn append(archive: &Archive, projects: &Projects, new: NewEvent) -> Result<Event> {
    let NewEvent { kind, author, tool, folder, session, detail, .. } = new;
    let text = accepted(archive, new.text)?;
    let row = NewRow { kind: kind.name(), text: &text, author, tool, folder, session, detail: &detail };
    let EventRow { id, text, at, .. } = row.insert(archive, projects)?;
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

/// What a row of `events` is made from.
struct NewRow<'a> {
    kind: &'a str,
    text: &'a Masked,
    author: Author,
    tool: Option<&'a str>,
    folder: &'a Path,
    session: Option<&'a str>,
    detail: &'a Detail,
}

impl NewRow<'_> {
    fn insert(&self, archive: &Archive, projects: &Projects) -> Result<EventRow> {
        let observed = projects.observer.observe(&std::path::absolute(self.folder)?).filter(|seen| seen.certain);
        let (folder, remote, repository) = match observed {
            Some(seen) => (seen.root, seen.remote, seen.repository.map(|id| id.to_string())),
            None => {
                let project = projects.at(self.folder);
                (project.root, project.remote, None)
            }
        };
        let row = EventRow {
            id: ids::random()?,
            kind: self.kind.to_owned(),
            text: self.text.to_string(),
            author: self.author,
            tool: self.tool.map(str::to_owned),
            folder,
            remote,
            repository,
            branch: git::branch(self.folder),
            session: self.session.map(str::to_owned),
            detail: (*self.detail != Detail::default()).then(|| serde_json::to_string(self.detail)).transpose()?,
            machine: archive.settings.machine(),
            at: rows::next_time(&archive.recorded)?,
        };
        row.insert(&archive.recorded)?;
        Ok(row)
    }
}

/// The rows of `events` that `exclude` does not cover, oldest first, each with its project.
fn shown_rows(archive: &Archive, projects: &Projects) -> Result<Vec<(EventRow, Project)>> {
    let placed = EventRow::except_kind(&archive.recorded, curation::KIND)?.into_iter().map(|row| {
        let project = projects.of(&row.location());
        (row, project)
    });
    Ok(placed.filter(|(row, project)| !projects.excludes(&row.folder, project)).collect())
}

/// Oldest first, without those of excluded projects. Masked again, so that a new pattern covers old rows.
pub fn events(archive: &Archive, projects: &Projects) -> Result<Vec<Recorded>> {
    let (mut events, masker) = (Vec::new(), archive.masker());
    for (row, project) in shown_rows(archive, projects)? {
        // A kind that this release does not know may have come from another machine.
        let Ok(kind) = row.kind.parse() else { continue };
        let mut detail = serde_json::from_str(row.detail.as_deref().unwrap_or("{}"))?;
        masker.mask_json(&mut detail);
        let event = Event {
            id: row.id,
            kind,
            text: masker.mask(row.text).into(),
            status: None,
            cause: None,
            origin: Origin::Recorded,
            author: row.author,
            tool: row.tool,
            session: row.session,
            message: None,
            at: row.at,
            detail: serde_json::from_value(detail)?,
        };
        events.push(Recorded { event, project, branch: row.branch, machine: row.machine });
    }
    Ok(events)
}

/// The text as it would be stored, or why it is refused.
pub fn accepted(archive: &Archive, given: &str) -> Result<Masked> {
    let given = text::printable(given);
    let given = given.trim();
    ensure!(given.chars().nth(LONGEST_TEXT).is_none(), invalid: "text", "the text is over {LONGEST_TEXT} characters; shorten it, or record it in parts");
    ensure!(!given.is_empty(), invalid: "text", "the text is empty; say in a sentence what is to be remembered");
    Ok(archive.masker().mask(given))
}

/// Where in a repository `checkpoint` saves files.
pub const CHECKPOINT_REFS: &str = "refs/session-memory/checkpoints/";

/// Whether the event is a checkpoint that saved files. Its text says what was about to be done, not where work stands.
pub fn saved_files(event: &Event) -> bool {
    event.kind == EventKind::Checkpoint && event.text.contains(CHECKPOINT_REFS)
}
