//! Picks the messages that show why a session matched.

use std::collections::BTreeMap;

use anyhow::Result;
use schema::{Kind, Time};
use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::Evidence;
use super::marks::Marker;
use super::rank::{Candidate, weight};
use crate::archive::Archive;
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

pub struct Hits<'a> {
    catalog: &'a Catalog,
    evidence: &'a Evidence,
    kin: Kin<'a>,
    marker: Marker,
    messages: Messages<'a>,
}

impl<'a> Hits<'a> {
    pub fn new(
        archive: &'a Archive,
        catalog: &'a Catalog,
        evidence: &'a Evidence,
        among: &[Candidate<'a>],
    ) -> Result<Self> {
        let kin = Kin::among(archive, catalog, among.iter().flat_map(|candidate| candidate.threads.iter().copied()));
        Ok(Self { catalog, evidence, kin, marker: evidence.marker()?, messages: Messages::new(archive) })
    }

    /// The session's matching messages, best first: those with at least half the weight of words that the best one
    /// has. `None` if all that matches was copied from an earlier session, where it is found.
    pub fn matching(&self, candidate: &Candidate) -> Result<Option<Vec<Place>>> {
        let mut worth = BTreeMap::<Place, f64>::new();
        let mut copied = false;
        for thread in &candidate.threads {
            let mut places = Vec::new();
            for (postings, weight) in self.evidence.weighted() {
                places.extend(postings.in_thread(thread.number).map(|place| (place, weight)));
            }
            places.retain(|(place, _)| place.kind().is_some() && self.evidence.counts(*place));
            let copies = if places.is_empty() { Default::default() } else { self.kin.copies(thread)? };
            for (place, weight) in places {
                if copies.contains(&place.position()) {
                    copied = true;
                } else {
                    *worth.entry(place).or_default() += weight;
                }
            }
        }
        let best = worth.values().copied().fold(0.0, f64::max);
        let mut places: Vec<_> = worth.into_iter().filter(|(_, worth)| *worth >= best / 2.0).collect();
        // What people and agents said reads better than tool text with the same words.
        places.iter_mut().for_each(|(place, worth)| *worth *= weight(place.kind()).1.powf(0.1));
        places.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        Ok((!copied || !places.is_empty()).then(|| places.into_iter().map(|(place, _)| place).collect()))
    }

    pub fn describe(&mut self, place: Place) -> Result<Hit> {
        let message = self.messages.read(place)?;
        let snippet = self.marker.snippet(&message.text);
        let marks = self.marker.character_ranges(&snippet);
        let session = self.catalog.by_number(place.thread()).map(|session| session.id.clone()).unwrap_or_default();
        Ok(Hit { message: message.id, session, kind: message.kind, snippet, marks, at: message.at })
    }
}
