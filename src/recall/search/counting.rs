//! Counts results as `search` lists them, where a fork whose matches were all copied from another result is none.

use std::collections::HashSet;

use schema::SessionNumber;

use super::Matching;
use super::hits::Hits;
use super::rank::Candidate;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::Catalog;

pub struct ResultCounter<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    matching: &'a Matching,
    /// The forks that are no result under no filter. One that hides the original makes its fork a result.
    copies: HashSet<SessionNumber>,
}

impl<'a> ResultCounter<'a> {
    pub fn new(archive: &'a Archive, catalog: &'a Catalog, matching: &'a Matching) -> Result<Self> {
        let counter = Self { archive, catalog, matching, copies: HashSet::new() };
        let all: Vec<_> = matching.candidates.iter().collect();
        Ok(Self { copies: counter.copies_among(&all, |_| true)?, ..counter })
    }

    /// How many results a filter leaves that admits these of the matching sessions.
    pub fn count(&self, sessions: &[SessionNumber]) -> Result<usize> {
        let admitted: HashSet<_> = sessions.iter().copied().collect();
        if admitted.is_disjoint(&self.copies) {
            return Ok(admitted.len());
        }
        let among: Vec<_> = self.matching.candidates.iter().filter(|one| admitted.contains(&one.number)).collect();
        Ok(admitted.len() - self.copies_among(&among, |number| self.copies.contains(&number))?.len())
    }

    fn copies_among(
        &self,
        candidates: &[&Candidate],
        may_be_copy: impl Fn(SessionNumber) -> bool,
    ) -> Result<HashSet<SessionNumber>> {
        let hits =
            Hits::new(self.archive, self.catalog, &self.matching.term_matches, candidates.iter().map(|it| it.number))?;
        let mut copies = HashSet::new();
        for candidate in candidates.iter().filter(|candidate| may_be_copy(candidate.number)) {
            if hits.matching(candidate)?.is_none() {
                copies.insert(candidate.number);
            }
        }
        Ok(copies)
    }
}
