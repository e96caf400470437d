//! Searching transcripts, by words and by SQL.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::{FilterArgs, MessageRef, Project, Session, Snapshot};
use crate::base::error::Result;
use crate::recall::filter::Filter;
use crate::recall::search::{self, Found, Highlighter, Matching, Order, Part, meaning};
use crate::recall::sql;
use crate::store::archive::row_id::MessageRowId;
use crate::store::messages;

#[derive(Clone, Copy, PartialEq)]
pub enum SearchBy {
    /// Where the words match only in part and search by meaning is on, the nearest sessions are added.
    Words,
    WordsAlone,
    Meaning,
}

impl SearchBy {
    pub fn meaning_if(is_asked_for: bool) -> Self {
        if is_asked_for { Self::Meaning } else { Self::Words }
    }
}

pub struct SearchQuery<'a> {
    pub words: &'a str,
    pub filters: &'a FilterArgs,
    pub part: Option<Part>,
    /// The most sessions; 0 for all.
    pub limit: usize,
    /// The id of a session to leave out, such as the caller's own.
    pub without: Option<&'a str>,
    /// The name of the only session to search. `limit` then counts its hits.
    pub session: Option<&'a str>,
    pub order: Order,
    pub by: SearchBy,
}

impl<'a> SearchQuery<'a> {
    /// A query for the best `limit` sessions.
    pub fn new(words: &'a str, filters: &'a FilterArgs, limit: usize) -> Self {
        Self {
            words,
            filters,
            part: None,
            limit,
            without: None,
            session: None,
            order: Order::Relevance,
            by: SearchBy::Words,
        }
    }
}

pub struct SqlQuery<'a> {
    pub sql: &'a str,
    /// The one project that the views hold; `None` for all.
    pub project: Option<&'a Project>,
    pub most_rows: usize,
    /// Where a text in the answer is cut, in characters.
    pub longest_value: usize,
    pub time_limit: Duration,
    /// Set from another thread to stop the query.
    pub cancelled: Arc<AtomicBool>,
}

#[derive(Serialize, JsonSchema)]
pub struct MatchedMessage {
    session: String,
    message: String,
}

/// Where a query matches in one session.
pub struct Highlights {
    messages: HashSet<MessageRowId>,
    highlighter: Highlighter,
}

impl Highlights {
    /// The query's words as `text` spells them, if the message that it is from matches.
    pub fn words(&self, message: &MessageRef, text: &str) -> Option<BTreeSet<String>> {
        let spelt = || self.highlighter.ranges(text).into_iter().map(|range| text[range].to_owned()).collect();
        self.messages.contains(&message.row_id).then(spelt)
    }

    /// Where the query's words are in a text, in bytes.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        self.highlighter.ranges(text)
    }

    /// The place in a text that a reader should see first.
    pub fn best_range(&self, text: &str) -> Range<usize> {
        self.highlighter.best_range(text)
    }
}

impl Snapshot {
    /// The sessions that match, best first.
    pub fn search(&self, query: &SearchQuery) -> Result<Found> {
        let mut filter = query.filters.resolve(&self.archive, &self.catalog)?;
        if let Some(name) = query.session {
            let session = self.catalog.find_in(&self.archive, name, filter.project_key.as_deref())?;
            filter.session = Some(self.catalog.root_session(session).unwrap_or(session).number);
        }
        let request = search::Request {
            query: query.words,
            filter: &filter,
            part: query.part,
            limit: query.limit,
            without: query.without.filter(|_| query.session.is_none()),
            order: query.order,
        };
        if query.by == SearchBy::Meaning {
            return meaning::search(&self.archive, &self.catalog, &request);
        }
        let mut found = search::search(&self.archive, &self.catalog, &request)?;
        if query.by == SearchBy::Words {
            meaning::add_nearest(&self.archive, &self.catalog, &request, &mut found);
        }
        Ok(found)
    }

    pub fn is_meaning_on(&self) -> bool {
        super::embed::is_on(&self.archive.settings.data)
    }

    /// Every message that matches: those of the top-level session, then those of each of its subagents.
    pub fn matches(&self, session: &Session, words: &str) -> Result<Vec<MatchedMessage>> {
        let Some(top) = self.catalog.root_session(session) else { return Ok(Vec::new()) };
        let found: HashSet<_> = self.matching(words)?.row_ids(&self.archive, &self.catalog, top)?.into_iter().collect();
        let mut matches = Vec::new();
        for member in [top].into_iter().chain(self.catalog.subagents(top)) {
            if found.iter().any(|row_id| row_id.session() == member.number) {
                let mut all = messages::list_messages(&self.archive, &self.catalog, member)?;
                all.retain(|message| found.contains(&message.row_id));
                matches.extend(
                    all.iter().map(|one| MatchedMessage { session: member.id.clone(), message: one.id.to_string() }),
                );
            }
        }
        Ok(matches)
    }

    /// `None` for a session that no search covers.
    pub fn highlights(&self, session: &Session, words: &str) -> Result<Option<Highlights>> {
        let Some(top) = self.catalog.root_session(session) else { return Ok(None) };
        let matching = self.matching(words)?;
        let messages = matching.row_ids(&self.archive, &self.catalog, top)?.into_iter().collect();
        Ok(Some(Highlights { messages, highlighter: matching.highlighter()? }))
    }

    /// All that matches a query, under no filter.
    pub(super) fn matching(&self, query: &str) -> Result<Matching> {
        Matching::find(&self.archive, &self.catalog, &search::Request::new(query, &Filter::default()))
    }

    /// Takes the snapshot, because SQLite's functions must own what they read from.
    pub fn sql(self, query: SqlQuery) -> Result<sql::Answer> {
        let SqlQuery { sql, project, most_rows: rows, longest_value, time_limit: time, cancelled } = query;
        sql::run(
            self.archive,
            &self.catalog,
            &sql::Request { query: sql, project, rows, longest_value, time, cancelled },
        )
    }
}
