//! Recording and resolving. What makes no sense is refused, a repeat changes nothing, and an agent can neither invent a
//! rule nor change one.

mod checkpoints;
mod curation;
mod sessions;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use schema::{Author, Detail, Event, EventKind, Kind, Status};
use schemars::JsonSchema;
use serde::Serialize;
pub use sessions::Progress;

use super::{Actor, Caller, Project, Session, Snapshot, Verdict};
use crate::base::error::{Error, Result, StorageFault, ensure};
use crate::base::{ids, quotation};
use crate::recall::events;
use crate::store::catalog::Filter;
use crate::store::messages::{self, Messages};
use crate::store::recorded::{self, NewEvent};

/// The other kinds (commits, changed files, commands and test results) come only from the logs.
pub const RECORDABLE_KINDS: &[EventKind] = &[
    EventKind::Goal,
    EventKind::Decision,
    EventKind::Rule,
    EventKind::Discovery,
    EventKind::Todo,
    EventKind::Bug,
    EventKind::Blocker,
    EventKind::NextAction,
    EventKind::Checkpoint,
];

/// A shorter start of an id could fit one event by chance.
const SHORTEST_ID: usize = 4;

/// An agent's rule is looked for in the last prompts of the project's latest sessions.
const LATEST_SESSIONS: usize = 5;
const LAST_PROMPTS: usize = 50;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "AppliedEvent")]
pub struct Applied {
    pub event: Event,
    /// False where the event already stood so.
    pub changed: bool,
}

/// Records in one actor's name.
pub struct Recorder<'a> {
    pub snapshot: &'a Snapshot,
    pub actor: Actor,
    /// Once this is set, nothing more is stored.
    pub cancelled: Option<&'a AtomicBool>,
}

/// A kind that can be recorded, in any letter case and with `-` or a space for `_`.
pub fn recordable_kind(name: &str) -> Result<EventKind> {
    let kind = name.trim().replace(['-', ' '], "_").parse().ok().filter(|kind| RECORDABLE_KINDS.contains(kind));
    let names: Vec<_> = RECORDABLE_KINDS.iter().map(|kind| kind.name()).collect();
    kind.ok_or_else(|| {
        Error::invalid("kind", format!("{name:?} is not a kind that can be recorded; use {}", names.join(", ")))
    })
}

impl Snapshot {
    pub fn recorder(&self, actor: Actor) -> Recorder<'_> {
        Recorder { snapshot: self, actor, cancelled: None }
    }
}

