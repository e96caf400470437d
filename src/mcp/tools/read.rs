use anyhow::{Context, Result, anyhow, bail};
use schema::{Event, Kind};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool, history, session};
use crate::archive::catalog::Session;
use crate::archive::messages::{self, Message, Messages, Slot};
use crate::mcp::call::Call;
use crate::mcp::page::{self, Page};
use crate::{dates, ids, recorded, text};

/// How many messages come before the one asked for, and how far back the cursor for earlier ones goes.
const LEAD: usize = 2;
const STEP_BACK: usize = 10;

/// How many bytes are shown of tool text, and of the messages that lead up to the one asked for.
const FOLDED: usize = 300;

/// The bytes that a message needs besides its text, and the least text that is worth starting one for.
const FRAME: usize = 200;
const LEAST_TEXT: usize = 500;

/// How many bytes are shown of a derived event, before the message that it quotes.
const QUOTE: usize = 600;

#[derive(Deserialize, JsonSchema)]
pub struct ReadSession {
    /// A session's id, or an item's, to read where it was said
    #[serde(alias = "session", alias = "session_id")]
    id: String,
    /// A message's id
    around: Option<String>,
    /// From an earlier reply
    cursor: Option<String>,
}

/// Where a page starts.
#[derive(Default)]
struct Start {
    /// The message's place in the outline.
    index: usize,
    /// If set, that message is shown whole from this byte on, whatever its kind.
    byte: Option<usize>,
    with_lead: bool,
}

impl Tool for ReadSession {
    const NAME: &str = "read_session";
    const EFFECT: Effect = Effect::Reads;

    fn description() -> String {
        "Read a page of one session: from its start, around a message, or from a cursor. Use it to check a search hit \
         or an item of the context."
            .into()
    }

    fn run(mut self, call: Call) -> Result<String> {
        let mut page = call.page(false);
        let session = match call.catalog.find(&self.id) {
            Ok(session) => in_project(&call, session)?,
            Err(_) => {
                if let Some(found) =
                    recorded::sessions::find(&call.archive, &call.catalog.projects, &call.project, &self.id)?
                {
                    return session::recall(&call, &found.id, page);
                }
                let event = call.event(&self.id)?;
                let source = event.session.as_deref().and_then(|id| call.catalog.get(id));
                let Some((session, message)) = source.zip(event.message.clone()) else {
                    return self.recorded_event(&event, page);
                };
                page.add(&page::event_line(&event, QUOTE));
                self.around.get_or_insert(message);
                session
            }
        };
        let outline = messages::outline(&call.archive, &call.catalog, session)?;
        let start = self.start(&outline)?;
        page.add(&format!("{}; {}", history::heading(session, false), text::count(session.messages, "message")));
        let next = fill(&mut page, &mut Messages::new(&call.archive), &outline, &start)?;
        Ok(page.finish(&footer(session, &outline, &start, next)))
    }
}

impl ReadSession {
    fn start(&self, outline: &[Slot]) -> Result<Start> {
        let find = |id: &str| {
            let hint = "take a message's id from search_history, or a cursor from the last reply";
            messages::find(outline, id.trim())
                .map_err(|_| anyhow!("{id:?} names no one message of this session; {hint}"))
        };
        Ok(match (&self.cursor, &self.around) {
            (Some(cursor), _) => match cursor.split_once(':') {
                Some((id, byte)) => Start { index: find(id)?, byte: Some(parse_byte(byte)?), with_lead: false },
                None => Start { index: find(cursor)?, ..Start::default() },
            },
            (None, Some(id)) => Start { index: find(id)?, byte: Some(0), with_lead: true },
            (None, None) => Start::default(),
        })
    }

    /// A recorded event has no message, so its own text is paged.
    fn recorded_event(&self, event: &Event, mut page: Page) -> Result<String> {
        let from = self.cursor.as_deref().map_or(Ok(0), parse_byte)?;
        page.add(page::event_line(event, 0).trim_end_matches('…'));
        let (part, end) = stretch(&event.text, from, page.room());
        page.add(part);
        let rest = end.map(|end| format!("The rest: cursor=\"{end}\". "));
        let session = event.session.as_deref().map(|id| format!("It was recorded in session {}.", ids::short(id)));
        Ok(page.finish(&[rest, session].into_iter().flatten().collect::<String>()))
    }
}

fn parse_byte(byte: &str) -> Result<usize> {
    byte.trim().parse().ok().context("this is not a cursor that read_session gave; pass one as it stands in the reply")
}

