use std::io::{IsTerminal, Read, Write};

use schema::{Event, Kind, Relation, Status};
use serde_json::json;

use super::output::{self, BAD, BOLD, DIM, GOOD, ID, NAME, PLAIN, paint};
use super::table::fit;
use super::{ReadOptions, list, pager, prose};
use crate::app::{
    App, Message, MessagePage, MessageQuery, Named, Session, SessionDetails, Snapshot, Visibility, Window,
};
use crate::base::error::Result;
use crate::base::text::{count, dollars};
use crate::base::{dates, ids, text};

/// How many messages `--around` shows on each side.
const AROUND: usize = 5;

/// How many lines of a tool's call or result are shown without `--full`.
const FOLDED_LINES: usize = 4;

/// Read a session
#[derive(clap::Args)]
pub struct Args {
    /// The session's id, its native id, a unique start of either, or `last`. An event's id opens the message that it quotes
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
    /// Only the prompts and the replies
    #[arg(long, conflicts_with_all = ["full", "raw"])]
    conversation: bool,
    /// How to print it. Markdown and HTML have all of each tool's output; HTML is one file to send to someone
    #[arg(long, value_enum, default_value_t, ignore_case = true, conflicts_with = "json")]
    format: Format,
    /// The records as they were read, secrets included
    #[arg(long, conflicts_with_all = ["json", "around", "tail", "full", "format"])]
    raw: bool,
    #[command(flatten)]
    read: ReadOptions,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    #[value(alias = "md")]
    Markdown,
    Html,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let snapshot = args.read.open(app)?;
    let (session, cited) = match snapshot.lookup(&args.id, None)? {
        Named::Session(session) => (session, None),
        Named::Quote { session, message, .. } => (session, Some(message)),
        Named::RecordedEvent(event) => return print_recorded(&event, args.read.json),
        Named::RecordedSession { events, .. } => {
            return events.iter().try_for_each(|event| print_recorded(event, args.read.json));
        }
    };
    if args.raw {
        return snapshot.raw_logs(session, print_raw);
    }
    let window = match (args.around.as_deref().or(cited.as_deref()), args.tail) {
        (_, Some(count)) => Window::Last(count),
        (Some(message), None) => Window::Around { message, before: AROUND, after: AROUND },
        (None, None) => Window::All,
    };
    let visibility = match args.conversation {
        true => Visibility::Conversation,
        false => Visibility::everything_if(args.full || args.read.json),
    };
    let page = snapshot.messages(session, &MessageQuery { visibility, window })?;
    if args.read.json {
        let SessionDetails { session, subagents, artifacts, .. } = snapshot.details(session)?;
        let messages = snapshot.read(&page.messages).collect::<Result<Vec<_>>>()?;
        return output::print_json(
            &json!({"session": session, "messages": messages, "subagents": subagents, "artifacts": artifacts}),
        );
    }
    match args.format {
        Format::Text => print_page(&snapshot, session, &page, args.full),
        Format::Markdown => output::print_text(&snapshot.markdown(session, &page)?),
        Format::Html => output::print_text(&snapshot.html(session, &page)?),
    }
}

/// Pages a session that was chosen in the picker, from just before its hit to its end.
pub fn read(snapshot: &Snapshot, session: &str, hit: Option<&str>) -> Result<()> {
    let session = snapshot.session(session)?;
    let window = hit.map_or(Window::All, |message| Window::Around { message, before: 1, after: usize::MAX });
    let page = snapshot.messages(session, &MessageQuery { visibility: Visibility::WithTools, window })?;
    pager::want(true);
    print_page(snapshot, session, &page, false)
}

fn print_page(snapshot: &Snapshot, session: &Session, page: &MessagePage, full: bool) -> Result<()> {
    let SessionDetails { session, parent, subagents, forks, artifacts, .. } = snapshot.details(session)?;
    let moved = forks.iter().filter(|part| part.relation == Some(Relation::Moved));
    let related = subagents.iter().chain(moved).map(|child| {
        let what = match child.relation {
            Some(Relation::Moved) => "continued in",
            Some(Relation::Copy) => "imported as",
            _ => "subagent",
        };
        (what, &child.id, &*child.title)
    });
    let related = related.chain(artifacts.iter().map(|artifact| ("artifact", &artifact.message, &*artifact.name)));
    let related = related
        .map(|(what, id, name)| format!("{} {}  {}", paint(DIM, what), paint(ID, ids::short(id)), paint(PLAIN, name)));
    output::print(heading(&session, parent.as_ref()).into_iter().chain(related))?;
    let mut in_rewound = false;
    if page.offset > 0 {
        output::print([paint(DIM, format!("… {} before", count(page.offset, "message")))])?;
    }
    for (listed, message) in page.messages.iter().zip(snapshot.read(&page.messages)) {
        let message = message?;
        if std::mem::replace(&mut in_rewound, message.rewound) != message.rewound {
            let notice =
                if message.rewound { "Rewound: the person took back what follows" } else { "End of the rewound part" };
            output::print([format!("\n{}", paint(BAD, format!("── {notice} ──")))])?;
        }
        output::print(message_lines(&message, full || Some(listed.id) == page.focus))?;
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

fn heading(session: &Session, parent: Option<&Session>) -> Vec<String> {
    let times = format!("{} to {}", dates::minute(session.started_at), dates::minute(session.updated_at));
    let size = count(session.messages, "message");
    let spend = session.spend.as_ref();
    let cost = spend.and_then(|spend| spend.cost).map(|cost| format!("{} at API prices", dollars(cost)));
    let facts = [
        Some(session.tool.as_str()),
        session.cwd.as_deref(),
        session.branch.as_deref(),
        Some(&times),
        Some(&size),
        spend.and_then(|spend| spend.model.as_deref()),
        cost.as_deref(),
        list::state(session),
    ];
    let mut lines = vec![format!("{}  {}", paint(ID, ids::short(&session.id)), paint(BOLD, &session.title))];
    lines.extend(prose::styled(DIM, &facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")));
    if let Some((parent, relation)) = parent.zip(session.relation) {
        lines.push(format!(
            "{} {}  {}",
            paint(DIM, format!("{relation} {}", if relation == Relation::Moved { "from" } else { "of" })),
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
    let mark = if message.rewound { " · rewound" } else { "" };
    let about = format!("{} · {}{mark}", dates::minute(message.at), ids::short(&message.id));
    let body = if matches!(message.kind, Kind::User | Kind::Injected) { prose::plain } else { prose::markdown };
    [format!("\n{}  {}", paint(style, label), paint(DIM, about))].into_iter().chain(body(message.text.trim())).collect()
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
    // Folding away one line would save nothing, as the note takes a line too.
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

/// A terminal gets no escape sequences to act on. Anything else gets every byte.
fn print_raw(log: &mut dyn Read) -> Result<()> {
    if std::io::stdout().is_terminal() {
        let mut bytes = Vec::new();
        log.read_to_end(&mut bytes)?;
        return output::print_text(&text::printable(&String::from_utf8_lossy(&bytes)));
    }
    let mut out = std::io::stdout().lock();
    std::io::copy(log, &mut out)?;
    Ok(out.flush()?)
}
