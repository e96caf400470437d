//! How a session went: its turns, and where its last edit, commit and test run are. Places are indexes of facts.

use std::collections::HashSet;

use schema::Outcome;

use crate::extract::facts::{Asks, Evidence, Fact};

#[derive(Default)]
pub struct Course {
    pub turns: usize,
    /// For each fact, the number of its turn.
    pub turn_of: Vec<usize>,
    /// What each prompt asks for.
    asks: Vec<Asks>,
    pub turns_with_edits: HashSet<usize>,
    /// The positions of the messages that end a turn, of the last of them, and of the calls that edit a file.
    pub endings: HashSet<u32>,
    pub last_ending: Option<u32>,
    pub edits: HashSet<u32>,
    pub last_edit: Option<usize>,
    pub last_commit: Option<usize>,
    /// The last test run, if it failed.
    pub failing_run: Option<usize>,
    /// The last prompt, if its turn did not end.
    pub unanswered: Option<usize>,
    /// The reply that best says where the session stands: the last that followed any work.
    pub state: Option<usize>,
}

impl Course {
    pub fn of(facts: &[(u32, Fact)]) -> Self {
        let (mut course, mut any_worked) = (Self::default(), false);
        for (index, (position, fact)) in facts.iter().enumerate() {
            match fact.evidence {
                Evidence::Prompt(asks) => {
                    course.asks.push(asks);
                    (course.turns, course.unanswered) = (course.turns + 1, Some(index));
                }
                Evidence::Reply { worked, .. } => {
                    course.endings.insert(*position);
                    (course.last_ending, course.unanswered) = (Some(*position), None);
                    any_worked |= worked;
                    course.state = if worked || !any_worked { Some(index) } else { course.state };
                }
                Evidence::FileChange => {
                    course.turns_with_edits.insert(course.turns);
                    course.edits.insert(*position);
                    course.last_edit = Some(index);
                }
                Evidence::Commit => course.last_commit = Some(index),
                Evidence::TestResult => {
                    course.failing_run = (fact.detail.outcome == Some(Outcome::Fail)).then_some(index)
                }
                _ => {}
            }
            course.turn_of.push(course.turns);
        }
        course
    }

    /// Turn 0 is whatever came before the first prompt.
    pub fn asks_in(&self, turn: usize) -> Option<Asks> {
        Some(self.asks[turn.checked_sub(1)?])
    }

    /// The later prompts that ask for more than a commit.
    pub fn requests_after(&self, turn: usize) -> impl Iterator<Item = &Asks> {
        self.asks[turn..].iter().filter(|asks| !matches!(asks, Asks::Chore | Asks::Nothing))
    }
}
