//! The passage of a closing reply or a plan that tells what changed and why.
//!
//! Taken singly, such sentences lose their subject and repeat each other.

use std::ops::Range;

use schema::EventKind;

use super::{Quote, agent};
use crate::extract::QUOTE;
use crate::extract::facts::{Form, LIKELY, Score};
use crate::extract::prose::Feature::{self, *};
use crate::extract::prose::{Prose, Sentence, size};
use crate::extract::terms::Terms;

/// The size up to which a passage takes in more sentences.
const LONGEST: usize = 370;
const LONGEST_OF_PLAN: usize = 320;

/// The points that a passage's main sentence needs, and those that a neighbour needs to be taken in.
const LEAST: Score = 4;
const LEAST_OF_NEIGHBOUR: Score = 2;

/// The highest score that cues alone give a report, since they show how it is worded and not how much it matters.
const HIGHEST: Score = 9;

/// What the first sentences that tell of a change gain. Writers put the main thing first.
const EARLY: [Score; 3] = [4, 2, 1];

/// What a sentence gains at most from the words that it shares with the request, at a point for every two.
const MOST_FOR_REQUEST: Score = 2;

/// What a report loses where the request was for upkeep, such as to satisfy a linter.
const UPKEEP: Score = 4;

/// The main sentence of a reply's passage has one of the first, and that of a plan's one of the second.
const DEEDS: &[Feature] = &[NowBehaves, Changed, Remedy, Contrast, Replace, Remove, Deliberate, Chosen, LeftAlone];
const CHOICES: &[Feature] = &[Contrast, Remedy, Deliberate, Chosen, Must, Refused];

#[rustfmt::skip]
const CHANGE: &[(Feature, Score)] = &[
    (NowBehaves, 3), (Contrast, 3), (Remedy, 3), (Deliberate, 3), (Changed, 2), (Replace, 2), (Remove, 2), (Default, 2),
    (Chosen, 2), (Cause, 2), (Constraint, 2), (Reason, 1), (Keep, 1), (Only, 1), (Standing, 1), (Refused, 2), (LeftAlone, 1),
    (NamesCode, 1), (Long, 1), (UnderDecisions, 1),
    (Verified, -2), (Routine, -3), (Errand, -1), (Upkeep, -2), (Severity, -3), (Testing, -4), (Trivia, -3), (Docs, -1), (Aside, -5), (Unverified, -3), (Hedge, -1),
    (Inspect, -3), (Intent, -2), (Recommend, -2), (YourMove, -3), (Remaining, -3), (Short, -1), (Code, -2),
    (Nested, -1), (UnderChecks, -4), (UnderOpen, -4),
];

#[rustfmt::skip]
const PLAN: &[(Feature, Score)] = &[
    (Contrast, 3), (Remedy, 3), (Deliberate, 3), (Chosen, 3), (Must, 3), (Default, 2), (Keep, 2), (LeftAlone, 2),
    (Refused, 2), (Reason, 2), (Constraint, 2), (Approach, 1), (Replace, 1), (Remove, 1), (Only, 1), (Standing, 1),
    (Caveat, 1), (Long, 1), (UnderDecisions, 2),
    (Verified, -3), (Routine, -2), (Testing, -3), (Trivia, -3), (Docs, -1), (Defect, -2), (Colon, -1), (Short, -1),
    (Code, -2), (Nested, -1), (UnderChecks, -4),
];

/// A neighbour has one of these, and is not merely long.
#[rustfmt::skip]
const SUBSTANCE: &[Feature] = &[
    NowBehaves, Contrast, Remedy, Deliberate, Changed, Replace, Remove, Default, Chosen, Cause, Constraint, Reason, Keep,
    Must, Refused, LeftAlone,
];

/// A sentence with one of these is no part of a report. A decision that is called one stays an item of its own.
#[rustfmt::skip]
const LEFT_OUT: &[Feature] =
    &[Tiny, Question, Offer, Next, Heading, LeadIn, CalledWork, CalledDecision, Blocked, Table, Former];

/// `request` is what the person asked for.
pub fn of_reply(prose: &Prose, request: &str) -> Option<Quote> {
    let sentences: Vec<_> = prose.sentences().collect();
    let (main, score) = main_sentence(&sentences, CHANGE, DEEDS, request)?;
    let passage = &sentences[around(main, &sentences, CHANGE, LONGEST)];
    let is_upkeep = Prose::read(request).sentences().any(|it| it.features.has(Upkeep));
    // A report that states no choice only tells what was done.
    let decides = passage.iter().any(|it| agent::decision_points(it.features) + 2 >= LIKELY);
    let kind = if decides { EventKind::Decision } else { EventKind::Checkpoint };
    Some(Quote::new(joined(passage), kind, score - if is_upkeep { UPKEEP } else { 0 }, Form::Report))
}

/// A report after the reply's first sentence, if that tells how the checks went and there is room for it.
pub fn with_verdict(prose: &Prose, report: &str) -> String {
    let verdict = prose.sentences().take(2).find(|it| it.features.has(Verified) && !it.features.has(Colon));
    match verdict.filter(|it| !report.contains(it.text) && it.text.len() + report.len() < QUOTE) {
        Some(verdict) => format!("{} {report}", verdict.text),
        None => report.to_owned(),
    }
}

