//! Turns one session's entries into rows: masked, given ids, indexed and shown to the extractor.

use std::collections::{HashSet, VecDeque};

use anyhow::{Result, ensure};
use rusqlite::{Connection, OptionalExtension};
use schema::{Action, Entry, Kind, Time};
use serde::{Deserialize, Serialize};

use super::body::{Body, Record};
use super::echo::Echoes;
use super::rows::{Batch, Origin, Row, Summary};
use crate::archive::logs::Unit;
use crate::archive::place::{LAST_POSITION, Place, index_of};
use crate::extract::{Extractor, Facts, Seen};
use crate::mask::Masker;
use crate::{ids, search};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    /// The position of the last message.
    position: u32,
    last_at: Option<Time>,
    summary: Summary,
    echoes: Echoes,
    extractor: Extractor,
}

/// Id, time, digest and exit code: what tells that a row need not be written again.
type Sameness = (i64, Time, i64, Option<i32>);

pub struct Thread {
    id: String,
    pub state: State,
    seen: HashSet<i64>,
    /// The thread's number, if it has rows from before the checkpoint that it resumed at.
    resumed: Option<i64>,
    /// Rows from an earlier derivation that the coming messages may turn out to equal.
    former: VecDeque<Sameness>,
    /// The position from which former rows are to be removed.
    differs_from: Option<u32>,
    replaces_facts: bool,
    rows: Vec<Row>,
    facts: Facts,
}

impl Thread {
    fn new(db: &Connection, unit: &Unit, name: &str, state: State) -> Result<Self> {
        let id = ids::session(&unit.tool, &unit.key, Some(name).filter(|name| !name.is_empty()));
        let mut query = db.prepare_cached("SELECT number FROM threads WHERE id = ?")?;
        let resumed = query.query_row([&id], |row| row.get(0)).optional()?;
        let (seen, former, rows, facts) = Default::default();
        Ok(Self { id, state, seen, resumed, former, differs_from: None, replaces_facts: false, rows, facts })
    }

    pub fn resume(db: &Connection, unit: &Unit, name: &str, state: State) -> Result<Self> {
        Self::new(db, unit, name, state)
    }

    pub fn start(db: &Connection, unit: &Unit, name: &str, afresh: bool) -> Result<Self> {
        let mut thread = Self::new(db, unit, name, State::default())?;
        if let Some(number) = thread.resumed.take() {
            thread.replaces_facts = true;
            if afresh {
                thread.differs_from = Some(1);
            } else {
                let span = Place::span(number, 1);
                let mut query =
                    db.prepare_cached("SELECT id, at, digest, exit_code FROM entries WHERE place BETWEEN ? AND ?")?;
                thread.former =
                    query.query_map([span.start(), span.end()], |row| row.try_into())?.collect::<Result<_, _>>()?;
            }
        }
        Ok(thread)
    }

