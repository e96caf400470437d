//! Implements `MATCH`, and fills `search_index` with the messages that the query's `MATCH` strings find in the archive.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, Mutex};

use regex::Regex;
use rusqlite::functions::FunctionFlags;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, params};
use schema::Kind;

use super::fill::Scope;
use crate::base::error::{Context, Result, bail, ensure, failure};
use crate::recall::search::{Highlighter, LONGEST_QUERY, Query, Term};
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::index::{PROSE_INDEX, TOOL_INDEX};
use crate::store::{index, messages};

const USAGE: &str = "write it as: SELECT message, text FROM search_index WHERE search_index MATCH 'some words'";

/// The most strings that one query may look up.
const MOST_STRINGS: usize = 32;

/// For each string, the row ids of the messages that match it, with their ranks.
pub type Hits = HashMap<String, BTreeMap<MessageRowId, f64>>;

/// SQLite turns `value MATCH string` into a call of `match(string, value)`.
pub fn define(db: &Connection, hits: Arc<Mutex<Hits>>) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    db.create_scalar_function("match", 2, flags, move |call| {
        let matches = || -> Result<bool> {
            match call.get_raw(1) {
                ValueRef::Integer(row_id) => {
                    let hits = hits.lock().map_err(|_| failure!("an earlier match failed"))?;
                    Ok(hits.get(call.get_raw(0).as_str()?).context(USAGE)?.contains_key(&MessageRowId(row_id)))
                }
                ValueRef::Text(text) => {
                    let pattern =
                        call.get_or_create_aux(0, |string| TextPattern::new(string.as_str()?).map(Mutex::new))?;
                    let pattern = pattern.lock().map_err(|_| failure!("an earlier match failed"))?;
                    Ok(pattern.is_in(&String::from_utf8_lossy(text)))
                }
                _ => Ok(false),
            }
        };
        matches().map_err(|error| rusqlite::Error::UserFunctionError(error.into()))
    })
}

pub fn fill(db: &Connection, archive: &Archive, scope: &Scope, sql: &str) -> Result<Hits> {
    static STRING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i-u:\bmatch)\s*'((?:[^']|'')*)'").unwrap());
    let mut hits = Hits::new();
    for string in STRING.captures_iter(sql).map(|found| found[1].replace("''", "'")) {
        ensure!(hits.len() < MOST_STRINGS, "the query has over {MOST_STRINGS} MATCH strings; join some with OR");
        let row_ids = look_up(archive, scope, &parse(&string)?)?;
        hits.insert(string, row_ids);
    }
    if hits.is_empty() {
        bail!("search_index needs MATCH and a string in single quotes; {USAGE}");
    }
    let mut insert = db
        .prepare("INSERT INTO _hits VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET rank = rank + excluded.rank")?;
    for (row_id, rank) in hits.values().flatten() {
        let Some((_, message)) = messages::without_text(&archive.db, row_id.0..=row_id.0)?.pop() else { continue };
        let (session, kind) = (scope.session(*row_id).map(|session| &session.id), row_id.kind().map(Kind::name));
        insert.execute(params![row_id.0, message.id, session, kind, message.at.to_string(), rank])?;
    }
    Ok(hits)
}

fn look_up(archive: &Archive, scope: &Scope, query: &Query) -> Result<BTreeMap<MessageRowId, f64>> {
    let mut row_ids = BTreeMap::new();
    if query.terms.is_empty() {
        return Ok(row_ids);
    }
    let wanted: Vec<_> = query.terms.iter().map(|term| format!("({})", term.expression())).collect();
    let unwanted: String = query.excluded.iter().map(|term| format!(" NOT ({})", term.expression())).collect();
    let expression = format!("({}){unwanted}", wanted.join(" AND "));
    // As in `search`, skip titles, and approval reviews, which have no root session and only repeat other sessions.
    let counts = |row_id: MessageRowId| {
        row_id.kind().is_some()
            && scope.session(row_id).and_then(|session| scope.catalog.root_session(session)).is_some()
    };
    for table in [PROSE_INDEX, TOOL_INDEX] {
        row_ids
            .extend(index::ranked(&archive.db, table, &expression)?.into_iter().filter(|(row_id, _)| counts(*row_id)));
    }
    Ok(row_ids)
}

/// The syntax of `search`, and FTS5's `AND` and `NOT` too, which people who write SQL expect.
fn parse(string: &str) -> Result<Query> {
    ensure!(string.len() <= LONGEST_QUERY, "a MATCH string is over {LONGEST_QUERY} bytes; shorten it");
    let outside_quotes = |(n, part): (usize, &str)| match n % 2 {
        0 => part.replace(" AND ", " ").replace(" NOT ", " -"),
        _ => part.to_owned(),
    };
    Ok(Query::parse(&string.split('"').enumerate().map(outside_quotes).collect::<Vec<_>>().join("\"")))
}

/// Matches text that has no index, such as an event's.
struct TextPattern {
    wanted: Vec<Highlighter>,
    unwanted: Vec<Highlighter>,
}

impl TextPattern {
    fn new(string: &str) -> Result<Self> {
        let query = parse(string)?;
        let markers = |terms: &[Term]| terms.iter().map(|term| Highlighter::new([(term, 1.0)])).collect::<Result<_>>();
        Ok(Self { wanted: markers(&query.terms)?, unwanted: markers(&query.excluded)? })
    }

    fn is_in(&self, text: &str) -> bool {
        let finds = |marker: &Highlighter| !marker.terms_in(text).is_empty();
        !self.wanted.is_empty() && self.wanted.iter().all(finds) && !self.unwanted.iter().any(finds)
    }
}
