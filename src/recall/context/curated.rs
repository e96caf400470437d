//! What a curated quote is worth. Its curator weighed it and has seen what followed, so it hardly ages.

use schema::{Author, EventKind};

use super::focus::Focus;
use crate::extract::facts::{LIKELY, Score};
use crate::recall::events::Item;

/// What it is worth at first, and gains for each point of importance and for being the person's.
const START: Score = 34;
const PER_POINT: Score = 18;
const PERSONS: Score = 4;

/// What it loses for each doubling of the sessions since, for being of another branch and for a caveat.
const PER_DOUBLING: f32 = 2.0;
const ELSEWHERE: Score = 10;
const DOUBTED: Score = 10;

pub fn worth(item: &Item, focus: &Focus) -> Score {
    let event = &item.event;
    let age = (PER_DOUBLING * (1.0 + focus.sessions_since(item) as f32).log2()) as Score;
    let changes = [
        (event.author == Author::Person, PERSONS),
        (event.kind != EventKind::Rule, -age),
        (event.detail.elsewhere.is_some(), -ELSEWHERE),
        (!event.detail.caveats.is_empty(), -DOUBTED),
    ];
    let start = START + PER_POINT * (item.score - LIKELY);
    start + changes.iter().filter(|(applies, _)| *applies).map(|(_, change)| change).sum::<Score>()
}
