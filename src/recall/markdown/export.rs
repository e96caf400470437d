//! A session as one Markdown document.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use schema::Kind;

use super::{DIALECT, has_foreign_scheme, is_prose};
use crate::base::error::Result;
use crate::base::{dates, text};
use crate::store::archive::Archive;
use crate::store::catalog::Session;
use crate::store::messages::{Message, MessageRef, Messages};

/// Escaping markup can uncover more of it. A text that still has some after this many rounds is quoted as code.
const ESCAPING_ROUNDS: usize = 4;

/// The messages in `message_refs` under the session's title. No message can run or load anything in a Markdown viewer, or
/// swallow those after it.
pub fn markdown(archive: &Archive, session: &Session, message_refs: &[MessageRef]) -> Result<String> {
    let times = format!("{} to {}", dates::minute(session.started_at), dates::minute(session.updated_at));
    let facts = [Some(session.tool.as_str()), session.cwd.as_deref(), session.branch.as_deref(), Some(&times)];
    let facts: Vec<_> = facts.into_iter().flatten().map(literal).collect();
    let mut blocks = vec![format!("# {}", literal(&session.title)), facts.join(" · ")];
    let (mut reader, mut speaker) = (Messages::new(archive), String::new());
    for message_ref in message_refs {
        let message = reader.read(message_ref.row_id)?;
        let heading = heading(&message);
        if heading != speaker || message.kind == Kind::User {
            blocks.push(format!("## {heading} · {}", dates::minute(message.at)));
            speaker = heading;
        }
        blocks.push(body(&message));
    }
    blocks.retain(|block| !block.is_empty());
    Ok(blocks.join("\n\n") + "\n")
}

pub(super) fn heading(message: &Message) -> String {
    let speaker = match message.kind {
        Kind::User => "You",
        Kind::Assistant | Kind::ToolCall | Kind::ToolResult => "Agent",
        Kind::Reasoning => "Reasoning",
        Kind::Summary => "Summary of the conversation so far",
        Kind::Injected => "Injected",
    };
    format!("{speaker}{}", if message.rewound { " (rewound)" } else { "" })
}

fn body(message: &Message) -> String {
    let text = text::printable(&message.text);
    let (text, tool) = (text.trim_end(), message.tool.as_deref().unwrap_or("Tool"));
    let labelled = |label: &str, language: &str| format!("**{}**\n\n{}", literal(label), fenced(text, language));
    match (message.kind, message.action.as_deref()) {
        _ if is_prose(message) => inert(text),
        (Kind::ToolCall, Some("command")) => labelled(tool, "sh"),
        (Kind::ToolCall, Some("edit")) => labelled(tool, "diff"),
        (Kind::ToolCall, _) => labelled(tool, "text"),
        _ => match message.exit_code.filter(|code| *code != 0) {
            Some(code) => labelled(&format!("Exit code {code}"), "text"),
            None if text.is_empty() => String::new(),
            None => fenced(text, "text"),
        },
    }
}

/// One line that reads as it is written.
fn literal(line: &str) -> String {
    let escape = |c: char| r"\`*_[]<>&#~|".contains(c).then_some('\\').into_iter().chain([c]);
    text::one_line(&text::printable(line)).chars().flat_map(escape).collect()
}

fn fenced(text: &str, language: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// Markdown whose HTML, images and script links are escaped, and whose last code block is closed.
fn inert(text: &str) -> String {
    let mut escaped = text.to_owned();
    for _ in 0..ESCAPING_ROUNDS {
        let mut live = live_markup(&escaped);
        if live.is_empty() {
            return closed(escaped);
        }
        live.sort_unstable();
        live.dedup();
        let bounds: Vec<_> = [0].into_iter().chain(live).chain([escaped.len()]).collect();
        escaped = bounds.windows(2).map(|piece| &escaped[piece[0]..piece[1]]).collect::<Vec<_>>().join("\\");
    }
    fenced(text, "text")
}

/// Where a backslash must go to make the markup that starts there plain text.
fn live_markup(text: &str) -> Vec<usize> {
    let starts = |(event, range): (Event, Range<usize>)| match event {
        Event::Html(_) | Event::InlineHtml(_) => text[range.clone()].find('<').map(|bracket| range.start + bracket),
        Event::Start(Tag::Image { .. }) => Some(range.start),
        Event::Start(Tag::Link { dest_url, .. }) if has_foreign_scheme(&dest_url) => Some(range.start),
        _ => None,
    };
    Parser::new_ext(text, DIALECT).into_offset_iter().filter_map(starts).collect()
}

fn closed(text: String) -> String {
    let followed = format!("{text}\n\nend");
    let Some((Event::End(TagEnd::CodeBlock), block)) = Parser::new_ext(&followed, DIALECT).into_offset_iter().last()
    else {
        return text;
    };
    let fence: String = followed[block].trim_start().chars().take_while(|c| matches!(c, '`' | '~')).collect();
    format!("{text}\n{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_markdown_is_left_alone() {
        let text = "See [the guide](https://example.com) and [a file](src/a.rs).\n\n```html\n<b>kept</b>\n```\n`<T>`";
        assert_eq!(inert(text), text);
    }

    #[test]
    fn live_markup_is_escaped() {
        assert_eq!(inert("a <img src=x> ![p](https://example.com/p)"), r"a \<img src=x> \![p](https://example.com/p)");
        assert_eq!(inert("[go](javascript:go())"), r"\[go](javascript:go())");
        assert_eq!(inert("<div>![p](p.png)<b>\n</div>"), "\\<div>\\![p](p.png)\\<b>\n\\</div>");
    }

    #[test]
    fn no_code_block_runs_on_into_the_next_message() {
        assert_eq!(inert("cut off:\n````rust\nfn main"), "cut off:\n````rust\nfn main\n````");
        assert_eq!(fenced("a ``` b", "text"), "````text\na ``` b\n````");
    }
}
