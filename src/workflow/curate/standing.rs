//! The items that a curator is shown, and may close.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use schema::{Author, Event, EventKind, Origin, Status};

use super::due::{Excerpt, Reader};
use crate::base::error::Result;
use crate::recall::events;
use crate::store::archive::Archive;
use crate::store::catalog::Catalog;
use crate::store::project::Project;
use crate::store::recorded::curation::Entry;
use crate::store::recorded::{self, Verdict};

/// The kinds of event that a curator may keep a quote as.
pub const KINDS: [EventKind; 7] = [
    EventKind::Rule,
    EventKind::Decision,
    EventKind::Discovery,
    EventKind::Todo,
    EventKind::Bug,
    EventKind::Blocker,
    EventKind::NextAction,
];

pub struct Standing {
    pub event: Event,
    /// Whether the person recorded it or gave a verdict on it, which no model can overrule.
    pub is_fixed: bool,
}

/// What stood by the end of the excerpts, without the guesses that their curation replaces. Those that matter most if
/// they are outdated come first: quotes and records before guesses, open work before the rest, and the newest first.
pub fn items(
    archive: &Archive,
    catalog: &Catalog,
    project: &Project,
    reader: &Reader,
    excerpts: &[Excerpt],
) -> Result<Vec<Standing>> {
    let mut request = events::Request { kinds: [&KINDS[..], &[EventKind::Goal]].concat(), ..Default::default() };
    request.filter.project_key = Some(project.key.clone());
    let resolutions = recorded::resolutions(archive)?;
    let by_person: HashSet<_> =
        resolutions.iter().filter(|one| one.author == Author::Person).map(|one| &one.event).collect();
    let closings = reader.curation.rows.iter().filter_map(|row| match &row.entry {
        Entry::Closed { event, closing, .. } => Some((event, closing.verdict())),
        _ => None,
    });
    let verdicts: HashMap<_, _> = closings.chain(resolutions.iter().map(|one| (&one.event, one.verdict))).collect();
    let end = excerpts.iter().map(|excerpt| excerpt.span.until.at).max();
    let is_shown = |event: &Event| {
        // The rules may have closed a quote because of these very sessions, and that lapses once they are curated.
        let stands = match event.detail.curated {
            true => verdicts.get(&event.id).is_none_or(|verdict| *verdict == Verdict::Reopened),
            false => !matches!(event.status, Some(Status::Done | Status::Superseded)),
        };
        let is_sent = excerpts.iter().any(|excerpt| event.session.as_ref() == Some(&excerpt.session.id));
        let is_automated = event.session.as_deref().and_then(|id| catalog.get(id)).is_some_and(|it| it.automated);
        stands && Some(event.at) <= end && !is_automated && !(event.detail.guessed && is_sent)
    };
    let mut events = events::select(archive, catalog, &request)?;
    events.retain(is_shown);
    events.sort_by_cached_key(|it| (it.detail.guessed, !it.kind.is_work(), Reverse(it.at), it.id.clone()));
    let standing = |event: Event| Standing {
        is_fixed: event.origin == Origin::Recorded && event.author == Author::Person || by_person.contains(&event.id),
        event,
    };
    Ok(events.into_iter().map(standing).collect())
}
