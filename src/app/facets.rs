//! The counts beside the filters. Each filter's values are counted under all the other filters, so that a count is
//! what choosing the value would leave.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{FilterArgs, Presence, Session, Snapshot};
use crate::base::dates;
use crate::base::error::Result;
use crate::recall::search::ResultCounter;

/// Values of `since`.
const PERIODS: [&str; 3] = ["today", "7d", "30d"];

/// Lists have the most common value first, except that periods grow.
#[derive(Serialize, JsonSchema)]
pub struct Facets {
    project: Vec<Facet>,
    tool: Vec<Facet>,
    branch: Vec<Facet>,
    machine: Vec<Facet>,
    since: Vec<Facet>,
    deleted: usize,
}

#[derive(Serialize, JsonSchema)]
struct Facet {
    value: String,
    sessions: usize,
}

impl Snapshot {
    /// With `words`, only the results of that search are counted. `zone` names the time zone of "today".
    pub fn facets(&self, filters: &FilterArgs, words: Option<&str>, zone: Option<&str>) -> Result<Facets> {
        let Self { archive, catalog, .. } = self;
        let matching = words.map(|words| self.matching(words)).transpose()?;
        let counter = matching.as_ref().map(|matching| ResultCounter::new(archive, catalog, matching)).transpose()?;
        let count =
            |sessions: &[&Session]| counter.as_ref().map_or(Ok(sessions.len()), |counter| counter.count(sessions));
        let candidates: Vec<_> = match &matching {
            Some(matching) => matching.sessions().collect(),
            None => catalog.top_level().collect(),
        };
        let without = |lift: fn(&mut FilterArgs)| -> Result<Vec<&Session>> {
            let mut others = filters.clone();
            lift(&mut others);
            let filter = others.resolve(archive, catalog)?;
            Ok(candidates.iter().copied().filter(|session| filter.admits(session)).collect())
        };
        let at_any_time = without(|filters| (filters.since, filters.until) = (None, None))?;
        let period = |value: &str| {
            let start = dates::start_in(value, &dates::zone(zone))?;
            let sessions: Vec<_> = at_any_time.iter().copied().filter(|session| session.updated_at >= start).collect();
            Result::Ok(Facet { value: value.to_owned(), sessions: count(&sessions)? })
        };
        // A project's clones have different roots. That of its newest session names it, as in the list of projects.
        let roots =
            catalog.top_level().filter_map(|session| session.project_key.as_ref().zip(session.project.as_ref()));
        let roots: BTreeMap<_, _> = roots.collect::<Vec<_>>().into_iter().rev().collect();
        let root = |session: &Session| roots.get(session.project_key.as_ref()?).map(|root| root.to_string());
        let mut deleted = without(|filters| filters.deleted = false)?;
        deleted.retain(|session| session.source == Presence::Deleted);
        Ok(Facets {
            project: tally(&without(|filters| filters.project = None)?, root, count)?,
            tool: tally(&without(|filters| filters.tool = None)?, |session| Some(session.tool.clone()), count)?,
            branch: tally(&without(|filters| filters.branch = None)?, |session| session.branch.clone(), count)?,
            machine: tally(
                &without(|filters| filters.machine = None)?,
                |session| Some(session.machine.clone()),
                count,
            )?,
            since: PERIODS.into_iter().map(period).collect::<Result<_>>()?,
            deleted: count(&deleted)?,
        })
    }
}

fn tally(
    sessions: &[&Session],
    value_of: impl Fn(&Session) -> Option<String>,
    count: impl Fn(&[&Session]) -> Result<usize>,
) -> Result<Vec<Facet>> {
    let mut groups = BTreeMap::<String, Vec<_>>::new();
    for (value, session) in sessions.iter().filter_map(|session| Some((value_of(session)?, *session))) {
        groups.entry(value).or_default().push(session);
    }
    let facet = |(value, group): (String, Vec<_>)| Ok(Facet { value, sessions: count(&group)? });
    let mut facets = groups.into_iter().map(facet).collect::<Result<Vec<_>>>()?;
    facets.sort_by_key(|facet| Reverse(facet.sessions));
    Ok(facets)
}
