//! Finds the rules' triggers. All text passes through here, and there are too many triggers for Aho-Corasick's own
//! prefilter, so this has one of its own.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Anchored, Input, MatchKind, StartKind};

use super::rules::RULES;

pub struct Triggers {
    /// The prefilter: whether a trigger may start with three bytes, indexed by their `slot`. No trigger is shorter.
    openings: Box<[bool; 1 << 14]>,
    automaton: AhoCorasick,
    /// For each trigger, the numbers of the rules that have it.
    rules: Vec<Vec<usize>>,
}

/// Hashes the first three bytes, ignoring letter case. It takes four because that is a single load.
fn slot(bytes: [u8; 4]) -> usize {
    (((u32::from_le_bytes(bytes) | 0x20_2020) << 8).wrapping_mul(0x9e37_79b1) >> 18) as usize
}

impl Triggers {
    pub fn new() -> Self {
        let all =
            RULES.iter().enumerate().flat_map(|(n, rule)| rule.triggers.iter().map(move |text| (n, text.as_bytes())));
        let mut by_trigger = BTreeMap::<_, Vec<_>>::new();
        all.for_each(|(rule, trigger)| by_trigger.entry(trigger).or_default().push(rule));
        let (triggers, rules): (Vec<_>, Vec<_>) = by_trigger.into_iter().unzip();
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

    /// Where each trigger starts, and the indexes of its rules. A trigger in the last three bytes is missed, but no
    /// secret can follow it.
    pub fn find(&self, text: &[u8]) -> impl Iterator<Item = (usize, &[usize])> {
        let mut at = 0;
        std::iter::from_fn(move || {
            loop {
                let start = at + text[at..].array_windows().position(|bytes| self.openings[slot(*bytes)])?;
                let found = self.automaton.find(Input::new(text).range(start..).anchored(Anchored::Yes));
                at = found.map_or(start + 1, |found| found.end());
                if let Some(found) = found {
                    return Some((start, &self.rules[found.pattern()][..]));
                }
            }
        })
    }
}
