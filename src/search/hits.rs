//! Picks the messages that show why a session matched.

use std::collections::BTreeMap;

use anyhow::Result;
use schema::{Kind, Time};
use schemars::JsonSchema;
use serde::Serialize;

use super::marks::Marker;
use super::postings::Postings;
use super::rank::{Candidate, weight};
use crate::archive::catalog::Catalog;
use crate::archive::kin::Kin;
use crate::archive::messages::Messages;
use crate::archive::place::Place;

#[derive(Serialize, JsonSchema)]
pub struct Hit {
    pub message: String,
    /// The session that holds the message: the result's own, or one of its subagents.
    pub session: String,
    pub kind: Kind,
    pub snippet: String,
    /// Where the query's words are in the snippet: start and end, counted in characters.
    pub marks: Vec<[usize; 2]>,
    pub at: Time,
}

/// The session's matching messages, best first: those with at least half the weight of words that the best one has.
/// `None` if all that matches was copied from an earlier session, where it is found.
pub fn matching(
    candidate: &Candidate,
    terms: &[Postings],
    rarity: &[f64],
    kin: &Kin,
    counted: impl Fn(Place) -> bool,
) -> Result<Option<Vec<Place>>> {
    let mut worth = BTreeMap::<Place, f64>::new();
    let mut copied = false;
    for thread in &candidate.threads {
        let places = terms
            .iter()
            .zip(rarity)
            .flat_map(|(postings, rarity)| postings.in_thread(thread.number).map(move |place| (place, rarity)));
        let places: Vec<_> = places.filter(|(place, _)| place.kind().is_some() && counted(*place)).collect();
        let copies = if places.is_empty() { Default::default() } else { kin.copies(thread)? };
        for (place, rarity) in places {
            if copies.contains(&place.position()) {
                copied = true;
            } else {
                *worth.entry(place).or_default() += rarity;
            }
        }
    }
    let best = worth.values().copied().fold(0.0, f64::max);
    let mut places: Vec<_> = worth.into_iter().filter(|(_, worth)| *worth >= best / 2.0).collect();
    // What people and agents said reads better than tool text with the same words.
    let merit = |(place, worth): &(Place, f64)| worth * weight(place.kind()).1.powf(0.1);
    places.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    Ok((!copied || !places.is_empty()).then(|| places.into_iter().map(|(place, _)| place).collect()))
}

pub fn describe(place: Place, catalog: &Catalog, messages: &mut Messages, marker: &Marker) -> Result<Hit> {
    let message = messages.read(place)?;
    let snippet = marker.snippet(&message.text);
    let characters = |bytes: usize| snippet[..bytes].chars().count();
    let marks =
        marker.ranges(&snippet).into_iter().map(|range| [characters(range.start), characters(range.end)]).collect();
    let session = catalog.by_number(place.thread()).map(|session| session.id.clone()).unwrap_or_default();
    Ok(Hit { message: message.id, session, kind: message.kind, snippet, marks, at: message.at })
}
