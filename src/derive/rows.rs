//! The derived rows, and the SQL that writes and removes them.
//!
//! Statements here say `OR FAIL`: one that could abort halfway opens a savepoint, on which FTS5 flushes a segment, and
//! a flush for every session makes an import much slower.

use anyhow::Result;
use rusqlite::types::{Null, ToSql};
use rusqlite::{Connection, OptionalExtension, params};
use schema::{Entry, Header, Kind, Relation, Role, Time};
use serde::{Deserialize, Serialize};

use super::body::Body;
use crate::archive::logs::{KeptLog, Unit};
use crate::archive::place::{PROSE_INDEX, Place, TOOL_INDEX, index_of};
use crate::extract::Facts;
use crate::mask::Masker;
use crate::project::spelling;
use crate::{ids, search, text};

const TITLE_LENGTH: usize = 100;

/// What a session's messages add up to.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    messages: u32,
    prompts: u32,
    calls: u32,
    lengths: [u64; 4],
    span: Option<(Time, Time)>,
    /// The best stand-in for a title so far, and how good it is.
    opening: Option<(u8, String)>,
}

impl Summary {
    pub fn count(&mut self, entry: &Entry, at: Time) {
        let (field, merit) = match entry.kind {
            Kind::Injected => return,
            Kind::User => (0, 4),
            Kind::Assistant => (1, 2),
            Kind::Reasoning | Kind::Summary => (1, 1),
            Kind::ToolCall => (2, if matches!(entry.actions.first(), Some(schema::Action::Run(_))) { 2 } else { 1 }),
            Kind::ToolResult => (3, 0),
        };
        self.messages += 1;
        self.prompts += u32::from(entry.kind == Kind::User);
        self.calls += u32::from(entry.kind == Kind::ToolCall);
        self.lengths[field] += entry.text.len() as u64;
        self.span = Some(self.span.map_or((at, at), |(first, last)| (first.min(at), last.max(at))));
        // Pasted markup makes a poor title, so any later prompt is preferred.
        let merit = if merit == 4 && entry.text.starts_with('<') { 3 } else { merit };
        if self.opening.as_ref().is_none_or(|(best, _)| merit > *best) && !entry.text.trim().is_empty() {
            self.opening = Some((merit, title(&entry.text)));
        }
    }
}

fn title(text: &str) -> String {
    let start = text::printable(&text::clip(text.trim_start_matches(['#', ' ', '\n']), 10 * TITLE_LENGTH));
    text::clip(&text::one_line(&start), TITLE_LENGTH)
}

/// What all sessions of a unit have in common.
pub struct Origin<'a> {
    pub unit: &'a Unit,
    pub header: &'a Header,
    pub log: &'a KeptLog,
    pub masker: &'a Masker,
}

pub struct ThreadRow {
    id: String,
    unit: Unit,
    native_id: String,
    parent: Option<String>,
    title: String,
    header: Header,
    machine: String,
    partial: bool,
    summary: Summary,
}

impl Origin<'_> {
    /// `name` is that of an inline subagent, or empty.
    pub fn describe(&self, id: &str, name: &str, summary: &Summary) -> ThreadRow {
        let Unit { tool, key, .. } = self.unit;
        let mut header = match (name, self.header.clone()) {
            ("", own) => own,
            (_, Header { cwd, branch, remote, parent, marks, .. }) => Header {
                // A fork copies the subagents too, so those of one name are kin where their sessions are.
                marks: [key].into_iter().chain(&parent).chain(&marks).map(|mark| format!("{mark}/{name}")).collect(),
                native_id: Some(name.to_owned()),
                relation: Some(Relation::Subagent),
                parent: Some(key.clone()),
                cwd,
                branch,
                remote,
                ..Header::default()
            },
        };
        header.leaf_titles.values_mut().for_each(|given| *given = title(given));
        let given = header.title.as_ref().map(|(_, given)| title(&self.masker.mask(given)));
        let title = given
            .into_iter()
            .chain(summary.opening.clone().map(|(_, opening)| opening))
            .find(|title| !title.is_empty());
        ThreadRow {
            id: id.to_owned(),
            unit: self.unit.clone(),
            native_id: header.native_id.clone().unwrap_or_else(|| key.clone()),
            parent: header.parent.as_ref().map(|parent| ids::session(tool, parent, None)).filter(|parent| parent != id),
            title: title.unwrap_or_else(|| "Untitled".to_owned()),
            header,
            machine: self.log.earliest().machine.clone(),
            partial: self.log.log.role == Role::Prompts,
            summary: summary.clone(),
        }
    }
}

