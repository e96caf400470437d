//! An instruction that the person gives in several sessions is one rule.

use std::collections::{HashMap, HashSet};

use schema::{Author, EventKind};

use super::focus::Focus;
use crate::recall::events::{Item, Role, Terms};

/// For each of its words, how many earlier instructions one is compared with, so that the time stays linear.
const LATEST_WITH_WORD: usize = 16;

/// With fewer words, two instructions agree by chance.
const FEWEST_TERMS: usize = 2;

/// The words of a go-ahead, which are not what a rule that is added to it demands.
const GO_AHEAD: &str = "go going ahead keep continue start implement branch";

struct Instruction {
    terms: Terms,
    /// The index of the item that last gave it.
    latest: usize,
    sessions: HashSet<String>,
    /// In how many more sessions a rollup found it.
    earlier_times: u32,
}

impl Instruction {
    fn add(&mut self, index: usize, item: &Item) {
        // A rollup's count takes in all earlier sessions, those that were read too.
        if let Some(times) = item.times_given {
            (self.sessions, self.earlier_times) = (HashSet::new(), times - 1);
        }
        self.latest = index;
        self.sessions.insert(item.owner.clone().unwrap_or_default());
    }

    fn times(&self) -> u32 {
        self.earlier_times + self.sessions.len() as u32
    }
}

/// Keeps the latest of each repeated instruction, as a rule that says how often it was given.
pub fn merge(items: &mut Vec<Item>, focus: &Focus) {
    let go_ahead = Terms::of(GO_AHEAD);
    let (mut instructions, mut by_term) = (Vec::<Instruction>::new(), HashMap::<u64, Vec<usize>>::new());
    let mut is_repeated = vec![false; items.len()];
    for (index, item) in items.iter().enumerate().filter(|(_, item)| is_instruction(item, focus)) {
        let terms = Terms::of(&item.event.text);
        let lists = terms.iter().filter_map(|term| by_term.get(&term));
        let related = lists.flat_map(|list| list.iter().rev().take(LATEST_WITH_WORD).copied());
        let is_same = |other: &Instruction| {
            let in_passing = item.role == Role::InPassing && items[other.latest].role == Role::InPassing;
            other.terms.overlaps(&terms) || in_passing && other.terms.shares_a_phrase_with(&terms, &go_ahead)
        };
        let same = related.filter(|number| is_same(&instructions[*number])).max();
        if let Some(number) = same {
            is_repeated[instructions[number].latest] = true;
            instructions[number].add(index, item);
        } else if terms.len() >= FEWEST_TERMS {
            terms.iter().for_each(|term| by_term.entry(term).or_default().push(instructions.len()));
            let mut instruction = Instruction { terms, latest: index, sessions: HashSet::new(), earlier_times: 0 };
            instruction.add(index, item);
            instructions.push(instruction);
        }
    }
    for instruction in instructions.iter().filter(|it| it.times() > 1) {
        let event = &mut items[instruction.latest].event;
        (event.kind, event.detail.times) = (EventKind::Rule, Some(instruction.times()));
    }
    let mut is_repeated = is_repeated.into_iter();
    items.retain(|_| is_repeated.next() == Some(false));
}

fn is_instruction(item: &Item, focus: &Focus) -> bool {
    let is_choice =
        item.event.kind == EventKind::Rule || item.event.kind == EventKind::Decision && !focus.is_minor(item);
    is_choice && item.event.author == Author::Person && item.event.detail.guessed && item.role != Role::Note
}
