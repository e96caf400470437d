//! Cuts a message into sentences, and finds the features of each. `phrases` holds the vocabulary, as data.

mod features;
mod layout;
mod phrases;
#[cfg(test)]
mod samples;

use std::ops::Range;

pub use features::{Feature, Features};
use layout::Line;
pub use layout::plain;

use super::QUOTE;
use crate::base::words::is_unspaced;

/// How many bytes of a message are read.
const LONGEST_MESSAGE: usize = 32 * 1024;

/// An opening of less than this size says too little, and goes on into the next line.
const FULL_OPENING: usize = 60;

pub struct Prose {
    lines: Vec<Line>,
    parts: Vec<Part>,
}

/// A sentence, by its place in a line.
struct Part {
    line: usize,
    range: Range<usize>,
    features: Features,
}

#[derive(Clone, Copy)]
pub struct Sentence<'a> {
    pub text: &'a str,
    pub features: Features,
    /// The number of its line.
    pub line: usize,
    /// The heading or lead-in of its list, if that names a subject.
    pub subject: Option<&'a str>,
}

impl Prose {
    pub fn read(markdown: &str) -> Self {
        let lines = layout::lines(&markdown[..markdown.floor_char_boundary(LONGEST_MESSAGE)]);
        let mut parts = Vec::new();
        for (number, line) in lines.iter().enumerate() {
            let from_end = lines.len() - number;
            let closes = from_end == 1 || (from_end == 2 && number > 0 && !line.features.has(Feature::Bullet));
            for range in layout::sentences(&line.text) {
                let features = line.features | features::of_sentence(&line.text[range.clone()]);
                let features = features.with(Feature::Opening, parts.is_empty()).with(Feature::Closing, closes);
                parts.push(Part { line: number, features: features.with(Feature::Follows, range.start > 0), range });
            }
        }
        mark_findings(&mut parts);
        Self { lines, parts }
    }

    pub fn sentences(&self) -> impl DoubleEndedIterator<Item = Sentence<'_>> {
        self.parts.iter().map(|Part { line, range, features }| {
            let Line { text, subject, .. } = &self.lines[*line];
            let subject = subject.map(|above| layout::unnumbered(&self.lines[above].text));
            Sentence { text: &text[range.clone()], features: *features, line: *line, subject }
        })
    }

    /// How the message begins, and the features in that. Exclamations and bare lead-ins are passed over.
    pub fn opening(&self) -> Option<(String, Features)> {
        self.opening_without(&[Feature::Pasted])
    }

    /// How a reply begins, without its offers and questions, which go out of date sooner than what it reports.
    pub fn report(&self) -> Option<(String, Features)> {
        self.opening_without(&[Feature::Offer, Feature::Question, Feature::Former])
    }

    fn opening_without(&self, unwanted: &[Feature]) -> Option<(String, Features)> {
        let first = self.sentences().next()?;
        let (mut opening, mut features, mut line) = (String::new(), Features::default(), first.line);
        for sentence in
            self.sentences().filter(|sentence| !is_filler(sentence.features) && !sentence.features.has_any(unwanted))
        {
            let (text, is_new_line) = (sentence.text, sentence.line != line);
            // These make no sense without their code block, or their table's other rows.
            let leads_to_code = sentence.features.has(Feature::Dangling) && sentence.features.has(Feature::Colon);
            if !opening.is_empty() && leads_to_code || sentence.features.has(Feature::Table) {
                continue;
            }
            let is_complete = size(&opening) >= FULL_OPENING && !opening.ends_with([':', '：']);
            if !opening.is_empty() && (is_new_line && is_complete || opening.len() + text.len() >= QUOTE) {
                break;
            }
            if !opening.is_empty() {
                opening.push_str(if is_new_line && opening.ends_with(char::is_alphanumeric) { " · " } else { " " });
            }
            opening.push_str(text);
            (features, line) = (features | sentence.features, sentence.line);
        }
        Some(if opening.is_empty() { (first.text.to_owned(), first.features) } else { (opening, features) })
    }

    /// The heading at the top, if it says anything.
    pub fn heading(&self) -> Option<&str> {
        let first = self.lines.first().filter(|line| line.features.has(Feature::Heading) && size(&line.text) > 12);
        first.map(|line| line.text.as_str())
    }

    /// The heading at the top, else the opening.
    pub fn title(&self) -> String {
        self.heading().map(str::to_owned).or_else(|| Some(self.opening()?.0)).unwrap_or_default()
    }

    /// The sentences of the last lines, the last first.
    pub fn closing(&self) -> impl Iterator<Item = Sentence<'_>> {
        self.sentences().rev().take_while(|sentence| sentence.features.has(Feature::Closing))
    }

    pub fn options(&self) -> impl Iterator<Item = (char, &str)> {
        self.lines.iter().filter_map(|line| Some((line.label?, line.text.as_str())))
    }

    /// The last sentence, if it announces a step and that is more than a look at something.
    pub fn announced_step(&self) -> Option<&str> {
        let Sentence { text, features, .. } = self.closing().next()?;
        let only_looks = features.has(Feature::Inspect) && !features.has(Feature::Chore);
        let is_vague = features.has(Feature::Points) && features.has_any(&[Feature::Tiny, Feature::Short]);
        (!only_looks
            && (!is_vague || features.has(Feature::Chore))
            && features.has_any(&[Feature::Intent, Feature::Step, Feature::Chore])
            && !features.has(Feature::Verified))
        .then_some(text)
    }
}

/// "Perfect!", "Summary" and "Here is what changed:" say nothing.
fn is_filler(features: Features) -> bool {
    features.has(Feature::Tiny) && features.has_any(&[Feature::Courtesy, Feature::Heading])
        || features.has(Feature::LeadIn) && features.has_any(&[Feature::Colon, Feature::Short, Feature::Tiny])
}

/// A review's finding starts a line with its severity, and goes on until the next finding, heading or offer.
fn mark_findings(parts: &mut [Part]) {
    let mut in_finding = false;
    for Part { features, .. } in parts {
        let begins = features.has(Feature::Severity) && !features.has(Feature::Follows);
        in_finding = begins || in_finding && !features.has_any(&[Feature::Heading, Feature::Offer]);
        let is_heading = features.has(Feature::Heading) && !begins;
        *features = features.with(Feature::Severity, begins).with(Feature::Heading, is_heading);
        *features = features.with(Feature::InFinding, in_finding && !begins);
    }
}

/// The length of a text as if it were English: a character of Chinese, Japanese or Korean counts as three letters.
pub fn size(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(|c| if is_unspaced(c) { 3 } else { 1 }).sum() }
}
