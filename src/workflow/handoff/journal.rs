//! The session log of a file. An entry is a block named after a day and a session, and tells what that session did
//! since its previous entry, up to the end of that day. Entries are added and brought up to date, never removed.

use std::ops::Range;

use schema::Time;

use super::managed::ManagedMarkdown;
use super::markdown::{heading, item};
use super::phrases;
use super::work::{self, Timeline};
use crate::base::error::Result;
use crate::base::{dates, ids, text};
use crate::recall::notes::sections::Section;
use crate::store::catalog::Session;

const PREFIX: &str = "entry-";

/// The most sessions that one run writes entries for.
const MOST_SESSIONS: usize = 20;
const MOST_OF_A_KIND: usize = 12;
const MOST_DECISIONS: usize = 3;
const LONGEST_TITLE: usize = 80;

/// Where a log without entries starts.
#[derive(Clone, Copy)]
pub enum Start {
    LatestDay,
    RecentSessions,
}

/// Writes entries for the sessions that were active since the newest entry. `sessions` come newest first, and `level`
/// is that of the entries' headings.
pub fn update(
    managed: &mut ManagedMarkdown,
    timeline: &Timeline,
    sessions: &[Session],
    start: Start,
    level: usize,
) -> Result<()> {
    let (entered, sessions) = (entries(managed)?, work::working(sessions));
    let last_day = |session: &Session| dates::day(session.updated_at);
    let first_day = match start {
        Start::LatestDay => sessions.first().copied().map(last_day),
        Start::RecentSessions => None,
    };
    let since = entered.iter().map(|(day, _)| day.clone()).max().or(first_day).unwrap_or_default();
    for session in sessions.iter().take(MOST_SESSIONS).rev().filter(|session| last_day(session) >= since) {
        let own = entered.iter().filter(|(_, id)| id == ids::short(&session.id)).map(|(day, _)| day.clone());
        let mut days: Vec<_> = own.chain([last_day(session)]).collect();
        days.sort();
        days.dedup();
        // The session may have gone on after its previous entry was written, on that same day.
        let mut from = Time::default();
        for day in &days {
            let until = dates::end_of(day)?;
            if *day >= since {
                let body = entry(timeline, session, day, from..until, level)?;
                managed.keep(Some(Section::Log), &format!("{PREFIX}{day}-{}", ids::short(&session.id)), &body)?;
            }
            from = until;
        }
    }
    Ok(())
}

/// Each entry's day and session.
fn entries(managed: &ManagedMarkdown) -> Result<Vec<(String, String)>> {
    let blocks = managed.blocks()?;
    let named = blocks.iter().filter_map(|block| block.name.strip_prefix(PREFIX)?.rsplit_once('-'));
    Ok(named.filter(|(day, _)| dates::end_of(day).is_ok()).map(|(day, id)| (day.to_owned(), id.to_owned())).collect())
}

fn entry(timeline: &Timeline, session: &Session, day: &str, period: Range<Time>, level: usize) -> Result<String> {
    let work = timeline.work(session, period)?;
    let mut body = heading(level, &format!("{day}: {}", text::clip(&session.title, LONGEST_TITLE)));
    body += &item(&format!("In {}", phrases::origin(session)));
    body += &phrases::achievements(&work, MOST_OF_A_KIND);
    for decision in &work.decisions[work.decisions.len().saturating_sub(MOST_DECISIONS)..] {
        body += &item(&format!("Decided: {}", phrases::said(decision)));
    }
    body.extend(phrases::last_words(&work).map(|words| item(&format!("Stopped at: {words}"))));
    Ok(body)
}
