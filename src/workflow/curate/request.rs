//! Words a request: the instructions, the standing items, and as many of the due sessions as fit.

use std::sync::LazyLock;

use regex::Regex;
use schema::{Author, Event, Time};

use super::conversation::Said;
use super::due::{Excerpt, Span};
use super::standing::Standing;
use crate::base::error::Result;
use crate::base::quotation::{self, Statement};
use crate::base::{files, ids, text};
use crate::extract::QUOTE;

pub const INSTRUCTIONS: &str = include_str!("instructions.md");

/// The standing items take at most this fraction of a request.
const ITEMS_SHARE: usize = 5;

/// Sizes in bytes: of the markers and tags around the parts, of a session's tag, of a message, and of what is shown of
/// code or of another's words that a message quotes.
const FRAME: usize = 400;
const SESSION_TAG: usize = 200;
const LONGEST_MESSAGE: usize = 6000;
const LONGEST_ASIDE: usize = 200;

/// The excerpts of one request.
pub struct Batch<'a> {
    pub excerpts: Vec<Excerpt<'a>>,
    /// Whether more is due.
    pub has_more: bool,
}

impl<'a> Batch<'a> {
    /// Takes whole sessions while they fit in a request of `size` bytes. Only a session that is too long alone is cut.
    pub fn fill(due: impl Iterator<Item = Result<Excerpt<'a>>>, size: usize) -> Result<Self> {
        let (mut excerpts, mut room) = (Vec::new(), room_for_sessions(size));
        for excerpt in due {
            let mut excerpt = excerpt?;
            if let Some(left) = room.checked_sub(size_of(&excerpt, size)) {
                room = left;
                excerpts.push(excerpt);
                continue;
            }
            if excerpts.is_empty() {
                let mut used = SESSION_TAG;
                let fits = |said: &&Said| {
                    used += message(said, size).len();
                    used <= room
                };
                excerpt.said.truncate(excerpt.said.iter().take_while(fits).count().max(1));
                let until = excerpt.said[excerpt.said.len() - 1].place.clone();
                excerpts.push(Excerpt { span: Span { until, messages: None, ..excerpt.span }, ..excerpt });
            }
            return Ok(Self { excerpts, has_more: true });
        }
        Ok(Self { excerpts, has_more: false })
    }

    /// The id depends only on which messages are sent, so it is the same in every archive of the same logs.
    pub fn id(&self) -> String {
        let ends = |Excerpt { span, .. }: &'_ Excerpt| {
            [span.after.as_ref().map(|after| after.message.clone()).unwrap_or_default(), span.until.message.clone()]
        };
        let ends: Vec<_> = self.excerpts.iter().flat_map(ends).collect();
        ids::short(&ids::hex(ids::hash(&ends.iter().map(String::as_str).collect::<Vec<_>>()))).to_owned()
    }

    /// The request. Its markers keep it out of the archive if a client logs it.
    pub fn text(&self, standing: &[Standing], size: usize) -> String {
        let id = self.id();
        let mut body = INSTRUCTIONS.replace("REQUEST_ID", &id) + "\n<items>\n";
        let mut room = size / ITEMS_SHARE;
        for line in standing.iter().map(item) {
            let Some(left) = room.checked_sub(line.len()) else { break };
            (room, body) = (left, body + &line);
        }
        body += "</items>\n";
        for Excerpt { session, span, said } in &self.excerpts {
            let branch = session.branch.as_ref().map(|name| format!(" branch={:?}", escape(&text::clip(name, 24))));
            let continued = if span.after.is_some() { " continued" } else { "" };
            let day = day(said.first().map_or(session.started_at, |first| first.place.at));
            body += &format!("\n<session date=\"{day}\"{}{continued}>\n", branch.unwrap_or_default());
            body.extend(said.iter().map(|said| message(said, size)));
            body += "</session>\n";
        }
        body += &format!("\nThe material ends here. Now answer with the JSON object for request {id}.");
        files::block("curate", &body) + "\n"
    }
}

/// How many bytes of a request of `size` bytes an excerpt takes.
pub fn size_of(excerpt: &Excerpt, size: usize) -> usize {
    SESSION_TAG + excerpt.said.iter().map(|said| message(said, size).len()).sum::<usize>()
}

pub fn room_for_sessions(size: usize) -> usize {
    (size - size / ITEMS_SHARE).saturating_sub(INSTRUCTIONS.len() + FRAME)
}

fn item(Standing { event, is_fixed }: &Standing) -> String {
    let Event { id, kind, author, at, .. } = event;
    let (fixed, words) = (if *is_fixed { ", fixed" } else { "" }, escape(&text::clip(&event.text, QUOTE)));
    format!("{} ({kind}, {author}, {}{fixed}) {words}\n", ids::short(id), day(*at))
}

fn message(said: &Said, size: usize) -> String {
    let longest = LONGEST_MESSAGE.min(room_for_sessions(size) / 3);
    let speaker = if said.author == Author::Person { "person" } else { "agent" };
    let parts = [(speaker, &said.text), ("pasted", &said.pasted)].into_iter().filter(|(_, text)| !text.is_empty());
    let id = ids::short(&said.place.message);
    parts.map(|(tag, text)| format!("<{tag} id=\"{id}\">\n{}</{tag}>\n", shorten(&lines(text), longest))).collect()
}

/// One line for each statement, so that a model need not guess where a sentence ends.
fn lines(text: &str) -> Vec<String> {
    let aside = |between: &str| {
        let words = between.trim().trim_start_matches(['>', ' ']);
        words.contains(char::is_alphabetic).then(|| format!("> {}\n", text::clip(&escape(words), LONGEST_ASIDE)))
    };
    let (mut lines, mut end) = (Vec::new(), 0);
    for Statement { span, bullet, .. } in quotation::statements(text) {
        lines.extend(aside(&text[end..span.start]));
        let words = escape(&text[span.clone()]);
        lines.push(match bullet {
            _ if words.chars().count() > 2 * QUOTE => format!("> {}\n", text::clip(&words, 2 * QUOTE)),
            Some(indent) => format!("{}- {words}\n", " ".repeat(indent.min(8))),
            None => words + "\n",
        });
        end = span.end;
    }
    lines.extend(aside(&text[end..]));
    lines
}

/// At most `longest` bytes: the first lines and the last, where a message states its point and its conclusion.
fn shorten(lines: &[String], longest: usize) -> String {
    const GAP: &str = "> [lines left out]\n";
    if lines.iter().map(String::len).sum::<usize>() <= longest {
        return lines.concat();
    }
    let fitting = |lines: &mut dyn Iterator<Item = &String>, room: usize| {
        let ends = lines.scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        ends.take_while(|end| *end <= room).count()
    };
    let room = longest.saturating_sub(GAP.len());
    let (first, last) = (fitting(&mut lines.iter(), room - room / 3), fitting(&mut lines.iter().rev(), room / 3));
    lines[..first].concat() + GAP + &lines[lines.len() - last..].concat()
}

/// One line that can neither pass for one of the request's tags nor end its block. Some clients would attach the file
/// that an `@path` names, so that sign becomes a wide one.
fn escape(words: &str) -> String {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("<(!--|/?(?i:person|agent|pasted|session|items)[ >])").unwrap());
    TAG.replace_all(&text::one_line(words), "< $1").replace('@', "＠")
}

/// In UTC, so that a request does not depend on the machine.
fn day(time: Time) -> String {
    time.timestamp().strftime("%Y-%m-%d").to_string()
}
