//! Splits text into the words of the index. Doing this before FTS5 sees the text keeps the work off the writer thread,
//! and lets stock SQLite query the archive. Raise `store::archive::rules::VERSION` with any change.

use std::collections::HashSet;
use std::ops::Range;

use icu_properties::props::{DefaultIgnorableCodePoint, LineBreak, Script};
use icu_properties::{CodePointMapData, CodePointSetData};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

/// Long enough for any hash.
const LONGEST_WORD: usize = 128;

/// A run of base64 characters longer than this is data. It is left out of the index from its first word of `LONG_WORD`
/// bytes or more.
const BASE64_RUN: usize = 256;
const LONG_WORD: usize = 16;

/// Whether `c` is a letter of a script that does not put spaces around each word, such as Chinese, Japanese, Korean or
/// Thai. Each such letter is indexed as a word, together with its marks, and a query searches for them as a phrase.
pub fn is_unspaced(c: char) -> bool {
    const BREAKS_ANYWHERE: [LineBreak; 9] = [
        LineBreak::Ideographic,
        LineBreak::ConditionalJapaneseStarter,
        LineBreak::Nonstarter,
        LineBreak::ComplexContext,
        LineBreak::H2,
        LineBreak::H3,
        LineBreak::JL,
        LineBreak::JV,
        LineBreak::JT,
    ];
    // The commonest ideographs and Hangul syllables are spared the lookups.
    if matches!(c, '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}') {
        return true;
    }
    // Thai is the first such script. Full-width Latin letters break like ideographs, but form words.
    c >= '\u{e00}' && BREAKS_ANYWHERE.contains(&CodePointMapData::new().get(c)) && c.is_alphabetic() && !is_latin(c)
}

fn is_latin(c: char) -> bool {
    CodePointMapData::<Script>::new().get(c) == Script::Latin
}

/// Where each word of `text` is.
pub fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    Spans { text, at: 0 }
}

struct Spans<'a> {
    text: &'a str,
    at: usize,
}

/// A lookup table, because all imported text passes through here.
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
            match self.wide() {
                Some(c) if !is_letter(c) => {
                    self.at += c.len_utf8();
                    continue;
                }
                Some(c) if is_unspaced(c) => self.at += self.text[start..].graphemes(true).next()?.len(),
                _ => self.skip_word(),
            }
            let run = || rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte));
            if self.at - start >= LONG_WORD && run().nth(BASE64_RUN).is_some() {
                self.at = self.at.max(start + run().count());
            } else if self.at - start <= LONGEST_WORD {
                return Some(start..self.at);
            }
        }
    }
}

/// Whether `c` is a letter or a digit. Tool output is full of arrows and box drawing, so those are ruled out before the
/// slow Unicode lookup.
fn is_letter(c: char) -> bool {
    !matches!(c, '\u{2190}'..='\u{245f}' | '\u{2500}'..='\u{2775}') && (is_unspaced(c) || c.is_alphanumeric())
}

/// The form in which a word is indexed: in lower case, without accents, and the same however Unicode composes it.
pub fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    // The marks of these scripts are vowels and tones, which tell words apart.
    if word.starts_with(is_unspaced) {
        let is_glyph_variant = |c: &char| CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(*c);
        return word.nfkc().filter(|c| !is_glyph_variant(c)).collect();
    }
    let mut folded = String::new();
    for c in word.nfkd().filter(|c| c.is_alphanumeric() && !is_combining_mark(*c)) {
        // Letters such as `ł`, `ø` and `ß` do not decompose, yet people type them as `l`, `o` and `ss`.
        match deunicode::deunicode_char(c).filter(|_| is_latin(c)) {
            Some(plain) => {
                folded.extend(plain.chars().filter(char::is_ascii_alphanumeric).flat_map(char::to_lowercase))
            }
            // Going through the capital makes a final sigma an ordinary one.
            None => folded.extend(c.to_uppercase().flat_map(char::to_lowercase)),
        }
    }
    folded
}

/// The parts of a `camelCase` name. Empty for any other word, and for one that looks like random letters.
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

/// Prepares `text` for FTS5: its words in order, then the parts of its `camelCase` names. The parts go last so that
/// they do not break up phrases. FTS5 splits and case-folds ASCII itself, so most text is only copied.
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
        // `&` and `|` do not short-circuit, which leaves one rarely taken branch per byte.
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

    /// The words of `for_index(text)`, as FTS5's `ascii` tokenizer splits them.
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
    fn equivalent_spellings_give_the_same_words() {
        let decomposed: String = "보고서 ガイド".nfd().collect();
        let pairs = [
            (decomposed.as_str(), "보고서 ガイド"),
            ("ｶﾞｲﾄﾞ ﾃﾞｰﾀ", "ガイド データ"),
            ("ＡＰＩ２", "api2"),
            ("Łódź Straße Øre", "lodz strasse ore"),
            ("ΟΔΟΣ", "οδός"),
            ("葛\u{e0100}", "葛"),
        ];
        for (one, other) in pairs {
            assert_eq!(indexed(one), indexed(other));
        }
        assert_eq!(indexed("ราคาใน น้ำ"), "ร า ค า ใ น น้ํา ");
    }

    #[test]
    fn base64_is_left_out_and_its_neighbours_are_not() {
        assert_eq!(indexed(&format!("before {} after", "iVBORw0KGgoAAAANSUhE/+".repeat(30))), "before after ");
    }
}
