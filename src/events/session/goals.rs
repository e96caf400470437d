//! Which of a session's prompts state its goals.

use schema::EventKind;

use super::Source;
use crate::events::item::{Role, What};
use crate::extract::facts::{Asks, Evidence};

/// A shorter request, in bytes, seldom makes sense without what came before it.
const SELF_CONTAINED: usize = 40;

struct Turn {
    prompt: usize,
    asks: Asks,
    /// Whether it changed a file, or made a plan or a todo list.
    works: bool,
    commits: bool,
}

impl Source<'_> {
    /// The goal is the first request that leads to work. After a commit, the next request for a change is a new one.
    /// A session that only talks has its first question for a goal.
    pub(super) fn goals(&self) -> Vec<(usize, What)> {
        let turns = self.turns();
        let any_works = turns.iter().any(|turn| turn.works);
        let (mut found, mut is_committed, mut question) = (Vec::new(), false, None);
        for turn in &turns {
            let text = &self.facts[turn.prompt].1.text;
            let stands_alone = text.len() >= SELF_CONTAINED;
            let is_task = turn.asks == Asks::Task;
            if !found.is_empty() {
                if is_committed && is_task && turn.works && stands_alone {
                    found.push(self.step(turn.prompt, EventKind::Goal, Role::Plain));
                    is_committed = false;
                }
            } else if turn.asks == Asks::Continuation && question.is_none() {
                found.push((turn.prompt, What::Resumed { text: text.clone(), branch: self.session.branch.clone() }));
            } else if turn.works || is_task && question.is_none() || turn.asks == Asks::Unclear && any_works {
                // "Fix them" means nothing without the question that came before it.
                let stated = question.filter(|_| !(is_task && stands_alone)).unwrap_or(turn.prompt);
                found.push(self.step(stated, EventKind::Goal, Role::Plain));
            } else if turn.asks != Asks::Nothing {
                question.get_or_insert(turn.prompt);
            }
            is_committed |= turn.commits && !found.is_empty();
        }
        if found.is_empty() {
            found.extend(question.map(|prompt| self.step(prompt, EventKind::Goal, Role::Question)));
        }
        found
    }

    fn turns(&self) -> Vec<Turn> {
        let mut turns = Vec::<Turn>::new();
        for (index, evidence) in self.evidence() {
            match (evidence, turns.last_mut()) {
                (Evidence::Prompt(_), _) if self.facts[index].1.text.is_empty() => {}
                (Evidence::Prompt(asks), _) => {
                    turns.push(Turn { prompt: index, asks: *asks, works: false, commits: false })
                }
                (Evidence::FileChange | Evidence::Todo(_) | Evidence::Plan, Some(turn)) => turn.works = true,
                (Evidence::Commit, Some(turn)) => turn.commits = true,
                _ => {}
            }
        }
        turns
    }
}
