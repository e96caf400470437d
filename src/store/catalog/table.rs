//! Reads and writes the rows of the table `catalog`.

use std::collections::{HashMap, HashSet};
use std::ops::Index;

use rusqlite::{Connection, OptionalExtension, Params, Row, Statement, named_params};
use schema::{GroupId, SessionNumber};

use super::automation::Template;
use super::{Presence, Session};
use crate::base::error::Result;
use crate::base::mask::RowMasker;
use crate::store::archive::Archive;

/// A column that tells whether the tool still has the log of the row `session`. It changes without a refresh.
pub const PRESENT: &str = "EXISTS (SELECT 1 FROM sightings WHERE sightings.unit = session.unit AND whole) AS present";

pub fn shown(archive: &Archive) -> Result<Vec<Session>> {
    select(archive, archive.row_masker()?, "messages > 0 AND NOT excluded", [])
}

pub fn shown_families_of(archive: &Archive, numbers: &[SessionNumber]) -> Result<Vec<Session>> {
    let condition = "family IN (SELECT family FROM json_each(?) JOIN catalog ON number = value)
                     AND messages > 0 AND NOT excluded";
    select(archive, archive.row_masker()?, condition, [serde_json::to_string(numbers)?])
}

pub fn select(archive: &Archive, masker: &RowMasker, condition: &str, values: impl Params) -> Result<Vec<Session>> {
    let mut query =
        archive.db.prepare_cached(&format!("SELECT *, {PRESENT} FROM catalog AS session WHERE {condition}"))?;
    let columns = Columns::of(&query);
    let rows = query.query_and_then(values, |row| {
        let template = row.get::<_, Option<_>>(columns["template"])?.zip(row.get(columns["fewest_repeats"])?);
        Ok(Session {
            family: row.get(columns["family"])?,
            root: row.get(columns["root"])?,
            is_excluded: row.get(columns["excluded"])?,
            project: row.get(columns["project"])?,
            project_key: Some(row.get::<_, String>(columns["project_key"])?).filter(|key| !key.is_empty()),
            project_remote: row.get(columns["project_remote"])?,
            is_project_certain: row.get(columns["certain"])?,
            template: template.map(|(hash, fewest_repeats)| Template { hash, fewest_repeats }),
            automated: row.get(columns["automated"])?,
            ..logged_session(row, &columns, masker)?
        })
    })?;
    rows.collect()
}

/// Reads the columns that `catalog` shares with `threads`.
pub fn logged_session(row: &Row, columns: &Columns, masker: &RowMasker) -> Result<Session> {
    let (number, length) = (row.get(columns["number"])?, |name| row.get(columns[name]));
    Ok(Session {
        number,
        id: row.get(columns["id"])?,
        group: row.get(columns["unit"])?,
        tool: row.get(columns["tool"])?,
        native_id: row.get(columns["native_id"])?,
        parent: row.get(columns["parent"])?,
        relation: row.get(columns["relation"])?,
        shares_before: row.get(columns["shares_before"])?,
        cwd: row.get(columns["cwd"])?,
        branch: row.get::<_, Option<_>>(columns["branch"])?.map(|branch| masker.text(branch).into()),
        remote: row.get(columns["remote"])?,
        machine: row.get(columns["machine"])?,
        title: masker.excerpt(row.get(columns["title"])?),
        started_at: row.get(columns["started_at"])?,
        updated_at: row.get(columns["updated_at"])?,
        partial: row.get(columns["partial"])?,
        messages: row.get(columns["messages"])?,
        prompts: row.get(columns["prompts"])?,
        calls: row.get(columns["calls"])?,
        lengths: [length("user_bytes")?, length("assistant_bytes")?, length("call_bytes")?, length("output_bytes")?],
        fork_keys: row.get(columns["marks"])?,
        source: if row.get(columns["present"])? { Presence::Present } else { Presence::Deleted },
        family: number,
        root: None,
        is_excluded: false,
        project: None,
        project_key: None,
        project_remote: None,
        is_project_certain: false,
        template: None,
        automated: false,
        spend: None,
    })
}

