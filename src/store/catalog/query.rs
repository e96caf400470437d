//! Lists and counts the top-level sessions that pass a filter, loading only those that are returned.

use rusqlite::{Row, params_from_iter};
use schema::{SessionNumber, Time};

use super::{Catalog, Filter, Session, Tally, sort_newest_first, tallies};
use crate::base::error::Result;
use crate::store::archive::Archive;

/// As much of a session as ranking needs.
pub struct Outline {
    pub number: SessionNumber,
    pub root: SessionNumber,
    pub started_at: Time,
    pub updated_at: Time,
    /// Bytes of prompts, replies, calls and output.
    pub lengths: [u64; 4],
}

/// What sessions can be grouped by.
#[derive(Clone, Copy)]
pub enum Attribute {
    ProjectKey,
    Tool,
    Branch,
    Machine,
}

impl Catalog {
    fn rows<T>(
        &self,
        archive: &Archive,
        (columns, filter, rest): (&str, &Filter, &str),
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let (condition, values) = filter.condition();
        let sql = format!("SELECT {columns} FROM catalog WHERE {condition} {rest}");
        let mut query = self.tables(archive)?.prepare_cached(&sql)?;
        Ok(query.query_map(params_from_iter(values), read)?.collect::<Result<_, _>>()?)
    }

    /// The numbers of at most `limit` sessions, newest first, each with the time of its last message.
    pub fn numbers(&self, archive: &Archive, filter: &Filter, limit: usize) -> Result<Vec<(SessionNumber, Time)>> {
        let order = format!("ORDER BY updated_at DESC, id DESC LIMIT {}", limit.min(i32::MAX as usize));
        self.rows(archive, ("number, updated_at", filter, &order), |row| row.try_into())
    }

    /// Newest first.
    pub fn select(&self, archive: &Archive, filter: &Filter) -> Result<Vec<&Session>> {
        self.newest(archive, filter, usize::MAX)
    }

    pub fn newest(&self, archive: &Archive, filter: &Filter, limit: usize) -> Result<Vec<&Session>> {
        if self.folded.is_some() {
            let mut found: Vec<_> = self.loaded.iter().filter(|one| one.is_listed() && filter.admits(one)).collect();
            sort_newest_first(&mut found);
            found.truncate(limit);
            return Ok(found);
        }
        self.load(archive, self.numbers(archive, filter, limit)?.into_iter().map(|(number, _)| number))
    }

    /// Newest first, but automated sessions only after all others.
    pub fn persons_first(&self, archive: &Archive, filter: &Filter, limit: usize) -> Result<Vec<&Session>> {
        let mut found = self.newest(archive, &Filter { automated: Some(false), ..filter.clone() }, limit)?;
        found.extend(self.newest(archive, &Filter { automated: Some(true), ..filter.clone() }, limit - found.len())?);
        Ok(found)
    }

    /// Newest first, each with how many sessions it stands for: of automated ones with one template, only the newest.
    pub fn newest_folded(&self, archive: &Archive, filter: &Filter, limit: usize) -> Result<Vec<(&Session, usize)>> {
        let by_person = self.newest(archive, &Filter { automated: Some(false), ..filter.clone() }, limit)?;
        let mut found: Vec<_> = by_person.into_iter().map(|session| (session, 1)).collect();
        // Beside `max`, SQLite takes a bare column from the row that has the maximum.
        let columns = "number, count(*), max(format('%020d', updated_at) || id) AS newest";
        let rest = format!("GROUP BY template ORDER BY newest DESC LIMIT {}", limit.min(i32::MAX as usize));
        let automated = Filter { automated: Some(true), ..filter.clone() };
        for (number, count) in self.rows(archive, (columns, &automated, &rest), |row| Ok((row.get(0)?, row.get(1)?)))? {
            found.extend(self.load(archive, [number])?.pop().zip(Some(count)));
        }
        found.sort_unstable_by(|(a, _), (b, _)| (b.updated_at, &b.id).cmp(&(a.updated_at, &a.id)));
        found.truncate(limit);
        Ok(found)
    }

    pub fn count(&self, archive: &Archive, filter: &Filter) -> Result<usize> {
        if *filter != (Filter { project_key: filter.project_key.clone(), tool: filter.tool, ..Filter::default() }) {
            return Ok(self.rows(archive, ("count(*)", filter, ""), |row| row.get::<_, usize>(0))?[0]);
        }
        if self.folded.is_some() {
            return Ok(self.loaded.iter().filter(|session| session.is_listed() && filter.admits(session)).count());
        }
        let passes = |tally: &&Tally| {
            filter.project_key.as_ref().is_none_or(|key| tally.project_key == *key)
                && filter.tool.is_none_or(|tool| tally.tool == tool)
        };
        Ok(self.tallies(archive)?.iter().filter(passes).map(|tally| tally.sessions).sum())
    }

    /// Most recently active first.
    pub fn tallies(&self, archive: &Archive) -> Result<Vec<Tally>> {
        tallies::all(self.tables(archive)?)
    }

    /// The number of each session that has the attribute, with its value.
    pub fn values(&self, archive: &Archive, filter: &Filter, of: Attribute) -> Result<Vec<(SessionNumber, String)>> {
        let column = match of {
            Attribute::ProjectKey => "project_key",
            Attribute::Tool => "tool",
            Attribute::Branch => "branch",
            Attribute::Machine => "machine",
        };
        let mut values: Vec<(_, String)> =
            self.rows(archive, (&format!("number, {column}"), filter, &format!("AND {column} <> ''")), |row| {
                row.try_into()
            })?;
        if matches!(of, Attribute::Branch) {
            let masker = archive.row_masker()?;
            values.iter_mut().for_each(|(_, branch)| *branch = masker.text(std::mem::take(branch)).into());
        }
        Ok(values)
    }

    /// Every session that counts for a listed one, subagents included, newest first.
    pub fn outlines(&self, archive: &Archive) -> Result<Vec<Outline>> {
        let mut query = self.tables(archive)?.prepare_cached(
            "SELECT number, root, started_at, updated_at, user_bytes, assistant_bytes, call_bytes, output_bytes
             FROM catalog WHERE root NOT NULL ORDER BY updated_at DESC, id DESC",
        )?;
        // By index, as every search reads all of these rows.
        let outlines = query.query_map([], |row| {
            let (number, root, started_at, updated_at, user, assistant, call, output) = row.try_into()?;
            Ok(Outline { number, root, started_at, updated_at, lengths: [user, assistant, call, output] })
        })?;
        Ok(outlines.collect::<Result<_, _>>()?)
    }
}
