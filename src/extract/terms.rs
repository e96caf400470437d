//! The words of a text that tell what it is about, for comparing one text with another.

use std::hash::{DefaultHasher, Hasher};

use crate::base::words::is_unspaced;

/// Words too common to tell what a text is about. Sorted, for a binary search.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "a", "about", "actually", "after", "all", "also", "an", "and", "any", "are", "as", "at", "be", "been", "before", "being", "but",
    "by", "can", "could", "did", "do", "does", "done", "for", "from", "get", "had", "has", "have", "here", "hm", "hmm", "how", "i",
    "id", "if", "ill", "im", "in", "instead", "into", "is", "it", "its", "ive", "just", "let", "lets", "like", "make", "me", "more",
    "my", "need", "needs", "new", "next", "now", "of", "ok", "okay", "one", "only", "or", "our", "out", "please", "rather",
    "should", "so", "some", "step", "still", "such", "than", "that", "thats", "the", "them", "then", "there", "these",
    "they", "think", "this", "those", "to", "todo", "u", "us", "use", "using", "very", "want", "was", "we", "were",
    "what", "when", "which", "while", "will", "with", "would", "yeah", "yes", "yet", "you", "your",
];

#[rustfmt::skip]
const NEGATIONS: &[&str] = &[
    "arent", "cannot", "cant", "didnt", "doesnt", "dont", "isnt", "never", "no", "not", "shouldnt", "without", "wont",
];
const UNSPACED_NEGATIONS: &[&str] = &["不", "别", "没", "ない", "않", "말고"];

/// Words count as equal if this many of their first letters agree, once an English ending is gone.
const STEM: usize = 6;

const SHORTEST_IDENTIFIER: usize = 8;

/// Hashes of stems.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terms {
    in_order: Vec<u64>,
    /// The same hashes, sorted and without repeats.
    sorted: Vec<u64>,
    /// A Bloom filter of the hashes, one bit each. It tells most texts apart without reading their lists.
    filter: u128,
    is_negated: bool,
}

impl Terms {
    pub fn of(text: &str) -> Self {
        let (text, mut terms) = (text.to_lowercase().replace(['\'', '’'], ""), Self::default());
        for word in text.split(|c: char| is_unspaced(c) || !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            if NEGATIONS.contains(&word) {
                terms.is_negated = true;
            } else if COMMON.binary_search(&word).is_err() {
                let is_number = word.contains(|c: char| c.is_ascii_digit());
                terms.in_order.push(if is_number { hash(word.chars()) } else { hash(stem(word).chars().take(STEM)) });
            }
        }
        if !text.is_ascii() {
            let pairs = text.chars().zip(text.chars().skip(1)).filter(|(a, b)| is_unspaced(*a) && is_unspaced(*b));
            terms.in_order.extend(pairs.map(|(a, b)| hash([a, b])));
            terms.is_negated |= UNSPACED_NEGATIONS.iter().any(|negation| text.contains(negation));
        }
        terms.sorted.clone_from(&terms.in_order);
        terms.sorted.sort_unstable();
        terms.sorted.dedup();
        terms.filter = terms.iter().fold(0, |filter, term| filter | 1 << (term % u64::from(u128::BITS)));
        terms
    }

    pub fn len(&self) -> usize {
        self.sorted.len()
    }

    pub fn is_empty(&self) -> bool {
        self.sorted.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.sorted.iter().copied()
    }

    pub fn shared(&self, other: &Self) -> usize {
        let (mut mine, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.sorted.get(mine), other.sorted.get(theirs)) {
            shared += usize::from(a == b);
            mine += usize::from(a <= b);
            theirs += usize::from(b <= a);
        }
        shared
    }

    /// An upper bound of `shared`: every bit that only this text sets stands for a word that `other` lacks.
    fn most_shared(&self, other: &Self) -> usize {
        self.len() - (self.filter & !other.filter).count_ones() as usize
    }

    /// Whether `other` has all of these words, in any order and whatever it says of them.
    pub fn is_within(&self, other: &Self) -> bool {
        !self.is_empty() && self.most_shared(other) == self.len() && self.shared(other) == self.len()
    }

    /// Whether `other` has three in four of these words.
    pub fn is_mostly_within(&self, other: &Self) -> bool {
        !self.is_empty() && self.shared(other) * 4 >= self.len() * 3
    }

