//! Gathers the steps of some sessions, with what was recorded beside them, and folds them.

use std::collections::{HashMap, HashSet};

use schema::{Author, EventKind, Time};

use super::claim::Wording;
use super::curated;
use super::fold::fold;
use super::item::{Item, Role, Step, StepKind, derived_id};
use super::session::{self, Source};
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session, sort_newest_first};
use crate::store::facts::Wanted;
use crate::store::forks::ForkDedup;
use crate::store::recorded::{Recorded, Resolution, Verdict};
use crate::store::rollups::Rollup;
use crate::store::{facts, messages, recorded};

/// A listed (top-level) session, and how much of it to read.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub session: &'a Session,
    pub wanted: Wanted,
    /// Whether to keep what a fork copied, which otherwise counts only for the session that it was copied from.
    pub with_copies: bool,
    pub with_notes: bool,
    /// For the parent of a fork: the last position that the fork shares.
    pub until: Option<u32>,
}

impl<'a> Part<'a> {
    pub fn new(session: &'a Session, wanted: Wanted) -> Self {
        Self { session, wanted, with_copies: false, with_notes: false, until: None }
    }
}

pub struct History<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    dedup: ForkDedup<'a>,
    resolutions: Vec<Resolution>,
}

impl<'a> History<'a> {
    /// What a fork copied from a listed session that `is_original`, or from its subagents, counts only for that.
    pub fn new(
        archive: &'a Archive,
        catalog: &'a Catalog,
        is_original: impl Fn(&Session) -> bool + 'a,
    ) -> Result<Self> {
        let dedup = ForkDedup::new(archive, catalog, move |it| catalog.root_session(it).is_some_and(&is_original));
        Ok(Self { archive, catalog, dedup, resolutions: recorded::resolutions(archive)? })
    }

    /// The items of one project's sessions and of what was recorded for it, oldest first. The project's `rollup` stands
    /// in for the older sessions that are not among the parts.
    pub fn items(&self, parts: &[Part], recorded: Vec<Recorded>, rollup: Option<&Rollup>) -> Result<Vec<Item>> {
        let mut steps = self.steps(parts, recorded)?;
        if let Some(rollup) = rollup {
            let older = parts.iter().filter(|part| part.session.started_at < rollup.until);
            for session in older.map(|part| Some(part.session.number)).chain([None]) {
                for mut row in rollup.statuses(&self.archive.db, session)? {
                    let masker = self.archive.row_masker()?;
                    row.cause = row.cause.map(|cause| masker.text(cause).into());
                    steps.push(Step { at: rollup.until, session: String::new(), kind: StepKind::RolledUp(row) });
                }
            }
        }
        Ok(fold(steps))
    }

    /// The items before a time, with the statuses that they had then. Verdicts count whenever they were given.
    pub fn items_before(&self, parts: &[Part], recorded: Vec<Recorded>, until: Time) -> Result<Vec<Item>> {
        let mut steps = self.steps(parts, recorded)?;
        steps.retain(|step| step.at < until || matches!(step.kind, StepKind::Resolved { .. }));
        Ok(fold(steps))
    }

