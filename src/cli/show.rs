use std::io::{IsTerminal, Read, Write};

use anyhow::Result;
use schema::{Event, Kind, Status};
use serde_json::json;

use super::output::{self, BAD, BOLD, DIM, GOOD, ID, NAME, PLAIN, paint};
use super::table::fit;
use super::{Reading, list};
use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::archive::logs::Unit;
use crate::archive::messages::{self, Message, Messages, Slot};
use crate::archive::raw::Raw;
use crate::text::count;
use crate::{dates, ids, text};

/// How many messages `--around` shows on each side.
const AROUND: usize = 5;

/// How many lines of a tool's call or result are shown without `--full`.
const FOLDED_LINES: usize = 4;

/// Read a session
#[derive(clap::Args)]
pub struct Args {
    /// The session's id, its native id, or a unique start of either. An event's id opens the message that it quotes
    id: String,
    /// Only the messages around this one
    #[arg(long, value_name = "MESSAGE", conflicts_with = "tail")]
    around: Option<String>,
    /// Only the last N messages
    #[arg(long, value_name = "N")]
    tail: Option<usize>,
    /// Also reasoning, injected text and all of each tool's output; --json always has them
    #[arg(long)]
    full: bool,
    /// How to print it; markdown has all of each tool's output
    #[arg(long, value_enum, default_value_t, ignore_case = true, conflicts_with = "json")]
    format: Format,
    /// The records as they were read, secrets included
    #[arg(long, conflicts_with_all = ["json", "around", "tail", "full", "format"])]
    raw: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    #[value(alias = "md")]
    Markdown,
}

pub fn run(args: &Args) -> Result<()> {
    let (archive, catalog) = args.reading.open()?;
    let (session, cited) = match catalog.find(&args.id) {
        Ok(session) => (session, None),
        Err(no_session) => {
            let event = crate::events::find(&archive, &catalog, &args.id).map_err(|_| no_session)?;
            match event.message.as_ref().and_then(|_| catalog.get(event.session.as_deref()?)) {
                Some(session) => (session, event.message),
                None => return print_recorded(&event, args.reading.json),
            }
        }
    };
    let around = args.around.as_deref().or(cited.as_deref().filter(|_| args.tail.is_none()));
    if args.raw {
        return print_raw(&archive, session);
    }
    let mut slots = messages::outline(&archive, &catalog, session)?;
    let focus = around.map(|id| messages::find(&slots, id)).transpose()?.map(|index| slots[index].id);
    let is_aside = |slot: &Slot| matches!(slot.place.kind(), Some(Kind::Injected | Kind::Reasoning));
    slots.retain(|slot| args.full || args.reading.json || !is_aside(slot) || Some(slot.id) == focus);
    let part = match (slots.iter().position(|slot| Some(slot.id) == focus), args.tail) {
        (Some(index), _) => index.saturating_sub(AROUND)..slots.len().min(index + AROUND + 1),
        (None, tail) => slots.len().saturating_sub(tail.unwrap_or(usize::MAX))..slots.len(),
    };
    if args.format == Format::Markdown {
        let markdown = crate::markdown::export::markdown(&archive, session, &slots[part])?;
        return Ok(std::io::stdout().write_all(markdown.as_bytes())?);
    }
    let (subagents, artifacts) = (catalog.subagents(session), messages::artifacts(&archive, session)?);
    let mut reader = Messages::new(&archive);
    if args.reading.json {
        let messages = reader.read_all(&slots[part])?;
        return output::print_json(
            &json!({"session": session, "messages": messages, "subagents": subagents, "artifacts": artifacts}),
        );
    }
    let related = subagents.iter().map(|child| ("subagent", &child.id, &child.title));
    let related = related.chain(artifacts.iter().map(|artifact| ("artifact", &artifact.message, &artifact.name)));
    let related = related
        .map(|(what, id, name)| format!("{} {}  {}", paint(DIM, what), paint(ID, ids::short(id)), paint(PLAIN, name)));
    output::print(heading(&catalog, session).into_iter().chain(related))?;
    for slot in &slots[part] {
        output::print(message_lines(&reader.read(slot.place)?, args.full || Some(slot.id) == focus))?;
    }
    Ok(())
}

