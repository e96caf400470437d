//! The decisions, causes and open work in an agent's prose. An agent writes much, so a statement needs several cues.

use schema::EventKind;

use super::{PASSAGE, Quote, best, report};
use crate::extract::facts::{Form, LIKELY, Score};
use crate::extract::prose::Feature::{self, *};
use crate::extract::prose::{Features, Prose, Sentence, size};

/// How many statements a message can give.
const MOST_CHOICES: usize = 8;
const MOST_WORK: usize = 12;
const MOST_NARRATION: usize = 2;

/// With a lower score, nothing in the rest of the session can make a statement worth showing.
const LEAST: Score = 2;

/// In a reply that begins by agreeing, the first `CONCESSION` sentences say what is agreed to. Each gains `CONCEDED`.
const CONCESSION: usize = 4;
const CONCEDED: Score = 2;

/// What a sentence loses where it needs a heading or a sentence that its quote cannot have.
const FRAGMENT: Score = 4;

#[rustfmt::skip]
const DECISION: &[(Feature, Score)] = &[
    (CalledDecision, 6), (Remedy, 4), (Deliberate, 4), (Contrast, 4), (Chosen, 3), (Keep, 2), (Refused, 3), (Reason, 2),
    (LeftAlone, 3), (Approach, 2), (Replace, 2), (Default, 2), (UnderDecisions, 2), (Remove, 1), (Only, 1), (Use, 1),
    (NowBehaves, 1), (Standing, 1), (NamesCode, 1), (Long, 1), (Concedes, 1),
    (Aside, -4), (Inspect, -4), (Verified, -3), (Testing, -2), (Chore, -2), (Hedge, -2), (Step, -2), (Unverified, -1),
    (Short, -2), (Colon, -3), (Former, -4), (Did, -1), (Table, -3), (Code, -2), (Nested, -1), (Caveat, -1), (Wonders, -2), (Next, -3),
    (Errand, -2), (Trivia, -2),
    (UnderOpen, -4), (UnderChecks, -3), (UnderFindings, -2),
];

/// Without one of these, a sentence tells a detail of an edit and no choice.
const MARKS_OF_CHOICE: &[Feature] = &[
    CalledDecision,
    Remedy,
    Deliberate,
    Contrast,
    Chosen,
    Keep,
    Refused,
    LeftAlone,
    Approach,
    Replace,
    Default,
    Remove,
    UnderDecisions,
    Concedes,
];

#[rustfmt::skip]
const OPEN_WORK: &[(Feature, Score)] = &[
    (CalledWork, 7), (Next, 5), (YourMove, 4), (Remaining, 4), (Blocked, 4), (Unverified, 3), (Offer, 3), (UnderOpen, 3),
    (Uncommitted, 3), (Defect, 2), (Question, 1), (Chore, 1), (Still, 1), (Needed, 1), (Later, 1), (Caveat, 1),
    (Recommend, 1), (Closing, 1),
    (Did, -3), (UnderChanges, -3), (Aside, -4), (LeftAlone, -1), (Verified, -1), (Reason, -1), (NowBehaves, -1), (Inspect, -2),
    (Tiny, -3), (Colon, -4), (Table, -2), (Nested, -1), (Code, -1),
];

/// Open work shows one of these, or a feature of `PAIRED_MARKS` with one of its partners, which adds `PAIRED` points.
const MARKS_OF_WORK: &[Feature] =
    &[CalledWork, Remaining, Next, Offer, YourMove, Unverified, Blocked, Uncommitted, UnderOpen, Defect];
const PAIRED_MARKS: &[(Feature, &[Feature])] =
    &[(Question, &[Closing]), (Defect, &[Still, Caveat, Opening]), (Needed, &[Still, Caveat]), (Still, &[Later])];
const PAIRED: Score = 2;

/// The scores of a review's finding, of a minor one, and of one that only its heading marks.
const FINDING: Score = 8;
const MINOR_FINDING: Score = 4;
const UNRATED_FINDING: Score = 4;

