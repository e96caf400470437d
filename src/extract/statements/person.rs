//! The rules, decisions and TODOs in what a person typed. People put them softly, so one cue is nearly enough.

use std::ops::Range;

use schema::EventKind;

use super::{Quote, best};
use crate::base::text;
use crate::extract::QUOTE;
use crate::extract::facts::{Form, LIKELY, SURE, Score};
use crate::extract::prose::Feature::{self, *};
use crate::extract::prose::{Features, Prose, Sentence, size};

const MOST_OF_A_PROMPT: usize = 8;

/// A quote takes in neighbouring sentences up to this size.
const LONGEST_PASSAGE: usize = 320;

/// What a statement gains if the agent agrees to it, and if it then changes files.
pub const CONCEDED: Score = 1;
pub const OBEYED: Score = 1;

/// What a decision loses if the agent then edits a document. Most such requests are about one passage of it.
pub const REWORDED: Score = -5;

/// The score of an option that the person picked.
pub const PICKED: Score = 8;

/// The score of a sentence without cues, its gain as the reason for refusing a tool call, and its loss in a long
/// prompt.
const BASE: Score = 2;
const REFUSAL: Score = 2;
const MAYBE_PASTED: Score = 1;

/// With fewer words, a sentence needs what came before it.
const FEWEST_WORDS: usize = 4;

/// A sentence below this size that points at something, as with "it", also needs what came before it.
const POINTING: usize = 44;

#[rustfmt::skip]
const POINTS: &[(Feature, Score)] = &[
    (Retracts, 5), (Manner, 4), (Declines, 4), (Contrast, 3), (Prohibits, 2), (Chosen, 2), (Deliberate, 2), (Corrects, 2),
    (Replace, 2), (Remove, 2), (Naming, 2), (Standing, 2), (LeftAlone, 2), (Keep, 2), (Approach, 1), (Must, 1), (Reason, 1),
    (Use, 1), (Only, 1), (Default, 1), (Propose, 1), (Want, 1), (Forbid, 1),
    (Chore, -2), (Errand, -2), (Request, -1), (Inquire, -1), (Defect, -1), (Unsure, -3), (Adds, -2), (NoRule, -1), (TaskLimit, -1),
    (Colon, -2), (Question, -2), (Table, -3), (Heading, -3),
];

/// The features by which a sentence takes a side, as a decision does. A wish for something new does not: once it is
/// met, the agent's report tells of it.
const STANCES: &[Feature] =
    &[Retracts, Manner, Declines, Contrast, Prohibits, Chosen, Deliberate, Corrects, Naming, LeftAlone, Keep, Must];

/// These take a side in a sentence that also has one of `VOICES`. Without, "remove the log line" is only a request.
const CHANGES: &[Feature] = &[Replace, Remove, Use, Only, Standing, Approach, Default];
const VOICES: &[Feature] = &[Propose, Want, Reason, Assent, Forbid];

/// Where the words were typed.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Prompt,
    /// It may hold pasted prose, such as a review. A person's own sentences speak of "I", "we" or "you".
    LongPrompt,
    /// A long, composed assignment. What it demands and forbids holds for that task alone.
    Brief,
    /// The reason given for refusing a tool call.
    Refusal,
}

/// The statements among `sentences`. Some score just under `LIKELY`, and count only if the agent agrees to them or acts
/// on them.
pub fn read(sentences: &[Sentence], setting: Setting) -> Vec<Quote> {
    let mut found = Vec::<(Range<usize>, Quote)>::new();
    for (index, sentence) in sentences.iter().enumerate() {
        let Some(quote) = statement(sentence, setting) else { continue };
        let is_near = |span: &Range<usize>| fits(&sentences[span.start..=index]);
        match found
            .last_mut()
            .filter(|(span, previous)| is_near(span) && is_one_with(previous, &quote, sentence.features))
        {
            Some((span, previous)) => {
                let (earlier, later) = (previous.statement.score, quote.statement.score);
                (span.end, previous.statement.score) =
                    (index + 1, earlier.max(later) + Score::from(earlier.min(later) >= LIKELY));
            }
            None => found.push((index..index + 1, quote)),
        }
    }
    for number in 0..found.len() {
        let first = number.checked_sub(1).map_or(0, |before| found[before].0.end);
        let end = found.get(number + 1).map_or(sentences.len(), |(next, _)| next.start);
        let (span, quote) = &mut found[number];
        widen(span, quote, sentences, first..end);
        quote.text = sentences[span.clone()].iter().map(|sentence| sentence.text).collect::<Vec<_>>().join(" ");
    }
    best(found.into_iter().map(|(_, quote)| quote).collect(), MOST_OF_A_PROMPT)
}

