//! The features that a sentence can show, and how they are found.

use std::ops::{BitOr, BitOrAssign};
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::phrases::{HEADINGS, Phrases, SENTENCES};
use crate::base::words::is_unspaced;
use crate::extract::facts::Score;

/// Sizes of a sentence, as `prose::size` gives them.
const TINY: usize = 25;
const SHORT: usize = 50;
const LONG: usize = 110;

/// With fewer letters in a hundred characters, a sentence is code, a path or a log line.
const LEAST_LETTERS: usize = 55;

/// Words that a sentence can begin with, and still be the same kind of sentence.
const FILLERS: &[&str] = &[
    ",", "ok", "okay", "yes", "yeah", "yep", "oh", "hm", "hmm", "so", "also", "and", "but", "then", "please", "now",
    "wait",
];

/// Words that end like a verb in the past tense, but tell of no change.
#[rustfmt::skip]
const NO_DEEDS: &[&str] = &[
    "agreed", "attempted", "based", "checked", "committed", "confirmed", "expected", "failed", "looked", "needed", "noted",
    "noticed", "passed", "pushed", "recommended", "related", "reviewed", "tested", "traced", "tried", "unrelated", "verified",
];

/// A cue in a sentence. `phrases` has the words that show each, and `samples` an example.
#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Feature {
    // Phrases of choosing.
    Contrast, Chosen, Deliberate, Reason, Keep, LeftAlone, Refused, Replace, Remove, Approach, Remedy, Default, Only,
    Use, Propose, Want, Forbid, CalledDecision,
    // Phrases of instructing and correcting.
    Rule, Prohibits, Standing, Manner, NoRule, TaskLimit, Corrects, Retracts, Reminder, Declines, Must, Naming, Adds,
    Unsure, Undo, Disowns,
    // Phrases of asking.
    Task, NamesPlan, NamesFindings, Resume, Assent, Courtesy, Chore, Errand, Inquire, Wonders, Polite, Request, Personal,
    // Phrases of narrating and reporting.
    Inspect, Step, Intent, NowBehaves, Former, Did, Verified, Hedge, Cause, Constraint, RefersBack, Points, Concedes, Testing,
    Trivia, LeadIn, Changed, Routine, Upkeep, Docs,
    // Phrases of unfinished work.
    Recommend, Remaining, Still, Next, Offer, Needed, YourMove, Unverified, Blocked, Credentials, Defect, Severity,
    Minor, Caveat, Aside, Uncommitted, Later, Nothing, CalledWork,
    // The heading above it.
    UnderDecisions, UnderOpen, UnderFindings, UnderChecks, UnderChanges,
    // Its shape and its place in the message.
    Tiny, Short, Long, Question, Colon, Code, NamesCode, Bullet, Nested, Table, Heading, Opening, Closing,
    Dangling, Pasted, Follows, InFinding,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Features(u128);

impl Features {
    pub fn has(self, feature: Feature) -> bool {
        self.0 & Self::from(feature).0 != 0
    }

    pub fn has_any(self, features: &[Feature]) -> bool {
        features.iter().any(|feature| self.has(*feature))
    }

    /// The sum of the points of the features that are shown.
    pub fn points(self, table: &[(Feature, Score)]) -> Score {
        table.iter().filter(|(feature, _)| self.has(*feature)).map(|(_, points)| points).sum()
    }

    pub fn with(self, feature: Feature, shows: bool) -> Self {
        if shows { self | feature.into() } else { Self(self.0 & !Self::from(feature).0) }
    }
}

impl From<Feature> for Features {
    fn from(feature: Feature) -> Self {
        Self(1 << feature as u32)
    }
}

