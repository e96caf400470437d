//! Parses a search query. Every string is a valid one.

use std::ops::RangeInclusive;

use crate::base::words;

/// The most words of a query that are searched for.
pub const MOST_TERMS: usize = 64;

/// The lengths of a git hash, from abbreviated to SHA-256.
const HASH_LENGTHS: RangeInclusive<usize> = 7..=64;

/// Words that must be adjacent and in this order.
#[derive(Clone, Debug, PartialEq)]
pub struct Phrase {
    pub words: Vec<String>,
    /// Whether the last word matches as a prefix.
    pub prefix: bool,
}

/// One thing to look for. A message matches it if it contains any of the phrases.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub typed: String,
    pub phrases: Vec<Phrase>,
    /// Whether the term was in quotes. A session without it is then not a result.
    pub required: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Query {
    pub terms: Vec<Term>,
    pub excluded: Vec<Term>,
}

impl Phrase {
    /// In FTS5's syntax. Words are only letters and digits, so there is nothing to escape.
    pub fn expression(&self) -> String {
        format!("\"{}\"{}", self.words.join(" "), if self.prefix { "*" } else { "" })
    }
}

impl Term {
    /// `None` for text without a word.
    pub fn new(typed: &str, required: bool) -> Option<Self> {
        let as_typed: Vec<_> = words::spans(typed).map(|span| &typed[span]).collect();
        let in_parts = as_typed
            .iter()
            .flat_map(|word| Some(words::parts(word)).filter(|parts| !parts.is_empty()).unwrap_or(vec![word]));
        let phrase = |words: Vec<&str>| Phrase {
            words: words.into_iter().map(words::fold).filter(|word| !word.is_empty()).collect(),
            prefix: !required && typed.ends_with('*'),
        };
        let mut phrases = vec![phrase(as_typed.clone()), phrase(in_parts.collect())];
        phrases.dedup();
        if let [word] = &phrases[0].words[..]
            && is_hash(word)
            && !required
        {
            phrases = hash_forms(word);
        }
        (!phrases[0].words.is_empty()).then(|| Self { typed: typed.to_owned(), phrases, required })
    }

    /// In FTS5's syntax.
    pub fn expression(&self) -> String {
        self.phrases.iter().map(Phrase::expression).collect::<Vec<_>>().join(" OR ")
    }

    /// The fallback terms for a phrase that occurs nowhere: each of its words, or pairs of characters in a script
    /// without spaces. Empty for a single word or a quoted term.
    pub fn loosened(&self) -> Vec<Self> {
        let words = self.phrases.last().map_or(&[][..], |phrase| &phrase.words);
        if self.required || words.len() < 2 {
            return Vec::new();
        }
        let runs = words.chunk_by(|a, b| a.starts_with(words::is_unspaced) && b.starts_with(words::is_unspaced));
        let pieces = runs.flat_map(|run| run.windows(run.len().min(2))).filter(|piece| piece.len() < words.len());
        pieces.filter_map(|piece| Self::new(&piece.concat(), false)).take(MOST_TERMS).collect()
    }
}

/// Whether a word looks like a commit's hash, and not like a number or an ordinary word.
fn is_hash(word: &str) -> bool {
    HASH_LENGTHS.contains(&word.len())
        && word.chars().all(|c| c.is_ascii_hexdigit())
        && word.contains(char::is_numeric)
        && word.contains(char::is_alphabetic)
}

/// Git abbreviates a hash to any length, so its longer and its shorter forms all match.
fn hash_forms(hash: &str) -> Vec<Phrase> {
    let form = |length: usize| Phrase { words: vec![hash[..length].to_owned()], prefix: length == hash.len() };
    (*HASH_LENGTHS.start()..=hash.len()).rev().map(form).collect()
}

