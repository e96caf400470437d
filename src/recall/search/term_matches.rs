//! Gathers where a query's words are, and scores the sessions by that.

use super::Part;
use super::highlight::Highlighter;
use super::postings::Postings;
use super::query::{MOST_TERMS, Query, Term};
use super::rank::{Candidate, Ranking};
use super::verbatim::Verbatim;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::index::{PROSE_INDEX, lookup};

/// In a query of more than `SHORT_QUERY` terms, tool text is not searched for a word that is in the prose of a `COMMON`
/// fraction of all sessions.
const SHORT_QUERY: usize = 2;
const COMMON: f64 = 0.25;

/// A term with fewer matches than this in prose is always searched for in tool text too, as that is cheap.
const FEW_PLACES: usize = 1000;

/// Adjacent query terms earn a bonus where they are at most `NEAR_WORDS` apart in prose: this fraction of the commoner
/// term's rarity.
const NEAR_WORTH: f64 = 0.35;
const NEAR_WORDS: usize = 3;

/// The least rarity for the nearness bonus. Below it most sessions have the word, so the lookup is not worth its cost.
const TELLING: f64 = 0.5;

/// The bonus for containing a long query's words in their order, as a fraction of its terms' total rarity. Without it,
/// scattered matches in prose would outweigh such a match in tool output.
const VERBATIM_WORTH: f64 = 0.7;

pub struct TermMatches {
    pub terms: Vec<Postings>,
    /// For each term, how rare it is.
    pub rarity: Vec<f64>,
    pub verbatim: Option<Verbatim>,
    /// Whether a term was found only in pieces.
    pub loosened: bool,
    part: Option<Part>,
}

impl TermMatches {
    pub fn gather(
        archive: &Archive,
        total_sessions: usize,
        query: &Query,
        verbatim: Option<Verbatim>,
        part: Option<Part>,
    ) -> Result<Self> {
        let wants_all = query.terms.len() <= SHORT_QUERY || matches!(part, Some(Part::Commands | Part::Output));
        let is_rare = |prose: &[MessageRowId]| {
            let sessions = prose.chunk_by(|a, b| a.session() == b.session()).count();
            prose.len() < FEW_PLACES || (sessions as f64) < COMMON * total_sessions as f64
        };
        let find = |term: Term| {
            let required = term.required;
            Postings::find(&archive.db, term, |prose| wants_all || required || is_rare(prose))
        };
        let mut term_matches = Self { terms: Vec::new(), rarity: Vec::new(), verbatim: None, loosened: false, part };
        for term in &query.terms {
            let postings = find(term.clone())?;
            let pieces = if postings.all().next().is_none() { term.loosened() } else { Vec::new() };
            if pieces.is_empty() {
                term_matches.terms.push(postings);
            }
            for piece in pieces.into_iter().take(MOST_TERMS.saturating_sub(term_matches.terms.len())) {
                term_matches.loosened = true;
                term_matches.terms.push(find(piece)?);
            }
        }
        let is_long = query.terms.len() > SHORT_QUERY && !term_matches.loosened;
        term_matches.verbatim = verbatim.filter(|verbatim| verbatim.is_pasted || is_long);
        Ok(term_matches)
    }

    /// Whether the message is in the `Part` that is being searched.
    pub fn counts(&self, row_id: MessageRowId) -> bool {
        self.part.is_none_or(|part| part.has(row_id.kind()))
    }

    /// Scores the sessions. `recorded` has, for each term, the title row ids of the sessions that recorded an event
    /// with it.
    pub fn score(&mut self, archive: &Archive, ranking: &mut Ranking, recorded: &[Vec<MessageRowId>]) -> Result<()> {
        let counted = |row_id: &MessageRowId| self.counts(*row_id);
        let row_ids = self.terms.iter().zip(recorded).map(|(postings, more)| postings.all().chain(more.clone()));
        let rarity: Vec<_> = row_ids.map(|row_ids| ranking.add_term(row_ids.filter(counted))).collect();
        for (pair, rarity) in self.terms.windows(2).zip(rarity.windows(2)) {
            let commoner = rarity[0].min(rarity[1]);
            if commoner >= TELLING && pair.iter().all(|postings| !postings.prose.is_empty()) {
                let [first, second] = [0, 1].map(|n| pair[n].term.phrases[0].expression());
                let near = lookup(&archive.db, PROSE_INDEX, &format!("NEAR({first} {second}, {NEAR_WORDS})"))?;
                ranking.add_bonus(near.into_iter().filter(counted), NEAR_WORTH * commoner);
            }
        }
        if let Some(verbatim) = &self.verbatim {
            ranking.add_flat_bonus(verbatim.postings.all(), VERBATIM_WORTH * rarity.iter().sum::<f64>());
        }
        self.rarity = rarity;
        Ok(())
    }

    pub fn highlighter(&self) -> Result<Highlighter> {
        let terms = self.terms.iter().map(|postings| &postings.term).zip(self.rarity.iter().copied());
        Ok(Highlighter::new(terms)?.preferring(self.pasted().map(|verbatim| verbatim.text.as_str())))
    }

    /// Where the query was pasted from, if it was.
    pub fn pasted(&self) -> Option<&Verbatim> {
        self.verbatim.as_ref().filter(|verbatim| verbatim.is_pasted)
    }

    /// Whether the session holds the pasted query word for word.
    pub fn is_source(&self, candidate: &Candidate) -> bool {
        let holds = |pasted: &Verbatim, number| pasted.postings.in_session(number).next().is_some();
        self.pasted().is_some_and(|pasted| candidate.members.iter().any(|member| holds(pasted, *member)))
    }

    /// Each posting list, with the weight that a message in it gets as a hit.
    pub fn weighted(&self) -> impl Iterator<Item = (&Postings, f64)> {
        let verbatim = self.verbatim.iter().map(|verbatim| (&verbatim.postings, 2.0 * self.rarity.iter().sum::<f64>()));
        self.terms.iter().zip(self.rarity.iter().copied()).chain(verbatim)
    }
}
