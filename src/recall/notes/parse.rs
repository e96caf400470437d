//! Reads a memory file's Markdown into items: list entries, paragraphs, table rows and decision records.

use std::sync::LazyLock;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use regex::Regex;
use schema::{EventKind, Time};

use super::sections::Section;
use crate::base::{dates, text};

pub struct Item {
    pub kind: EventKind,
    pub text: String,
    pub dated: Option<Time>,
}

/// A heading with its level, or a paragraph, a table row, or a list entry with those nested in it.
struct Piece {
    level: Option<HeadingLevel>,
    text: String,
}

/// A heading that encloses the piece being read.
struct Above {
    level: HeadingLevel,
    kind: Option<EventKind>,
    dated: Option<Time>,
    /// Whether the heading starts a decision record. Everything under it is then part of that one item.
    is_record: bool,
    is_history: bool,
}

/// `unheaded` is the kind of the text that no known heading covers.
pub fn items(markdown: &str, unheaded: Option<EventKind>) -> Vec<Item> {
    let (mut items, mut headings) = (Vec::<Item>::new(), Vec::<Above>::new());
    for Piece { level, text } in pieces(markdown) {
        headings.retain(|above| level.is_none_or(|level| above.level < level));
        let above = headings.last();
        let kind = above.map_or(unheaded, |above| above.kind);
        let dated = date_in(&text).or(above.and_then(|above| above.dated));
        let in_record = above.is_some_and(|above| above.is_record);
        if let Some(record) = items.last_mut().filter(|_| in_record) {
            let joint = if record.text.ends_with(['.', ':', '。']) { " " } else { ". " };
            record.text += &format!("{joint}{text}{}", if level.is_some() { ":" } else { "" });
            record.dated = record.dated.or(dated);
        } else if let Some(level) = level {
            let section = Section::headed(&text);
            // An old log entry's "Blockers" or "Next steps" are history too.
            let is_history =
                above.is_some_and(|above| above.is_history) || section.is_some_and(|it| it.kind().is_none());
            let kind = section.map_or(kind, Section::kind).filter(|_| !is_history);
            let names_one = section.is_none() && level > HeadingLevel::H1 && text.contains(char::is_alphabetic);
            let is_record = kind == Some(EventKind::Decision) && names_one;
            headings.push(Above { level, kind, dated, is_record, is_history });
            items.extend(is_record.then_some(Item { kind: EventKind::Decision, text, dated }));
        } else if let Some(kind) = kind {
            items.push(Item { kind, text, dated });
        }
    }
    items.retain(says_something);
    items
}

/// The first heading, if the text starts with one, and the first paragraph.
pub fn opening(markdown: &str) -> Option<String> {
    let pieces = pieces(markdown);
    let title = pieces.first().filter(|first| first.level.is_some());
    let parts = title.into_iter().chain(pieces.iter().find(|piece| piece.level.is_none()));
    parts.map(|piece| piece.text.clone()).reduce(|title, paragraph| format!("{title}: {paragraph}"))
}

fn pieces(markdown: &str) -> Vec<Piece> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut pieces, mut text) = (Vec::new(), String::new());
    // The number of open elements, the number of open list items, and the depth at which skipped text began.
    let (mut depth, mut entries, mut hidden_from) = (0, 0, None);
    // Text pasted from a web page has no-break spaces, which stop Markdown from recognizing a heading, bullet or
    // checkbox.
    let markdown = markdown.replace('\u{a0}', " ");
    for event in Parser::new_ext(&markdown, options) {
        match event {
            Event::Start(tag) => {
                depth += 1;
                match tag {
                    Tag::Item => entries += 1,
                    Tag::CodeBlock(_)
                    | Tag::MetadataBlock(_)
                    | Tag::TableHead
                    | Tag::Strikethrough
                    | Tag::Image { .. } => {
                        hidden_from = hidden_from.or(Some(depth));
                    }
                    _ => {}
                }
                if matches!(tag, Tag::Item | Tag::TableCell) && hidden_from.is_none() && !text.trim().is_empty() {
                    text = text.trim_end().to_owned();
                    text.push_str(if text.ends_with([':', ';', '.']) { " " } else { "; " });
                }
            }
            Event::End(tag) => {
                hidden_from = hidden_from.filter(|from| *from < depth);
                depth -= 1;
                entries -= usize::from(tag == TagEnd::Item);
                match tag {
                    TagEnd::Heading(level) if entries == 0 => pieces.push(finish(&mut text, Some(level))),
                    TagEnd::Item | TagEnd::Paragraph | TagEnd::TableRow if entries == 0 => {
                        pieces.push(finish(&mut text, None));
                    }
                    TagEnd::Paragraph => text.push(' '),
                    _ => {}
                }
            }
            _ if hidden_from.is_some() => {}
            Event::TaskListMarker(true) => hidden_from = Some(depth),
            Event::Text(words) => text.push_str(&words),
            Event::InlineHtml(html) if !html.starts_with("<!--") => text.push_str(&html),
            Event::Code(code) => text.push_str(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            _ => {}
        }
    }
    pieces.retain(|piece| !piece.text.is_empty());
    pieces
}

fn finish(text: &mut String, level: Option<HeadingLevel>) -> Piece {
    let line = text::one_line(&text::printable(&std::mem::take(text)));
    Piece { level, text: line.trim_end_matches(';').to_owned() }
}

fn date_in(text: &str) -> Option<Time> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9]{4}-[0-9]{2}-[0-9]{2}").unwrap());
    // A future date is a deadline, not the time of writing.
    dates::start_of(DATE.find(text)?.as_str()).ok().filter(|date| *date <= Time::now())
}

/// False for a placeholder such as "none", for a bare label, and for an item that is marked as finished.
fn says_something(item: &Item) -> bool {
    let text = item.text.to_lowercase();
    let bare = text.trim_matches(|c: char| !c.is_alphanumeric());
    let is_empty = matches!(bare, "" | "none" | "none yet" | "none currently" | "nothing yet" | "n/a" | "tbd");
    // On a rule or a decision, a tick means "do this" or "accepted".
    let is_ticked = (item.kind.is_work() || item.kind == EventKind::Goal) && text.contains('✅');
    let is_finished =
        is_ticked || ["[done]", "[resolved]", "status: superseded"].iter().any(|mark| text.contains(mark));
    !is_empty && !is_finished && !text.ends_with(':') && !text.split("; ").any(|cell| cell == "done")
}
