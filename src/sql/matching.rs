//! `MATCH`, and the rows of `search_index`: the messages that the strings after a query's `MATCH`es find in the archive.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, Mutex};

use anyhow::{Context, Result, anyhow, bail, ensure};
use regex::Regex;
use rusqlite::functions::FunctionFlags;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, params};
use schema::{Kind, Time};

use super::fill::Scope;
use crate::archive::Archive;
use crate::archive::place::{PROSE_INDEX, Place, TOOL_INDEX};
use crate::ids;
use crate::search::{LONGEST_QUERY, Marker, Query, Term};

const USAGE: &str = "write it as: SELECT message, text FROM search_index WHERE search_index MATCH 'some words'";

/// The most strings that one query may look up.
const MOST_STRINGS: usize = 32;

/// For each string, the places of the messages that match it, with their ranks.
pub type Hits = HashMap<String, BTreeMap<Place, f64>>;

/// SQLite turns `value MATCH string` into a call of `match(string, value)`.
pub fn define(db: &Connection, hits: Arc<Mutex<Hits>>) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    db.create_scalar_function("match", 2, flags, move |call| {
        let matches = || match call.get_raw(1) {
            ValueRef::Integer(place) => {
                let hits = hits.lock().map_err(|_| anyhow!("an earlier match failed"))?;
                Ok(hits.get(call.get_raw(0).as_str()?).context(USAGE)?.contains_key(&Place(place)))
            }
            ValueRef::Text(text) => {
                let pattern = call.get_or_create_aux(0, |string| TextPattern::new(string.as_str()?).map(Mutex::new))?;
                let pattern = pattern.lock().map_err(|_| anyhow!("an earlier match failed"))?;
                Ok(pattern.is_in(&String::from_utf8_lossy(text)))
            }
            _ => anyhow::Ok(false),
        };
        matches().map_err(|error| rusqlite::Error::UserFunctionError(error.into()))
    })
}

pub fn fill(db: &Connection, archive: &Archive, scope: &Scope, sql: &str) -> Result<Hits> {
    static STRING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i-u:\bmatch)\s*'((?:[^']|'')*)'").unwrap());
    let mut hits = Hits::new();
    for string in STRING.captures_iter(sql).map(|found| found[1].replace("''", "'")) {
        ensure!(hits.len() < MOST_STRINGS, "the query has over {MOST_STRINGS} MATCH strings; join some with OR");
        let places = look_up(archive, scope, &parse(&string)?)?;
        hits.insert(string, places);
    }
    if hits.is_empty() {
        bail!("search_index needs MATCH and a string in single quotes; {USAGE}");
    }
    let mut select = archive.db.prepare("SELECT id, at FROM entries WHERE place = ?")?;
    let mut insert = db
        .prepare("INSERT INTO _hits VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET rank = rank + excluded.rank")?;
    for (place, rank) in hits.values().flatten() {
        let (id, at): (i64, Time) = select.query_row([place.0], |row| row.try_into())?;
        let (session, kind) = (scope.session(*place).map(|session| &session.id), place.kind().map(Kind::name));
        insert.execute(params![place.0, ids::hex(id), session, kind, at.to_string(), rank])?;
    }
    Ok(hits)
}

fn look_up(archive: &Archive, scope: &Scope, query: &Query) -> Result<BTreeMap<Place, f64>> {
    let mut places = BTreeMap::new();
    if query.terms.is_empty() {
        return Ok(places);
    }
    let wanted: Vec<_> = query.terms.iter().map(|term| format!("({})", term.expression())).collect();
    let unwanted: String = query.excluded.iter().map(|term| format!(" NOT ({})", term.expression())).collect();
    let expression = format!("({}){unwanted}", wanted.join(" AND "));
    // As in `search`, titles are no messages, and approval reviews only repeat others.
    let counts = |place: Place| {
        place.kind().is_some() && scope.session(place).and_then(|session| scope.catalog.top(session)).is_some()
    };
    for index in [PROSE_INDEX, TOOL_INDEX] {
        let mut select = archive.db.prepare_cached(&format!("SELECT rowid, rank FROM {index}(?)"))?;
        let mut rows = select.query([&expression])?;
        while let Some(row) = rows.next()? {
            let place = Place(row.get(0)?);
            if counts(place) {
                places.insert(place, row.get(1)?);
            }
        }
    }
    Ok(places)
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
    wanted: Vec<Marker>,
    unwanted: Vec<Marker>,
}

impl TextPattern {
    fn new(string: &str) -> Result<Self> {
        let query = parse(string)?;
        let markers = |terms: &[Term]| terms.iter().map(|term| Marker::new([(term, 1.0)])).collect::<Result<_>>();
        Ok(Self { wanted: markers(&query.terms)?, unwanted: markers(&query.excluded)? })
    }

    fn is_in(&self, text: &str) -> bool {
        let finds = |marker: &Marker| !marker.terms_in(text).is_empty();
        !self.wanted.is_empty() && self.wanted.iter().all(finds) && !self.unwanted.iter().any(finds)
    }
}