fn in_project<'a>(call: &'a Call, session: &'a Session) -> Result<&'a Session> {
    let top = call.catalog.top(session).unwrap_or(session);
    if let Some(root) = top.project.as_ref().filter(|_| !top.is_in(&call.project)) {
        bail!("session {} belongs to another project; to read it, pass project={root:?}", ids::short(&session.id));
    }
    Ok(session)
}

fn is_aside(slot: &Slot) -> bool {
    matches!(slot.place.kind(), Some(Kind::Injected | Kind::Reasoning))
}

/// The messages before the start, nearest first.
fn before<'a>(outline: &'a [Slot], start: &Start) -> impl Iterator<Item = &'a Slot> {
    outline[..start.index].iter().rev().filter(|slot| !is_aside(slot))
}

/// Adds messages until the page is full, and gives the cursor for what follows.
fn fill(page: &mut Page, messages: &mut Messages, outline: &[Slot], start: &Start) -> Result<Option<String>> {
    let lead: Vec<_> = before(outline, start).take(if start.with_lead { LEAD } else { 0 }).collect();
    for slot in lead.into_iter().rev() {
        page.add(&folded(&messages.read(slot.place)?));
    }
    for (index, slot) in outline.iter().enumerate().skip(start.index) {
        let byte = start.byte.filter(|_| index == start.index);
        if is_aside(slot) && byte.is_none() {
            continue;
        }
        let message = messages.read(slot.place)?;
        let id = ids::short(&message.id);
        if byte.is_none() && matches!(message.kind, Kind::ToolCall | Kind::ToolResult) {
            if page.add(&folded(&message)) {
                continue;
            }
            return Ok(Some(id.to_owned()));
        }
        let room = page.room().saturating_sub(FRAME);
        let (part, end) = stretch(&message.text, byte.unwrap_or(0), room);
        if end.is_some() && room < LEAST_TEXT && index > start.index {
            return Ok(Some(id.to_owned()));
        }
        if !page.add(&format!("{}\n{part}", label(&message))) {
            return Ok(Some(id.to_owned()));
        } else if let Some(end) = end {
            return Ok(Some(format!("{id}:{end}")));
        }
    }
    Ok(None)
}

/// At most `bytes` of the text from a byte on, and where the rest starts if there is one.
fn stretch(text: &str, from: usize, bytes: usize) -> (&str, Option<usize>) {
    let from = text.floor_char_boundary(from);
    let end = text.floor_char_boundary(from + bytes);
    (&text[from..end], (end < text.len()).then_some(end))
}

fn folded(message: &Message) -> String {
    match stretch(&message.text, 0, FOLDED) {
        (part, None) => format!("{}\n{part}", label(message)),
        (part, Some(end)) => {
            let (left, id) = (message.text.len() - end, ids::short(&message.id));
            format!("{}\n{part}… ({left} more bytes: cursor=\"{id}:{end}\")", label(message))
        }
    }
}

fn label(message: &Message) -> String {
    let time = (message.kind == Kind::User).then(|| dates::minute(message.at));
    let exit = message.exit_code.filter(|code| *code != 0).map(|code| format!("exit {code}"));
    let facts = [message.tool.as_deref().map(|tool| page::cut(tool, FRAME / 2)), exit, time];
    let facts: String = facts.into_iter().flatten().map(|fact| format!(", {fact}")).collect();
    format!("\n[{} {}{facts}]", message.kind, ids::short(&message.id))
}

fn footer(session: &Session, outline: &[Slot], start: &Start, next: Option<String>) -> String {
    let cursor = |slot: &Slot| ids::short(&ids::hex(slot.id)).to_owned();
    let lead = if start.with_lead { LEAD } else { 0 };
    let earlier = before(outline, start).skip(lead).take(STEP_BACK).last().map(cursor);
    let last_reply = outline.iter().rfind(|slot| slot.place.kind() == Some(Kind::Assistant)).map(cursor);
    let last_reply = last_reply.filter(|_| next.is_some());
    let ending = if next.is_some() { "" } else { "The session ends here. " };
    let ways = [("next page", next), ("earlier", earlier), ("last reply", last_reply)];
    let ways = ways.into_iter().filter_map(|(name, cursor)| Some(format!("{name} cursor=\"{}\"", cursor?)));
    match ways.collect::<Vec<_>>().join(", ") {
        ways if ways.is_empty() => format!("\n{}", ending.trim_end()),
        ways => format!("\n{ending}With id=\"{}\": {ways}.", ids::short(&session.id)),
    }
}
