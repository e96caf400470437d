//! How much of each generation, and which recorded rows, a machine gets from merging some packs in order.

use std::collections::{HashMap, HashSet};

/// What one record of a pack holds. A recorded row is an item of no bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Content {
    pub unit: Option<i64>,
    pub item: i64,
    pub start: u64,
    pub end: u64,
    /// The item that it is a delta of or a verdict on, and how much of that it needs.
    pub base: Option<(i64, u64)>,
    pub version: i64,
}

impl Content {
    /// `forgotten` holds the hashes of the tombstones.
    pub fn is_among(&self, forgotten: &HashSet<i64>) -> bool {
        let names = [self.unit, Some(self.item), self.base.map(|(item, _)| item)];
        names.iter().flatten().any(|name| forgotten.contains(name))
    }
}

/// By item, how far it reaches and its version there.
#[derive(Default)]
pub struct Coverage(HashMap<i64, (u64, i64)>);

impl Coverage {
    /// What follows a gap, or rests on a base that is missing, is of no use to a reader and counts for nothing.
    pub fn add(&mut self, content: &Content) {
        let has_base = content.base.is_none_or(|(base, end)| self.reach(base) >= end);
        if has_base && (content.start..=content.end).contains(&self.reach(content.item)) {
            self.0.insert(content.item, (content.end, content.version));
        }
    }

    pub fn reach(&self, item: i64) -> u64 {
        self.0.get(&item).map_or(0, |(end, _)| *end)
    }

    pub fn has(&self, content: &Content) -> bool {
        let Some(&(end, version)) = self.0.get(&content.item) else { return false };
        end > content.end || (end, version) == (content.end, content.version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_after_a_gap_or_without_their_base_must_be_sent_again() {
        let piece = |item, start, end, base| Content { item, start, end, base, ..Content::default() };
        let mut coverage = Coverage::default();
        for content in [piece(1, 0, 5, None), piece(1, 8, 9, None), piece(1, 5, 8, None), piece(2, 0, 9, Some((1, 9)))]
        {
            coverage.add(&content);
        }
        assert_eq!((coverage.reach(1), coverage.reach(2)), (8, 0));
        assert!(coverage.has(&piece(1, 0, 5, None)) && !coverage.has(&piece(3, 0, 0, None)));
        assert!(!coverage.has(&Content { version: 1, ..piece(1, 8, 8, None) }));
    }
}
