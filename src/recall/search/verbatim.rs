//! Finds the messages that hold a whole query word for word, as the source of a pasted error does.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use super::postings::Postings;
use super::query::Term;
use crate::base::error::Result;
use crate::base::{text, words};
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::index::{self, TOOL_INDEX};
use crate::store::messages::Messages;

/// The most messages that are read to compare their punctuation with the query's, which the index does not hold.
const MOST_READ: usize = 24;

/// A text of this many words that is not found is tried without its first and last, which a selection may have cut.
const LONG_TEXT: usize = 6;

/// How many words of a long text are looked for in tool text before all of it is.
const PROBE_WORDS: usize = 4;

/// Up to this many plain words are taken for keywords, which may well stand side by side by chance.
const KEYWORDS: usize = 3;

pub struct Verbatim {
    pub text: String,
    /// The messages that hold the query's words in the query's order.
    pub postings: Postings,
    /// Whether the query was pasted from one of them. If so, its sessions come first and none of it is syntax.
    pub is_pasted: bool,
}

impl Verbatim {
    /// `None` for a single word, for a query that is one quoted phrase, and where no message `in_scope` holds the words.
    pub fn find(archive: &Archive, query: &str, in_scope: impl Fn(MessageRowId) -> bool) -> Result<Option<Self>> {
        let (query, spans) = (query.trim(), words::spans(query.trim()).collect::<Vec<_>>());
        let is_quoted = query.starts_with('"') && query.ends_with('"') && query.matches('"').count() == 2;
        let is_plain = query.chars().all(|c| c.is_whitespace() || (c.is_alphanumeric() && !c.is_uppercase()));
        if spans.len() < 2 || is_quoted {
            return Ok(None);
        }
        let may_be_in_tool_text = match telling_part(query, &spans).and_then(|part| Term::new(part, true)) {
            Some(part) => index::has_match(&archive.db, TOOL_INDEX, &part.expression())?,
            None => true,
        };
        let look_up = |words: &str| -> Result<Option<Postings>> {
            let Some(term) = Term::new(words, true) else { return Ok(None) };
            let mut postings = Postings::find(&archive.db, term, |_| may_be_in_tool_text)?;
            postings.retain(|row_id| row_id.kind().is_some() && in_scope(row_id));
            let is_found = postings.all().next().is_some();
            Ok(is_found.then_some(postings))
        };
        let found = match look_up(query)? {
            None if spans.len() >= LONG_TEXT => look_up(&query[spans[1].start..spans[spans.len() - 2].end])?,
            found => found,
        };
        let Some(mut postings) = found else { return Ok(None) };
        if is_plain && query.split_whitespace().count() <= KEYWORDS {
            return Ok(Some(Self { text: query.to_owned(), postings, is_pasted: false }));
        }
        let Some(wanted) = pattern(query) else { return Ok(None) };
        let (mut messages, mut differing) = (Messages::new(archive), Vec::new());
        let read = one_per_session_first(&postings);
        for &row_id in &read {
            if !wanted.is_match(&messages.read(row_id)?.text) {
                differing.push(row_id);
            }
        }
        let is_pasted = differing.len() < read.len();
        if is_pasted {
            let are_all_alike = differing.is_empty();
            postings.retain(|row_id| are_all_alike || (read.contains(&row_id) && !differing.contains(&row_id)));
        }
        Ok(Some(Self { text: query.to_owned(), postings, is_pasted }))
    }
}

/// Of a long text without its first and last word, the `PROBE_WORDS` adjacent words whose shortest is longest. Short
/// words are common and slow to look up, so these quickly rule out a question in one's own words.
fn telling_part<'a>(query: &'a str, spans: &[Range<usize>]) -> Option<&'a str> {
    let inner = spans.get(1..spans.len() - 1).filter(|_| spans.len() >= LONG_TEXT)?;
    let part = inner.windows(PROBE_WORDS).max_by_key(|words| words.iter().map(Range::len).min())?;
    Some(&query[part[0].start..part[PROBE_WORDS - 1].end])
}

/// Up to `MOST_READ` of the messages, from as many sessions as possible.
fn one_per_session_first(postings: &Postings) -> Vec<MessageRowId> {
    let all: Vec<_> = postings.all().collect();
    let mut numbered: Vec<_> = all.chunk_by(|a, b| a.session() == b.session()).flat_map(|run| (0..).zip(run)).collect();
    numbered.sort_by_key(|(nth, _): &(usize, _)| *nth);
    numbered.into_iter().take(MOST_READ).map(|(_, row_id)| *row_id).collect()
}

/// Matches `pasted` whatever its letter case and spacing, which a terminal changes by wrapping lines.
pub fn pattern(pasted: &str) -> Option<Regex> {
    let pieces: Vec<_> = text::printable(pasted).split_whitespace().map(regex::escape).collect();
    RegexBuilder::new(&pieces.join(r"\s+")).case_insensitive(true).build().ok()
}