/// Whether sentences make one passage: they are of one line, and not too long.
fn fits(sentences: &[Sentence]) -> bool {
    let is_prose = |it: &Sentence| it.line == sentences[0].line && !it.features.has(Pasted);
    sentences.iter().all(is_prose) && sentences.iter().map(|it| size(it.text)).sum::<usize>() < LONGEST_PASSAGE
}

/// Each rule and each TODO stays an item of its own, with the decisions that only explain it.
fn is_one_with(previous: &Quote, next: &Quote, features: Features) -> bool {
    next.statement.kind == EventKind::Decision
        && (previous.statement.kind == EventKind::Decision || features.has_any(&[RefersBack, Reason]))
}

/// Takes in the neighbours among `free` that give a statement its subject and its reason. A statement that needs the
/// sentence before it counts for less without.
fn widen(span: &mut Range<usize>, quote: &mut Quote, sentences: &[Sentence], free: Range<usize>) {
    let Sentence { text, features, .. } = sentences[span.start];
    let is_labelled = quote.statement.score >= SURE;
    let is_decision = quote.statement.kind == EventKind::Decision;
    let leans = is_decision && !features.has(NamesCode)
        || features.has(RefersBack)
        || features.has(Points) && !features.has(NamesCode)
        || size(text) < POINTING;
    if leans && !is_labelled && span.start > free.start && fits(&sentences[span.start - 1..span.end]) {
        span.start -= 1;
    } else if features.has(RefersBack) && quote.statement.kind == EventKind::Decision {
        quote.statement.score -= 1;
    }
    let is_terse = size(text) < POINTING && !is_labelled;
    let goes_on = |next: Features| {
        (is_decision || is_terse || next.has_any(&[RefersBack, Reason]))
            && !next.has_any(&[Question, Code, Chore, Errand, Colon, Courtesy])
    };
    while span.end < free.end && goes_on(sentences[span.end].features) && fits(&sentences[span.start..=span.end]) {
        span.end += 1;
    }
}

/// The person's answer to a question that the agent put through a tool. Permission to go on, or to commit, decides
/// nothing.
pub fn answer(question: &str, answer: &str) -> Quote {
    let text = format!("{} → {}", text::clip(&text::one_line(question), QUOTE / 2), text::one_line(answer));
    let is_go_ahead =
        Prose::read(&text).sentences().any(|it| it.features.has_any(&[Chore, Resume, NamesFindings, Next, Blocked]));
    let is_go_ahead = is_go_ahead
        || answer.contains('?')
        || Prose::read(answer).sentences().any(|it| it.features.has(Pasted))
        || question.contains(" next?");
    Quote::new(text, EventKind::Decision, if is_go_ahead { LIKELY - 1 } else { PICKED }, Form::Explicit)
}

