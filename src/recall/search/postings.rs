//! Asks the full-text indexes which messages hold a term.

use rusqlite::Connection;
use schema::SessionNumber;

use super::query::Term;
use crate::base::error::Result;
use crate::store::archive::row_id::MessageRowId;
use crate::store::index::{self, PROSE_INDEX, TOOL_INDEX, lookup};

/// A term, and the messages that contain it.
pub struct Postings {
    pub term: Term,
    /// Sorted by row id.
    pub prose: Vec<MessageRowId>,
    /// `None` for a common word in a long query. Its matches in tool text add little and are the slowest to read.
    pub tool: Option<Vec<MessageRowId>>,
}

impl Postings {
    pub fn find(db: &Connection, term: Term, search_tool_text: impl Fn(&[MessageRowId]) -> bool) -> Result<Self> {
        let expression = term.expression();
        let prose = lookup(db, PROSE_INDEX, &expression)?;
        let tool = search_tool_text(&prose).then(|| lookup(db, TOOL_INDEX, &expression)).transpose()?;
        Ok(Self { term, prose, tool })
    }

    pub fn all(&self) -> impl Iterator<Item = MessageRowId> {
        self.prose.iter().chain(self.tool.iter().flatten()).copied()
    }

    pub fn retain(&mut self, keep: impl Fn(MessageRowId) -> bool) {
        self.tool.iter_mut().chain([&mut self.prose]).for_each(|row_ids| row_ids.retain(|row_id| keep(*row_id)));
    }

    pub fn in_session(&self, session: SessionNumber) -> impl Iterator<Item = MessageRowId> {
        within(&self.prose, session).iter().chain(within(self.tool.as_deref().unwrap_or_default(), session)).copied()
    }

    /// If `tool` was not read, looks up the tool messages of one session that contain the term. Otherwise empty.
    pub fn unread_in_session(&self, db: &Connection, session: SessionNumber) -> Result<Vec<MessageRowId>> {
        if self.tool.is_some() {
            return Ok(Vec::new());
        }
        index::lookup_in_session(db, TOOL_INDEX, &self.term.expression(), session)
    }
}

fn within(row_ids: &[MessageRowId], session: SessionNumber) -> &[MessageRowId] {
    &row_ids[row_ids.partition_point(|row_id| row_id.session() < session)
        ..row_ids.partition_point(|row_id| row_id.session() <= session)]
}