    /// Adds a message, unless one with its key came before. Returns about how many bytes it is to write.
    pub fn add(
        &mut self,
        db: &Connection,
        masker: &Masker,
        mut entry: Entry,
        fallback: Time,
        record: Option<Record>,
    ) -> Result<usize> {
        let id = ids::hash(&[&self.id, &entry.key]);
        if !self.seen.insert(id) || self.has_stored(db, id)? {
            return Ok(0);
        }
        mask(masker, &mut entry);
        let mut weight = 0;
        if let Some(own_words) = self.state.echoes.set_apart(&mut entry) {
            weight += self.add(db, masker, own_words, fallback, record)?;
            if entry.text.is_empty() && entry.call.is_none() {
                return Ok(weight);
            }
        }
        let state = &mut self.state;
        ensure!(state.position < LAST_POSITION, "a session has over {LAST_POSITION} messages");
        state.position += 1;
        let (position, at) = (state.position, entry.at.or(state.last_at).unwrap_or(fallback));
        state.last_at = Some(at);
        state.summary.count(&entry, at);
        if entry.kind != Kind::Injected {
            state.extractor.observe(&Seen { position, id, at, entry: &entry }, &mut self.facts);
        }
        let digest = ids::hash(&[entry.kind.name(), &entry.text]);
        let exit_code = entry
            .actions
            .iter()
            .rev()
            .find_map(|action| if let Action::Exit(code) = action { Some(*code) } else { None });
        match self.former.pop_front() {
            Some(former) if former == (id, at, digest, exit_code) => return Ok(weight),
            Some(_) => (self.differs_from, self.former) = (Some(position), VecDeque::new()),
            None => {}
        }
        let (action, artifact) = label(&entry.actions);
        let row = Row {
            position,
            kind: entry.kind,
            id,
            at,
            digest,
            ordinal: entry.ordinal,
            call: entry.call.map(|call| ids::hash(&[&call])),
            tool: artifact.or(entry.tool),
            action,
            exit_code,
            words: index_of(entry.kind).map(|_| search::words::for_index(&entry.text)).unwrap_or_default(),
            body: Body::new(entry.kind, entry.text, record)?,
        };
        weight += 100 + row.words.len() + row.body.size();
        self.rows.push(row);
        Ok(weight)
    }

    fn has_stored(&self, db: &Connection, id: i64) -> Result<bool> {
        let Some(number) = self.resumed else { return Ok(false) };
        Ok(db.prepare_cached("SELECT 1 FROM entries WHERE place >> 26 = ? AND id = ?")?.exists([number, id])?)
    }

    /// No more messages are coming, so any former rows that remain have no place.
    pub fn finish(&mut self) {
        if !std::mem::take(&mut self.former).is_empty() {
            self.differs_from = Some(self.state.position + 1);
        }
    }

    /// Whether the stored rows end where `state` does, once the next batch is written.
    pub fn is_settled(&self) -> bool {
        self.former.is_empty()
    }

    pub fn take_batch(&mut self, origin: &Origin, name: &str) -> Batch {
        Batch {
            thread: origin.describe(&self.id, name, &self.state.summary),
            remove_from: self.differs_from.take(),
            replaces_facts: std::mem::take(&mut self.replaces_facts),
            rows: std::mem::take(&mut self.rows),
            facts: std::mem::take(&mut self.facts),
        }
    }
}

fn mask(masker: &Masker, entry: &mut Entry) {
    masker.mask_in_place(&mut entry.text);
    for action in &mut entry.actions {
        match action {
            Action::Run(text)
            | Action::Rejected(Some(text))
            | Action::Edit { path: text, .. }
            | Action::Artifact(text) => {
                masker.mask_in_place(text);
            }
            Action::SetTodos(todos) | Action::MergeTodos(todos) => {
                todos.iter_mut().for_each(|todo| masker.mask_in_place(&mut todo.text))
            }
            Action::Answer { question, answer } => {
                [question, answer].into_iter().for_each(|text| masker.mask_in_place(text))
            }
            Action::Running(_)
            | Action::Poll(_)
            | Action::Exit(_)
            | Action::Plan
            | Action::Ask
            | Action::Failed
            | Action::Rejected(None) => {}
        }
    }
}

/// A message's `action`, and the name of the artifact that it holds.
fn label(actions: &[Action]) -> (Option<&'static str>, Option<String>) {
    let labelled = actions.iter().find_map(|action| {
        Some(match action {
            Action::Artifact(name) => ("artifact", Some(name.clone())),
            Action::Run(_) => ("command", None),
            Action::Edit { .. } => ("edit", None),
            Action::SetTodos(_) | Action::MergeTodos(_) => ("todos", None),
            Action::Plan => ("plan", None),
            Action::Ask => ("question", None),
            Action::Answer { .. } => ("answer", None),
            Action::Failed => ("failed", None),
            Action::Rejected(_) => ("rejected", None),
            Action::Running(_) | Action::Poll(_) | Action::Exit(_) => return None,
        })
    });
    labelled.map_or((None, None), |(action, artifact)| (Some(action), artifact))
}
