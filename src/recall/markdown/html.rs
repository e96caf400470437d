//! A session as one HTML file to send to someone. It loads and runs nothing, and does not name the home folder.

use pulldown_cmark_escape::{escape_href, escape_html};
use regex::Regex;
use schema::Kind;

use super::export::heading;
use super::is_prose;
use super::tree::{self, Element, Node};
use crate::base::error::Result;
use crate::base::normalize::{ancestors, folder, folder_key, is_home};
use crate::base::{dates, text};
use crate::store::archive::Archive;
use crate::store::catalog::Session;
use crate::store::messages::{Message, MessageRef, Messages};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"#;

/// A pattern that matches no text, for where there is no home.
const NOTHING: &str = r"[^\s\S]";

/// How many characters of a call show while it is folded.
const SUMMARY: usize = 120;

pub fn html(archive: &Archive, session: &Session, message_refs: &[MessageRef]) -> Result<String> {
    let homes = homes(&archive.settings.home.dir.to_string_lossy(), session.cwd.as_deref())?;
    let shorten = |text: &str| homes.replace_all(&text::printable(text), "~$after").into_owned();
    let times = format!("{} to {}", dates::minute(session.started_at), dates::minute(session.updated_at));
    let facts = [Some(session.tool.as_str()), session.cwd.as_deref(), session.branch.as_deref(), Some(&times)];
    let facts = escaped(&shorten(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")));
    let (title, style) = (escaped(&shorten(&session.title)), include_str!("html.css"));
    let mut page = format!(
        "{HEAD}<title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n<p class=about>{facts}</p>\n"
    );
    let (mut reader, mut speaker) = (Messages::new(archive), String::new());
    for message_ref in message_refs {
        let message = reader.read(message_ref.row_id)?;
        let heading = heading(&message);
        if heading != speaker || message.kind == Kind::User {
            page += &format!("<h2>{heading} <span class=about>{}</span></h2>\n", dates::minute(message.at));
            speaker = heading;
        }
        page += &body(&message, shorten(&message.text).trim_end());
    }
    Ok(page + "</html>\n")
}

/// Matches this machine's home folder and the one that the session ran under, with any separator: Windows' paths have
/// backslashes, JSON doubles those, and some tools name a folder after its path with dashes.
fn homes(own: &str, cwd: Option<&str>) -> Result<Regex> {
    let cwd = folder(cwd.unwrap_or_default());
    let theirs = ancestors(&cwd).filter(|above| is_home(&folder_key(above))).map(str::to_owned);
    let spellings = theirs.chain([folder(own)]).filter(|home| home.len() > 1);
    let any_separator = |home: &str| home.split('/').map(regex::escape).collect::<Vec<_>>().join(r"(?:[/-]|\\+)");
    // A home of one folder, such as `/root`, must not be found in `web/root` or in `--root`.
    let pattern = |home: String| match home.rfind('/') {
        Some(0) => format!(r"\B{}", regex::escape(&home)),
        _ => any_separator(&home),
    };
    let patterns: Vec<_> = spellings.map(pattern).chain([NOTHING.to_owned()]).collect();
    Ok(Regex::new(&format!(r"(?i)(?:{})(?<after>$|\W)", patterns.join("|")))?)
}

fn body(message: &Message, text: &str) -> String {
    let folded = |summary: &str| {
        format!("<details><summary>{}</summary><pre>{}</pre></details>\n", escaped(summary), escaped(text))
    };
    match message.kind {
        // What a person typed is no Markdown, and would lose characters if it were read as that.
        Kind::User => format!("<div class=prompt>{}</div>\n", escaped(text)),
        _ if is_prose(message) => format!("<div class=reply>{}</div>\n", nodes(&tree::parse(text))),
        _ if text.is_empty() => String::new(),
        Kind::ToolCall => {
            let first_line = text::clip(text.lines().next().unwrap_or_default(), SUMMARY);
            folded(&format!("{}: {first_line}", message.tool.as_deref().unwrap_or("Tool")))
        }
        _ => {
            let failure = message.exit_code.filter(|code| *code != 0).map(|code| format!(", exit code {code}"));
            folded(&(text::count(text.lines().count(), "line") + &failure.unwrap_or_default()))
        }
    }
}

fn nodes(nodes: &[Node]) -> String {
    let node = |node: &Node| match node {
        Node::Text(text) => escaped(text),
        Node::Element(element) => self::element(element),
    };
    nodes.iter().map(node).collect()
}

fn element(Element { tag, value, children }: &Element) -> String {
    let attribute = match (*tag, value) {
        ("a", Some(address)) => {
            let mut safe = String::new();
            // Writing to a string cannot fail.
            let _ = escape_href(&mut safe, address);
            format!(r#" href="{safe}" rel="noreferrer""#)
        }
        ("ol", Some(first)) => format!(r#" start="{}""#, escaped(first)),
        ("span", Some(target)) => format!(r#" title="{}""#, escaped(target)),
        ("hr", _) => return "<hr>".to_owned(),
        _ => String::new(),
    };
    format!("<{tag}{attribute}>{}</{tag}>", nodes(children))
}

fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    // Writing to a string cannot fail.
    let _ = escape_html(&mut safe, text);
    safe
}