    /// Whether both have the same two words in a row, other than those of `ignored`.
    pub fn shares_a_phrase_with(&self, other: &Self, ignored: &Self) -> bool {
        let mut pairs = self.in_order.windows(2).filter(|pair| pair.iter().all(|term| !ignored.sorted.contains(term)));
        self.is_negated == other.is_negated && pairs.any(|pair| other.in_order.windows(2).any(|theirs| theirs == pair))
    }

    /// Whether a report or a commit's subject names this open work. "X is not done yet" is named by "Do X", so only a
    /// negation in the report counts.
    pub fn is_named_by(&self, report: &Self) -> bool {
        self.is_same_as(report) || self.len() >= 3 && self.is_within(report) && (self.is_negated || !report.is_negated)
    }

    /// Whether both are about one thing, whatever they say of it. A text that swaps one word of the other is not.
    pub fn is_on_subject_of(&self, other: &Self) -> bool {
        let shorter = self.len().min(other.len());
        if self.most_shared(other).min(other.most_shared(self)) * 2 < shorter {
            return false;
        }
        let shared = self.shared(other);
        let swaps_a_word = self.len() == other.len() && shared + 1 == shorter;
        self.is_same_as(other)
            || shared >= 3 && shared * 2 >= shorter && shared * 4 >= self.len().max(other.len()) && !swaps_a_word
    }

    /// Whether the shorter text adds little to the longer one.
    pub fn overlaps(&self, other: &Self) -> bool {
        let shorter = self.len().min(other.len());
        let is_reordered = self.sorted == other.sorted && self.in_order != other.in_order;
        let has_most_words = self.shared(other) * 10 >= shorter.max(4) * 7;
        self.is_same_as(other) || has_most_words && self.is_negated == other.is_negated && !is_reordered
    }

    /// Whether both say the same: one has the other's words in their order, and hardly any more.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let (mine, theirs) = (&self.in_order, &other.in_order);
        let (shorter, longer) = if mine.len() < theirs.len() { (mine, theirs) } else { (theirs, mine) };
        let mut rest = longer.iter();
        self.is_negated == other.is_negated
            && shorter.len() * 10 > longer.len() * 8
            && (self.most_shared(other) == self.len() || other.most_shared(self) == other.len())
            && shorter.iter().all(|term| rest.any(|other| other == term))
    }
}

/// Whether two texts differ only in letter case, spacing and a final full stop.
pub fn is_same_wording(a: &str, b: &str) -> bool {
    let words = |text: &str| text.trim_end_matches(['.', ' ']).to_lowercase();
    words(a).split_whitespace().eq(words(b).split_whitespace())
}

/// Whether two texts name the same function or the like.
pub fn share_an_identifier(one: &str, other: &str) -> bool {
    identifiers(one).any(|name| identifiers(other).any(|it| it == name))
}

/// The names of functions and the like that a text sets as code. A file's name tells too little.
fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split('`').skip(1).step_by(2).filter_map(|code| code.split('(').next());
    names.filter(|name| name.len() >= SHORTEST_IDENTIFIER && !name.contains(['.', '/', ' ']))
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
        assert!(Terms::of("Fix token rotation").is_same_as(&Terms::of("fixing the token rotations.")));
        assert!(Terms::of("Fix token rotation").is_within(&Terms::of("The rotation of tokens is now fixed.")));
        assert!(Terms::of("令牌轮换").is_within(&Terms::of("修复令牌轮换的问题")));
    }

    #[test]
    fn the_filter_never_rules_out_a_shared_word() {
        let numbers = |range: std::ops::Range<usize>| Terms::of(&range.map(|n| format!("{n} ")).collect::<String>());
        for length in [1, 10, 100, 1000] {
            let (one, other) = (numbers(0..length), numbers(length / 2..length * 2));
            assert!(one.most_shared(&other) >= one.shared(&other), "{length}");
            assert!(one.is_within(&numbers(0..length * 2)), "{length}");
        }
    }

    #[test]
    fn a_short_word_a_negation_or_the_order_makes_another_statement() {
        for (one, other) in [
            ("Add login tests", "Add logout tests"),
            ("Migrate shard 1", "Migrate shard 2"),
            ("Fix the CI tests", "Fix the UI tests"),
            ("Enable the cache", "Do not enable the cache"),
            ("Enable the query cache on staging servers", "Don’t enable the query cache on staging servers"),
            ("Copy the staging orders table to production", "Copy the production orders table to staging"),
        ] {
            let (a, b) = (Terms::of(one), Terms::of(other));
            assert!(!a.is_same_as(&b) && !a.overlaps(&b), "{one} / {other}");
        }
    }
}
