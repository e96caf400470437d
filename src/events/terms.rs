//! The words of a text that tell what it is about, for comparing one text with another.

use std::hash::{DefaultHasher, Hasher};

use crate::search::words::is_unspaced;

/// Sorted, for a binary search.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "about", "after", "all", "also", "and", "any", "are", "been", "before", "being", "but", "can", "could", "did",
    "does", "done", "for", "from", "get", "had", "has", "have", "here", "how", "into", "its", "just", "let", "lets",
    "like", "make", "more", "need", "needs", "new", "next", "not", "now", "one", "only", "our", "out", "please",
    "should", "some", "step", "still", "such", "than", "that", "the", "them", "then", "there", "these", "they", "this",
    "those", "todo", "use", "using", "very", "want", "was", "were", "what", "when", "which", "while", "will", "with",
    "would", "yet", "you", "your",
];

/// Words count as equal if they agree this far, once an English ending is gone.
const STEM: usize = 6;

/// Hashes of stems, sorted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terms(Vec<u64>);

impl Terms {
    pub fn of(text: &str) -> Self {
        let (text, mut terms) = (text.to_lowercase(), Vec::new());
        for word in text.split(|c: char| !c.is_alphanumeric() || is_unspaced(c)) {
            if (word.len() > 2 || word.contains(|c: char| c.is_ascii_digit())) && COMMON.binary_search(&word).is_err() {
                terms.push(hash(stem(word).chars().take(STEM)));
            }
        }
        if !text.is_ascii() {
            let pairs = text.chars().zip(text.chars().skip(1));
            terms.extend(pairs.filter(|(a, b)| is_unspaced(*a) && is_unspaced(*b)).map(|(a, b)| hash([a, b])));
        }
        terms.sort_unstable();
        terms.dedup();
        Self(terms)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.0.iter().copied()
    }

    pub fn shared(&self, other: &Self) -> usize {
        let (mut mine, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.0.get(mine), other.0.get(theirs)) {
            shared += usize::from(a == b);
            mine += usize::from(a <= b);
            theirs += usize::from(b <= a);
        }
        shared
    }

    pub fn is_within(&self, other: &Self) -> bool {
        !self.is_empty() && self.shared(other) == self.len()
    }

    /// Whether the shorter text adds little to the longer one.
    pub fn overlaps(&self, other: &Self) -> bool {
        let shorter = self.len().min(other.len());
        self.is_same_as(other) || self.shared(other) * 10 >= shorter.max(4) * 7
    }

    /// Whether both name the same thing, in the same words or nearly so.
    pub fn is_same_as(&self, other: &Self) -> bool {
        !self.is_empty() && self.shared(other) * 10 > self.len().max(other.len()) * 8
    }
}

fn stem(word: &str) -> &str {
    let without = |ending: &&str| word.strip_suffix(*ending).filter(|stem| stem.len() >= 3);
    ["ing", "ed", "es", "s", "e"].iter().find_map(without).unwrap_or(word)
}

fn hash(letters: impl IntoIterator<Item = char>) -> u64 {
    let mut hasher = DefaultHasher::new();
    letters.into_iter().for_each(|letter| hasher.write_u32(letter.into()));
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endings_case_and_common_words_make_no_difference() {
        assert!(COMMON.is_sorted());
        assert_eq!(Terms::of("Fix token rotation"), Terms::of("The rotation of tokens is now fixed."));
        assert!(Terms::of("令牌轮换").is_within(&Terms::of("修复令牌轮换的问题")));
    }

    #[test]
    fn one_other_word_makes_another_task() {
        assert!(!Terms::of("Add login tests").is_same_as(&Terms::of("Add logout tests")));
        assert!(!Terms::of("Migrate shard 1").is_same_as(&Terms::of("Migrate shard 2")));
    }
}
