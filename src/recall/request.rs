//! What a tool call was made for: the person's request, and what the agent said about it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use schema::{Kind, SessionNumber, Time};
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::text;
use crate::extract::QUOTE;
use crate::extract::facts::{Asks, Evidence, Fact};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, HistoryPart, Session};
use crate::store::facts::{self, Wanted};
use crate::store::messages::{self, MessageRef, Messages};

/// A shorter prompt, in bytes, makes no sense alone unless it names a task.
const SELF_CONTAINED: usize = 25;

/// The start of a message.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Quote {
    pub message: String,
    pub text: String,
}

/// Reads each session's prompts and list of messages once.
pub struct Requests<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    pub reader: Messages<'a>,
    messages: HashMap<SessionNumber, Vec<MessageRef>>,
    prompts: HashMap<SessionNumber, Vec<(u32, Fact)>>,
}

impl<'a> Requests<'a> {
    pub fn new(archive: &'a Archive, catalog: &'a Catalog) -> Self {
        Self { archive, catalog, reader: Messages::new(archive), messages: HashMap::new(), prompts: HashMap::new() }
    }

    /// The last prompt before the call that asks for something. "Yes" and "commit this" only refer to an earlier one.
    pub fn request(&mut self, session: &Session, position: u32, at: Time) -> Result<Option<Quote>> {
        let top = self.catalog.root_session(session).unwrap_or(session);
        let prompts = match self.prompts.entry(top.number) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(facts::read(self.archive, top.number, Wanted::Prompts)?),
        };
        let is_before =
            |(place, fact): &&(u32, Fact)| if top.number == session.number { *place < position } else { fact.at <= at };
        let earlier = prompts.iter().rev().filter(is_before).map(|(_, fact)| fact).filter(|fact| !fact.text.is_empty());
        let vagueness = |fact: &&Fact| match fact.evidence {
            Evidence::Prompt(Asks::Nothing | Asks::Continuation | Asks::Chore) => 2,
            Evidence::Prompt(Asks::Unclear) if fact.text.len() < SELF_CONTAINED => 1,
            _ => 0,
        };
        let prompt = earlier.min_by_key(vagueness);
        Ok(prompt.map(|fact| Quote { message: fact.message.to_string(), text: text::one_line(&fact.text) }))
    }

    /// What the agent last said in the turn before the call, or else first said after it.
    pub fn reason(&mut self, session: &Session, position: u32) -> Result<Option<Quote>> {
        let messages = match self.messages.entry(session.number) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                slot.insert(messages::list_part(&self.archive.db, &HistoryPart { session, fork_point: None })?)
            }
        };
        let (before, after) =
            messages.split_at(messages.partition_point(|message| message.row_id.position() < position));
        let in_turn = |message: &&MessageRef| !message.is(Kind::User);
        let mut turn = before.iter().rev().take_while(in_turn).chain(after.iter().take_while(in_turn));
        let Some(said) = turn.find(|message| message.is(Kind::Assistant)) else { return Ok(None) };
        let said = self.reader.read(said.row_id)?;
        Ok(Some(Quote { message: said.id, text: text::clip(&text::one_line(&said.text), QUOTE) }))
    }
}
