//! The table of sessions (`threads`): writing its rows, and the queries that need no `Catalog`.

use std::collections::HashMap;

use rusqlite::{Connection, OptionalExtension, named_params};
use schema::{GroupId, Header, SessionNumber, Time};
use serde::{Deserialize, Serialize};

use super::archive::groups::LogGroup;
use super::archive::row_id::MessageRowId;
use super::catalog::number_of;
use super::{catalog_due, facts, index, messages, usage};
use crate::base::error::Result;
use crate::base::mask::Masked;
use crate::base::{ids, normalize, words};

/// What a session's messages add up to. Injected ones do not count.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Counts {
    pub messages: u32,
    pub prompts: u32,
    pub calls: u32,
    /// Bytes of prompts, replies, calls and output.
    pub lengths: [u64; 4],
    /// The earliest and the latest time.
    pub span: Option<(Time, Time)>,
}

pub struct SessionRow {
    pub id: String,
    pub group: LogGroup,
    pub native_id: String,
    pub parent: Option<String>,
    pub title: Masked,
    pub header: Header,
    pub machine: String,
    pub partial: bool,
    pub counts: Counts,
}

impl SessionRow {
    /// Replaces the session's row, which keeps its number. With `afresh`, even an unchanged title is indexed again.
    pub fn write(&self, db: &Connection, afresh: bool) -> Result<SessionNumber> {
        let Self { group, header, counts, .. } = self;
        let (number, former_title) = (number_of(db, &self.id)?, title_of(db, &self.id)?);
        let (started_at, updated_at) = counts.span.unwrap_or_default();
        let fork_keys: Vec<_> = header.fork_keys.iter().map(|key| ids::session(&group.tool, key, None)).collect();
        let leaves = (header.title.is_none() && !header.leaves.is_empty()).then(|| header.leaves.join(" "));
        let leaf_titles =
            (!header.leaf_titles.is_empty()).then(|| serde_json::to_string(&header.leaf_titles)).transpose()?;
        let later_folders =
            (!header.later_folders.is_empty()).then(|| serde_json::to_string(&header.later_folders)).transpose()?;
        let [user, assistant, calls, output] = counts.lengths;
        db.prepare_cached("DELETE FROM threads WHERE number = ?")?.execute([number])?;
        let mut insert = db.prepare_cached(
            "INSERT OR FAIL INTO threads VALUES (
                 :number, :id, :unit, :tool, :native_id, :parent, :relation, :shares_before, :cwd, :branch, :remote,
                 :machine, :title, :started_at, :updated_at, :partial, :messages, :prompts, :calls, :user_bytes,
                 :assistant_bytes, :call_bytes, :output_bytes, :marks, :delegated, :opening, :leaves, :leaf_titles,
                 :later_folders, :encoded_folder, :first_prompt, :imported_at, :imported_prompts)",
        )?;
        insert.execute(named_params! {
            ":number": number, ":id": self.id, ":unit": group.id, ":tool": group.tool, ":native_id": self.native_id,
            ":parent": self.parent, ":relation": header.relation, ":shares_before": header.shares_before,
            ":cwd": header.cwd, ":branch": header.branch,
            ":remote": header.remote.as_deref().and_then(normalize::remote), ":machine": self.machine,
            ":title": &*self.title, ":started_at": started_at, ":updated_at": updated_at, ":partial": self.partial,
            ":messages": counts.messages, ":prompts": counts.prompts, ":calls": counts.calls,
            ":user_bytes": user, ":assistant_bytes": assistant, ":call_bytes": calls, ":output_bytes": output,
            ":marks": fork_keys.join(" "), ":delegated": header.delegated.join(" "), ":opening": header.opening,
            ":leaves": leaves, ":leaf_titles": leaf_titles, ":later_folders": later_folders,
            ":encoded_folder": header.encoded_folder, ":first_prompt": header.first_prompt,
            ":imported_at": header.import.as_ref().map(|import| import.at),
            ":imported_prompts": header.import.as_ref().map(|import| import.prompts.join(" ")),
        })?;
        let number = SessionNumber(db.last_insert_rowid());
        catalog_due::mark(db, number)?;
        if afresh || former_title.as_deref() != Some(&self.title) {
            if former_title.is_some() {
                index::remove_title(db, number)?;
            }
            index::insert(db, index::PROSE_INDEX, MessageRowId::of_title(number), &words::for_index(&self.title))?;
        }
        Ok(number)
    }
}

