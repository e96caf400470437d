use anyhow::{Result, ensure};
use schema::{Event, EventKind};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool};
use crate::events;
use crate::mcp::call::Call;
use crate::mcp::page;
use crate::recorded::{Belonging, checked};
use crate::search::{LONGEST_QUERY, Marker, Query, Term, words};

const KINDS: [EventKind; 4] = [EventKind::Decision, EventKind::Rule, EventKind::Discovery, EventKind::Checkpoint];

/// How many bytes of an event's text are shown.
const EVENT_TEXT: usize = 800;

/// An event that scores less than this share of the best one's score holds only the query's common words.
const LEAST_SHARE: f64 = 0.4;

/// How much less an event counts once it no longer stands.
const CLOSED_WEIGHT: f64 = 0.8;

#[derive(Deserialize, JsonSchema)]
pub struct SearchMemory {
    /// Words or a question; omit for the newest
    query: Option<String>,
    #[serde(default)]
    all_projects: bool,
    #[serde(default)]
    offset: usize,
}

impl Tool for SearchMemory {
    const NAME: &str = "search_memory";
    const EFFECT: Effect = Effect::Reads;

    fn description() -> String {
        "Search only decisions, rules, discoveries and checkpoints, each with its date and whether it still stands. Use \
         it to learn why something is as it is, before you change it."
            .into()
    }

    fn run(self, call: Call) -> Result<String> {
        let query = self.query.unwrap_or_default();
        ensure!(query.len() <= LONGEST_QUERY, "the query is over {LONGEST_QUERY} bytes; keep its most telling words");
        let mut request = events::Request { kinds: KINDS.to_vec(), ..Default::default() };
        request.filter.project_key = (!self.all_projects).then(|| call.project.key.clone());
        let mut events = events::select(&call.archive, &call.catalog, &request)?;
        events.reverse();
        let (found, is_partial) = rank(&events, Query::parse(&query))?;

        let mut page = call.page(self.all_projects);
        if found.is_empty() {
            let doubt = if self.all_projects { "" } else { call.doubt() };
            return Ok(page.finish(&format!("Nothing matches. search_history covers whole transcripts.{doubt}")));
        }
        if is_partial {
            page.add("Partial matches: the best does not hold every word.");
        }
        let belonging = Belonging::load(&call.archive, &call.catalog)?;
        let line = |event: &Event| match belonging.root(event).filter(|_| self.all_projects) {
            Some(project) => format!("{} (project {project})", page::event_line(event, EVENT_TEXT)),
            None => page::event_line(event, EVENT_TEXT),
        };
        let next = self.offset + found.iter().skip(self.offset).take_while(|event| page.add(&line(event))).count();
        let more =
            if next < found.len() { format!("{} more: offset={next}. ", found.len() - next) } else { String::new() };
        Ok(page.finish(&format!("\n{more}read_session(id) shows where an item was said.")))
    }
}

/// The events that match, best first, and whether the best lacks a word. Events are a sentence or two, so the rarity of
/// the words that one holds says all; of two equals, the one that came first stays first.
fn rank(events: &[Event], query: Query) -> Result<(Vec<&Event>, bool)> {
    if query.terms.is_empty() {
        return Ok((events.iter().collect(), false));
    }
    // A question in a script without spaces is one long phrase, which would match nothing.
    let pieces = |term: Term| match term.loosened() {
        pieces if !pieces.is_empty() && term.typed.contains(words::is_unspaced) => pieces,
        _ => vec![term],
    };
    let terms: Vec<_> = query.terms.into_iter().flat_map(pieces).collect();
    let marker = |terms: &[Term]| Marker::new(terms.iter().map(|term| (term, 1.0)));
    let (wanted, unwanted) = (marker(&terms)?, marker(&query.excluded)?);
    let said = |event: &Event| format!("{}\n{}", event.text, event.detail.question.as_deref().unwrap_or_default());
    let held: Vec<_> = events.iter().map(|event| wanted.terms_in(&said(event))).collect();
    let rarity = |term: usize| {
        let holders = held.iter().filter(|held| held.contains(&term)).count() as f64;
        (1.0 + (events.len() as f64 - holders + 0.5) / (holders + 0.5)).ln()
    };
    let rarity: Vec<_> = (0..terms.len()).map(rarity).collect();

    let mut scored = Vec::new();
    for (event, held) in events.iter().zip(&held).filter(|(_, held)| !held.is_empty()) {
        let has_required = terms.iter().enumerate().all(|(n, term)| !term.required || held.contains(&n));
        if has_required && unwanted.terms_in(&said(event)).is_empty() {
            let weight = if checked::is_closed(event) { CLOSED_WEIGHT } else { 1.0 };
            scored.push((weight * held.iter().map(|&term| rarity[term]).sum::<f64>(), event, held.len()));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let Some(&(best, _, best_holds)) = scored.first() else { return Ok((Vec::new(), false)) };
    let good = scored.into_iter().filter(|(score, ..)| *score >= LEAST_SHARE * best);
    Ok((good.map(|(_, event, _)| event).collect(), best_holds < terms.len()))
}
