//! Keeps the goals, blockers and session log of a project's instruction file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::project_files::{IMPORTING_INSTRUCTIONS, instruction_files};
use schema::{Event, Status};
use serde::Serialize;

use super::journal::{self, Start};
use super::managed::ManagedMarkdown;
use super::markdown::item;
use super::phrases;
use super::work::Timeline;
use crate::base::error::Result;
use crate::base::files::{Checkout, TextFile};
use crate::recall::context::Context;
use crate::recall::notes::files;
use crate::recall::notes::sections::Section;

const SECTIONS: [Section; 4] = [Section::Goals, Section::Conventions, Section::Blockers, Section::Log];

/// After how many days without a change a file is reported.
const STALE_DAYS: u64 = 7;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// How many items a block lists.
const MOST_ITEMS: usize = 10;

/// What became of a file.
#[derive(Serialize)]
pub struct Written {
    pub path: PathBuf,
    pub outcome: Outcome,
    /// The sections that it lacked before this run.
    pub missing_sections: Vec<&'static str>,
    /// For how many days it had not been changed, if that is a week or more.
    pub untouched_days: Option<u64>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Created,
    Updated,
    Unchanged,
}

/// A file with its changes, not yet saved. All are prepared first, so that a fault in one leaves all as they were.
pub struct Draft {
    pub(super) managed: ManagedMarkdown,
    missing_sections: Vec<&'static str>,
}

impl Draft {
    /// A new file gets `opening`, and then the sections that are `expected`.
    pub(super) fn open(file: TextFile, opening: &str, expected: &[Section]) -> Result<Self> {
        let headings: String = expected.iter().map(|section| format!("\n## {}\n", section.title())).collect();
        let managed = ManagedMarkdown::open(file, &format!("{opening}\n{headings}"))?;
        let missing = expected.iter().filter(|section| !managed.has(**section));
        Ok(Self { missing_sections: missing.map(|section| section.title()).collect(), managed })
    }

    pub fn save(self) -> Result<Written> {
        let file = self.managed.file();
        let age = file.path.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|at| at.elapsed().ok());
        let outcome = match (file.exists(), self.managed.save()?) {
            (false, _) => Outcome::Created,
            (true, true) => Outcome::Updated,
            (true, false) => Outcome::Unchanged,
        };
        let untouched_days = age.map(|age| age.as_secs() / DAY.as_secs()).filter(|days| *days >= STALE_DAYS);
        Ok(Written { path: file.path.clone(), outcome, missing_sections: self.missing_sections, untouched_days })
    }
}

pub fn instruction_file(checkout: &Checkout, timeline: &Timeline, context: &Context) -> Result<Draft> {
    let existing = instruction_files().into_iter().filter_map(|name| files::find(checkout.top(), name));
    let path =
        existing.min_by_key(|path| only_imports(checkout, path)).unwrap_or_else(|| IMPORTING_INSTRUCTIONS.into());
    let mut draft = Draft::open(checkout.text_file(path)?, "# Project Notes", &SECTIONS)?;
    keep_goals_and_blockers(&mut draft.managed, context)?;
    journal::update(&mut draft.managed, timeline, &context.sessions, Start::LatestDay, 3)?;
    Ok(draft)
}

/// Whether the file only imports another one, as `init` writes it. What goes into that file reaches every client.
fn only_imports(checkout: &Checkout, path: &Path) -> bool {
    checkout
        .text_file(path)
        .is_ok_and(|file| file.text.trim().strip_prefix('@').is_some_and(|name| instruction_files().contains(&name)))
}

pub(super) fn keep_goals_and_blockers(managed: &mut ManagedMarkdown, context: &Context) -> Result<()> {
    managed.keep(Some(Section::Goals), "goals", &list(&context.goals))?;
    managed.keep(Some(Section::Blockers), "blockers", &list(&context.blockers))
}

/// A list of events. Those that come from a memory file are left out, since they are written down already.
pub(super) fn list<'a>(events: impl IntoIterator<Item = &'a Event>) -> String {
    let events: Vec<_> = events.into_iter().filter(|event| event.detail.source.is_none()).collect();
    let line = |event: &&Event| match event.status {
        Some(Status::Stalled) => item(&format!("{} {}", phrases::STALLED, phrases::cited(event))),
        _ => item(&phrases::cited(event)),
    };
    let mut lines: String = events.iter().take(MOST_ITEMS).map(line).collect();
    if events.len() > MOST_ITEMS {
        lines += &item(&format!("And {} more, which `session-memory events` shows.", events.len() - MOST_ITEMS));
    }
    lines
}