#[rustfmt::skip]
const DISCOVERY: &[(Feature, Score)] = &[
    (Cause, 4), (Constraint, 4), (Long, 1), (NamesCode, 1), (Reason, 1),
    (Short, -3), (Colon, -3), (Hedge, -3), (Inspect, -4), (Intent, -1), (Aside, -3), (Table, -3), (Upkeep, -3),
];

/// The statements of a reply, should it turn out to end its turn.
pub fn of_reply(prose: &Prose) -> Vec<Quote> {
    let sentences: Vec<_> = prose.sentences().collect();
    let concedes = sentences.first().is_some_and(|first| first.features.has(Concedes));
    let (mut choices, mut work) = (Vec::new(), Vec::new());
    for index in 0..sentences.len() {
        let conceded = if concedes && index < CONCESSION { CONCEDED } else { 0 };
        let choice = choice(&sentences, index, conceded, Form::Plain);
        let outweighs = |open: &Quote| {
            choice.as_ref().is_none_or(|it| it.statement.score <= open.statement.score.max(LIKELY - 2) + 1)
        };
        match open_work(&sentences, index).filter(outweighs) {
            Some(open) => work.push(open),
            None => choices.extend(choice),
        }
    }
    best(choices, MOST_CHOICES).into_iter().chain(best(work, MOST_WORK)).collect()
}

pub fn of_plan(prose: &Prose) -> Vec<Quote> {
    let sentences: Vec<_> = prose.sentences().collect();
    let choices = (0..sentences.len()).filter_map(|index| choice(&sentences, index, 0, Form::Planned)).collect();
    best(choices, MOST_CHOICES).into_iter().chain(report::of_plan(prose)).collect()
}

/// Of a reply's statements, the few that are kept if the turn goes on: its clearest choices.
pub fn kept_as_narration(quotes: &[Quote]) -> Vec<usize> {
    let is_clear =
        |index: &usize| !quotes[*index].statement.kind.is_work() && quotes[*index].statement.score >= LIKELY - 1;
    let mut kept: Vec<_> = (0..quotes.len()).filter(is_clear).collect();
    kept.sort_by_key(|index| -quotes[*index].statement.score);
    kept.truncate(MOST_NARRATION);
    kept
}

pub fn decision_points(features: Features) -> Score {
    let points = features.points(DECISION);
    if features.has_any(MARKS_OF_CHOICE) { points } else { points.min(LIKELY - 2) }
}

/// A decision or a cause.
fn choice(sentences: &[Sentence], index: usize, bonus: Score, form: Form) -> Option<Quote> {
    let features = sentences[index].features;
    if features.has_any(&[Tiny, Question, Offer, Heading, Severity, InFinding, LeadIn]) {
        return None;
    }
    let (kind, score) = match features.has_any(&[Cause, Constraint]) && !features.has(Remedy) {
        true => (EventKind::Discovery, features.points(DISCOVERY)),
        false if bonus > 0 => (EventKind::Decision, features.points(DECISION) + bonus),
        false => (EventKind::Decision, decision_points(features)),
    };
    (score >= LEAST).then(|| quote(sentences, index, kind, score, form)).filter(|quote| quote.statement.score >= LEAST)
}

fn open_work(sentences: &[Sentence], index: usize) -> Option<Quote> {
    let features = sentences[index].features;
    if let Some(score) = finding(features) {
        return Some(quote(sentences, index, EventKind::Bug, score, Form::Finding));
    }
    let is_paired = PAIRED_MARKS.iter().any(|(feature, others)| features.has(*feature) && features.has_any(others));
    // "A missing key now stops the server" opens a reply with a defect's words, but tells of a change.
    let is_paired = is_paired && !(features.has(NowBehaves) && features.has(Opening) && !features.has(Still));
    let score = features.points(OPEN_WORK) + if is_paired { PAIRED } else { 0 };
    if !is_paired && !features.has_any(MARKS_OF_WORK)
        || features.has_any(&[Nothing, InFinding, Heading])
        || score < LEAST
    {
        return None;
    }
    let kind = if features.has(Blocked) {
        EventKind::Blocker
    } else if features.has_any(&[Next, YourMove, Question]) || features.has(Offer) && !features.has(Remaining) {
        EventKind::NextAction
    } else if features.has(Defect) {
        EventKind::Bug
    } else {
        EventKind::Todo
    };
    let form = if features.has_any(&[Chore, Uncommitted]) && kind != EventKind::Bug {
        Form::AwaitsCommit
    } else if features.has_any(&[Later, CalledWork, Next]) || features.has(Remaining) && kind != EventKind::NextAction {
        Form::Deferred
    } else if kind == EventKind::NextAction {
        Form::Offer
    } else {
        Form::Plain
    };
    let mut quote = quote(sentences, index, kind, score, form);
    quote.detail.needs_person = kind == EventKind::Blocker && features.has_any(&[YourMove, Credentials]);
    Some(quote)
}

