//! A session's turns, each from a prompt to the next, and what was done in them. Places are indexes of facts.

use std::ops::Range;

use schema::Outcome;

use crate::extract::facts::{Asks, Evidence, Fact};
use crate::extract::is_plan_file;

#[derive(Default)]
pub struct Turn {
    pub facts: Range<usize>,
    /// `None` for what came before the first prompt.
    pub prompt: Option<(usize, Asks)>,
    /// Its changes to files other than plans.
    pub edits: Vec<usize>,
    /// Whether it wrote a plan or a todo list.
    pub plans: bool,
    /// The turn's last commit, last test run and last reply.
    pub commit: Option<usize>,
    pub tests: Option<(usize, Outcome)>,
    pub reply: Option<usize>,
    /// Whether it called any tool before its closing reply.
    pub worked: bool,
}

pub fn of(facts: &[(u32, Fact)]) -> Vec<Turn> {
    let (mut turns, mut turn) = (Vec::new(), Turn::default());
    for (index, (_, fact)) in facts.iter().enumerate() {
        match fact.evidence {
            Evidence::Prompt(asks) => {
                let next = Turn { facts: index..index, prompt: Some((index, asks)), ..Turn::default() };
                turns.extend(Some(std::mem::replace(&mut turn, next)).filter(|ended| !ended.facts.is_empty()));
            }
            Evidence::Reply { worked, .. } => (turn.reply, turn.worked) = (Some(index), worked),
            Evidence::FileChange if !is_plan_file(&fact.text) => turn.edits.push(index),
            Evidence::FileChange | Evidence::Plan | Evidence::Todo(_) => turn.plans = true,
            Evidence::Commit => turn.commit = Some(index),
            Evidence::TestResult => turn.tests = fact.detail.outcome.map(|outcome| (index, outcome)),
            _ => {}
        }
        turn.facts.end = index + 1;
    }
    turns.push(turn);
    turns
}

impl Turn {
    pub fn asks(&self) -> Option<Asks> {
        self.prompt.map(|(_, asks)| asks)
    }

    /// Whether it changed files, or prepared to. A review often keeps a todo list too.
    pub fn works(&self) -> bool {
        !self.edits.is_empty() || self.plans && self.asks() != Some(Asks::Answer)
    }

    pub fn fails(&self) -> bool {
        self.tests.is_some_and(|(_, outcome)| outcome == Outcome::Fail)
    }

    pub fn passing_run(&self) -> Option<usize> {
        self.tests.filter(|(_, outcome)| *outcome == Outcome::Pass).map(|(run, _)| run)
    }
}

/// The place of a session's last edit.
pub fn last_edit(turns: &[Turn]) -> Option<usize> {
    turns.iter().rev().find_map(|turn| turn.edits.last().copied())
}
