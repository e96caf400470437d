//! Curation: a model of the user's reads finished sessions and picks the sentences that a successor needs.
//!
//! `Curator::next_request` builds a request from what is due, and `verify` checks the answer, so that its valid entries
//! can be stored. Nothing is held open in between, so an answer can take any time and come by any way.

mod answer;
mod conversation;
mod due;
mod model;
mod outcome;
pub mod pending;
mod request;
mod run;
mod sent;
mod standing;
mod state;
mod verify;

use answer::Answer;
pub use answer::{LONGEST_ANSWER, find as find_answer};
pub use due::Scope;
use due::{Reader, Span};
pub use model::{Model, anchored};
pub use outcome::Outcome;
use request::Batch;
pub use run::{Run, scheduled};
pub use sent::Sent;
use serde::{Deserialize, Serialize};
pub use state::State;
use verify::Verifier;

use crate::base::error::{Context, Error, Result, ensure};
use crate::store::archive::Archive;
use crate::store::catalog::Catalog;
use crate::store::project::Project;
use crate::store::recorded;
use crate::store::recorded::curation::{self, Curation, Entry, Place, Row};

/// Which messages a request holds. With this, its answer can be verified after the sessions have gone on.
#[derive(Serialize, Deserialize)]
pub struct Extent {
    pub id: String,
    spans: Vec<Span>,
}

pub struct Request {
    pub text: String,
    pub extent: Extent,
    /// Whether more is due after it.
    pub has_more: bool,
}

/// All that is due in a project.
#[derive(Default)]
pub struct Backlog {
    pub sessions: usize,
    /// Estimates, as the standing items change with each answer.
    pub requests: usize,
    pub bytes: usize,
}

pub struct Verified<'e> {
    extent: &'e Extent,
    project: Project,
    rows: Vec<Row>,
    outcome: Outcome,
}

pub struct Curator<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    project: Project,
    reader: Reader<'a>,
}

impl<'a> Curator<'a> {
    pub fn new(archive: &'a Archive, catalog: &'a Catalog, project: Project) -> Result<Self> {
        Ok(Self { archive, catalog, reader: Reader::new(archive, catalog, &project)?, project })
    }

    pub fn backlog(&self, scope: Scope) -> Result<Backlog> {
        let size = self.request_size(scope);
        let (mut backlog, room) = (Backlog::default(), request::room_for_sessions(size));
        let mut left = 0;
        for excerpt in self.reader.due(scope) {
            let bytes = request::size_of(&excerpt?, size);
            let new_requests = if bytes > left { bytes.div_ceil(room) } else { 0 };
            left = if new_requests > 0 { new_requests * room } else { left } - bytes;
            backlog.sessions += 1;
            backlog.requests += new_requests;
            backlog.bytes += bytes + new_requests * request::INSTRUCTIONS.len();
        }
        Ok(backlog)
    }

    /// `None` if nothing is due.
    pub fn next_request(&self, scope: Scope) -> Result<Option<Request>> {
        let size = self.request_size(scope);
        let batch = Batch::fill(self.reader.due(scope), size)?;
        if batch.excerpts.is_empty() {
            return Ok(None);
        }
        let standing = standing::items(self.archive, self.catalog, &self.project, &self.reader, &batch.excerpts)?;
        let extent = Extent { id: batch.id(), spans: batch.excerpts.iter().map(|it| it.span.clone()).collect() };
        Ok(Some(Request { text: batch.text(&standing, size), extent, has_more: batch.has_more }))
    }

    fn request_size(&self, scope: Scope) -> usize {
        let config = &self.archive.settings.config.curate;
        config.request_bytes.0.min(if scope.is_scheduled { config.daily_bytes.0 } else { usize::MAX })
    }

    /// Takes back the project's latest run that still stands, if it has one.
    pub fn undo(&self) -> Result<Option<Outcome>> {
        let rows = &self.reader.curation.rows;
        let Some(run) = rows.last().map(|row| &row.run) else { return Ok(None) };
        let undoing = vec![Row::new(run, None, Entry::Undone)];
        self.archive.recording(|| curation::append(self.archive, &self.project, undoing))?;
        Ok(Some(Outcome::of(rows.iter().filter(|row| row.run == *run), Vec::new())))
    }
}

/// The valid entries of an answer, as rows of the run with this id.
pub fn verify<'e>(
    archive: &Archive,
    catalog: &Catalog,
    extent: &'e Extent,
    answer: &Answer,
    run: &str,
) -> Result<Verified<'e>> {
    const GONE: &str = "a session of the request was forgotten, excluded or rewritten since, so nothing changed";
    let is_for_it = answer.request.trim().eq_ignore_ascii_case(&extent.id);
    ensure!(is_for_it, invalid: "answer", "the answer does not name request {}, so nothing changed", extent.id);
    let project = extent.spans.first().map(|span| catalog.fetch(archive, &span.session)).transpose()?;
    let project = project.flatten().and_then(|session| session.to_project());
    let Curator { project, reader, .. } = Curator::new(archive, catalog, project.context(GONE)?)?;
    let excerpts = extent.spans.iter().map(|span| reader.excerpt(span)?.context(GONE)).collect::<Result<Vec<_>>>()?;
    let standing = standing::items(archive, catalog, &project, &reader, &excerpts)?;
    let (resolutions, masker) = (recorded::resolutions(archive)?, archive.masker());
    let verifier =
        Verifier { run, excerpts: &excerpts, standing: &standing, resolutions: &resolutions, masker: &masker };
    let (mut rows, rejected) = verifier.verify(answer);
    // Such a model cannot be trusted to have passed over the rest on purpose, and the rules' guesses would go too.
    if let Some(first) = rejected.first().filter(|_| rejected.len() > rows.len()) {
        let message = format!("most of the answer fails verification, so nothing changed; the first is {first}");
        return Err(Error::invalid("answer", message));
    }
    rows.extend(extent.spans.iter().map(|Span { session, after, until, messages }| {
        // A newer parser may have moved messages up, and this row must still count as the furthest.
        let position = until.position.max(after.as_ref().map_or(0, |after| after.position + 1));
        Row::new(run, Some(session), Entry::Read { until: Place { position, ..until.clone() }, messages: *messages })
    }));
    let outcome = Outcome::of(rows.iter(), rejected);
    Ok(Verified { extent, project, rows, outcome })
}

impl Verified<'_> {
    /// Call it within `Archive::recording`, so that all is stored or nothing, and by one of two runs only.
    pub fn store(self, archive: &Archive) -> Result<Outcome> {
        let spans = &self.extent.spans;
        let now = Curation::of(archive, spans.iter().map(|span| span.session.as_str()))?;
        let read = due::furthest(now.rows.iter());
        let is_unchanged = |span: &Span| read.get(&*span.session).map(|(until, _)| *until) == span.after.as_ref();
        ensure!(spans.iter().all(is_unchanged), "another run has curated these sessions since, so nothing changed");
        curation::append(archive, &self.project, self.rows).map(|()| self.outcome)
    }
}

impl Extent {
    pub fn sessions(&self) -> usize {
        self.spans.len()
    }
}