impl ThreadRow {
    /// Returns the thread's number.
    fn write(&self, db: &Connection) -> Result<i64> {
        let Self { unit, header, summary, .. } = self;
        let mut query = db.prepare_cached("SELECT number, title FROM threads WHERE id = ?")?;
        let (number, former_title): (Option<i64>, Option<String>) =
            query.query_row([&self.id], |row| row.try_into()).optional()?.unwrap_or_default();
        let (started_at, updated_at) = summary.span.unwrap_or_default();
        let marks: Vec<_> = header.marks.iter().map(|mark| ids::session(&unit.tool, mark, None)).collect();
        let leaves = (header.title.is_none() && !header.leaves.is_empty()).then(|| header.leaves.join(" "));
        let leaf_titles =
            (!header.leaf_titles.is_empty()).then(|| serde_json::to_string(&header.leaf_titles)).transpose()?;
        let [user, assistant, calls, output] = summary.lengths;
        db.prepare_cached("DELETE FROM threads WHERE number = ?")?.execute([number])?;
        let sql = format!("INSERT OR FAIL INTO threads VALUES ({})", ["?"; 28].join(", "));
        #[rustfmt::skip]
        db.prepare_cached(&sql)?.execute(params![
            number, self.id, unit.id, unit.tool, self.native_id, self.parent, header.relation, header.shares_before,
            header.cwd, header.branch, header.remote.as_deref().and_then(spelling::remote), self.machine, self.title,
            started_at, updated_at, self.partial, summary.messages, summary.prompts, summary.calls,
            user, assistant, calls, output, marks.join(" "), header.delegated.join(" "), header.opening,
            leaves, leaf_titles,
        ])?;
        let number = db.last_insert_rowid();
        if former_title.as_ref() != Some(&self.title) {
            if former_title.is_some() {
                unindex(db, PROSE_INDEX, Place::of_title(number))?;
            }
            index(db, PROSE_INDEX, Place::of_title(number), &search::words::for_index(&self.title))?;
        }
        Ok(number)
    }
}

pub struct Row {
    pub position: u32,
    pub kind: Kind,
    pub id: i64,
    pub at: Time,
    pub digest: i64,
    pub ordinal: Option<i64>,
    pub call: Option<i64>,
    pub tool: Option<String>,
    pub action: Option<&'static str>,
    pub exit_code: Option<i32>,
    pub words: String,
    pub body: Body,
}

pub struct Batch {
    pub thread: ThreadRow,
    pub remove_from: Option<u32>,
    pub replaces_facts: bool,
    pub rows: Vec<Row>,
    pub facts: Facts,
}

impl Batch {
    pub fn apply(self, db: &Connection) -> Result<()> {
        let thread = self.thread.write(db)?;
        if let Some(position) = self.remove_from {
            remove_entries(db, thread, position)?;
        }
        if self.replaces_facts {
            db.prepare_cached("DELETE FROM facts WHERE thread = ?")?.execute([thread])?;
        }
        let mut insert =
            db.prepare_cached("INSERT OR FAIL INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        for row in &self.rows {
            let place = Place::new(thread, row.position, row.kind);
            let [log, generation, start, length, body]: [&dyn ToSql; 5] = match &row.body {
                Body::Plain(text) => [&Null, &Null, &Null, &Null, text],
                Body::Packed(bytes) => [&Null, &Null, &Null, &Null, bytes],
                Body::InLog { log, generation, start, length } => [log, generation, start, length, &Null],
            };
            #[rustfmt::skip]
            insert.execute(params![
                place.0, row.id, row.at, row.digest, row.ordinal, row.call, row.tool, row.action, row.exit_code,
                log, generation, start, length, body,
            ])?;
            if let Some(table) = index_of(row.kind) {
                index(db, table, place, &row.words)?;
            }
        }
        self.facts.write(db, thread)
    }
}

fn index(db: &Connection, table: &str, place: Place, words: &str) -> Result<()> {
    let sql = if table == TOOL_INDEX {
        "INSERT OR FAIL INTO tool_index (rowid, text) VALUES (?, ?)"
    } else {
        "INSERT OR FAIL INTO prose_index (rowid, text) VALUES (?, ?)"
    };
    db.prepare_cached(sql)?.execute((place.0, words))?;
    Ok(())
}

fn unindex(db: &Connection, table: &str, place: Place) -> Result<()> {
    db.prepare_cached(&format!("DELETE FROM {table} WHERE rowid = ?"))?.execute([place.0])?;
    Ok(())
}

fn remove_entries(db: &Connection, thread: i64, position: u32) -> Result<()> {
    let span = Place::span(thread, position);
    for table in [PROSE_INDEX, TOOL_INDEX] {
        db.execute(&format!("DELETE FROM {table} WHERE rowid BETWEEN ? AND ?"), [span.start(), span.end()])?;
    }
    db.execute("DELETE FROM entries WHERE place BETWEEN ? AND ?", [span.start(), span.end()])?;
    Ok(())
}

/// Removes the unit's sessions that are not among `batches`.
pub fn remove_others(db: &Connection, unit: i64, batches: &[Batch]) -> Result<()> {
    let mut query = db.prepare_cached("SELECT number, id FROM threads WHERE unit = ?")?;
    let threads: Vec<(i64, String)> = query.query_map([unit], |row| row.try_into())?.collect::<Result<_, _>>()?;
    for (number, _) in threads.iter().filter(|(_, id)| batches.iter().all(|batch| batch.thread.id != *id)) {
        remove_entries(db, *number, 0)?;
        db.execute("DELETE FROM facts WHERE thread = ?", [number])?;
        db.execute("DELETE FROM threads WHERE number = ?", [number])?;
    }
    Ok(())
}

/// Removes all that was derived from a unit.
pub fn remove_unit(db: &Connection, unit: i64) -> Result<()> {
    remove_others(db, unit, &[])?;
    db.execute("DELETE FROM progress WHERE unit = ?", [unit])?;
    Ok(())
}