/// Replaces the row with this number, or removes it.
pub fn replace(db: &Connection, number: SessionNumber, session: Option<&Session>) -> Result<()> {
    db.prepare_cached("DELETE FROM catalog WHERE number = ?")?.execute([number])?;
    let Some(it) = session else { return Ok(()) };
    let mut insert = db.prepare_cached(
        "INSERT OR FAIL INTO catalog VALUES (
             :number, :id, :unit, :tool, :native_id, :parent, :relation, :shares_before, :cwd, :branch, :remote, :machine,
             :title, :started_at, :updated_at, :partial, :messages, :prompts, :calls, :user_bytes, :assistant_bytes,
             :call_bytes, :output_bytes, :marks, :family, :root, :excluded, :project, :project_key, :project_remote,
             :certain, :template, :fewest_repeats, :automated)",
    )?;
    let [user, assistant, calls, output] = it.lengths;
    let (template, fewest_repeats) = it.template.map(|template| (template.hash, template.fewest_repeats)).unzip();
    insert.execute(named_params! {
        ":number": number, ":id": it.id, ":unit": it.group, ":tool": it.tool, ":native_id": it.native_id,
        ":parent": it.parent, ":relation": it.relation, ":shares_before": it.shares_before, ":cwd": it.cwd,
        ":branch": it.branch, ":remote": it.remote, ":machine": it.machine, ":title": &*it.title,
        ":started_at": it.started_at, ":updated_at": it.updated_at, ":partial": it.partial, ":messages": it.messages,
        ":prompts": it.prompts, ":calls": it.calls, ":user_bytes": user, ":assistant_bytes": assistant,
        ":call_bytes": calls, ":output_bytes": output, ":marks": it.fork_keys, ":family": it.family, ":root": it.root,
        ":excluded": it.is_excluded, ":project": it.project, ":project_key": it.stored_project_key(),
        ":project_remote": it.project_remote, ":certain": it.is_project_certain, ":template": template,
        ":fewest_repeats": fewest_repeats, ":automated": it.automated,
    })?;
    Ok(())
}

/// The sessions whose id or native id starts with `start`, in any letter case. Ids are indexed in `threads`.
pub fn starting_with(db: &Connection, start: &str) -> Result<Vec<SessionNumber>> {
    // No text that starts with `start` sorts after it followed by the last character.
    let mut query = db.prepare_cached(
        "SELECT number FROM threads WHERE id BETWEEN lower(?1) AND lower(?1) || char(0x10ffff) UNION
         SELECT number FROM threads WHERE native_id COLLATE NOCASE BETWEEN ?1 AND ?1 || char(0x10ffff)",
    )?;
    Ok(query.query_map([start], |row| row.get("number"))?.collect::<Result<_, _>>()?)
}

pub fn number_of(db: &Connection, id: &str) -> Result<Option<SessionNumber>> {
    Ok(db.prepare_cached("SELECT number FROM threads WHERE id = ?")?.query_row([id], |row| row.get(0)).optional()?)
}

pub fn excluded_groups(db: &Connection) -> Result<HashSet<GroupId>> {
    let mut query = db.prepare("SELECT unit FROM catalog WHERE excluded AND messages > 0")?;
    Ok(query.query_map([], |row| row.get("unit"))?.collect::<Result<_, _>>()?)
}

/// A database with the tables that a `Filter` reads, for sessions that the archive's own do not describe.
pub fn in_memory<'a>(archive: &Archive, sessions: impl Iterator<Item = &'a Session>) -> Result<Connection> {
    let db = Connection::open_in_memory()?;
    let mut query = archive.db.prepare("SELECT sql FROM sqlite_schema WHERE name IN ('catalog', 'tallies')")?;
    query.query_map([], |row| row.get::<_, String>("sql"))?.try_for_each(|table| db.execute_batch(&table?))?;
    db.execute_batch("CREATE TABLE sightings (unit INTEGER PRIMARY KEY, whole INTEGER); BEGIN")?;
    for session in sessions {
        replace(&db, session.number, Some(session))?;
        let mut insert = db.prepare_cached("INSERT OR IGNORE INTO sightings VALUES (?, ?)")?;
        insert.execute((session.group, session.source == Presence::Present))?;
    }
    db.execute_batch("CREATE INDEX catalog_by_project ON catalog (project_key); COMMIT")?;
    Ok(db)
}

/// The index of each column by its name. A row would search all names for every value.
pub struct Columns(HashMap<String, usize>);

impl Columns {
    pub fn of(query: &Statement) -> Self {
        Self(query.column_names().map(str::to_owned).zip(0..).collect())
    }
}

impl Index<&str> for Columns {
    type Output = usize;

    /// A name that the query lacks gives an index that no row has, and so an error when it is read.
    fn index(&self, name: &str) -> &usize {
        self.0.get(name).unwrap_or(&usize::MAX)
    }
}
