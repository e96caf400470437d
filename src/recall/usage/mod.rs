//! Tokens and their cost at API prices, added up by day, tool, model and so on.

mod grouping;
mod ledger;
mod prices;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub use grouping::By;
use jiff::tz::TimeZone;
use ledger::Call;
pub use ledger::Ledger;
use schemars::JsonSchema;
use serde::Serialize;

use super::filter::Filter;
use crate::base::error::Result;
use crate::base::text::count;
use crate::base::{ids, text};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, NamedProject, Session};

#[derive(Serialize, JsonSchema)]
pub struct Usage {
    /// In order of time where they are grouped by it, and otherwise the most costly first.
    pub rows: Vec<UsageGroup>,
    pub total: Totals,
    /// The models that have no price. Their tokens count, but add nothing to a cost.
    pub unpriced: BTreeSet<String>,
    /// By tool, how many sessions have no count of tokens in their logs.
    pub uncounted: BTreeMap<String, usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct UsageGroup {
    /// Its value for each name in `by`. A project is its root folder, and a session its id.
    #[serde(flatten)]
    pub keys: BTreeMap<&'static str, Option<String>>,
    /// The same values for people, in the order of `by`.
    pub labels: Vec<String>,
    #[serde(flatten)]
    pub totals: Totals,
}

/// Each is `None` where nothing is known of it.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Totals {
    /// Without cached tokens.
    pub input: Option<u64>,
    /// With reasoning.
    pub output: Option<u64>,
    pub cache_read: Option<u64>,
    pub cache_write: Option<u64>,
    /// In US dollars, at API prices.
    pub cost: Option<f64>,
}

impl Totals {
    fn add(&mut self, call: &Call) {
        let tokens = call.row.tokens;
        *self.input.get_or_insert(0) += tokens.input;
        *self.output.get_or_insert(0) += tokens.output;
        *self.cache_read.get_or_insert(0) += tokens.cache_read;
        *self.cache_write.get_or_insert(0) += tokens.cache_write;
        call.cost.into_iter().for_each(|cost| *self.cost.get_or_insert(0.0) += cost);
    }

    fn rounded(self) -> Self {
        Self { cost: self.cost.map(rounded), ..self }
    }

    /// Input, output, cache reads, cache writes and cost, for people.
    pub fn cells(self) -> [String; 5] {
        let or_unknown = |known: Option<String>| known.unwrap_or_else(|| "?".to_owned());
        let [input, output, read, write] = [self.input, self.output, self.cache_read, self.cache_write]
            .map(|tokens| or_unknown(tokens.map(text::abbreviated)));
        [input, output, read, write, or_unknown(self.cost.map(text::dollars))]
    }
}

/// To a millionth of a dollar, so that the order of a sum does not show.
fn rounded(cost: f64) -> f64 {
    (cost * 1e6).round() / 1e6
}

pub fn usage(archive: &Archive, catalog: &Catalog, filter: &Filter, by: &[By], zone: &TimeZone) -> Result<Usage> {
    let mut ledger = Ledger::new(archive, catalog);
    let mut usage =
        Usage { rows: Vec::new(), total: Totals::default(), unpriced: BTreeSet::new(), uncounted: BTreeMap::new() };
    let mut groups = BTreeMap::<Vec<Option<String>>, Totals>::new();
    for payer in ledger.payers()?.into_iter().filter(|payer| filter.admits_at_any_time(payer)) {
        let key = |at, model| by.iter().map(|by| by.value(payer, at, model, zone)).collect();
        // A subagent or a shutdown may log tokens after the session's last message, so the dates apply to each call.
        let Some(calls) = ledger.calls(payer)? else {
            if filter.admits(payer) && catalog.root_session(payer).is_some() && payer.messages > payer.prompts {
                *usage.uncounted.entry(payer.tool.clone()).or_default() += 1;
                let at = filter.since.unwrap_or_default().max(payer.started_at);
                groups.entry(key(at, None)).or_default();
            }
            continue;
        };
        for call in calls.iter().filter(|call| filter.covers(call.row.at)) {
            groups.entry(key(call.row.at, call.row.model.as_deref())).or_default().add(call);
            usage.total.add(call);
            if call.cost.is_none() {
                let model = call.row.model.as_deref().unwrap_or("(unnamed)");
                usage.unpriced.insert(if call.row.is_fast { format!("{model} (fast)") } else { model.to_owned() });
            }
        }
    }
    usage.total = usage.total.rounded();
    usage.rows = rows(catalog, &catalog.named_projects(archive)?, by, groups);
    Ok(usage)
}

fn rows(
    catalog: &Catalog,
    projects: &[NamedProject],
    by: &[By],
    groups: BTreeMap<Vec<Option<String>>, Totals>,
) -> Vec<UsageGroup> {
    let projects: HashMap<_, _> = projects.iter().map(|project| (project.key.as_str(), project)).collect();
    let describe = |by: By, value: Option<String>| match (by, value) {
        (_, None) => (None, "?".to_owned()),
        (By::Project, Some(key)) if let Some(project) = projects.get(&*key) => {
            (Some(project.root.to_owned()), project.name.clone())
        }
        (By::Session, Some(id)) if let Some(Session { title, .. }) = catalog.get(&id) => {
            (Some(id.clone()), format!("{} {title}", ids::short(&id)))
        }
        (_, Some(value)) => (Some(value.clone()), value),
    };
    let row = |(values, totals): (Vec<_>, Totals)| {
        let (values, labels): (Vec<_>, _) = by.iter().zip(values).map(|(by, value)| describe(*by, value)).unzip();
        UsageGroup { keys: by.iter().map(|by| by.name()).zip(values).collect(), labels, totals: totals.rounded() }
    };
    let mut rows: Vec<_> = groups.into_iter().map(row).collect();
    let times = |row: &UsageGroup| -> Vec<_> {
        by.iter().filter(|by| by.is_time()).map(|by| row.keys[by.name()].clone()).collect()
    };
    let size = |row: &UsageGroup| (row.totals.cost.map(|cost| (cost * 1e6) as u64), row.totals.output);
    rows.sort_by_cached_key(|row| (times(row), std::cmp::Reverse(size(row))));
    rows
}

impl Usage {
    /// What a reader must know to take the figures rightly, as sentences.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if self.total.cost.is_some() {
            caveats.push("Costs are at API prices, whatever a subscription charged.".to_owned());
        }
        if !self.unpriced.is_empty() {
            let models = self.unpriced.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
            caveats.push(format!(
                "Costs leave out models with no price: {models}. `[[prices]]` in config.toml gives them one."
            ));
        }
        if !self.uncounted.is_empty() {
            let tools = self.uncounted.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            caveats.push(format!(
                "The logs of {} count no tokens ({tools}).",
                count(self.uncounted.values().sum::<usize>(), "session")
            ));
        }
        caveats
    }
}