/// A recorded event quotes no message, so it is all there is to show.
fn print_recorded(event: &Event, json: bool) -> Result<()> {
    if json {
        return output::print_json(&json!({"event": event}));
    }
    let about = format!("{} recorded {}", event.kind, dates::minute(event.at));
    let facts = [Some(about.as_str()), event.tool.as_deref(), event.status.map(Status::name), event.cause.as_deref()];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    output::print([format!("{}  {}", paint(ID, ids::short(&event.id)), paint(DIM, facts)), paint(PLAIN, &event.text)])
}

fn heading(catalog: &Catalog, session: &Session) -> Vec<String> {
    let times = format!("{} to {}", dates::minute(session.started_at), dates::minute(session.updated_at));
    let size = count(session.messages, "message");
    let facts = [
        Some(session.tool.as_str()),
        session.cwd.as_deref(),
        session.branch.as_deref(),
        Some(&times),
        Some(&size),
        list::state(session),
    ];
    let mut lines = vec![
        format!("{}  {}", paint(ID, ids::short(&session.id)), paint(BOLD, &session.title)),
        paint(DIM, facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
    ];
    if let Some((parent, relation)) = catalog.lineage(session).nth(1).zip(session.relation) {
        lines.push(format!(
            "{} {}  {}",
            paint(DIM, format!("{relation} of")),
            paint(ID, ids::short(&parent.id)),
            paint(PLAIN, &parent.title)
        ));
    }
    lines
}

fn message_lines(message: &Message, whole: bool) -> Vec<String> {
    let (label, style) = match message.kind {
        Kind::User => ("You", GOOD.bold()),
        Kind::Assistant => ("Agent", NAME.bold()),
        Kind::Summary => ("Summary of the conversation so far", BOLD),
        Kind::Reasoning => ("Reasoning", DIM),
        Kind::Injected => ("Injected", DIM),
        Kind::ToolCall | Kind::ToolResult => return tool_lines(message, whole),
    };
    let about = format!("{} · {}", dates::minute(message.at), ids::short(&message.id));
    vec![format!("\n{}  {}", paint(style, label), paint(DIM, about)), paint(PLAIN, message.text.trim())]
}

fn tool_lines(message: &Message, whole: bool) -> Vec<String> {
    let (tool, text) =
        (message.tool.as_deref().unwrap_or_default(), text::printable(message.text.trim_end()).replace('\t', "  "));
    let text = match (message.kind, message.action.as_deref()) {
        (Kind::ToolCall, Some("command")) => format!("$ {text}"),
        (Kind::ToolCall, _) | (_, Some("artifact")) => {
            format!("{tool} {}", text.strip_prefix(tool).unwrap_or(&text).trim_start())
        }
        _ => text,
    };
    let (total, room) = (text.lines().count(), output::width().unwrap_or(200).saturating_sub(4));
    let shown = if whole || total == FOLDED_LINES + 1 { total } else { FOLDED_LINES };
    let line = |(n, line): (usize, &str)| {
        let (indent, style) = if n == 0 && message.kind == Kind::ToolCall { ("  ", ID) } else { ("    ", DIM) };
        format!("{indent}{}", paint(style, if whole { line.to_owned() } else { fit(line, room) }))
    };
    let mut lines: Vec<_> = text.lines().take(shown).enumerate().map(line).collect();
    lines.extend((total > shown).then(|| paint(DIM, format!("    … {} more", count(total - shown, "line")))));
    lines.extend(message.exit_code.filter(|code| *code != 0).map(|code| paint(BAD, format!("    exit code {code}"))));
    lines
}

/// Prints the session's conversation logs. Of one that was rewritten, the fullest generation stands for all.
fn print_raw(archive: &Archive, session: &Session) -> Result<()> {
    let logs = Unit::load(&archive.db, session.unit)?.logs(&archive.db)?;
    let (mut raw, mut out) = (Raw::new(&archive.db), std::io::stdout().lock());
    for log in logs.iter().filter(|log| log.log.role == logs[0].log.role) {
        let mut reader = raw.reader(log.fullest(), 0);
        if out.is_terminal() {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes)?;
            out.write_all(text::printable(&String::from_utf8_lossy(&bytes)).as_bytes())?;
        } else {
            std::io::copy(&mut reader, &mut out)?;
        }
    }
    Ok(out.flush()?)
}
