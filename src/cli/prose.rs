//! Wraps prose at words and colours its Markdown. No character is dropped or changed, so what is copied is what was said.

use std::ops::Range;

use anstyle::Style;
use pulldown_cmark::{Event, Options, Parser, Tag};
use schema::Kind;

use super::output::{self, BOLD, DIM, NAME, PLAIN, paint};
use crate::base::text;

/// One row on the screen.
pub struct Row {
    /// The spaces before a wrapped row, which line it up under the text of its list item.
    pub indent: usize,
    pub range: Range<usize>,
}

/// One word for who or what a message is from.
pub fn speaker(kind: Kind) -> &'static str {
    match kind {
        Kind::User => "you",
        Kind::Assistant => "agent",
        Kind::Reasoning => "thought",
        Kind::ToolCall => "call",
        Kind::ToolResult => "output",
        other => other.name(),
    }
}

/// The lines of text that a person typed, which is no Markdown.
pub fn plain(text: &str) -> Vec<String> {
    styled(PLAIN, text)
}

pub fn styled(style: Style, text: &str) -> Vec<String> {
    let text = text::printable(text);
    painted(&text, &vec![style; text.len()], &[], output::width())
}

pub fn markdown(text: &str) -> Vec<String> {
    markdown_within(&text::printable(text), output::width())
}

fn markdown_within(text: &str, width: Option<usize>) -> Vec<String> {
    let (mut styles, mut unwrapped) = (vec![PLAIN; text.len()], Vec::new());
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        if matches!(event, Event::Start(Tag::CodeBlock(_) | Tag::Table(_))) {
            unwrapped.push(range.clone());
        }
        let style = match event {
            Event::Start(Tag::Heading { .. } | Tag::Strong | Tag::TableHead) => BOLD,
            Event::Start(Tag::CodeBlock(_)) | Event::Code(_) => NAME,
            Event::Start(Tag::Emphasis) => PLAIN.italic(),
            Event::Start(Tag::Link { .. }) => PLAIN.underline(),
            Event::Start(Tag::BlockQuote(_)) => DIM,
            _ => continue,
        };
        styles[range].fill(style);
    }
    painted(text, &styles, &unwrapped, width)
}

/// Each row is painted on its own, because a pager resets the style at the end of a line.
fn painted(text: &str, styles: &[Style], unwrapped: &[Range<usize>], width: Option<usize>) -> Vec<String> {
    let row = |Row { indent, range }| {
        let pieces = runs(&text[range.clone()], &styles[range]).map(|(style, piece)| paint(style, piece));
        " ".repeat(indent) + &pieces.collect::<String>()
    };
    let rows = lines(text).flat_map(|line| {
        let is_kept = unwrapped.iter().any(|block| block.start < line.end && line.start < block.end);
        wrap(text, line, width.filter(|_| !is_kept).unwrap_or(usize::MAX), false)
    });
    rows.map(row).collect()
}

/// Where each line of `text` is.
pub fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.lines().map(move |line| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        start..start + line.len()
    })
}

/// The rows of one line. Without `break_words`, an overlong word such as an address is left to the terminal, so that it
/// can be copied whole.
pub fn wrap(text: &str, line: Range<usize>, width: usize, break_words: bool) -> Vec<Row> {
    if line.len() <= width {
        return vec![Row { indent: 0, range: line }];
    }
    let whole = &text[line.clone()];
    // Wrapped rows are indented past a list's or a quotation's marker.
    let is_lead = |c: char| c.is_ascii_digit() || " -*.>".contains(c);
    let lead = whole[..whole.find(|c| !is_lead(c)).unwrap_or(0)].rfind(' ').map_or(0, |space| space + 1).min(width / 3);
    let spaces = " ".repeat(lead);
    let options = textwrap::Options::new(width).subsequent_indent(&spaces).break_words(break_words);
    let (mut rows, mut at) = (Vec::new(), line.start);
    for wrapped in textwrap::wrap(whole, options.word_splitter(textwrap::WordSplitter::NoHyphenation)) {
        let indent = if rows.is_empty() { 0 } else { lead };
        let piece = wrapped.get(indent..).unwrap_or_default();
        let start = at + text[at..line.end].find(piece).unwrap_or(0);
        at = start + piece.len();
        rows.push(Row { indent, range: start..at });
    }
    rows
}

/// The stretches of `text` that have one style. `styles` has an entry for each byte.
pub fn runs<'a, S: Copy + PartialEq>(mut text: &'a str, styles: &'a [S]) -> impl Iterator<Item = (S, &'a str)> {
    styles.chunk_by(S::eq).map(move |run| {
        let piece;
        (piece, text) = text.split_at(run.len());
        (run[0], piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, width: usize) -> Vec<String> {
        markdown_within(text, Some(width)).iter().map(|row| anstream::adapter::strip_str(row).to_string()).collect()
    }

    #[test]
    fn lines_wrap_at_words_under_their_list_item() {
        assert_eq!(
            shown("- keep **the cache** warm für alle\n\nok", 16),
            ["- keep **the", "  cache** warm", "  für alle", "", "ok"]
        );
    }

    #[test]
    fn code_and_long_words_stay_whole() {
        let text = "```\nlet total = one + two + three;\n```\nhttps://example.com/a-very-long-address";
        assert_eq!(shown(text, 12).join("\n"), text);
    }

    #[test]
    fn a_style_starts_anew_on_each_row() {
        assert_eq!(markdown_within("**one two**", Some(6)), [paint(BOLD, "**one"), paint(BOLD, "two**")]);
    }
}
