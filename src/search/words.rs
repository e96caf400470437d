//! Splits text into the words of the index. Doing this before FTS5 sees the text keeps the work off the one writer,
//! and lets stock SQLite query the archive. Raise `derive::VERSION` with any change.

use std::collections::HashSet;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Long enough for any hash.
const LONGEST_WORD: usize = 128;

/// A run of base64's characters this long is data, not words, from its first `LONG_WORD` on.
const BASE64_RUN: usize = 256;
const LONG_WORD: usize = 16;

/// Scripts that put no spaces between words. Each character is a word, and a query's word is a phrase of them.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e01}'..='\u{e30}' | '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Where each word of `text` is.
pub fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    Spans { text, at: 0 }
}

struct Spans<'a> {
    text: &'a str,
    at: usize,
}

/// All text of an import passes through here, and a table is the quickest way to tell.
static IS_ALPHANUMERIC: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

impl Spans<'_> {
    fn skip(&mut self, wanted: impl Fn(u8) -> bool) {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len());
    }

    /// The next character, unless it is ASCII.
    fn wide(&self) -> Option<char> {
        self.text.as_bytes().get(self.at).filter(|byte| !byte.is_ascii())?;
        self.text[self.at..].chars().next()
    }

    fn skip_word(&mut self) {
        loop {
            self.skip(|byte| IS_ALPHANUMERIC[usize::from(byte)]);
            match self.wide().filter(|&c| !is_unspaced(c) && (is_letter(c) || is_combining_mark(c))) {
                Some(c) => self.at += c.len_utf8(),
                None => return,
            }
        }
    }
}

impl Iterator for Spans<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            self.skip(|byte| byte.is_ascii() && !IS_ALPHANUMERIC[usize::from(byte)]);
            let start = self.at;
            let rest = self.text.as_bytes().get(start..).filter(|rest| !rest.is_empty())?;
            if let Some(c) = self.wide().filter(|&c| is_unspaced(c) || !is_letter(c)) {
                self.at += c.len_utf8();
                if is_unspaced(c) {
                    return Some(start..self.at);
                }
                continue;
            }
            self.skip_word();
            let run = || rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte));
            if self.at - start >= LONG_WORD && run().nth(BASE64_RUN).is_some() {
                self.at = self.at.max(start + run().count());
            } else if self.at - start <= LONGEST_WORD {
                return Some(start..self.at);
            }
        }
    }
}

/// Arrows and box drawing fill tool output, and are ruled out before the slow lookup.
fn is_letter(c: char) -> bool {
    !matches!(c, '\u{2190}'..='\u{245f}' | '\u{2500}'..='\u{2775}') && c.is_alphanumeric()
}

/// A word in lower case and without accents.
pub fn fold(word: &str) -> String {
    if word.is_ascii() || word.starts_with(is_unspaced) {
        return word.to_ascii_lowercase();
    }
    word.nfkd().filter(|c| c.is_alphanumeric() && !is_combining_mark(*c)).flat_map(char::to_lowercase).collect()
}

/// The parts of a `camelCase` name. Any other word, and one that looks like random letters, has none.
pub fn parts(word: &str) -> Vec<&str> {
    let bytes = word.as_bytes();
    let starts_part = |&at: &usize| {
        bytes[at].is_ascii_uppercase()
            && (bytes[at - 1].is_ascii_lowercase()
                || (bytes[at - 1].is_ascii() && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase)))
    };
    let (mut parts, mut start) = (Vec::new(), 0);
    for cut in (1..bytes.len()).filter(starts_part) {
        parts.push(&word[start..cut]);
        start = cut;
    }
    if parts.is_empty() || (parts.len() > 3 && bytes.len() < 3 * parts.len() + 3) {
        return Vec::new();
    }
    parts.push(&word[start..]);
    parts
}

/// `text` as the tokenizer is to see it: its words in order, then the parts of its names, which would break up phrases
/// anywhere else. The tokenizer splits ASCII and folds its case itself, so most text is only copied.
pub fn for_index(text: &str) -> String {
    let (mut words, mut name_parts) = (String::with_capacity(text.len() + text.len() / 4), String::new());
    let (mut rest, mut names) = (text, HashSet::new());
    let push = |to: &mut String, word: &str| {
        to.push(' ');
        if word.is_ascii() { to.push_str(word) } else { to.push_str(&fold(word)) }
    };
    loop {
        let (plain, other) = rest.split_at(plain_length(rest));
        words.extend([" ", plain]);
        let Some(span) = spans(other).next() else { return words + &name_parts };
        let word = &other[span.clone()];
        push(&mut words, word);
        let parts = parts(word);
        if !parts.is_empty() && names.insert(word) {
            parts.into_iter().for_each(|part| push(&mut name_parts, part));
        }
        rest = &other[span.end..];
    }
}

/// How much of `text` comes before the first word that is long, is not ASCII, or may be a `camelCase` name.
fn plain_length(text: &str) -> usize {
    let (mut length, mut previous) = (0, b' ');
    for (at, &byte) in text.as_bytes().iter().enumerate() {
        // With `&` and `|` there is one branch for each byte, and it is seldom taken.
        let has_hump = byte.is_ascii_uppercase() & (length > 0) & !previous.is_ascii_uppercase();
        let ends_capitals = byte.is_ascii_lowercase() & (length > 1) & previous.is_ascii_uppercase();
        if !byte.is_ascii() | has_hump | ends_capitals | (length + 1 >= LONG_WORD) {
            return at - length;
        }
        (length, previous) = ((length + 1) * usize::from(IS_ALPHANUMERIC[usize::from(byte)]), byte);
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As FTS5's `ascii` tokenizer splits it.
    fn indexed(text: &str) -> String {
        let text = for_index(text);
        let words = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words.flat_map(|word| [word, " "]).collect()
    }

    #[test]
    fn text_that_is_only_copied_gives_the_same_words_as_text_that_is_split() {
        let pieces =
            ["a", "bc", "Q", "HTTP", "7", " ", "_", "+", "\0", "é", "缓", "→", "abcdefghij", &"x9/".repeat(90)];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: String = (0..12).filter_map(|_| random.choice(pieces)).collect();
            let (words, mut names) = (spans(&text).map(|span| &text[span]).collect::<Vec<_>>(), HashSet::new());
            let parts = words.iter().filter(|word| names.insert(**word)).flat_map(|word| parts(word));
            let expected: String = words.iter().copied().chain(parts).map(|word| fold(word) + " ").collect();
            assert_eq!(indexed(&text).to_ascii_lowercase(), expected, "{text:?}");
        }
    }

    #[test]
    fn names_are_indexed_whole_and_by_their_parts() {
        assert_eq!(
            indexed("see parseHTTPHeader in src/a_b.rs"),
            "see parseHTTPHeader in src a b rs parse HTTP Header "
        );
    }

    #[test]
    fn accents_go_and_unspaced_scripts_are_split() {
        assert_eq!(indexed("Déjà de\u{301}ja\u{300}→修复bug缓存🚀"), "deja deja 修 复 bug 缓 存 ");
    }

    #[test]
    fn base64_is_left_out_and_its_neighbours_are_not() {
        assert_eq!(indexed(&format!("before {} after", "iVBORw0KGgoAAAANSUhE/+".repeat(30))), "before after ");
    }
}