/// The plan's title, and its main choice.
pub fn of_plan(prose: &Prose) -> Option<Quote> {
    let (sentences, title) = (prose.sentences().collect::<Vec<_>>(), prose.heading()?);
    let is_clear = |(main, _): &(usize, Score)| sentences[*main].features.points(PLAN) >= LEAST;
    let (main, score) = main_sentence(&sentences, PLAN, CHOICES, title).filter(is_clear)?;
    let passage = &sentences[around(main, &sentences, PLAN, LONGEST_OF_PLAN.checked_sub(size(title))?)];
    Some(Quote::new(format!("{title} — {}", joined(passage)), EventKind::Decision, score, Form::PlanReport))
}

/// The index and the score of the best sentence that has one of `marks` and can stand first.
fn main_sentence(
    sentences: &[Sentence],
    table: &[(Feature, Score)],
    marks: &[Feature],
    request: &str,
) -> Option<(usize, Score)> {
    let (request, mut early) = (Terms::of(request), EARLY.into_iter());
    let scored = |(index, sentence): (usize, &Sentence)| {
        let (features, points) = (sentence.features, sentence.features.points(table));
        let is_fragment = features.has(Nested) && sentence.text.starts_with(char::is_lowercase)
            || features.has(RefersBack) && !features.has(Follows);
        if !is_usable(sentence) || !features.has_any(marks) || points <= 0 || is_fragment {
            return None;
        }
        let related = (Terms::of(sentence.text).shared(&request) as Score / 2).min(MOST_FOR_REQUEST);
        Some((index, points + early.next().unwrap_or(0) + related))
    };
    let best = sentences.iter().enumerate().filter_map(scored).min_by_key(|(_, points)| -points);
    best.filter(|(_, points)| *points >= LEAST).map(|(index, points)| (index, (points - 1).min(HIGHEST)))
}

/// A lead-in that says little makes no sense without its list or its code block.
fn is_usable(Sentence { features, .. }: &Sentence) -> bool {
    let says_little = match features.has(Dangling) {
        true => features.has(Hedge) || !features.has(Long),
        false => features.has(Short) && !features.has(NamesCode),
    };
    !(features.has_any(LEFT_OUT) || features.has(Colon) && says_little)
}

/// The main sentence with the neighbours that complete, explain or continue it, as far as they fit into `room`.
fn around(main: usize, sentences: &[Sentence], table: &[(Feature, Score)], room: usize) -> Range<usize> {
    let fits = |span: Range<usize>| sentences[span].iter().map(|it| size(it.text)).sum::<usize>() <= room;
    let tells_more = |it: &Sentence| {
        it.features.points(table) >= LEAST_OF_NEIGHBOUR && !it.features.has(Colon) && it.features.has_any(SUBSTANCE)
    };
    let mut span = main..main + 1;
    if let Some(before) = main.checked_sub(1).map(|before| &sentences[before]) {
        let own = &sentences[main];
        let is_needed = own.features.has(RefersBack) || before.features.has(Colon) && own.features.has(Bullet);
        let explains = before.line == own.line && tells_more(before);
        span.start -= usize::from((is_needed || explains) && is_usable(before) && fits(main - 1..span.end));
    }
    for end in main + 1..sentences.len() {
        let (last, next) = (&sentences[end - 1], &sentences[end]);
        if !is_usable(next) || !fits(span.start..end + 1) || next.features.points(table) < -1 {
            break;
        }
        let is_item = next.features.has(Bullet) && !next.features.has(Colon);
        let explains = last.line == next.line && next.features.has_any(&[RefersBack, Reason]);
        if last.features.has(Colon) && is_item || explains || tells_more(next) {
            span.end = end + 1;
        } else if !is_item {
            // A lesser item of a list comes along only where a better one follows it.
            break;
        }
    }
    span
}

/// The sentences on one line, after the subject of their list unless they name their own.
fn joined(passage: &[Sentence]) -> String {
    let subject = passage[0].subject.filter(|_| !passage[0].features.has(NamesCode));
    let mut text = subject.map(|it| format!("{}:", it.trim_end_matches([':', '：']))).unwrap_or_default();
    for sentence in passage {
        let gap = if text.ends_with(['.', ':', '!', '。', '：']) { " " } else { "; " };
        text.extend([if text.is_empty() { "" } else { gap }, sentence.text]);
    }
    text.trim_end_matches([':', '：']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(reply: &str, request: &str) -> Option<(String, EventKind)> {
        let quote = of_reply(&Prose::read(reply), request).filter(|quote| quote.statement.score >= LIKELY)?;
        Some((quote.text, quote.statement.kind))
    }

    #[test]
    fn a_report_has_the_change_and_its_reason_without_checks_and_offers() {
        let reply = "All tests pass. Here's what changed:\n\n\
                     - `Cart.total` now sums cents instead of floats. That way nothing is rounded twice.\n\
                     - Removed two unused imports\n\nWant me to commit it?";
        let wanted = "`Cart.total` now sums cents instead of floats. That way nothing is rounded twice.";
        assert_eq!(report(reply, "Fix the totals"), Some((wanted.to_owned(), EventKind::Decision)));
    }

    #[test]
    fn a_lead_in_comes_with_its_list() {
        let reply = "I changed the `Receipt` printer so that it now:\n- wraps long product names at the margin";
        let (text, _) = report(reply, "").unwrap();
        assert_eq!(text, "I changed the `Receipt` printer so that it now: wraps long product names at the margin");
    }

    #[test]
    fn upkeep_and_a_bare_verdict_give_no_report() {
        let reply = "Added a constant for the repeated `EUR` literal in the receipt module.";
        assert_eq!(report(reply, "Tidy the receipt").unwrap().1, EventKind::Checkpoint);
        assert_eq!(report(reply, "Fix the lint errors"), None);
        assert_eq!(report("Done. The build passes and everything is committed and pushed.", ""), None);
    }
}
