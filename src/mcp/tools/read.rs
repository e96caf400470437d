use schema::{Event, Kind, MessageId};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool, history};
use crate::app::{Message, MessagePage, MessageQuery, MessageRef, Named, Session, Visibility, Window};
use crate::base::error::{Context, Result};
use crate::base::{dates, ids, text};
use crate::mcp::call::ToolCall;
use crate::mcp::page;
use crate::mcp::page::Page;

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

/// How many bytes of each event a recorded session shows.
const EVENT_TEXT: usize = 500;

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

/// Where a reply starts.
#[derive(Default)]
struct Start<'a> {
    /// The id of a message. `None` for the session's first.
    message: Option<&'a str>,
    /// If set, that message is shown whole from this byte on, whatever its kind.
    byte: Option<usize>,
    /// How many messages to show before it.
    lead: usize,
}

impl Tool for ReadSession {
    const NAME: &str = "read_session";
    const EFFECT: Effect = Effect::Reads;

    fn description() -> String {
        "Read a page of one session: from its start, around a message, or from a cursor. Use it to check a search hit \
         or an item of the context."
            .into()
    }

    fn run(mut self, call: ToolCall) -> Result<String> {
        let mut page = call.page(false);
        let session = match call.snapshot.lookup(&self.id, Some(&call.project))? {
            Named::Session(session) => session,
            Named::Quote { event, session, message } => {
                page.add(&page::event_line(&event, QUOTE));
                self.around.get_or_insert(message);
                session
            }
            Named::RecordedEvent(event) => return self.recorded_event(&event, page),
            Named::RecordedSession { id, events } => return Ok(recorded_session(&id, &events, page)),
        };
        let start = self.start()?;
        let window = start.message.map_or(Window::All, |message| Window::Around {
            message,
            before: start.lead + STEP_BACK,
            after: usize::MAX,
        });
        let found = call.snapshot.messages(session, &MessageQuery { visibility: Visibility::WithTools, window })?;
        let (before, rest) =
            found.messages.split_at(found.messages.iter().position(|one| Some(one.id) == found.focus).unwrap_or(0));
        let (earlier, lead) = before.split_at(before.len().saturating_sub(start.lead));
        page.add(&format!("{}; {}", history::heading(session, false), text::count(session.messages, "message")));
        for message in call.snapshot.read(lead) {
            page.add(&folded(&message?));
        }
        let next = fill(&mut page, call.snapshot.read(rest), start.byte)?;
        Ok(page.finish(&footer(session, &found, earlier.first(), next)))
    }
}

impl ReadSession {
    fn start(&self) -> Result<Start<'_>> {
        Ok(match (&self.cursor, &self.around) {
            (Some(cursor), _) => match cursor.split_once(':') {
                Some((id, byte)) => Start { message: Some(id), byte: Some(parse_byte(byte)?), lead: 0 },
                None => Start { message: Some(cursor), ..Start::default() },
            },
            (None, Some(id)) => Start { message: Some(id), byte: Some(0), lead: LEAD },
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

/// What a session without a log recorded, newest first.
fn recorded_session(id: &str, events: &[Event], mut page: Page) -> String {
    page.add(&format!(
        "Session {} has no transcript. It recorded {}:",
        ids::short(id),
        text::count(events.len(), "item")
    ));
    let shown = events.iter().rev().take_while(|event| page.add(&page::event_line(event, EVENT_TEXT))).count();
    let rest = format!("For older ones, query_history: SELECT * FROM events WHERE session = '{id}'");
    page.finish(if shown < events.len() { &rest } else { "" })
}

/// Adds messages until the page is full, and gives the cursor for what follows. See `Start::byte` for `first_byte`.
fn fill(
    page: &mut Page,
    messages: impl Iterator<Item = Result<Message>>,
    first_byte: Option<usize>,
) -> Result<Option<String>> {
    for (index, message) in messages.enumerate() {
        let (message, byte) = (message?, first_byte.filter(|_| index == 0));
        let id = ids::short(&message.id);
        if byte.is_none() && matches!(message.kind, Kind::ToolCall | Kind::ToolResult) {
            if page.add(&folded(&message)) {
                continue;
            }
            return Ok(Some(id.to_owned()));
        }
        let room = page.room().saturating_sub(FRAME);
        let (part, end) = stretch(&message.text, byte.unwrap_or(0), room);
        if end.is_some() && room < LEAST_TEXT && index > 0 {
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
    let rewound = message.rewound.then(|| "rewound: the person took this back".to_owned());
    let facts = [message.tool.as_deref().map(|tool| page::cut(tool, FRAME / 2)), exit, time, rewound];
    let facts: String = facts.into_iter().flatten().map(|fact| format!(", {fact}")).collect();
    format!("\n[{} {}{facts}]", message.kind, ids::short(&message.id))
}

fn footer(session: &Session, found: &MessagePage, earlier: Option<&MessageRef>, next: Option<String>) -> String {
    let cursor = |id: MessageId| ids::short(&id.to_string()).to_owned();
    let (earlier, last_reply) =
        (earlier.map(|message| cursor(message.id)), found.last_reply.filter(|_| next.is_some()).map(cursor));
    let ending = if next.is_some() { "" } else { "The session ends here. " };
    let ways = [("next page", next), ("earlier", earlier), ("last reply", last_reply)];
    let ways = ways.into_iter().filter_map(|(name, cursor)| Some(format!("{name} cursor=\"{}\"", cursor?)));
    match ways.collect::<Vec<_>>().join(", ") {
        ways if ways.is_empty() => format!("\n{}", ending.trim_end()),
        ways => format!("\n{ending}With id=\"{}\": {ways}.", ids::short(&session.id)),
    }
}
