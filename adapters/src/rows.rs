//! Reads rows of another program's database as JSON, whichever of the wanted columns its version has.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Params};
use serde_json::{Map, Value};

/// A table, narrowed to the columns that may be archived.
pub struct Table<'a> {
    db: &'a Connection,
    name: &'static str,
    columns: Vec<&'static str>,
}

impl<'a> Table<'a> {
    /// `None` if there is no such table, or it has none of the `wanted` columns.
    pub fn find(db: &'a Connection, name: &'static str, wanted: &[&'static str]) -> rusqlite::Result<Option<Self>> {
        let mut query = db.prepare("SELECT name FROM pragma_table_info(?1)")?;
        let present = query.query_map([name], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?;
        let columns: Vec<_> = wanted.iter().copied().filter(|want| present.iter().any(|name| name == want)).collect();
        Ok((!columns.is_empty()).then_some(Self { db, name, columns }))
    }

    pub fn has(&self, column: &str) -> bool {
        self.columns.contains(&column)
    }

    /// The rows that `clauses` select, as objects without their nulls. All are read at once, so that no lock stays on
    /// the other program's database.
    pub fn rows(&self, clauses: &str, params: impl Params) -> rusqlite::Result<Vec<Value>> {
        let mut query = self.db.prepare(&format!("SELECT {} FROM {} {clauses}", self.columns.join(", "), self.name))?;
        let rows = query.query_map(params, |row| {
            let mut object = Map::new();
            for (n, column) in self.columns.iter().enumerate() {
                let value = match row.get_ref(n)? {
                    ValueRef::Null => continue,
                    ValueRef::Integer(number) => number.into(),
                    ValueRef::Real(number) => number.into(),
                    ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
                };
                object.insert((*column).to_owned(), value);
            }
            Ok(Value::Object(object))
        })?;
        rows.collect()
    }

    /// A cheap fingerprint of one session's rows, to tell whether they changed. `expression` is an SQL aggregate that
    /// gives text.
    pub fn digest(&self, expression: &str, session: &str) -> rusqlite::Result<String> {
        let sql = format!("SELECT {expression} FROM {} WHERE session_id = ?1", self.name);
        self.db.prepare_cached(&sql)?.query_row([session], |row| row.get(0))
    }
}

/// Whether the database has any table. One that its program has only just created has none.
pub fn has_tables(db: &Connection) -> rusqlite::Result<bool> {
    db.query_row("SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE type = 'table')", [], |row| row.get(0))
}

pub fn json_lines(records: impl IntoIterator<Item = Value>) -> Vec<u8> {
    records.into_iter().map(|record| record.to_string() + "\n").collect::<String>().into_bytes()
}
