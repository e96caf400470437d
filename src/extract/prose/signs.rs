//! The signs that a sentence can show, and how they are found.

use std::ops::{BitOr, BitOrAssign};
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::phrases::{HEADINGS, Phrases, SENTENCES};
use crate::search::words::is_unspaced;

/// Sizes of a sentence, as `prose::size` gives them.
const TINY: usize = 25;
const SHORT: usize = 50;
const LONG: usize = 110;

/// With fewer letters in a hundred characters, a sentence is code, a path or a log line.
const LEAST_LETTERS: usize = 55;

#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Sign {
    // Phrases of choosing.
    Contrast, Chosen, Deliberate, Reason, Keep, LeftAlone, Refused, Replace, Remove, Approach, Remedy, Default, Only,
    Use, Structure, Propose, Want, Forbid, Standing, Rule, NoRule, CalledDecision,
    // Phrases of asking.
    Task, NamesPlan, Resume, Assent, Courtesy, Chore, Inquire, Wonders,
    // Phrases of narrating and reporting.
    Inspect, Step, Intent, NowBehaves, Did, Verified, Hedge, Cause, RefersBack, Concedes, Testing,
    // Phrases of unfinished work.
    Recommend, Remaining, Still, Next, Offer, Needed, YourMove, Unverified, Blocked, Credentials, Defect, Severity,
    Caveat, Aside, Uncommitted, Later, Nothing, CalledWork,
    // The heading above it.
    UnderDecisions, UnderOpen, UnderFindings, UnderChecks, UnderChanges,
    // Its shape and its place in the message.
    Tiny, Short, Long, Question, Colon, Code, NamesCode, Bullet, Nested, Table, Heading, Opening, Closing,
    Dangling, Follows, InFinding, Conceded,
    // The message that it is in.
    FirstPrompt, LongPrompt, Asked, Answer, Refusal, Restates, Report, Plan,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Signs(u128);

impl Signs {
    pub fn has(self, sign: Sign) -> bool {
        self.0 & Self::from(sign).0 != 0
    }

    pub fn has_any(self, signs: &[Sign]) -> bool {
        signs.iter().any(|sign| self.has(*sign))
    }

    pub fn with(self, sign: Sign, shows: bool) -> Self {
        if shows { self | sign.into() } else { Self(self.0 & !Self::from(sign).0) }
    }
}

impl From<Sign> for Signs {
    fn from(sign: Sign) -> Self {
        Self(1 << sign as u32)
    }
}

impl BitOr for Signs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Signs {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

pub fn of_sentence(sentence: &str) -> Signs {
    static MATCHER: LazyLock<Matcher> = LazyLock::new(|| Matcher::new(SENTENCES));
    let (words, size) = (Words::of(sentence), super::size(sentence));
    let signs = MATCHER.signs(&words.spaced);
    signs
        .with(Sign::NoRule, signs.has(Sign::NoRule) || signs.has(Sign::Rule) && describes(&words.spaced))
        .with(Sign::Tiny, size < TINY)
        .with(Sign::Short, (TINY..SHORT).contains(&size))
        .with(Sign::Long, size > LONG)
        .with(Sign::Question, sentence.ends_with(['?', '？']))
        .with(Sign::Colon, sentence.ends_with([':', '：']))
        .with(Sign::Code, words.letters * 100 < words.characters * LEAST_LETTERS)
        .with(Sign::NamesCode, sentence.contains('`'))
}

/// "Never log it" instructs, where "never logs it" and "never logged it" describe.
fn describes(spaced: &str) -> bool {
    let is_inflected = |verb: &str| {
        let is_plain = ["ss", "us", "eed", "embed"].iter().any(|ending| verb.ends_with(ending));
        (verb.ends_with('s') || verb.ends_with("ed")) && !is_plain
    };
    let mut pairs = spaced.split(' ').zip(spaced.split(' ').skip(1));
    pairs.any(|(word, next)| matches!(word, "always" | "never") && is_inflected(next))
}

pub fn of_heading(heading: &str) -> Signs {
    static MATCHER: LazyLock<Matcher> = LazyLock::new(|| Matcher::new(HEADINGS));
    MATCHER.signs(&Words::of(heading).spaced)
}

/// Finds all phrases of a table in one pass.
struct Matcher {
    automaton: AhoCorasick,
    signs: Vec<Sign>,
}

impl Matcher {
    fn new(table: &[Phrases]) -> Self {
        let phrases = table.iter().flat_map(|row| row.any_of.split('|').map(|phrase| (pattern(phrase), row.sign)));
        let (patterns, signs): (Vec<_>, _) = phrases.unzip();
        let automaton =
            AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).prefilter(false).build(patterns);
        Self { automaton: automaton.expect("the phrases are tested"), signs }
    }

