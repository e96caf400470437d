//! Turns one session's messages into rows: masked, given ids, indexed and shown to the extractor.

use std::collections::{HashSet, VecDeque};

use rusqlite::Connection;
use schema::{Action, Kind, MessageId, ParsedMessage, SessionNumber, Time, Usage};
use serde::{Deserialize, Serialize};

use super::own_output::OwnOutputFilter;
use super::rows::{Batch, Origin, Summary};
use crate::base::error::{Result, ensure};
use crate::base::mask::{MaskedMessage, Masker};
use crate::base::{ids, words};
use crate::extract::{Extractor, Facts, Seen};
use crate::store::archive::groups::LogGroup;
use crate::store::archive::row_id::LAST_POSITION;
use crate::store::catalog;
use crate::store::index::index_of;
use crate::store::messages::write::{self, Fingerprint, MessageRow};
use crate::store::messages::{Body, Record};
use crate::store::usage::UsageRow;

/// About how many bytes a row takes besides its text.
const ROW_OVERHEAD: usize = 100;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct BuilderState {
    /// The position of the last message.
    position: u32,
    last_at: Option<Time>,
    summary: Summary,
    own_output: OwnOutputFilter,
    extractor: Extractor,
}

pub struct SessionBuilder {
    id: String,
    pub state: BuilderState,
    seen: HashSet<MessageId>,
    /// The session's number, if it has rows from before the saved state that it resumed at.
    resumed: Option<SessionNumber>,
    /// Rows from an earlier derivation that the coming messages may turn out to equal.
    former: VecDeque<Fingerprint>,
    /// The position from which former rows are to be removed.
    differs_from: Option<u32>,
    replaces_facts: bool,
    rows: Vec<MessageRow>,
    facts: Facts,
    usage: Vec<UsageRow>,
}

impl SessionBuilder {
    fn new(db: &Connection, group: &LogGroup, name: &str, state: BuilderState) -> Result<Self> {
        let id = ids::session(&group.tool, &group.key, Some(name).filter(|name| !name.is_empty()));
        let resumed = catalog::number_of(db, &id)?;
        let (seen, former, rows, facts, usage) = Default::default();
        Ok(Self { id, state, seen, resumed, former, differs_from: None, replaces_facts: false, rows, facts, usage })
    }

    pub fn resume(db: &Connection, group: &LogGroup, name: &str, state: BuilderState) -> Result<Self> {
        Self::new(db, group, name, state)
    }

    pub fn start(db: &Connection, group: &LogGroup, name: &str, afresh: bool) -> Result<Self> {
        let mut builder = Self::new(db, group, name, BuilderState::default())?;
        let stored = builder.resumed.take();
        builder.replaces_facts = afresh || stored.is_some();
        if afresh {
            builder.differs_from = Some(1);
        } else if let Some(number) = stored {
            builder.former = write::fingerprints(db, number)?.into_iter().map(|(_, stored)| stored).collect();
        }
        Ok(builder)
    }

    /// Adds a message, unless one with its key came before. Returns about how many bytes it is to write.
    pub fn add(
        &mut self,
        db: &Connection,
        masker: &Masker,
        message: ParsedMessage,
        fallback: Time,
        record: Option<Record>,
    ) -> Result<usize> {
        let id = ids::message(&self.id, &message.key);
        if !self.seen.insert(id) || self.resumed.map_or(Ok(false), |number| write::exists(db, number, id))? {
            return Ok(0);
        }
        let (mut message, mut weight) = (MaskedMessage::new(masker, message), 0);
        if let Some(own_words) = message.split_off(|message| self.state.own_output.set_apart(message)) {
            weight += self.add(db, masker, own_words, fallback, record)?;
            if message.text.is_empty() && message.call.is_none() {
                return Ok(weight);
            }
        }
        let state = &mut self.state;
        ensure!(state.position < LAST_POSITION, "a session has over {LAST_POSITION} messages");
        state.position += 1;
        let (position, at) = (state.position, message.at.or(state.last_at).unwrap_or(fallback));
        state.last_at = Some(at);
        state.summary.count(&message, at);
        if message.kind != Kind::Injected {
            state.extractor.observe(&Seen { position, id, at, message: &message }, &mut self.facts);
        }
        let digest = ids::hash(&[message.kind.name(), &message.text]);
        let exit_code = message
            .actions
            .iter()
            .rev()
            .find_map(|action| if let Action::Exit(code) = action { Some(*code) } else { None });
        let fingerprint = Fingerprint { id, at, digest, exit_code, rewound: message.rewound };
        match self.former.pop_front() {
            Some(former) if former == fingerprint => return Ok(weight),
            Some(_) => (self.differs_from, self.former) = (Some(position), VecDeque::new()),
            None => {}
        }
        let (action, artifact) = label(&message.actions);
        let row = MessageRow {
            position,
            kind: message.kind,
            fingerprint,
            ordinal: message.ordinal,
            call: message.call.as_ref().map(|call| ids::hash(&[call])),
            tool: artifact.or_else(|| message.tool.clone()),
            action,
            words: index_of(message.kind).map(|_| words::for_index(&message.text)).unwrap_or_default(),
            body: Body::new(message.kind, message.into_text(), record)?,
        };
        weight += ROW_OVERHEAD + row.words.len() + row.body.size();
        self.rows.push(row);
        Ok(weight)
    }

    /// Adds a call of a model by `tool`. Returns about how many bytes it is to write.
    pub fn spend(&mut self, masker: &Masker, tool: &str, usage: Usage, fallback: Time) -> usize {
        let Usage { key, at, model, tokens, cache_write_1h, web_searches, is_fast, is_sum, .. } = usage;
        let (key, at) = (ids::hash(&[tool, &key]), at.or(self.state.last_at).unwrap_or(fallback));
        let model = model.map(|model| masker.mask(model));
        self.usage.push(UsageRow { key, at, model, tokens, cache_write_1h, web_searches, is_fast, is_sum });
        ROW_OVERHEAD
    }

    /// No more messages are coming, so any former rows that remain are to be removed.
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
            session: origin.describe(&self.id, name, &self.state.summary),
            remove_from: self.differs_from.take(),
            replaces_facts: std::mem::take(&mut self.replaces_facts),
            rows: std::mem::take(&mut self.rows),
            facts: std::mem::take(&mut self.facts),
            usage: std::mem::take(&mut self.usage),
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
