//! The selected session's messages around its best hit, or its last ones while nothing is typed.

use std::ops::Range;

use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use schema::Kind;

use super::state::Row;
use crate::app::{MessageQuery, Snapshot, Visibility, Window};
use crate::base::error::{Error, Result};
use crate::base::{dates, text};
use crate::cli::prose::{self, speaker};

/// How many messages are loaded on each side of the hit, and how many bytes of each on each side of its best match.
const MESSAGES: usize = 3;
const BYTES: usize = 4000;

/// How many rows show above the hit.
const LEAD: usize = 2;

const MARK: Style = Style::new().black().on_yellow();

#[derive(Default)]
pub struct Preview {
    passages: Vec<Passage>,
    /// The index of the passage to start at, and the byte in it.
    focus: (usize, usize),
}

/// A message, or the part of it near its best match.
struct Passage {
    heading: String,
    text: String,
    /// For each byte of `text`, whether it is part of a match.
    marked: Vec<bool>,
}

impl Preview {
    pub fn load(snapshot: &Snapshot, row: &Row, query: &str) -> Result<Self> {
        let (session, visibility, window) = match &row.hit {
            Some(hit) => {
                let window = Window::Around { message: &hit.message, before: MESSAGES, after: MESSAGES };
                (snapshot.session(&hit.session)?, Visibility::WithTools, window)
            }
            None => (&row.session, Visibility::Conversation, Window::Last(2 * MESSAGES)),
        };
        let page = snapshot.messages(session, &MessageQuery { visibility, window })?;
        let highlights = if row.hit.is_some() && !row.is_near { snapshot.highlights(session, query)? } else { None };
        let mut preview = Self::default();
        for (listed, message) in page.messages.iter().zip(snapshot.read(&page.messages)) {
            let message = message?;
            let whole = text::printable(message.text.trim_end()).replace('\t', "  ");
            let near = row.hit.as_ref().filter(|hit| row.is_near && hit.message == message.id);
            let near = near.and_then(|hit| locate(&hit.snippet, &whole));
            let best =
                highlights.as_ref().map(|highlights| highlights.best_range(&whole)).or(near.clone()).unwrap_or(0..0);
            let start = whole.floor_char_boundary(best.start.saturating_sub(BYTES));
            let text = whole[start..whole.floor_char_boundary(best.end + BYTES)].to_owned();
            let mut marked = vec![false; text.len()];
            highlights.iter().flat_map(|it| it.ranges(&text)).for_each(|range| marked[range].fill(true));
            near.into_iter().for_each(|near| marked[near.start - start..near.end - start].fill(true));
            if page.focus.map_or(message.kind == Kind::User, |focus| focus == listed.id) {
                preview.focus = (preview.passages.len(), best.start - start);
            }
            let heading = format!("{} · {}", speaker(message.kind), dates::minute(message.at));
            preview.passages.push(Passage { heading, text, marked });
        }
        Ok(preview)
    }

    pub fn of_error(error: &Error) -> Self {
        let text = text::printable(&error.to_string()).into_owned();
        Self {
            passages: vec![Passage { heading: "error".into(), marked: vec![false; text.len()], text }],
            focus: (0, 0),
        }
    }

    /// The rows at this width, and the index of the one to show at the top.
    pub fn rows(&self, width: usize) -> (Vec<Line<'_>>, usize) {
        let (mut rows, mut top) = (Vec::new(), 0);
        for (number, Passage { heading, text, marked }) in self.passages.iter().enumerate() {
            rows.push(Line::from(heading.as_str().cyan()));
            let heading_row = rows.len() - 1;
            for row in prose::lines(text).flat_map(|line| prose::wrap(text, line, width, true)) {
                if number == self.focus.0 && row.range.start <= self.focus.1 {
                    top = rows.len().saturating_sub(LEAD).max(heading_row);
                }
                let pieces = prose::runs(&text[row.range.clone()], &marked[row.range]);
                let spans =
                    pieces.map(|(is_match, piece)| Span::styled(piece, if is_match { MARK } else { Style::new() }));
                rows.push([Span::raw(" ".repeat(row.indent))].into_iter().chain(spans).collect());
            }
            rows.push(Line::default());
        }
        (rows, top)
    }
}

/// Where a snippet is in the text that it was cut from and put on one line.
fn locate(snippet: &str, text: &str) -> Option<Range<usize>> {
    let words: Vec<_> = snippet.trim_matches('…').split_whitespace().map(regex::escape).collect();
    Some(regex::Regex::new(&words.join(r"(?-u:\s)+")).ok()?.find(text)?.range())
}
