//! Scores each sentence of a message by the signs that it shows. `phrases` and `weights` hold the rules, as data.

mod layout;
mod phrases;
#[cfg(test)]
mod samples;
mod signs;
mod weights;

use std::ops::Range;

use layout::Line;
use schema::{Author, Detail, EventKind};
pub use signs::{Sign, Signs};

use super::facts::{Evidence, Fact, Score, Sentence};
use super::{QUOTE, Seen};
use crate::search::words::is_unspaced;
use crate::text;

/// A score that nothing else in a session can make up for.
pub const NEVER: Score = -999;

/// A sentence that scores below these is not kept.
const LEAST_DECISION: Score = -56;
const LEAST_OPEN: Score = -36;
const LEAST_DISCOVERY: Score = 0;

/// From this far above the least score on, a sentence may well be shown, and is kept with its neighbours.
const LIKELY: Score = 24;

/// How many bytes of a message are read, and how many rules it can give.
const LONGEST_MESSAGE: usize = 32 * 1024;
const MOST_RULES: usize = 12;

/// The size in bytes from which a message is a report, in which each sentence counts for less.
const REPORT: usize = 2500;

/// Fewer bytes, as in "wait", state nothing.
const SHORTEST: usize = 8;

/// An opening of less than this size says too little, and goes on into the next line.
const FULL_OPENING: usize = 60;

/// A reply that begins by agreeing says what to within so many sentences.
const CONCESSION: usize = 4;

pub struct Prose {
    lines: Vec<Line>,
    parts: Vec<Part>,
    question: Option<String>,
}

/// A sentence, by its place in a line.
struct Part {
    line: usize,
    range: Range<usize>,
    signs: Signs,
}

impl Prose {
    /// `setting` holds the signs that all of the message shares.
    pub fn read(markdown: &str, setting: Signs) -> Self {
        let setting = setting.with(Sign::Report, markdown.len() > REPORT);
        let lines = layout::lines(&markdown[..markdown.floor_char_boundary(LONGEST_MESSAGE)]);
        let mut parts = Vec::new();
        for (number, line) in lines.iter().enumerate() {
            let from_end = lines.len() - number;
            let closes = from_end == 1 || (from_end == 2 && number > 0 && !line.signs.has(Sign::Bullet));
            for range in layout::sentences(&line.text) {
                let signs = setting | line.signs | signs::of_sentence(&line.text[range.clone()]);
                let signs = signs.with(Sign::Opening, parts.is_empty()).with(Sign::Closing, closes);
                parts.push(Part { line: number, signs: signs.with(Sign::Follows, range.start > 0), range });
            }
        }
        mark_findings(&mut parts);
        if parts.first().is_some_and(|first| first.signs.has(Sign::Concedes)) {
            parts.iter_mut().take(CONCESSION).for_each(|part| part.signs |= Sign::Conceded.into());
        }
        Self { lines, parts, question: None }
    }

    /// Text that is to stay in one piece.
    pub fn whole(text: &str, setting: Signs) -> Self {
        let part = Part { line: 0, range: 0..text.len(), signs: setting | signs::of_sentence(text) };
        let line = Line { text: text.to_owned(), signs: setting, label: None };
        Self { lines: vec![line], parts: vec![part], question: None }
    }

    pub fn answering(self, question: Option<String>) -> Self {
        Self { question, ..self }
    }

    /// How the message begins, and the signs in that.
    pub fn opening(&self) -> Option<(String, Signs)> {
        let (mut opening, mut signs, mut line) = (String::new(), Signs::default(), self.parts.first()?.line);
        for part in &self.parts {
            let (sentence, is_new_line) = (self.text(part), part.line != line);
            // These make no sense without their code block, or their table's other rows.
            let leads_to_code = part.signs.has(Sign::Dangling) && part.signs.has(Sign::Colon);
            if !opening.is_empty() && (leads_to_code || part.signs.has(Sign::Table)) {
                continue;
            }
            let is_complete = size(&opening) >= FULL_OPENING && !opening.ends_with([':', '：']);
            if !opening.is_empty() && (is_new_line && is_complete || opening.len() + sentence.len() >= QUOTE) {
                break;
            }
            if !opening.is_empty() {
                opening.push_str(if is_new_line && opening.ends_with(char::is_alphanumeric) { " · " } else { " " });
            }
            opening.push_str(sentence);
            (signs, line) = (signs | part.signs, part.line);
        }
        Some((opening, signs))
    }

    /// The heading at the top, else the opening.
    pub fn title(&self) -> String {
        let heading = self.lines.first().filter(|line| line.signs.has(Sign::Heading) && size(&line.text) > 12);
        heading.map(|line| line.text.clone()).or_else(|| Some(self.opening()?.0)).unwrap_or_default()
    }

    /// The sentences of the last lines, the last first.
    pub fn closing(&self) -> impl Iterator<Item = (&str, Signs)> {
        self.parts
            .iter()
            .rev()
            .take_while(|part| part.signs.has(Sign::Closing))
            .map(|part| (self.text(part), part.signs))
    }

    pub fn options(&self) -> impl Iterator<Item = (char, &str)> {
        self.lines.iter().filter_map(|line| Some((line.label?, line.text.as_str())))
    }

    /// The last line, unless all that it announces is a look at something.
    pub fn announced_step(&self) -> Option<&str> {
        let (_, signs) = self.closing().next()?;
        let only_looks = signs.has(Sign::Inspect) && !signs.has(Sign::Chore);
        self.lines.last().map(|line| line.text.as_str()).filter(|_| !only_looks)
    }

