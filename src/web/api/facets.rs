//! The counts beside the filters. Each filter's values are counted under all the other filters, so that a count is
//! what choosing the value would leave.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parameters;
use crate::archive::catalog::{Presence, Session};
use crate::dates;
use crate::filter::Filters;
use crate::web::failure::Answer;
use crate::web::route::Call;

/// Values of `since`.
const PERIODS: [&str; 3] = ["today", "7d", "30d"];

#[derive(Deserialize, JsonSchema)]
pub struct Narrowing {
    /// Count only sessions that match this search query
    q: Option<String>,
}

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

pub fn count(call: &Call, filters: Filters, narrowing: Narrowing) -> Answer<Facets> {
    let (archive, catalog) = call.open()?;
    let candidates: Vec<_> = match &narrowing.q {
        Some(query) => parameters::matching(query, &archive, &catalog)?.sessions().collect(),
        None => catalog.listed().collect(),
    };
    let without = |lift: fn(&mut Filters)| -> Answer<Vec<&Session>> {
        let mut others = filters.clone();
        lift(&mut others);
        let filter = parameters::filter(&others, &archive, &catalog)?;
        Ok(candidates.iter().copied().filter(|session| filter.admits(session)).collect())
    };
    let at_any_time = without(|filters| (filters.since, filters.until) = (None, None))?;
    let period = |value: &str| {
        let start = dates::start_of(value)?;
        let sessions = at_any_time.iter().filter(|session| session.updated_at >= start).count();
        anyhow::Ok(Facet { value: value.to_owned(), sessions })
    };
    // A project's clones have different roots. That of its newest session names it, as in the list of projects.
    let roots = catalog.listed().filter_map(|session| session.project_key.as_ref().zip(session.project.as_ref()));
    let roots: BTreeMap<_, _> = roots.collect::<Vec<_>>().into_iter().rev().collect();
    let root = |session: &Session| roots.get(session.project_key.as_ref()?).map(|root| root.to_string());
    let kept_or_not = without(|filters| filters.deleted = false)?;
    Ok(Facets {
        project: tally(&without(|filters| filters.project = None)?, root),
        tool: tally(&without(|filters| filters.tool = None)?, |session| Some(session.tool.clone())),
        branch: tally(&without(|filters| filters.branch = None)?, |session| session.branch.clone()),
        machine: tally(&without(|filters| filters.machine = None)?, |session| Some(session.machine.clone())),
        since: PERIODS.into_iter().map(period).collect::<anyhow::Result<_>>()?,
        deleted: kept_or_not.iter().filter(|session| session.source == Presence::Deleted).count(),
    })
}

fn tally(sessions: &[&Session], value_of: impl Fn(&Session) -> Option<String>) -> Vec<Facet> {
    let mut counts = BTreeMap::<String, usize>::new();
    for value in sessions.iter().filter_map(|session| value_of(session)) {
        *counts.entry(value).or_default() += 1;
    }
    let mut facets: Vec<_> = counts.into_iter().map(|(value, sessions)| Facet { value, sessions }).collect();
    facets.sort_by_key(|facet| Reverse(facet.sessions));
    facets
}