impl Query {
    /// Reads pasted text, in which dashes, quotes, `*` and `OR` are no operators.
    pub fn literal(text: &str) -> Self {
        let mut terms: Vec<Term> = Vec::new();
        for term in text.split_whitespace().filter_map(|chunk| Term::new(chunk.trim_end_matches('*'), false)) {
            if terms.len() < MOST_TERMS && terms.iter().all(|known| known.phrases != term.phrases) {
                terms.push(term);
            }
        }
        Self { terms, excluded: Vec::new() }
    }

    pub fn parse(text: &str) -> Self {
        let chunks = chunks(text);
        let is_exclusion = |chunk: &str| {
            chunk.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '"'))
        };
        // In a question, "-race" names a flag.
        let is_question = text.trim_end().ends_with(['?', '？']);
        let can_exclude =
            !is_question && chunks.iter().any(|chunk| !is_exclusion(chunk) && Term::new(chunk, false).is_some());
        let mut query = Self::default();
        let mut joins = false;
        for (n, chunk) in chunks.iter().enumerate() {
            if *chunk == "OR" && !query.terms.is_empty() && n + 1 < chunks.len() {
                joins = true;
                continue;
            }
            let quoted = chunk.len() > 2 && chunk.starts_with('"') && chunk.ends_with('"');
            let Some(term) = Term::new(chunk, quoted) else { continue };
            let repeated = query.terms.iter().any(|known| known.phrases == term.phrases);
            match query.terms.last_mut().filter(|_| std::mem::take(&mut joins)) {
                _ if can_exclude && is_exclusion(chunk) => query.excluded.push(term),
                Some(last) => {
                    last.typed = format!("{} OR {chunk}", last.typed);
                    last.required &= term.required;
                    last.phrases.extend(term.phrases);
                }
                None if repeated => {}
                None => query.terms.push(term),
            }
        }
        query.terms.truncate(MOST_TERMS);
        query
    }
}

/// Splits at spaces, except inside a closed pair of quotes.
fn chunks(mut text: &str) -> Vec<&str> {
    let mut chunks = Vec::new();
    loop {
        text = text.trim_start();
        let opening = ["\"", "-\""].into_iter().find(|opening| text.starts_with(opening)).map(str::len);
        let closed = opening.and_then(|start| Some(start + text[start..].find('"')? + 1));
        match text.split_at(closed.or_else(|| text.find(char::is_whitespace)).unwrap_or(text.len())) {
            ("", _) => return chunks,
            (chunk, rest) => {
                chunks.push(chunk);
                text = rest;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let query = Query::parse(text);
        let terms =
            query.terms.iter().map(|term| format!("{}{}", if term.required { "+" } else { "" }, term.expression()));
        terms
            .chain(query.excluded.iter().map(|term| format!("NOT {}", term.expression())))
            .collect::<Vec<_>>()
            .join(", ")
    }

    #[test]
    fn syntax() {
        assert_eq!(read(r#"retry "Token expired" -flaky auth*"#), r#""retry", +"token expired", "auth"*, NOT "flaky""#);
        assert_eq!(read("redis OR valkey cache"), r#""redis" OR "valkey", "cache""#);
        assert_eq!(read("getUser src/main.rs"), r#""getuser" OR "get user", "src main rs""#);
    }

    #[test]
    fn only_a_single_dash_beside_other_words_excludes() {
        assert_eq!(read("build --release"), r#""build", "release""#);
        assert_eq!(read("-x"), r#""x""#);
        assert_eq!(read("why -race?"), r#""why", "race""#);
        assert_eq!(read(r#"build -"dry run""#), r#""build", NOT "dry run""#);
    }

    #[test]
    fn stray_operators_and_quotes_are_words_or_nothing() {
        assert_eq!(read(r#"OR "open AND ( * OR"#), r#""or", "open", "and""#);
        assert_eq!(read(r#"" ""#), "");
    }

    #[test]
    fn a_sentence_without_spaces_loosens_into_pairs() {
        let loosened = Term::new("修复缓存bug", false).unwrap().loosened();
        assert_eq!(
            loosened.iter().map(|term| term.typed.as_str()).collect::<Vec<_>>(),
            ["修复", "复缓", "缓存", "bug"]
        );
    }
}
