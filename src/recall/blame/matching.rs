//! Finds the lines of a file that an edit wrote. Texts are compared as tokens, so a formatter changes nothing.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The fewest bytes of tokens that count as a match. Fewer could be chance, unless they are all that the edit wrote.
const SHORTEST_MATCH: usize = 24;

/// Words and single operators, without the punctuation that formatters add, drop or swap.
fn tokens(line: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = line;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "\"'`,;()\\\u{feff}".contains(c));
        let first = rest.chars().next()?;
        let length = if is_word(first) { rest.find(|c| !is_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

/// Consecutive lines as an edit left them.
#[derive(Default)]
pub struct Hunk<'a> {
    tokens: Vec<&'a str>,
    /// For each token, whether its line is new, and not one that the edit only repeated.
    is_new: Vec<bool>,
}

impl<'a> Hunk<'a> {
    /// From the lines of a diff, which start with `+`, `-` or a space.
    pub fn of_diff(diff: &[&'a str]) -> Self {
        // Many tools log a replacement as all of the old text and all of the new, unchanged lines included.
        let mut removed = HashMap::<&str, usize>::new();
        diff.iter().filter_map(|line| line.strip_prefix('-')).for_each(|line| *removed.entry(line).or_default() += 1);
        let mut hunk = Self::default();
        for line in diff.iter().filter(|line| !line.starts_with('-')) {
            let (is_added, text) = (line.starts_with('+'), line.get(1..).unwrap_or_default());
            let repeated = removed.get_mut(text).filter(|left| is_added && **left > 0).map(|left| *left -= 1);
            hunk.push(text, is_added && repeated.is_none());
        }
        hunk
    }

    pub fn of_text(text: &'a str) -> Self {
        let mut hunk = Self::default();
        hunk.push(text, true);
        hunk
    }

    fn push(&mut self, text: &'a str, is_new: bool) {
        self.tokens.extend(tokens(text));
        self.is_new.resize(self.tokens.len(), is_new);
    }
}

/// Tokens that a file and a hunk share.
struct Match {
    in_file: Range<usize>,
    in_hunk: Range<usize>,
    bytes: usize,
}

pub struct FileText<'a> {
    tokens: Vec<&'a str>,
    /// The tokens of each line.
    lines: Vec<Range<usize>>,
    /// Where each pair of neighbouring tokens starts.
    pairs: HashMap<(&'a str, &'a str), Vec<usize>>,
}

impl<'a> FileText<'a> {
    pub fn new(lines: &'a [String]) -> Self {
        let mut file = Self { tokens: Vec::new(), lines: Vec::new(), pairs: HashMap::new() };
        for line in lines {
            let start = file.tokens.len();
            file.tokens.extend(tokens(line));
            file.lines.push(start..file.tokens.len());
        }
        for (start, pair) in file.tokens.windows(2).enumerate() {
            file.pairs.entry((pair[0], pair[1])).or_default().push(start);
        }
        file
    }

    /// The number of each line that the hunk wrote, with the length in bytes of the match that it is part of.
    pub fn written_by(&self, hunk: &Hunk) -> Vec<(usize, usize)> {
        let mut matches = self.matches(hunk);
        matches.sort_by_key(|found| std::cmp::Reverse(found.bytes));
        // A hunk's text was written to one place, where it matches best. Other places are someone's copies of it,
        // unless the whole hunk is there too, as after a "replace all".
        let (mut used, mut written) = (HashSet::new(), Vec::new());
        for found in &matches {
            let is_whole = found.in_hunk.len() == hunk.tokens.len();
            let in_hunk = |token: usize| token - found.in_file.start + found.in_hunk.start;
            let is_new = |token: usize| hunk.is_new[in_hunk(token)] && (is_whole || !used.contains(&in_hunk(token)));
            let first = self.lines.partition_point(|line| line.end <= found.in_file.start);
            for (index, line) in self.lines.iter().enumerate().skip(first) {
                let shared = line.start.max(found.in_file.start)..line.end.min(found.in_file.end);
                if line.start > found.in_file.end {
                    break;
                }
                let is_written = match line.is_empty() {
                    // A blank line or a closing bracket goes with the text before it.
                    true => is_new(line.start - 1),
                    // An edit of just a part of the line counts if all of its hunk is there, and is not too short.
                    false if shared != *line => {
                        is_whole && found.bytes >= SHORTEST_MATCH / 2 && shared.clone().any(is_new)
                    }
                    false => shared.clone().any(is_new),
                };
                written.extend(is_written.then_some((index + 1, found.bytes)));
            }
            used.extend(found.in_hunk.clone());
        }
        written
    }

    fn matches(&self, hunk: &Hunk) -> Vec<Match> {
        let mut starts: Vec<(usize, usize)> = Vec::new();
        if let [only] = hunk.tokens[..] {
            starts.extend((0..self.tokens.len()).filter(|start| self.tokens[*start] == only).map(|start| (start, 0)));
        }
        for (in_hunk, pair) in hunk.tokens.windows(2).enumerate() {
            let continues =
                |in_file: usize| in_file > 0 && in_hunk > 0 && self.tokens[in_file - 1] == hunk.tokens[in_hunk - 1];
            let places = self.pairs.get(&(pair[0], pair[1])).into_iter().flatten();
            starts.extend(places.filter(|in_file| !continues(**in_file)).map(|in_file| (*in_file, in_hunk)));
        }
        let extend = |(in_file, in_hunk): (usize, usize)| {
            let shared = self.tokens[in_file..].iter().zip(&hunk.tokens[in_hunk..]).take_while(|(a, b)| a == b);
            let (length, bytes) = shared.fold((0, 0), |(length, bytes), (token, _)| (length + 1, bytes + token.len()));
            Match { in_file: in_file..in_file + length, in_hunk: in_hunk..in_hunk + length, bytes }
        };
        let is_evidence = |found: &Match| found.bytes >= SHORTEST_MATCH || found.in_hunk.len() == hunk.tokens.len();
        let mut matches: Vec<_> = starts.into_iter().map(extend).filter(is_evidence).collect();
        // A short text that the file holds several times does not tell which of them the edit wrote.
        if matches.len() > 1 {
            matches.retain(|found| found.bytes >= SHORTEST_MATCH);
        }
        matches
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(file: &str, diff: &str) -> Vec<usize> {
        let (lines, diff): (Vec<_>, Vec<_>) = (file.lines().map(str::to_owned).collect(), diff.lines().collect());
        let mut found: Vec<_> =
            FileText::new(&lines).written_by(&Hunk::of_diff(&diff)).iter().map(|one| one.0).collect();
        found.sort_unstable();
        found
    }

    #[test]
    fn a_formatter_changes_nothing() {
        let file = "import os\ntotal = round_price(\n    \"basket\",\n    discount_rate,\n)";
        assert_eq!(written(file, "+total=round_price('basket', discount_rate)"), [2, 3, 4, 5]);
    }

    #[test]
    fn lines_that_an_edit_only_repeats_are_not_its_own() {
        let file = "def total(basket, customer):\n    return sum(basket.prices) - discount";
        let new = "+def total(basket, customer):\n+    return sum(basket.prices) - discount";
        assert_eq!(written(file, &format!("-def total(basket, customer):\n-    return 0\n{new}")), [2]);
        assert_eq!(written(file, &new.replacen('+', " ", 1)), [2]);
    }

    #[test]
    fn a_changed_operator_makes_it_another_line() {
        let diff = "+free_shipping = basket_total_in_cents > shipping_threshold_in_cents";
        assert!(written(&diff[1..].replace('>', ">="), diff).is_empty());
    }

    #[test]
    fn a_common_line_and_a_copy_are_no_evidence() {
        assert!(written("a()\nreturn nil\nb()", "+open()\n+return nil\n+close()").is_empty());
        assert!(written("return nil\nb()\nreturn nil", "+return nil").is_empty());
        let line = "validate_every_address_before_shipping(order)";
        assert_eq!(written(&format!("{line}\nother()\nfirst()\n{line}"), &format!("+first()\n+{line}")), [3, 4]);
    }
}
