//! Splits text into the words of the index. Doing this before FTS5 sees the text keeps the work off the one writer,
//! and lets stock SQLite query the archive. Raise `derive::VERSION` with any change.

use std::collections::HashSet;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Long enough for any hash.
const LONGEST_WORD: usize = 128;

/// A run of base64's characters this long is data, not words.
const BASE64_RUN: usize = 256;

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
            if self.at - start >= 16 && run().nth(BASE64_RUN).is_some() {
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
    let mut cuts: Vec<usize> = (1..bytes.len()).filter(starts_part).collect();
    if cuts.is_empty() || (cuts.len() > 3 && bytes.len() < 3 * cuts.len() + 3) {
        return Vec::new();
    }
    cuts.insert(0, 0);
    cuts.push(bytes.len());
    cuts.windows(2).map(|pair| &word[pair[0]..pair[1]]).collect()
}

/// The words of `text` in order, then the parts of its names, which would break up phrases anywhere else.
pub fn for_index(text: &str) -> String {
    let (mut words, mut name_parts) = (String::with_capacity(text.len()), String::new());
    let mut names = HashSet::new();
    let push = |to: &mut String, word: &str, is_ascii: bool| {
        // The tokenizer folds the case of ASCII itself.
        if is_ascii {
            to.push_str(word)
        } else {
            to.push_str(&fold(word))
        }
        to.push(' ');
    };
    for word in spans(text).map(|span| &text[span]) {
        // Most words are in lower case after their first letter, which one pass shows.
        let is_plain =
            word.as_bytes()[0].is_ascii() && word.bytes().skip(1).all(|byte| byte.is_ascii() && byte & 0x20 != 0);
        push(&mut words, word, is_plain || word.is_ascii());
        if !is_plain && word.bytes().any(|byte| byte.is_ascii_lowercase()) && names.insert(word) {
            parts(word).into_iter().for_each(|part| push(&mut name_parts, part, part.is_ascii()));
        }
    }
    words + &name_parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_indexed_whole_and_by_their_parts() {
        assert_eq!(
            for_index("see parseHTTPHeader in src/a_b.rs"),
            "see parseHTTPHeader in src a b rs parse HTTP Header "
        );
    }

    #[test]
    fn accents_go_and_unspaced_scripts_are_split() {
        assert_eq!(for_index("Déjà de\u{301}ja\u{300}→修复bug缓存🚀"), "deja deja 修 复 bug 缓 存 ");
    }

    #[test]
    fn base64_is_left_out_and_its_neighbours_are_not() {
        assert_eq!(for_index(&format!("before {} after", "iVBORw0KGgoAAAANSUhE/+".repeat(30))), "before after ");
    }
}