fn statement(&Sentence { text, features, .. }: &Sentence, setting: Setting) -> Option<Quote> {
    if features.has(Reminder) && !features.has_any(&[Question, Inquire]) && size(text) > 12 {
        return Some(Quote::new(text, EventKind::Todo, SURE, Form::Explicit));
    }
    let asks = features.has(Wonders) || features.has(Question) && !features.has_any(&[Polite, Declines]);
    let is_quotation =
        text.starts_with(['"', '“']) && text.matches(['"', '”']).count() < 2 + usize::from(text.ends_with('"'));
    if asks || features.has(Code) && !features.has(Rule) || features.has(Pasted) || is_quotation {
        return None;
    }
    let place = match setting {
        Setting::Refusal => REFUSAL,
        Setting::LongPrompt => -MAYBE_PASTED,
        Setting::Prompt | Setting::Brief => 0,
    };
    let score = BASE + features.points(POINTS) + place;
    // "Let's do that" and "take that line out" mean nothing to someone who was not there.
    if features.has(Points)
        && !features.has_any(&[Rule, NamesCode, Standing])
        && size(text) < POINTING
        && !features.has_any(&[Prohibits, Declines])
    {
        return None;
    }
    let form = if features.has(Retracts) { Form::Reversal } else { Form::Plain };
    let may_last = !features.has_any(&[NoRule, Table]);
    if features.has(Rule) && may_last {
        return Some(Quote::new(text, EventKind::Rule, SURE, form));
    }
    let is_fragment = text.split_whitespace().count() < FEWEST_WORDS && text.is_ascii();
    let is_impersonal = setting == Setting::LongPrompt && !features.has_any(&[Personal, Prohibits, Want, Declines]);
    if setting == Setting::Brief
        || is_impersonal
        || is_fragment && !features.has_any(&[Use, Keep, Prohibits])
        || size(text) < 8
    {
        return None;
    }
    let is_general = features.has(Standing)
        && features.has_any(&[Propose, Want, Forbid, Must])
        && !features.has_any(&[Inquire, Polite]);
    let is_demand = features.has(Must) && text.ends_with('!');
    // "We don't need it" turns one thing down, where "we don't mock it" says how to work.
    let forbids = features.has(Prohibits) && (!features.has(Declines) || features.has(Standing));
    let instructs = forbids || features.has(Manner) || is_general || is_demand;
    if instructs
        && may_last
        && !is_fragment
        && !features.has_any(&[TaskLimit, Question, Unsure])
        && (features.has(Manner) || !features.has(Request))
    {
        let form = if features.has(Manner) && features.has_any(&[Assent, Propose]) { Form::InPassing } else { form };
        return Some(Quote::new(text, EventKind::Rule, score.clamp(LIKELY, SURE - 1), form));
    }
    let is_limit = features.has(Prohibits) && features.has(TaskLimit);
    let is_voiced = features.has_any(VOICES) || setting == Setting::Refusal;
    let takes_side = features.has_any(STANCES)
        || is_voiced && features.has_any(CHANGES)
        || setting == Setting::Refusal && features.has(Forbid);
    (takes_side && score + OBEYED >= LIKELY && !is_limit)
        .then(|| Quote::new(text, EventKind::Decision, score.min(SURE - 1), form))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(typed: &str, setting: Setting) -> Vec<EventKind> {
        let prose = Prose::read(typed);
        let quotes = read(&prose.sentences().collect::<Vec<_>>(), setting).into_iter().map(|quote| quote.statement);
        quotes.filter(|statement| statement.score >= LIKELY).map(|statement| statement.kind).collect()
    }

    #[test]
    fn soft_words_are_rules_decisions_or_todos() {
        for (typed, kind) in [
            ("no tabs in templates, ever", EventKind::Rule),
            ("don't edit the generated client, the build overwrites it", EventKind::Rule),
            ("stop putting emoji in headings", EventKind::Rule),
            ("we should spell it webshop everywhere", EventKind::Rule),
            ("run the linter before you commit", EventKind::Rule),
            ("hm, let's keep the totals in cents instead", EventKind::Decision),
            ("I'd like the receipt to be plain text. That prints better.", EventKind::Decision),
            ("remind me to renew the certificate", EventKind::Todo),
        ] {
            assert_eq!(kinds(typed, Setting::Prompt), [kind], "{typed}");
        }
    }

    #[test]
    fn requests_questions_and_limits_of_one_task_are_none() {
        for typed in [
            "Add a button to the cart page.",
            "sure, let's do that",
            "why don't the totals match?",
            "don't commit it yet",
            "I don't understand the second test",
            "let's commit and push the branch",
            "error: we should never get here",
        ] {
            assert_eq!(kinds(typed, Setting::Prompt), [], "{typed}");
        }
        assert_eq!(kinds("Do not touch the cart. Never log a token.", Setting::Brief), [EventKind::Rule]);
    }
}
