//! What the extractor found in one session, and how it is stored.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::{Connection, params};
use schema::{Author, Detail, EventKind, Time};
use serde::{Deserialize, Serialize};

/// A message's position in its session, and a number among that message's facts.
pub type FactKey = (u32, u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    pub kind: EventKind,
    pub message: i64,
    pub at: Time,
    pub author: Author,
    pub text: String,
    pub detail: Detail,
}

/// Changes to a session's facts. A later message can amend or withdraw what an earlier one seemed to say.
#[derive(Default)]
pub struct Facts(BTreeMap<FactKey, Option<Fact>>);

impl Facts {
    pub fn put(&mut self, key: FactKey, fact: Fact) {
        self.0.insert(key, Some(fact));
    }

    pub fn withdraw(&mut self, key: FactKey) {
        self.0.insert(key, None);
    }

    pub fn write(self, db: &Connection, thread: i64) -> Result<()> {
        let mut insert = db.prepare_cached("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)")?;
        let mut delete = db.prepare_cached("DELETE FROM facts WHERE thread = ? AND position = ? AND slot = ?")?;
        for ((position, slot), fact) in self.0 {
            let Some(fact) = fact else {
                delete.execute((thread, position, slot))?;
                continue;
            };
            let detail = (fact.detail != Detail::default()).then(|| serde_json::to_string(&fact.detail)).transpose()?;
            insert.execute(params![
                thread,
                position,
                slot,
                fact.kind,
                fact.message,
                fact.at,
                fact.author,
                fact.text,
                detail
            ])?;
        }
        Ok(())
    }
}
