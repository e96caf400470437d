//! The counts beside the filters. Each filter's values are counted under all the other filters, so that a count is
//! what choosing the value would leave.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use schema::SessionNumber;
use schemars::JsonSchema;
use serde::Serialize;

use super::{FilterArgs, Snapshot};
use crate::base::dates;
use crate::base::error::Result;
use crate::recall::search::ResultCounter;
use crate::store::catalog::{Attribute, Filter};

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
        let results: Option<HashSet<_>> = matching.as_ref().map(|matching| matching.sessions().collect());
        let count = |mut sessions: Vec<SessionNumber>| {
            sessions.retain(|number| results.as_ref().is_none_or(|results| results.contains(number)));
            counter.as_ref().map_or(Ok(sessions.len()), |counter| counter.count(&sessions))
        };
        let count_passing = |filter: Filter| match results {
            Some(_) => {
                count(catalog.numbers(archive, &filter, usize::MAX)?.into_iter().map(|(number, _)| number).collect())
            }
            None => catalog.count(archive, &filter),
        };
        let filter = filters.resolve(archive, catalog)?;
        let period = |value: &str| {
            let since = Some(dates::start_in(value, &dates::zone(zone))?);
            Ok(Facet {
                value: value.to_owned(),
                sessions: count_passing(Filter { since, until: None, ..filter.clone() })?,
            })
        };
        let values = |attribute, others: Filter| catalog.values(archive, &others, attribute);
        // A project's clones have different roots. That of its newest session names it, as in the list of projects.
        let roots: HashMap<_, _> = catalog.named_projects(archive)?.into_iter().map(|it| (it.key, it.root)).collect();
        let keys = values(Attribute::ProjectKey, Filter { project_key: None, ..filter.clone() })?.into_iter();
        Ok(Facets {
            project: tally(keys.filter_map(|(number, key)| Some((number, roots.get(&key)?.clone()))), count)?,
            tool: tally(values(Attribute::Tool, Filter { tool: None, ..filter.clone() })?, count)?,
            branch: tally(values(Attribute::Branch, Filter { branch: None, ..filter.clone() })?, count)?,
            machine: tally(values(Attribute::Machine, Filter { machine: None, ..filter.clone() })?, count)?,
            since: PERIODS.into_iter().map(period).collect::<Result<_>>()?,
            deleted: count_passing(Filter { deleted: true, ..filter.clone() })?,
        })
    }
}

fn tally(
    values: impl IntoIterator<Item = (SessionNumber, String)>,
    count: impl Fn(Vec<SessionNumber>) -> Result<usize>,
) -> Result<Vec<Facet>> {
    let mut groups = BTreeMap::<String, Vec<_>>::new();
    values.into_iter().for_each(|(session, value)| groups.entry(value).or_default().push(session));
    let facet = |(value, group)| Ok(Facet { value, sessions: count(group)? });
    let mut facets = groups.into_iter().map(facet).collect::<Result<Vec<_>>>()?;
    facets.retain(|facet| facet.sessions > 0);
    facets.sort_by_key(|facet| Reverse(facet.sessions));
    Ok(facets)
}