    /// The sentences that are standing instructions, if a person wrote them.
    pub fn rules(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter(|part| is_rule(part.signs)).map(|part| self.text(part)).take(MOST_RULES)
    }

    /// The other sentences that may be worth showing, each with its number.
    pub fn candidates(&self, author: Author) -> impl Iterator<Item = (usize, Sentence)> {
        let is_other = move |part: &Part| author != Author::Person || !is_rule(part.signs);
        let parts =
            self.parts.iter().enumerate().filter(move |(_, part)| part.range.len() >= SHORTEST && is_other(part));
        parts.map(move |(index, part)| (index, score(part, author))).filter(|(_, sentence)| promise(sentence) >= 0)
    }

    pub fn fact(&self, index: usize, sentence: &Sentence, seen: &Seen, author: Author) -> Fact {
        let (quote, gist) = self.quote(index, promise(sentence) >= LIKELY);
        let addresses_person = self.parts[index].signs.has_any(&[Sign::YourMove, Sign::Credentials]);
        let needs_person = sentence.work == Some(EventKind::Blocker) && addresses_person;
        let detail = Detail { needs_person, question: self.question.clone(), ..Detail::default() };
        Fact { detail, ..seen.fact(Evidence::Sentence(Sentence { gist, ..sentence.clone() }), author, &quote) }
    }

    /// A sentence with as much of its line as fits, and where its gist is in that.
    fn quote(&self, index: usize, in_full: bool) -> (String, Range<usize>) {
        let part = &self.parts[index];
        let line = &self.lines[part.line].text;
        let fits = |start: usize, end: usize| line[start..end].chars().nth(QUOTE).is_none();
        let Range { start, end } = part.range;
        if !in_full || !fits(start, end) {
            let alone = text::clip(&line[start..end], QUOTE);
            return (alone.clone(), 0..alone.len());
        }
        let beside = |other: &&Part| other.line == part.line;
        let before = || self.parts[..index].iter().rev().take_while(beside).map(|before| before.range.start);
        // "That avoids a lock" says nothing without the sentence before it.
        let leans_on = before().next().filter(|from| part.signs.has(Sign::RefersBack) && fits(*from, end));
        let first = leans_on.unwrap_or(start);
        // A question, or the lead-in to a list, would be left hanging.
        let goes_on =
            |after: &&Part| !after.signs.has_any(&[Sign::Question, Sign::Colon]) && fits(first, after.range.end);
        let after = self.parts[index + 1..].iter().take_while(beside).take_while(goes_on);
        let to = after.last().map_or(end, |after| after.range.end);
        let from = before().take_while(|from| fits(*from, to)).last().unwrap_or(start);
        (line[from..to].to_owned(), first - from..end - from)
    }

    fn text(&self, part: &Part) -> &str {
        &self.lines[part.line].text[part.range.clone()]
    }
}

/// A review's finding starts a line with its severity, and goes on until the next finding, heading or offer.
fn mark_findings(parts: &mut [Part]) {
    let mut in_finding = false;
    for Part { signs, .. } in parts {
        let begins = signs.has(Sign::Severity) && !signs.has(Sign::Follows);
        in_finding = begins || in_finding && !signs.has_any(&[Sign::Heading, Sign::Offer]);
        let is_heading = signs.has(Sign::Heading) && !begins;
        *signs = signs.with(Sign::Severity, begins).with(Sign::Heading, is_heading);
        *signs = signs.with(Sign::InFinding, in_finding && !begins);
    }
}

/// The length of a text as if it were English: a character of Chinese, Japanese or Korean says about three letters.
pub fn size(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(|c| if is_unspaced(c) { 3 } else { 1 }).sum() }
}

fn score(part: &Part, author: Author) -> Sentence {
    let signs = part.signs;
    let (decision, open, discovery) = weights::scores(signs, author);
    let awaits_commit = signs.has_any(&[Sign::Chore, Sign::Uncommitted]);
    let is_finding = signs.has(Sign::Severity);
    let work = weights::marks_work(signs).then(|| work(signs));
    Sentence { decision, open, discovery, work, gist: 0..0, line: part.line as u32, awaits_commit, is_finding }
}

/// By how much a sentence exceeds the least score that is kept.
fn promise(sentence: &Sentence) -> Score {
    let discovery = if sentence.discovery >= LEAST_DISCOVERY { LIKELY } else { NEVER };
    (sentence.decision - LEAST_DECISION).max(sentence.open - LEAST_OPEN).max(discovery)
}

fn is_rule(signs: Signs) -> bool {
    signs.has(Sign::Rule) && !signs.has_any(&[Sign::NoRule, Sign::Wonders, Sign::Answer, Sign::Code, Sign::Table])
}

fn work(signs: Signs) -> EventKind {
    if signs.has(Sign::Severity) {
        EventKind::Bug
    } else if signs.has(Sign::Blocked) && !signs.has(Sign::Nothing) {
        EventKind::Blocker
    } else if signs.has_any(&[Sign::Offer, Sign::Next, Sign::YourMove, Sign::Question]) {
        EventKind::NextAction
    } else if signs.has_any(&[Sign::Defect, Sign::UnderFindings]) {
        EventKind::Bug
    } else {
        EventKind::Todo
    }
}