    fn signs(&self, spaced: &str) -> Signs {
        let found = self.automaton.find_overlapping_iter(spaced);
        found.fold(Signs::default(), |signs, found| signs | self.signs[found.pattern()].into())
    }
}

fn pattern(phrase: &str) -> String {
    match phrase.strip_suffix('*') {
        Some(stem) => format!(" {stem}"),
        None if phrase.starts_with(is_unspaced) => phrase.to_owned(),
        None if phrase.ends_with(is_unspaced) => format!(" {phrase}"),
        None => format!(" {phrase} "),
    }
}

/// A sentence as phrases are written: in lower case, without apostrophes, and with a space around each word.
struct Words {
    spaced: String,
    /// How many of the characters are letters or spaces outside code.
    letters: usize,
    characters: usize,
}

impl Words {
    fn of(sentence: &str) -> Self {
        let mut words = Self { spaced: String::with_capacity(sentence.len() + 16), letters: 0, characters: 0 };
        words.spaced.push_str(" ^ ");
        let (mut in_code, mut rest) = (false, sentence.chars().peekable());
        while let Some(c) = rest.next() {
            words.characters += 1;
            in_code ^= c == '`';
            if in_code {
                continue;
            }
            words.letters += usize::from(c == ' ' || c.is_alphabetic());
            match c {
                'a'..='z' | '0'..='9' | '_' => words.spaced.push(c),
                'A'..='Z' => words.spaced.push(c.to_ascii_lowercase()),
                '\'' | '’' => {}
                ',' | ';' | ':' | '—' | '`' | '✅' | '✓' => {
                    words.end_word();
                    words.spaced.extend([c, ' ']);
                }
                '-' | '–' if words.spaced.ends_with(' ') && rest.peek() == Some(&' ') => words.spaced.push_str("— "),
                // A file's name is one word, whatever words it is made of.
                '.' | '/' if !words.spaced.ends_with(' ') && rest.peek().is_some_and(char::is_ascii_alphanumeric) => {
                    words.spaced.push(c)
                }
                _ if c.is_alphanumeric() => words.spaced.extend(c.to_lowercase()),
                _ => words.end_word(),
            }
        }
        words.end_word();
        words
    }

    fn end_word(&mut self) {
        if !self.spaced.ends_with(' ') {
            self.spaced.push(' ');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::samples::SAMPLES;
    use super::*;

    #[test]
    fn each_rule_matches_its_sample_and_not_its_near_miss() {
        for (table, signs_of) in [(SENTENCES, of_sentence as fn(&str) -> Signs), (HEADINGS, of_heading)] {
            for Phrases { sign, .. } in table {
                let (_, hit, miss) = SAMPLES.iter().find(|(sampled, ..)| sampled == sign).expect("a rule has samples");
                assert!(signs_of(hit).has(*sign), "{sign:?} misses {hit:?}");
                assert!(!signs_of(miss).has(*sign), "{sign:?} matches {miss:?}");
            }
        }
    }

    #[test]
    fn a_description_is_no_rule() {
        assert!(of_sentence("It starts, but never reaches the end.").has(Sign::NoRule));
        assert!(!of_sentence("Never bypass the hooks, and always embed the fonts.").has(Sign::NoRule));
    }

    #[test]
    fn every_phrase_is_written_so_that_it_can_match() {
        for Phrases { sign, any_of } in SENTENCES {
            for phrase in any_of.split('|') {
                let text = phrase.trim_matches(['^', '*']).replace('`', "`x`");
                assert!(phrase == phrase.trim() && of_sentence(&text).has(*sign), "{sign:?}: {phrase:?}");
            }
        }
    }
}