impl BitOr for Features {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Features {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

pub fn of_sentence(sentence: &str) -> Features {
    static MATCHER: LazyLock<Matcher> = LazyLock::new(|| Matcher::new(SENTENCES));
    let (words, size) = (Words::of(sentence), super::size(sentence));
    let features = MATCHER.features(&words.spaced) | MATCHER.features(&words.after_fillers());
    features
        .with(Feature::NoRule, features.has(Feature::NoRule) || features.has(Feature::Rule) && describes(&words.spaced))
        .with(
            Feature::Testing,
            features.has(Feature::Testing)
                || ["_test", "test_", "`Test", ".test."].iter().any(|name| sentence.contains(name)),
        )
        .with(Feature::Changed, features.has(Feature::Changed) || tells_deed(&words.spaced))
        .with(Feature::Pasted, looks_pasted(sentence))
        .with(Feature::Tiny, size < TINY)
        .with(Feature::Short, (TINY..SHORT).contains(&size))
        .with(Feature::Long, size > LONG)
        .with(Feature::Question, sentence.ends_with(['?', '？']))
        .with(Feature::Colon, sentence.ends_with([':', '：']))
        .with(Feature::Code, words.letters * 100 < words.characters * LEAST_LETTERS)
        .with(Feature::NamesCode, sentence.contains('`'))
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

/// Whether a clause opens with a verb in the past tense, as in "Added a flag" and "I also renamed it".
fn tells_deed(spaced: &str) -> bool {
    let is_deed = |verb: &str| verb.len() > 4 && verb.ends_with("ed") && !NO_DEEDS.contains(&verb);
    let mut pairs = spaced.split(' ').zip(spaced.split(' ').skip(1));
    pairs.any(|(word, next)| matches!(word, "^" | "i" | "ive" | "also" | "successfully" | ":" | "—") && is_deed(next))
}

/// Whether a sentence is a line of a log, a diff or a stack trace.
fn looks_pasted(text: &str) -> bool {
    const MARKS: &[&str] =
        &["[WARN", "[INFO", "[ERROR", "[DEBUG", "Error: ", "error: ", "warning: ", "FAIL: ", "=== ", " => ", "@@"];
    let names_a_line = text.split(' ').next().is_some_and(|word| word.matches(':').count() > 1);
    names_a_line
        || text.starts_with("User: ")
        || text.starts_with(['+', '$', '❯', '➜', '{', '[', '/', '⏺', '⎿'])
        || MARKS.iter().any(|mark| text.contains(mark))
}

pub fn of_heading(heading: &str) -> Features {
    static MATCHER: LazyLock<Matcher> = LazyLock::new(|| Matcher::new(HEADINGS));
    MATCHER.features(&Words::of(heading).spaced)
}

/// Finds all phrases of a table in one pass.
struct Matcher {
    automaton: AhoCorasick,
    features: Vec<Feature>,
}

impl Matcher {
    fn new(table: &[Phrases]) -> Self {
        let phrases = table.iter().flat_map(|row| row.any_of.split('|').map(|phrase| (pattern(phrase), row.feature)));
        let (patterns, features): (Vec<_>, _) = phrases.unzip();
        let automaton =
            AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).prefilter(false).build(patterns);
        Self { automaton: automaton.expect("the phrases are tested"), features }
    }

    fn features(&self, spaced: &str) -> Features {
        let found = self.automaton.find_overlapping_iter(spaced);
        found.fold(Features::default(), |features, found| features | self.features[found.pattern()].into())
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

    /// How the sentence would begin without an "ok, so" or an "also". Empty if it starts with no such filler.
    fn after_fillers(&self) -> String {
        let words = || self.spaced.split_whitespace().skip(1);
        match words().take_while(|word| FILLERS.contains(word)).count() {
            0 => String::new(),
            fillers => format!(" ^ {} ", words().skip(fillers).take(4).collect::<Vec<_>>().join(" ")),
        }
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
        for (table, features_of) in [(SENTENCES, of_sentence as fn(&str) -> Features), (HEADINGS, of_heading)] {
            for Phrases { feature, .. } in table {
                let (_, hit, miss) =
                    SAMPLES.iter().find(|(sampled, ..)| sampled == feature).expect("a rule has samples");
                assert!(features_of(hit).has(*feature), "{feature:?} misses {hit:?}");
                assert!(!features_of(miss).has(*feature), "{feature:?} matches {miss:?}");
            }
        }
    }

    #[test]
    fn a_description_is_no_rule() {
        assert!(of_sentence("It starts, but never reaches the end.").has(Feature::NoRule));
        assert!(!of_sentence("Never bypass the hooks, and always embed the fonts.").has(Feature::NoRule));
    }

    #[test]
    fn every_phrase_is_written_so_that_it_can_match() {
        for Phrases { feature, any_of } in SENTENCES {
            for phrase in any_of.split('|') {
                let text = phrase.trim_matches(['^', '*']).replace('`', "`x`");
                assert!(phrase == phrase.trim() && of_sentence(&text).has(*feature), "{feature:?}: {phrase:?}");
            }
        }
    }
}