/// By number, each session's id as an integer.
pub fn integer_ids(db: &Connection) -> Result<HashMap<SessionNumber, i64>> {
    let mut query = db.prepare("SELECT number, id FROM threads")?;
    let read = |row: &rusqlite::Row| Ok((row.get(0)?, ids::parse_hex(row.get_ref(1)?.as_str()?).unwrap_or_default()));
    query.query_and_then([], read)?.collect()
}

fn title_of(db: &Connection, id: &str) -> Result<Option<String>> {
    Ok(db
        .prepare_cached("SELECT title FROM threads WHERE id = ?")?
        .query_row([id], |row| row.get("title"))
        .optional()?)
}

pub fn group_of(db: &Connection, id: &str) -> Result<Option<GroupId>> {
    Ok(db.prepare_cached("SELECT unit FROM threads WHERE id = ?")?.query_row([id], |row| row.get("unit")).optional()?)
}

/// By id, the numbers of a log group's sessions.
pub fn in_group(db: &Connection, group: GroupId) -> Result<HashMap<String, SessionNumber>> {
    let mut query = db.prepare_cached("SELECT id, number FROM threads WHERE unit = ?")?;
    Ok(query.query_map([group], |row| Ok((row.get("id")?, row.get("number")?)))?.collect::<Result<_, _>>()?)
}

/// Removes a session with its messages, facts and usage.
pub fn remove(db: &Connection, number: SessionNumber) -> Result<()> {
    messages::write::remove_from(db, number, 0)?;
    facts::remove_all(db, number)?;
    usage::remove_all(db, number)?;
    db.execute("DELETE FROM threads WHERE number = ?", [number])?;
    catalog_due::mark(db, number)
}

/// Removes all sessions with their messages, facts and usage.
pub fn clear(db: &Connection) -> Result<()> {
    messages::write::clear(db)?;
    facts::clear(db)?;
    usage::clear(db)?;
    Ok(db.execute_batch("DELETE FROM threads")?)
}

/// When the session was imported from another tool, if it was. Its messages before that time are copies.
pub fn imported_at(db: &Connection, session: SessionNumber) -> Result<Option<Time>> {
    let mut query = db.prepare_cached("SELECT imported_at FROM threads WHERE number = ?")?;
    Ok(query.query_row([session], |row| row.get("imported_at"))?)
}

/// The log group of each subagent and review, with its parent's id. This includes those with no message.
pub fn delegations(db: &Connection) -> Result<Vec<(GroupId, String)>> {
    let mut query = db.prepare(
        "SELECT unit, parent FROM threads WHERE relation IN ('subagent', 'approval_review') AND parent IS NOT NULL",
    )?;
    Ok(query.query_map([], |row| Ok((row.get("unit")?, row.get("parent")?)))?.collect::<Result<_, _>>()?)
}

/// Whether a session of the log group has messages and names its folder.
pub fn has_known_folder(db: &Connection, group: GroupId) -> Result<bool> {
    Ok(db.prepare_cached("SELECT 1 FROM threads WHERE unit = ? AND messages > 0 AND cwd NOT NULL")?.exists([group])?)
}

pub fn total_messages(db: &Connection) -> Result<u64> {
    Ok(db.query_row("SELECT coalesce(sum(messages), 0) AS total FROM threads", [], |row| row.get("total"))?)
}
