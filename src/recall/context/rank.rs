//! What each item is worth. The person's words come first and do not age; the agent's fade as other work follows.

use std::cmp::Reverse;
use std::collections::HashMap;

use schema::{Author, EventKind};

use super::focus::Focus;
use crate::extract::facts::{LIKELY, Score};
use crate::recall::events::{Item, Role};

/// A derived item that is worth less is left out, however much room there is.
pub const LEAST: Score = 34;

/// What each sort of item is worth at first.
const RECORDED: Score = 95;
const RULE: Score = 78;
const TYPED_TODO: Score = 85;
const LISTED: Score = 85;
const PERSONS_DECISION: Score = 39;
const OPEN_WORK: Score = 50;
const GOAL: Score = 46;
const IN_FILE: Score = 50;
const IN_PASSING: Score = 48;
const PICKED: Score = 38;
const REPORT: Score = 41;
const AGENTS_DECISION: Score = 38;
const DISCOVERY: Score = 38;
const NOTE: Score = 20;

/// What an item gains for each point of its score above `LIKELY`, up to `MOST_POINTS` points.
const PER_POINT: Score = 4;
const MOST_POINTS: Score = 5;
/// What an item of the lead session gains, and what it gains instead if that session is being continued.
const LEAD: Score = 10;
const CONTINUED: Score = 25;
/// What an instruction gains for each session in which the person gave it.
const PER_REPEAT: Score = 5;

/// What it loses for each doubling of the sessions since, and for each week up to a limit. Open work and goals lose
/// `PERISHABLE` times as much.
const PER_DOUBLING: f32 = 4.0;
const PER_WEEK: Score = 1;
const MOST_WEEKS: i64 = 5;
const PERISHABLE: Score = 3;

/// What it loses for being of another branch, of a minor session, doubted by a caveat or a routine step, and as an
/// earlier session's offer or wait.
const ELSEWHERE: Score = 10;
const ASIDE: Score = 10;
const DOUBTED: Score = 16;
const ROUTINE_STEP: Score = 50;
const LAPSED: Score = 20;

/// What a statement loses for each better one of its piece of work, and a report for each better one of its session.
const PER_BETTER: Score = 8;
const PER_BETTER_REPORT: Score = 2;
const MOST_BETTER_REPORTS: Score = 7;

/// With a score of `CLEAR`, a decision of the person's ages slowly, and with `FIRM` not at all. With less, it may
/// have been a request that is carried out by now.
const CLEAR: Score = 7;
const FIRM: Score = 9;

const WEEK: i64 = 7 * 24 * 60 * 60 * 1000;

/// Todo items that begin with one of these verbs matter only in their session, and are often just left unticked.
const ROUTINE: &str = "run rerun verify validate check review inspect read monitor wait commit push report summarize";

pub fn worth(item: &Item, focus: &Focus) -> Score {
    if item.event.detail.curated {
        return super::curated::worth(item, focus);
    }
    let (event, is_lead) = (&item.event, focus.is_lead(item));
    let counts_anywhere =
        event.kind == EventKind::Bug || is_persons(item) && (event.kind != EventKind::Decision || item.score >= FIRM);
    let is_wait = event.kind == EventKind::Blocker && event.detail.guessed && !event.detail.needs_person;
    let lapses = is_wait || matches!(item.role, Role::Proposal | Role::AwaitsCommit);
    let changes = [
        (is_lead, if focus.is_continued { CONTINUED } else { LEAD }),
        (true, PER_REPEAT * event.detail.times.unwrap_or(0).min(5) as Score),
        (!is_lead && lapses, -LAPSED),
        (event.detail.elsewhere.is_some() || is_perishable(item) && focus.has_left_branch_of(item), -ELSEWHERE),
        (!counts_anywhere && focus.is_minor(item), -ASIDE),
        (!event.detail.caveats.is_empty() && event.detail.guessed, -DOUBTED),
        (!is_lead && is_routine(item), -ROUTINE_STEP),
    ];
    let change: Score = changes.iter().filter(|(applies, _)| *applies).map(|(_, change)| change).sum();
    first_worth(item) - wear(item, focus) + change
}

fn first_worth(item: &Item) -> Score {
    let (event, points) = (&item.event, PER_POINT * (item.score - LIKELY).min(MOST_POINTS));
    match event.kind {
        _ if item.role == Role::Note => NOTE + points,
        _ if event.detail.source.is_some() => IN_FILE,
        EventKind::Rule if item.is_recorded() => RECORDED + PER_POINT * MOST_POINTS,
        _ if item.is_recorded() => RECORDED,
        EventKind::Rule if is_for_one_task(item) => IN_PASSING,
        EventKind::Rule => RULE + points,
        _ if item.role == Role::Picked => PICKED,
        _ if item.is_report() => REPORT + points,
        EventKind::Decision if is_persons(item) => PERSONS_DECISION + points,
        EventKind::Decision => AGENTS_DECISION + points,
        EventKind::Discovery => DISCOVERY + points,
        EventKind::Goal => GOAL,
        _ if item.role == Role::Listed => LISTED,
        _ if is_persons(item) && !event.detail.guessed => TYPED_TODO,
        _ => OPEN_WORK + points,
    }
}