    fn steps(&self, parts: &[Part], recorded: Vec<Recorded>) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for part in parts {
            let mut subagents = self.catalog.family(part.session);
            subagents.retain(|it| it.root == Some(part.session.number) && !it.is_listed() && part.until.is_none());
            sort_newest_first(&mut subagents);
            for session in [part.session].into_iter().chain(subagents) {
                let mut facts = facts::read(self.archive, session.number, part.wanted)?;
                facts.retain(|(position, _)| part.until.is_none_or(|until| *position <= until));
                let keeps_copies = facts.is_empty() || part.with_copies && session.number == part.session.number;
                let copies = if keeps_copies { HashSet::new() } else { self.dedup.copies(session)? };
                steps.extend(session::steps(
                    &Source { session, owner: part.session, facts: &facts },
                    &copies,
                    part.with_notes,
                ));
            }
        }
        for recorded in recorded {
            steps.push(self.recorded_step(recorded)?);
        }
        tell_repeats_apart(&mut steps);
        curated::apply(self.archive, parts, &self.resolutions, &mut steps)?;
        steps.extend(self.verdicts(&steps));
        Ok(steps)
    }

    /// The parents whose messages a fork shares without holding a copy, each with the last position that it shares.
    pub fn shared(&self, fork: &'a Session) -> Result<Vec<(&'a Session, u32)>> {
        let mut shared = Vec::new();
        for parent in self.catalog.history(fork).iter().filter(|part| part.fork_point.is_some()) {
            let last = messages::list_part(&self.archive.db, parent)?.pop();
            shared.extend(last.map(|message| (parent.session, message.row_id.position())));
        }
        Ok(shared)
    }

    fn recorded_step(&self, recorded: Recorded) -> Result<Step> {
        let named = recorded.event.session.clone();
        let session = named.as_deref().map(|id| self.catalog.fetch(self.archive, id)).transpose()?.flatten();
        let top = session.and_then(|session| self.catalog.root_session(session));
        let mut item = Item::recorded(recorded, top.map(|top| top.id.clone()).or(named));
        if matches!(item.event.kind, EventKind::Decision | EventKind::Rule) {
            let (wording, detail) = (Wording::of(&item.event.text), &mut item.event.detail);
            detail.reason = detail.reason.take().or(wording.reason);
            detail.rejected = detail.rejected.take().or(wording.rejected);
        }
        let (at, session) = (item.time(), item.owner.clone().unwrap_or_default());
        Ok(Step { at, session, kind: StepKind::Item(Box::new(item)) })
    }

    /// A verdict is on the item with its id, and on any with its words in its session or a fork of that.
    fn verdicts(&self, steps: &[Step]) -> Vec<Step> {
        if self.resolutions.is_empty() {
            return Vec::new();
        }
        let (mut by_id, mut by_quote) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for step in steps {
            let StepKind::Item(item) = &step.kind else { continue };
            if item.role != Role::Note {
                by_id.insert(item.event.id.as_str(), (&**item, step.at));
                by_quote.entry(item.event.text.as_str()).or_default().push((&**item, step.at));
            }
        }
        let mut verdicts = Vec::new();
        for resolution in &self.resolutions {
            let exact = by_id.get(resolution.event.as_str());
            let is_copy = |(item, _): &&(&Item, Time)| {
                let is_other_reading = exact.is_some_and(|(exact, _)| exact.event.session == item.event.session);
                !item.is_recorded()
                    && !is_other_reading
                    && item.event.at <= resolution.at.max(exact.map_or(item.event.at, |(_, at)| *at))
                    && self.family(item.event.session.as_deref()) == self.family(resolution.session.as_deref())
            };
            let copies = by_quote.get(resolution.quote.as_str()).into_iter().flatten().filter(is_copy);
            for (item, at) in exact.into_iter().chain(copies) {
                let kind = StepKind::Resolved {
                    id: item.event.id.clone(),
                    verdict: resolution.verdict,
                    cause: cause(resolution),
                };
                verdicts.push(Step { at: resolution.at.max(*at), session: String::new(), kind });
            }
        }
        verdicts
    }

    /// The id of the first session in a line of forks.
    fn family<'s>(&'s self, session: Option<&'s str>) -> Option<&'s str> {
        let known = self.catalog.get(session?);
        known.and_then(|known| self.catalog.lineage(known).last()).map(|first| first.id.as_str()).or(session)
    }
}

/// One call can run a command twice, or edit a file twice. The second gets an id of its own.
fn tell_repeats_apart(steps: &mut [Step]) {
    let mut seen = HashSet::new();
    for step in steps {
        let StepKind::Item(item) = &mut step.kind else { continue };
        while !seen.insert(item.event.id.clone()) {
            item.event.id = derived_id(&item.event.id, item.event.kind, &item.event.text);
        }
    }
}

fn cause(resolution: &Resolution) -> String {
    let verb = match resolution.verdict {
        Verdict::Done => "resolved",
        Verdict::Dismissed => "dismissed",
        Verdict::Reopened => "reopened",
    };
    let who = if resolution.author == Author::Person { "a person" } else { "an agent" };
    let note = resolution.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
    format!("{verb} by {who}{note}")
}
