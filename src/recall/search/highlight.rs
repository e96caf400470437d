//! Finds a query's words in a text, to show why it matched.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use regex::Regex;
use rusqlite::Connection;

use super::query::{Phrase, Term};
use super::verbatim;
use crate::base::error::Result;
use crate::base::{text, words};

/// A snippet's approximate length in bytes, and how many of them precede its best match.
const SNIPPET: usize = 220;
const LEAD: usize = 50;

/// The most bytes that are trimmed from a snippet so that it starts or ends at a space.
const WORD: usize = 24;

/// The most matches that are looked for in one text.
const MOST_MARKS: usize = 400;

pub struct Highlighter {
    phrases: Vec<Wanted>,
    /// Matches the whole query, if it looks pasted, like an error message. Where it matches, nothing else is marked.
    pasted: Option<Regex>,
    /// SQLite's own stemmer, so that what is marked is what the index matched.
    stemmer: Connection,
    stems: RefCell<HashMap<String, String>>,
}

struct Wanted {
    phrase: Phrase,
    stems: Vec<String>,
    /// The index of the phrase's term, and that term's weight.
    term: usize,
    weight: f64,
}

/// Where a match is, and the index of the phrase that matched.
type Mark = (Range<usize>, usize);

impl Highlighter {
    pub fn new<'a>(terms: impl IntoIterator<Item = (&'a Term, f64)>) -> Result<Self> {
        let stemmer = Connection::open_in_memory()?;
        stemmer.execute_batch("CREATE VIRTUAL TABLE stems USING fts3tokenize('porter')")?;
        let mut highlighter = Self { phrases: Vec::new(), pasted: None, stemmer, stems: RefCell::default() };
        for (term, (Term { phrases, .. }, weight)) in terms.into_iter().enumerate() {
            for phrase in phrases {
                let stems = phrase.words.iter().map(|word| highlighter.stem(word)).collect();
                highlighter.phrases.push(Wanted { phrase: phrase.clone(), stems, term, weight });
            }
        }
        Ok(highlighter)
    }

    /// Marks a pasted query as a whole where a text holds it, and not each of its words.
    pub fn preferring(self, pasted: Option<&str>) -> Self {
        Self { pasted: pasted.and_then(verbatim::pattern), ..self }
    }

    fn stem(&self, word: &str) -> String {
        // FTS3's stemmer would cut the middle out of a word that is long or has digits.
        if word.len() > 20 || !word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return word.to_owned();
        }
        let stem = || {
            self.stemmer.prepare_cached("SELECT token FROM stems WHERE input = ?")?.query_row([word], |row| row.get(0))
        };
        self.stems
            .borrow_mut()
            .entry(word.to_owned())
            .or_insert_with(|| stem().unwrap_or_else(|_| word.to_owned()))
            .clone()
    }

    fn is_word(&self, word: &str, Wanted { phrase, stems, .. }: &Wanted, n: usize) -> bool {
        let (wanted, stem) = (&phrase.words[n], &stems[n]);
        // Skip stemming where possible: a word starts with its stem, except perhaps for the stem's last letter.
        let root = &stem.as_bytes()[..stem.len().saturating_sub(1).max(1).min(stem.len())];
        if word.is_ascii() && !word.as_bytes().get(..root.len()).is_some_and(|start| start.eq_ignore_ascii_case(root)) {
            return false;
        }
        // A letter of a script without spaces never folds to an ASCII word.
        if wanted.is_ascii() && word.starts_with(words::is_unspaced) {
            return false;
        }
        let word = words::fold(word);
        word == *wanted
            || (phrase.prefix && n + 1 == stems.len() && word.starts_with(stem))
            || self.stem(&word) == *stem
    }

    fn marks(&self, text: &str) -> Vec<Mark> {
        let spans: Vec<_> = words::spans(text).collect();
        let mut marks: Vec<Mark> = Vec::new();
        for (at, span) in spans.iter().enumerate() {
            if marks.last().is_some_and(|(last, _)| span.start < last.end) || marks.len() == MOST_MARKS {
                continue;
            }
            let parts = words::parts(&text[span.clone()]);
            let found = self.phrases.iter().enumerate().find_map(|(number, phrase)| {
                let length = phrase.stems.len();
                let whole = spans
                    .get(at..at + length)
                    .filter(|run| run.iter().enumerate().all(|(n, span)| self.is_word(&text[span.clone()], phrase, n)));
                let inside = || {
                    parts
                        .windows(length)
                        .any(|run| run.iter().enumerate().all(|(n, part)| self.is_word(part, phrase, n)))
                };
                whole
                    .map(|run| run[length - 1].end)
                    .or_else(|| inside().then_some(span.end))
                    .map(|end| (span.start..end, number))
            });
            marks.extend(found);
        }
        marks
    }

    /// Where the query's words are in `text`, in bytes.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        let whole: Vec<_> = self.pasted_ranges(text).take(MOST_MARKS).collect();
        if whole.is_empty() { self.marks(text).into_iter().map(|(range, _)| range).collect() } else { whole }
    }

    fn pasted_ranges(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.pasted.iter().flat_map(|pasted| pasted.find_iter(text)).map(|found| found.range())
    }

    /// Like `ranges`, but as start and end in characters.
    pub fn character_ranges(&self, text: &str) -> Vec<[usize; 2]> {
        let characters = |bytes: usize| text[..bytes].chars().count();
        self.ranges(text).into_iter().map(|range| [range.start, range.end].map(characters)).collect()
    }

    /// The indexes of the terms that `text` contains.
    pub fn terms_in(&self, text: &str) -> Vec<usize> {
        let terms: BTreeSet<_> = self.marks(text).into_iter().map(|(_, phrase)| self.phrases[phrase].term).collect();
        terms.into_iter().collect()
    }

    /// The match that has the highest weight of matches just after it. Empty if there is none.
    pub fn best_range(&self, text: &str) -> Range<usize> {
        if let Some(whole) = self.pasted_ranges(text).next() {
            return whole;
        }
        let marks = self.marks(text);
        let worth = |from: usize| {
            let near = marks[from..].iter().take_while(|(range, _)| range.start < marks[from].0.start + SNIPPET - LEAD);
            let mut phrases: Vec<_> = near.map(|(_, phrase)| *phrase).collect();
            phrases.sort_unstable();
            phrases.dedup();
            // The first match counts a tenth more, so that of similar clusters the one that starts best wins.
            phrases.iter().map(|phrase| self.phrases[*phrase].weight).sum::<f64>()
                + self.phrases[marks[from].1].weight / 10.0
        };
        (0..marks.len()).rev().max_by(|a, b| worth(*a).total_cmp(&worth(*b))).map_or(0..0, |n| marks[n].0.clone())
    }

    /// The part of `text` around its best match, on one line.
    pub fn snippet(&self, text: &str) -> String {
        let best = self.best_range(text);
        let mut start = text.floor_char_boundary(best.start.saturating_sub(LEAD));
        let mut end = text.floor_char_boundary((start + SNIPPET).max(best.end));
        if start > 0 {
            start += text[start..best.start].find(char::is_whitespace).filter(|step| *step < WORD).unwrap_or(0);
        }
        if end < text.len() {
            let space = text[best.end..end].rfind(char::is_whitespace).map(|space| best.end + space);
            end = space.filter(|space| end - space < WORD).unwrap_or(end);
        }
        let dots = |cut: bool| if cut { "…" } else { "" };
        format!("{}{}{}", dots(start > 0), text::one_line(&text::printable(&text[start..end])), dots(end < text.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recall::search::query::Query;

    fn marked<'a>(query: &str, text: &'a str) -> Vec<&'a str> {
        let query = Query::parse(query);
        Highlighter::new(query.terms.iter().map(|term| (term, 1.0)))
            .unwrap()
            .ranges(text)
            .into_iter()
            .map(|range| &text[range])
            .collect()
    }

    #[test]
    fn what_the_index_matches_is_marked() {
        assert_eq!(marked("retry run", "Retries keep running at runtime"), ["Retries", "running"]);
        assert_eq!(marked("user cafe 缓存", "getUserName Café 修复缓存"), ["getUserName", "Café", "缓存"]);
        assert_eq!(marked("src/main.rs auth*", "src or src/main.rs authority"), ["src/main.rs", "authority"]);
    }

    #[test]
    fn a_snippet_shows_the_match_in_a_long_text() {
        let text = format!("{} the needle\nhere {}", "缓存 ".repeat(300), "x ".repeat(300));
        let term = Term::new("needle", false).unwrap();
        let snippet = Highlighter::new([(&term, 1.0)]).unwrap().snippet(&text);
        assert!(
            snippet.starts_with('…') && snippet.contains("the needle here") && snippet.len() < 2 * SNIPPET,
            "{snippet}"
        );
    }

    #[test]
    fn text_without_spaces_is_not_cut_away_for_lack_of_one() {
        let term = Term::new("quince", false).unwrap();
        let snippet = Highlighter::new([(&term, 1.0)]).unwrap().snippet(&format!("quince {}", "缓".repeat(160)));
        assert!(snippet.len() > SNIPPET - WORD, "{snippet}");
    }
}