/// What an item has lost by its age.
fn wear(item: &Item, focus: &Focus) -> Score {
    let event = &item.event;
    let weeks = weeks_old(item, focus);
    let age = (PER_DOUBLING * (1.0 + focus.sessions_since(item) as f32).log2()) as Score + PER_WEEK * weeks;
    let lasts = is_persons(item)
        && !is_for_one_task(item)
        && (item.score >= CLEAR || event.kind == EventKind::Rule)
        && !matches!(item.role, Role::AwaitsCommit | Role::Picked);
    match event.kind {
        _ if event.detail.source.is_some() => 0,
        EventKind::Decision if lasts && item.score < FIRM => age / 3,
        _ if lasts => 0,
        _ if is_perishable(item) => PERISHABLE * age,
        _ if item.is_report() => age * 3 / 4,
        _ => age,
    }
}

/// Counted up to the end of the lead, and to no more than `MOST_WEEKS`.
pub fn weeks_old(item: &Item, focus: &Focus) -> Score {
    let newest = focus.lead.map_or(item.event.at, |lead| lead.updated_at);
    ((newest.millis() - item.event.at.millis()) / WEEK).clamp(0, MOST_WEEKS) as Score
}

/// Whether it is the person's word, and not just their request.
fn is_persons(item: &Item) -> bool {
    item.event.author == Author::Person && item.event.kind != EventKind::Goal && item.role != Role::Proposal
}

/// A rule that was added to a go-ahead, in one session only, may have been meant for that task alone.
fn is_for_one_task(item: &Item) -> bool {
    item.role == Role::InPassing && item.event.detail.times.is_none()
}

fn is_perishable(item: &Item) -> bool {
    (item.event.kind.is_work() || item.event.kind == EventKind::Goal) && !item.is_recorded()
}

/// The worth of each item by its id. One piece of work or one review does not fill a context: each of the agent's
/// statements loses for every better one of its kind there, and each of the person's decisions for those of its prompt.
pub fn worths<'a>(items: &'a [Item], focus: &Focus) -> HashMap<String, Score> {
    let mut ranked: Vec<_> = items.iter().rev().map(|item| (item, worth(item, focus))).collect();
    ranked.sort_by_key(|(_, worth)| -worth);
    let mut better = HashMap::<_, Score>::new();
    let mut by_prompt = HashMap::<_, Score>::new();
    let lowered = |(item, worth): (&'a Item, Score)| {
        if item.event.detail.guessed && is_persons(item) && item.event.kind == EventKind::Decision {
            let count = by_prompt.entry(&item.event.message).or_default();
            return (item.event.id.clone(), worth - 2 * PER_BETTER * std::mem::replace(count, *count + 1));
        }
        if !item.event.detail.guessed || item.event.author == Author::Person || item.role == Role::Note {
            return (item.event.id.clone(), worth);
        }
        let piece = item.goal.as_ref().filter(|_| !item.is_report());
        let count = better.entry((&item.owner, piece, item.event.kind.is_work(), item.is_report())).or_default();
        let count = std::mem::replace(count, *count + 1);
        let loss = match item.is_report() {
            true => PER_BETTER_REPORT * count.min(MOST_BETTER_REPORTS),
            false if focus.is_lead(item) => PER_BETTER / 2 * count,
            false => PER_BETTER * count,
        };
        (item.event.id.clone(), worth - loss)
    };
    ranked.into_iter().map(lowered).collect()
}

/// At most `most` of the items, newest first.
pub fn best<'a>(items: impl Iterator<Item = &'a Item>, focus: &Focus, most: usize) -> Vec<&'a Item> {
    let mut best: Vec<_> = items.enumerate().collect();
    best.sort_by_cached_key(|(order, item)| Reverse((worth(item, focus), *order)));
    best.truncate(most);
    best.sort_by_key(|(order, _)| Reverse(*order));
    best.into_iter().map(|(_, item)| item).collect()
}

pub fn is_routine(item: &Item) -> bool {
    let first = item.event.text.split([' ', ',']).next().unwrap_or_default();
    item.role == Role::Listed && ROUTINE.split(' ').any(|verb| verb.eq_ignore_ascii_case(first))
}
