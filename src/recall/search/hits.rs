//! Picks the messages that show why a session matched.

use std::collections::{BTreeMap, HashSet};

use schema::{Kind, SessionNumber, Time};
use schemars::JsonSchema;
use serde::Serialize;

use super::highlight::Highlighter;
use super::rank::{Candidate, weight};
use super::term_matches::TermMatches;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::catalog::Catalog;
use crate::store::forks::ForkDedup;
use crate::store::messages::Messages;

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
    /// Whether the person took back its turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rewound: bool,
}

pub struct Hits<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    term_matches: &'a TermMatches,
    dedup: ForkDedup<'a>,
    highlighter: Highlighter,
    messages: Messages<'a>,
}

impl<'a> Hits<'a> {
    /// What a fork copied from one of the `results`, which are listed sessions, is no hit of the fork's.
    pub fn new(
        archive: &'a Archive,
        catalog: &'a Catalog,
        term_matches: &'a TermMatches,
        results: impl IntoIterator<Item = SessionNumber>,
    ) -> Result<Self> {
        let results: HashSet<_> = results.into_iter().collect();
        let dedup = ForkDedup::new(archive, catalog, move |it| it.root.is_some_and(|root| results.contains(&root)));
        Ok(Self {
            archive,
            catalog,
            term_matches,
            dedup,
            highlighter: term_matches.highlighter()?,
            messages: Messages::new(archive),
        })
    }

    /// The session's matching messages, best first, without those that score under half of the best. `None` if every
    /// match was copied from an earlier session, which is the result to show instead.
    pub fn matching(&self, candidate: &Candidate) -> Result<Option<Vec<MessageRowId>>> {
        let (mut worth, mut copied) = (BTreeMap::new(), false);
        for member in self.catalog.load(self.archive, candidate.members.iter().copied())? {
            let mut own = self.worth_in(member.number);
            let (matches, copies) =
                (own.len(), if own.is_empty() { HashSet::new() } else { self.dedup.copies(member)? });
            own.retain(|row_id, _| !copies.contains(&row_id.position()));
            copied |= own.len() < matches;
            worth.append(&mut own);
        }
        Ok((!copied || !worth.is_empty()).then(|| Self::best(worth)))
    }

    /// As `matching`, but with the messages that the session copied.
    pub fn with_copies(&self, candidate: &Candidate) -> Vec<MessageRowId> {
        Self::best(candidate.members.iter().flat_map(|member| self.worth_in(*member)).collect())
    }

    fn worth_in(&self, session: SessionNumber) -> BTreeMap<MessageRowId, f64> {
        let mut worth = BTreeMap::new();
        for (postings, weight) in self.term_matches.weighted() {
            let row_ids = postings.in_session(session);
            for row_id in row_ids.filter(|row_id| row_id.kind().is_some() && self.term_matches.counts(*row_id)) {
                *worth.entry(row_id).or_default() += weight;
            }
        }
        worth
    }

    fn best(worth: BTreeMap<MessageRowId, f64>) -> Vec<MessageRowId> {
        let best = worth.values().copied().fold(0.0, f64::max);
        let mut row_ids: Vec<_> = worth.into_iter().filter(|(_, worth)| *worth >= best / 2.0).collect();
        // Among messages with the same words, prefer prose to tool text.
        row_ids.iter_mut().for_each(|(row_id, worth)| *worth *= weight(row_id.kind()).1.powf(0.1));
        row_ids.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        row_ids.into_iter().map(|(row_id, _)| row_id).collect()
    }

    pub fn describe(&mut self, row_id: MessageRowId) -> Result<Hit> {
        let message = self.messages.read(row_id)?;
        let snippet = self.highlighter.snippet(&message.text);
        let marks = self.highlighter.character_ranges(&snippet);
        let session = self.catalog.by_number(row_id.session()).map(|session| session.id.clone()).unwrap_or_default();
        Ok(Hit {
            message: message.id,
            session,
            kind: message.kind,
            snippet,
            marks,
            at: message.at,
            rewound: message.rewound,
        })
    }
}