impl Recorder<'_> {
    /// Records an event for the project that `folder` belongs to. An agent's rule is stored in the person's own words if
    /// it repeats whole sentences of a recent prompt, and otherwise as the agent's decision. Else any page that an agent
    /// reads could talk it into a standing instruction.
    pub fn record(&self, folder: &Path, kind: EventKind, text: &str) -> Result<Applied> {
        let (folder, text) = (self.checked_folder(folder)?, recorded::accepted(&self.snapshot.archive, text)?);
        let new = self.new_event(&folder, kind, &text);
        let typed = match (kind, &self.actor) {
            (EventKind::Rule, Actor::Agent(_)) => Some(self.as_typed(&self.snapshot.project(&folder), &text)?),
            _ => None,
        };
        let new = match &typed {
            None => new,
            Some(Some(typed)) => NewEvent { text: typed, author: Author::Person, ..new },
            Some(None) => NewEvent { kind: EventKind::Decision, ..new },
        };
        self.transaction("append_event", || self.append(new))
    }

    /// Gives an event a verdict, unless it already has that status. With a `project`, an event of another project is
    /// refused.
    pub fn resolve(
        &self,
        id: &str,
        project: Option<&Project>,
        verdict: Verdict,
        note: Option<&str>,
    ) -> Result<Applied> {
        Ok(self.resolve_all(&[id], project, verdict, note)?.remove(0))
    }

    /// As `resolve`, for each event once. If one is refused, none is changed.
    pub fn resolve_all(
        &self,
        ids: &[&str],
        project: Option<&Project>,
        verdict: Verdict,
        note: Option<&str>,
    ) -> Result<Vec<Applied>> {
        let mut all = ids.iter().map(|id| self.check_verdict(id, project, verdict)).collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        all.retain(|applied| seen.insert(applied.event.id.clone()));
        let due: Vec<_> = all.iter_mut().filter(|applied| applied.changed).map(|applied| &mut applied.event).collect();
        if !due.is_empty() {
            let archive = &self.snapshot.archive;
            self.transaction("resolve_todo", || {
                due.iter().try_for_each(|event| recorded::resolve(archive, event, verdict, note, self.author()))
            })?;
        }
        for event in due {
            *event = self.snapshot.find_event(&event.id, None)?;
        }
        Ok(all)
    }

    /// The event as it stands, and whether the verdict would change it.
    fn check_verdict(&self, id: &str, project: Option<&Project>, verdict: Verdict) -> Result<Applied> {
        check_id("event", id)?;
        let event = self.snapshot.find_event(id, project)?;
        let (id, kind) = (ids::short(&event.id), event.kind);
        let is_allowed = kind != EventKind::Rule || matches!(self.actor, Actor::Person);
        ensure!(is_allowed, invalid: "event", "{id} is a rule, which only the user can change, with `session-memory resolve {id} --dismiss` in their own terminal");
        ensure!(RECORDABLE_KINDS.contains(&kind), invalid: "verdict", "{id} is a {kind}, which tells what happened and cannot be resolved");
        let can_be_done = kind.is_work() || kind == EventKind::Goal;
        ensure!(verdict != Verdict::Done || can_be_done, invalid: "verdict", "{id} is a {kind}, which is never done; dismiss it if it is wrong or no longer holds");
        let changed = match verdict {
            Verdict::Done => event.status != Some(Status::Done),
            Verdict::Dismissed => event.status != Some(Status::Superseded),
            Verdict::Reopened => is_closed(&event) || event.status == Some(Status::Stalled),
        };
        Ok(Applied { event, changed })
    }

    /// Takes back the last verdict on an event. Unlike reopening, this also restores what the verdict did to others.
    pub fn undo(&self, id: &str) -> Result<Applied> {
        check_id("event", id)?;
        ensure!(matches!(self.actor, Actor::Person), invalid: "event", "only the user can undo a verdict");
        let event = self.snapshot.find_event(id, None)?;
        let changed =
            self.transaction("resolve_todo", || recorded::undo(&self.snapshot.archive, &event, self.author()))?;
        Ok(Applied { event: self.snapshot.find_event(&event.id, None)?, changed })
    }

    /// Stores all that `change` does, or nothing. If a sandbox forbids writing, the error suggests `mcp_tool` instead.
    fn transaction<T>(&self, mcp_tool: &str, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let archive = &self.snapshot.archive;
        if archive.is_read_only {
            let message = format!("{} cannot be written from here, as in a sandbox", archive.settings.data.display());
            return Err(Error::storage(StorageFault::ReadOnly, message)
                .with_hint(format!("call the MCP tool `{mcp_tool}` instead, or make the folder writable")));
        }
        archive.recording(|| change().and_then(|changed| self.check_not_cancelled().map(|()| changed)))
    }

    fn check_not_cancelled(&self) -> Result<()> {
        if self.cancelled.is_some_and(|flag| flag.load(Ordering::Relaxed)) { Err(Error::stopped()) } else { Ok(()) }
    }

    fn caller(&self) -> Option<&Caller> {
        if let Actor::Agent(caller) = &self.actor { Some(caller) } else { None }
    }

    fn author(&self) -> Author {
        if self.caller().is_some() { Author::Agent } else { Author::Person }
    }

    fn new_event<'e>(&'e self, folder: &'e Path, kind: EventKind, text: &'e str) -> NewEvent<'e> {
        let tool = self.caller().and_then(|caller| caller.tool.as_deref());
        let session = self.caller().and_then(|caller| caller.session.as_deref());
        NewEvent { kind, text, author: self.author(), tool, folder, session, detail: Detail::default() }
    }

    /// Adds the event, unless the latest of its kind that was recorded for the project says the same and still stands.
    fn append(&self, new: NewEvent) -> Result<Applied> {
        let Snapshot { archive, catalog, .. } = self.snapshot;
        let (text, project) = (recorded::accepted(archive, new.text)?, catalog.projects.at(new.folder));
        let mut earlier = recorded::events(archive, &catalog.projects)?.into_iter();
        let latest = earlier.rfind(|old| old.project.key == project.key && old.event.kind == new.kind);
        let is_same =
            |old: &Event| old.text == *text && old.session.as_deref() == new.session && old.detail == new.detail;
        if let Some(same) = latest.filter(|old| is_same(&old.event)) {
            let event = events::find(archive, catalog, &same.event.id)?;
            if !is_closed(&event) {
                return Ok(Applied { event, changed: false });
            }
        }
        Ok(Applied { event: recorded::append(archive, &catalog.projects, new)?, changed: true })
    }

    /// The folder as an absolute path. An excluded or unknown folder is refused, as a record for it would never be
    /// shown. A deleted folder in which a session ran is accepted.
    fn checked_folder(&self, folder: &Path) -> Result<PathBuf> {
        let (folder, catalog) = (std::path::absolute(self.snapshot.project_folder(folder)?)?, &self.snapshot.catalog);
        let is_excluded = catalog.projects.excludes(&folder.to_string_lossy(), &catalog.projects.at(&folder));
        ensure!(!is_excluded, invalid: "project", "{} is excluded, so nothing is recorded for it; see `exclude` in config.toml", folder.display());
        let ran_there = |session: &&Session| {
            [&session.cwd, &session.project].into_iter().flatten().any(|known| folder == Path::new(known))
        };
        ensure!(folder.is_dir() || catalog.all(&self.snapshot.archive)?.iter().any(ran_there), invalid: "project", "{} is not a folder; name the project's folder", folder.display());
        Ok(folder)
    }

    /// The sentences of a recent prompt that `text` repeats. A question or a rewound prompt is no instruction.
    fn as_typed(&self, project: &Project, text: &str) -> Result<Option<String>> {
        let Snapshot { archive, catalog, .. } = self.snapshot;
        let mut reader = Messages::new(archive);
        for session in catalog.newest(archive, &Filter::of_project(&project.key), LATEST_SESSIONS)? {
            let all = messages::list_messages(archive, catalog, session)?;
            for prompt in all.iter().rev().filter(|message| message.is(Kind::User)).take(LAST_PROMPTS) {
                let prompt = reader.read(prompt.row_id)?;
                let typed = quotation::find(&prompt.text, text).filter(|_| !prompt.rewound);
                if let Some(typed) = typed.filter(|typed| !typed.ends_with(['?', '？'])) {
                    return Ok(Some(typed.to_owned()));
                }
            }
        }
        Ok(None)
    }
}

fn check_id(field: &'static str, id: &str) -> Result<()> {
    ensure!(id.trim().len() >= SHORTEST_ID, invalid: field, "{id:?} is too short for an id; give at least {SHORTEST_ID} characters");
    Ok(())
}

fn is_closed(event: &Event) -> bool {
    matches!(event.status, Some(Status::Done | Status::Superseded))
}
