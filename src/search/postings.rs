//! Asks the full-text indexes which messages hold a term.

use anyhow::Result;
use rusqlite::Connection;

use super::query::Term;
use crate::archive::place::{PROSE_INDEX, Place, TOOL_INDEX};

/// A term, and where it is.
pub struct Postings {
    pub term: Term,
    /// In order of place.
    pub prose: Vec<Place>,
    /// `None` for a common word of a long query: it says little there, and its list is the slowest to read.
    pub tool: Option<Vec<Place>>,
}

impl Postings {
    pub fn find(db: &Connection, term: Term, search_tool_text: impl Fn(&[Place]) -> bool) -> Result<Self> {
        let expression = term.expression();
        let prose = lookup(db, PROSE_INDEX, &expression)?;
        let tool = search_tool_text(&prose).then(|| lookup(db, TOOL_INDEX, &expression)).transpose()?;
        Ok(Self { term, prose, tool })
    }

    pub fn all(&self) -> impl Iterator<Item = Place> {
        self.prose.iter().chain(self.tool.iter().flatten()).copied()
    }

    pub fn in_thread(&self, thread: i64) -> impl Iterator<Item = Place> {
        within(&self.prose, thread).iter().chain(within(self.tool.as_deref().unwrap_or_default(), thread)).copied()
    }

    /// The tool text of one thread that holds the term, where the whole list was not read.
    pub fn unread_in_thread(&self, db: &Connection, thread: i64) -> Result<Vec<Place>> {
        if self.tool.is_some() {
            return Ok(Vec::new());
        }
        let span = Place::span(thread, 0);
        let mut query = db.prepare_cached("SELECT rowid FROM tool_index(?) WHERE rowid BETWEEN ? AND ?")?;
        let places =
            query.query_map((self.term.expression(), span.start(), span.end()), |row| row.get(0).map(Place))?;
        Ok(places.collect::<Result<_, _>>()?)
    }
}

pub fn lookup(db: &Connection, index: &str, expression: &str) -> Result<Vec<Place>> {
    let mut query = db.prepare_cached(&format!("SELECT rowid FROM {index}(?) ORDER BY rowid"))?;
    Ok(query.query_map([expression], |row| row.get(0).map(Place))?.collect::<Result<_, _>>()?)
}

fn within(places: &[Place], thread: i64) -> &[Place] {
    &places[places.partition_point(|place| place.thread() < thread)
        ..places.partition_point(|place| place.thread() <= thread)]
}
