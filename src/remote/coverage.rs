//! How much of each generation, and which recorded rows, a machine gets from merging some packs in order.

use std::collections::{HashMap, HashSet};

use schema::GroupId;

/// What one record of a pack holds. A recorded row is an item of no bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Content {
    pub group: Option<GroupId>,
    /// The hash that identifies the generation or the recorded row.
    pub item: i64,
    /// With `end`, the range of the generation's bytes that the record holds.
    pub start: u64,
    pub end: u64,
    /// The item that the record is a delta of, or that it resolves, and how many bytes of that item it needs.
    pub base: Option<(i64, u64)>,
    /// A hash of the generation's metadata, such as its path. 0 for a recorded row.
    pub version: i64,
}

impl Content {
    /// Whether it is a recorded row, and not a piece of a log.
    pub fn is_row(&self) -> bool {
        (self.end, self.version) == (0, 0)
    }

    /// Whether a tombstone covers the record. `forgotten` holds the hashes of the tombstones.
    pub fn is_among(&self, forgotten: &HashSet<i64>) -> bool {
        self.hashes().any(|hash| forgotten.contains(&hash))
    }

    /// The hashes whose tombstone would cover it.
    pub fn hashes(&self) -> impl Iterator<Item = i64> {
        [self.group.map(|group| group.0), Some(self.item), self.base.map(|(item, _)| item)].into_iter().flatten()
    }
}

/// For each item: how many of its bytes the packs hold, and the version of its last piece.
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

    /// How many bytes of `item` are covered, from its start and without a gap.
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
