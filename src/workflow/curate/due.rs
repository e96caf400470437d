//! Finds what no curator has read yet.

use std::collections::HashMap;

use schema::{Author, Time};
use serde::{Deserialize, Serialize};

use super::conversation::{self, Said};
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Filter, HistoryPart, Session};
use crate::store::forks::ForkDedup;
use crate::store::messages::{self, MessageRef, Messages};
use crate::store::project::Project;
use crate::store::recorded::curation::{Curation, Entry, Place, Row};

/// After this many milliseconds without a message, a session counts as finished.
pub const QUIET: i64 = 30 * 60 * 1000;

/// Which of a project's sessions may be sent.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// Only those that were active from this time on.
    pub since: Option<Time>,
    /// Only this machine's finished ones, and none whose curation was taken back.
    pub is_scheduled: bool,
}

/// A run of one session's messages.
#[derive(Clone, Serialize, Deserialize)]
pub struct Span {
    pub session: String,
    /// The last message that was read before.
    pub after: Option<Place>,
    pub until: Place,
    /// How many messages the session has, if the span reaches its end.
    pub messages: Option<u32>,
}

pub struct Excerpt<'a> {
    pub session: &'a Session,
    pub span: Span,
    pub said: Vec<Said>,
}

pub struct Reader<'a> {
    archive: &'a Archive,
    /// The project's top-level sessions, oldest first.
    pub sessions: Vec<&'a Session>,
    pub curation: Curation,
    dedup: ForkDedup<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(archive: &'a Archive, catalog: &'a Catalog, project: &Project) -> Result<Self> {
        let filter = Filter::of_project(&project.key);
        let mut sessions = catalog.select(archive, &filter)?;
        sessions.sort_by_key(|session| (session.started_at, &session.id));
        let curation = Curation::of(archive, sessions.iter().map(|session| session.id.as_str()))?;
        let dedup = ForkDedup::new(archive, catalog, move |session| session.is_listed() && filter.admits(session));
        Ok(Self { archive, sessions, curation, dedup })
    }

    /// Oldest first. A script's or an agent's prompt is no person's word, so their sessions are never due.
    pub fn due(&self, scope: Scope) -> impl Iterator<Item = Result<Excerpt<'a>>> {
        let read = furthest(self.curation.rows.iter());
        let undone = furthest(self.curation.undone.iter().filter(|_| scope.is_scheduled));
        let machine = self.archive.settings.machine();
        let is_in_scope = move |session: &&Session| {
            !session.automated
                && !session.is_delegated()
                && scope.since.is_none_or(|since| session.updated_at >= since)
                && (!scope.is_scheduled || is_quiet(session) && session.machine == machine)
        };
        self.sessions.iter().copied().filter(is_in_scope).filter_map(move |session| {
            let (read, undone) = (read.get(&*session.id), undone.get(&*session.id));
            let is_finished = [read, undone].iter().flatten().any(|(_, messages)| *messages == Some(session.messages));
            if is_finished { None } else { self.rest_of(session, read.map(|(until, _)| *until)).transpose() }
        })
    }

    /// What a span holds. `None` if its session or its last message is gone.
    pub fn excerpt(&self, span: &Span) -> Result<Option<Excerpt<'a>>> {
        let Some(session) = self.sessions.iter().find(|session| session.id == span.session) else { return Ok(None) };
        let messages = self.messages_after(session, span.after.as_ref())?;
        let Some(last) = index_of(&messages, &span.until) else { return Ok(None) };
        let said = conversation::read(self.archive, session, &messages[..=last], &self.dedup.copies(session)?)?;
        Ok(Some(Excerpt { session, span: span.clone(), said }))
    }

    fn rest_of(&self, session: &'a Session, after: Option<&Place>) -> Result<Option<Excerpt<'a>>> {
        let messages = self.messages_after(session, after)?;
        let Some(last) = messages.last() else { return Ok(None) };
        let said = conversation::read(self.archive, session, &messages, &self.dedup.copies(session)?)?;
        // An agent that curates its own session would otherwise always find its last words due.
        let is_due = said.iter().any(|said| said.author == Author::Person || is_quiet(session));
        let until = conversation::place(last, &Messages::new(self.archive).read(last.row_id)?);
        let span = Span { session: session.id.clone(), after: after.cloned(), until, messages: Some(session.messages) };
        Ok(is_due.then_some(Excerpt { session, span, said }))
    }

    fn messages_after(&self, session: &Session, after: Option<&Place>) -> Result<Vec<MessageRef>> {
        let mut messages = messages::list_part(&self.archive.db, &HistoryPart { session, fork_point: None })?;
        if let Some(after) = after {
            let by_position = || messages.partition_point(|message| message.row_id.position() <= after.position);
            messages.drain(..index_of(&messages, after).map_or_else(by_position, |index| index + 1));
        }
        Ok(messages)
    }
}

/// By session, the last message that was read, and the session's length if that was its last.
pub fn furthest<'r>(rows: impl Iterator<Item = &'r Row>) -> HashMap<&'r str, (&'r Place, Option<u32>)> {
    let read = rows.filter_map(|row| match &row.entry {
        Entry::Read { until, messages } => Some((row.session.as_deref()?, (until, *messages))),
        _ => None,
    });
    let mut read: Vec<_> = read.collect();
    read.sort_by_key(|(_, (until, _))| until.position);
    read.into_iter().collect()
}

fn index_of(messages: &[MessageRef], place: &Place) -> Option<usize> {
    messages.iter().position(|message| message.id.to_string() == place.message)
}

fn is_quiet(session: &Session) -> bool {
    Time::now().millis() - session.updated_at.millis() >= QUIET
}
