//! The open work that the agent's closing replies name. What the rest of the session overtook is left out.

use std::cmp::Reverse;

use schema::{Author, EventKind};

use super::turns::{self, Turn};
use super::{Found, Source};
use crate::extract::facts::{Asks, Form, LIKELY, Score, Statement};
use crate::extract::terms::Terms;
use crate::recall::events::item::Role;

/// What a statement gains in the session's last reply, in the answer to a request for a review and as a bug after a
/// failing run, and what it loses in an earlier reply and in mere talk.
const LAST_REPLY: Score = 1;
const REVIEW: Score = 1;
const TESTS_FAIL: Score = 3;
const EARLIER_REPLY: Score = 1;
const ONLY_TALK: Score = 1;

/// How many items one reply can leave open, apart from a review's findings.
const MOST_OF_A_REPLY: usize = 4;

/// How many later items each one is compared with, so that the time stays linear.
const MOST_COMPARED: usize = 32;

/// What came after the turn at hand.
#[derive(Default)]
struct Later {
    /// Prompts that ask for more than a commit, and prompts of any kind.
    requests: usize,
    prompts: usize,
    edits: bool,
    items: Vec<Terms>,
}

impl Source<'_> {
    pub(super) fn open_work(&self, turns: &[Turn]) -> Vec<Found> {
        let (mut found, mut later, last_edit) = (Vec::new(), Later::default(), turns::last_edit(turns));
        for turn in turns.iter().rev() {
            later.edits = last_edit >= Some(turn.facts.end);
            let statements = self.statements(turn.facts.clone(), Author::Agent).filter(|(_, it)| it.kind.is_work());
            let mut open: Vec<_> =
                statements.filter_map(|(index, it)| Some((index, still_open(it, turn, &later)?))).collect();
            open.sort_by_key(|(_, statement)| Reverse(statement.score));
            let (mut taken, mut has_next) = (0, later.prompts > 0);
            for (index, Statement { mut kind, mut score, form }) in open {
                let terms = Terms::of(&self.fact(index).text);
                if form != Form::Finding {
                    if later.items.iter().rev().take(MOST_COMPARED).any(|other| terms.is_on_subject_of(other)) {
                        continue;
                    }
                    score = if taken < MOST_OF_A_REPLY { score } else { score.min(LIKELY - 1) };
                    taken += 1;
                }
                // A session has one next action. Its other proposals are things to do.
                if kind == EventKind::NextAction && std::mem::replace(&mut has_next, true) {
                    kind = EventKind::Todo;
                }
                let role = match form {
                    Form::Finding => Role::Finding,
                    Form::AwaitsCommit => Role::AwaitsCommit,
                    Form::Offer => Role::Proposal,
                    _ => Role::Plain,
                };
                found.push(self.guess(index, kind, role, score));
                later.items.extend((score >= LIKELY).then_some(terms));
            }
            later.prompts += 1;
            later.requests += usize::from(!matches!(turn.asks(), Some(Asks::Chore | Asks::Nothing)));
        }
        found
    }
}

/// The statement with the score that its place gives it, unless what followed has settled it.
fn still_open(statement: Statement, turn: &Turn, later: &Later) -> Option<Statement> {
    let changed_files = !turn.edits.is_empty();
    let awaits_answer =
        matches!(statement.form, Form::Offer | Form::AwaitsCommit) || statement.kind == EventKind::Blocker;
    let place = match statement.form {
        // After edits, a list of findings tells what was fixed.
        Form::Finding if changed_files => return None,
        Form::Finding => REVIEW * Score::from(turn.asks() == Some(Asks::Answer)),
        _ if statement.kind == EventKind::Bug && turn.fails() && !later.edits => TESTS_FAIL,
        _ if later.prompts == 0 => LAST_REPLY,
        _ if awaits_answer => return None,
        Form::Deferred if changed_files && statement.kind != EventKind::NextAction => -EARLIER_REPLY,
        _ if later.edits || later.requests > 2 => return None,
        _ if later.requests == 0 => 0,
        _ => -EARLIER_REPLY,
    };
    let is_talk = !turn.works() && turn.commit.is_none() && later.prompts > 0 && statement.form != Form::Finding;
    Some(Statement { score: statement.score + place - ONLY_TALK * Score::from(is_talk), ..statement })
}
