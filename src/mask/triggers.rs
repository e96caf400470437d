//! Finds the rules' triggers. All text passes through here, and they are too many for the automaton's own prefilter.

use aho_corasick::{AhoCorasick, AhoCorasickKind, Anchored, Input, MatchKind, StartKind};

use super::rules::RULES;

pub struct Triggers {
    /// By the `slot` of three bytes, whether a trigger may start with them. None is shorter.
    openings: Box<[bool; 1 << 14]>,
    automaton: AhoCorasick,
    rules: Vec<usize>,
}

/// Takes four bytes, as they are one load, and ignores the last and the letter case.
fn slot(bytes: [u8; 4]) -> usize {
    (((u32::from_le_bytes(bytes) | 0x20_2020) << 8).wrapping_mul(0x9e37_79b1) >> 18) as usize
}

impl Triggers {
    pub fn new() -> Self {
        let all =
            RULES.iter().enumerate().flat_map(|(n, rule)| rule.triggers.iter().map(move |text| (n, text.as_bytes())));
        let (rules, triggers): (Vec<_>, Vec<_>) = all.unzip();
        let mut openings = Box::new([false; _]);
        for trigger in &triggers {
            openings[slot([trigger[0], trigger[1], trigger[2], 0])] = true;
        }
        let automaton = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .match_kind(MatchKind::LeftmostLongest)
            .start_kind(StartKind::Anchored)
            .kind(Some(AhoCorasickKind::DFA))
            .build(triggers);
        Self { openings, automaton: automaton.expect("the triggers are few and short"), rules }
    }

    /// Where each trigger starts, and the number of its rule. One at the very end has no secret after it, and is passed over.
    pub fn find(&self, text: &[u8]) -> impl Iterator<Item = (usize, usize)> {
        let mut at = 0;
        std::iter::from_fn(move || {
            loop {
                let start = at + text[at..].array_windows().position(|bytes| self.openings[slot(*bytes)])?;
                let found = self.automaton.find(Input::new(text).range(start..).anchored(Anchored::Yes));
                at = found.map_or(start + 1, |found| found.end());
                if let Some(found) = found {
                    return Some((start, self.rules[found.pattern()]));
                }
            }
        })
    }
}