fn finding(features: Features) -> Option<Score> {
    let heads_item = features.has(Bullet) && !features.has_any(&[Nested, Follows, InFinding]);
    if features.has(Severity)
        && !features.has_any(&[Tiny, Did, Nothing])
        && !(features.has(Minor) && features.has(Table))
    {
        Some(if features.has(Minor) { MINOR_FINDING } else { FINDING })
    } else {
        let is_defect = features.has(UnderFindings) && features.has(Defect) && !features.has_any(&[Did, Nothing]);
        (heads_item && is_defect && !features.has(UnderChanges)).then_some(UNRATED_FINDING)
    }
}

/// A sentence with what it needs to stand alone: the one that it refers to, or its list's subject, and its reason.
fn quote(sentences: &[Sentence], index: usize, kind: EventKind, score: Score, form: Form) -> Quote {
    let Sentence { text, features, line, subject } = sentences[index];
    let beside = |other: &&Sentence| other.line == line && size(other.text) + size(text) < PASSAGE;
    let before = index.checked_sub(1).map(|before| &sentences[before]).filter(beside);
    let is_elliptic = features.has(Bullet) && !features.has(Follows) && text.starts_with(char::is_lowercase);
    let (mut text, is_fragment) = match (before, subject) {
        (Some(before), _)
            if features.has(RefersBack) || features.has(Points) && !features.has_any(&[NamesCode, Long]) =>
        {
            (format!("{} {text}", before.text), false)
        }
        (_, Some(subject)) if !features.has(NamesCode) || is_elliptic => {
            (format!("{}: {text}", subject.trim_end_matches([':', '：'])), false)
        }
        _ => (text.to_owned(), features.has(RefersBack) || is_elliptic),
    };
    let explains = |after: &&Sentence| {
        let adds =
            features.has(Tiny) || after.features.has(RefersBack) && after.features.has_any(&[Reason, Keep, Still]);
        adds && !after.features.has_any(&[Question, Colon]) && size(&text) + size(after.text) < PASSAGE
    };
    if let Some(after) = sentences.get(index + 1).filter(beside).filter(explains) {
        text.extend([" ", after.text]);
    }
    Quote::new(text, kind, score - if is_fragment { FRAGMENT } else { 0 }, form)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn likely(reply: &str) -> Vec<String> {
        let quotes = of_reply(&Prose::read(reply)).into_iter();
        quotes.filter(|quote| quote.statement.score >= LIKELY).map(|quote| quote.text).collect()
    }

    #[test]
    fn a_quote_takes_in_what_it_needs_to_stand_alone() {
        let two = "Totals are summed in cents. That deliberately avoids floats, because they round badly.";
        assert_eq!(likely(two), [two]);
        assert_eq!(
            likely("**`Cart.total`**:\n- sums cents instead of floats, because floats round badly"),
            ["`Cart.total`: sums cents instead of floats, because floats round badly"]
        );
    }

    #[test]
    fn fragments_and_details_of_edits_are_no_decisions() {
        for reply in [
            "By design, not a flaw.",
            "It sums cents instead, because floats round badly.",
            "- Uses `sum()` for the total",
        ] {
            assert_eq!(likely(reply), [""; 0], "{reply}");
        }
    }
}
