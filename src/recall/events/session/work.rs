//! Cuts a session into pieces of work. Each has a request, which is its goal, and a reply that tells how it ended.

use std::collections::HashSet;

use schema::EventKind;

use super::turns::Turn;
use super::{Found, Source};
use crate::extract::facts::{Asks, Evidence};
use crate::extract::terms::Terms;
use crate::recall::events::item::{Role, StepKind};

/// A shorter request, in bytes, seldom makes sense without what came before it.
const SELF_CONTAINED: usize = 40;

/// The most `Terms` in a prompt that is only a go-ahead, such as "do it".
const GO_AHEAD: usize = 4;

/// The piece of work at hand.
#[derive(Default)]
struct Piece<'a> {
    has_goal: bool,
    is_committed: bool,
    files: HashSet<&'a str>,
    /// The prompt that began the talk since the last work, which may be what the next work is about.
    question: Option<usize>,
    /// Whether no reply has come since `question`. Prompts typed meanwhile only add to it.
    is_unanswered: bool,
    /// The last reply that followed any tool call, else the last reply. The flag is true for the former.
    ending: Option<(bool, usize)>,
    /// The last reply that followed an edit.
    result: Option<usize>,
}

impl Source<'_> {
    pub(super) fn work(&self, turns: &[Turn]) -> Vec<Found> {
        let any_works = turns.iter().any(Turn::works);
        let (mut found, mut piece) = (Vec::new(), Piece::default());
        for turn in turns {
            if let Some((prompt, asks)) = turn.prompt.filter(|(prompt, _)| !self.fact(*prompt).text.is_empty()) {
                let is_first_request = matches!(asks, Asks::Task | Asks::Fixes) && piece.question.is_none();
                let begins = match piece.has_goal {
                    true => self.is_new_work(turn, &piece),
                    false => turn.works() || !any_works && is_first_request,
                };
                if !piece.has_goal && asks == Asks::Continuation && piece.question.is_none() {
                    let (text, branch) = (self.fact(prompt).text.clone(), self.session.branch.clone());
                    found.push((prompt, StepKind::Resumed { text, branch }));
                    piece.has_goal = true;
                } else if begins {
                    found.extend(piece.result.map(|reply| self.step(reply, EventKind::Checkpoint, Role::Plain)));
                    // "Fix them" means nothing without the question that came before it.
                    let request =
                        piece.question.filter(|_| piece.is_unanswered || !self.stands_alone(turn)).unwrap_or(prompt);
                    found.push(self.step(request, EventKind::Goal, Role::Plain));
                    piece = Piece { has_goal: true, ..Piece::default() };
                } else if turn.works() {
                    piece.question = None;
                } else if !matches!(asks, Asks::Nothing | Asks::Chore) || !piece.has_goal && !any_works {
                    let is_long = |prompt: usize| self.fact(prompt).text.len() >= SELF_CONTAINED;
                    let is_better = |earlier| {
                        is_long(prompt) && (!is_long(earlier) || self.stands_alone(turn) && !piece.is_unanswered)
                    };
                    if asks != Asks::Nothing && piece.question.is_none_or(is_better) {
                        (piece.question, piece.is_unanswered) = (Some(prompt), is_long(prompt) || asks == Asks::Task);
                    }
                }
            }
            piece.files.extend(turn.edits.iter().map(|edit| self.fact(*edit).text.as_str()));
            piece.is_committed = turn.commit.is_some() || piece.is_committed && turn.edits.is_empty();
            piece.is_unanswered &= turn.reply.is_none();
            piece.result = turn.reply.filter(|_| !turn.edits.is_empty()).or(piece.result);
            piece.ending = piece.ending.max(turn.reply.map(|reply| (turn.worked, reply)));
        }
        // A session that only talks has its first question for a goal.
        let question = piece.question.filter(|_| !piece.has_goal);
        found.extend(question.map(|prompt| self.step(prompt, EventKind::Goal, Role::Question)));
        found.extend(piece.ending.map(|(_, reply)| self.step(reply, EventKind::Checkpoint, Role::Plain)));
        found.extend(self.fixes(turns));
        found.extend(self.abandoned_list(turns));
        found
    }

    fn stands_alone(&self, turn: &Turn) -> bool {
        turn.prompt.is_some_and(|(prompt, asks)| {
            let text = &self.fact(prompt).text;
            let agrees = ["yes", "yeah", "yep"].iter().any(|word| text.to_lowercase().starts_with(word));
            matches!(asks, Asks::Task | Asks::Undo | Asks::Unclear) && text.len() >= SELF_CONTAINED && !agrees
        })
    }

    /// Whether a turn's prompt says little more than "do it".
    pub(super) fn is_go_ahead(&self, turn: &Turn) -> bool {
        turn.prompt
            .is_some_and(|(prompt, asks)| asks != Asks::Answer && Terms::of(&self.fact(prompt).text).len() <= GO_AHEAD)
    }

    /// A request is new work once the last was committed, or where it changes none of the same files. Otherwise it
    /// corrects or extends the work at hand.
    fn is_new_work(&self, turn: &Turn, piece: &Piece) -> bool {
        let has_request = turn.asks() == Some(Asks::Task) && self.stands_alone(turn)
            || piece.question.is_some_and(|question| self.fact(question).text.len() >= SELF_CONTAINED);
        let is_elsewhere = !piece.files.is_empty()
            && !turn.edits.is_empty()
            && turn.edits.iter().all(|edit| !piece.files.contains(self.fact(*edit).text.as_str()));
        turn.works() && has_request && (piece.is_committed || is_elsewhere && piece.ending.is_some())
    }

    /// Each request whose edits were then committed, or passed the tests.
    fn fixes(&self, turns: &[Turn]) -> Vec<Found> {
        let (mut found, mut unconfirmed) = (Vec::new(), Vec::new());
        for turn in turns {
            unconfirmed
                .extend(turn.prompt.filter(|_| !turn.edits.is_empty()).map(|prompt| (prompt, self.is_go_ahead(turn))));
            let proof = turn.commit.max(turn.passing_run()).filter(|proof| turn.edits.first() < Some(proof));
            let Some(proof) = proof else { continue };
            for ((prompt, asks), is_go_ahead) in unconfirmed.drain(..) {
                let request = self.fact(prompt).text.clone();
                let is_committed = Some(proof) == turn.commit;
                found.push((
                    proof,
                    StepKind::Fixed { request, names_findings: asks == Asks::Fixes, is_go_ahead, is_committed },
                ));
            }
        }
        found
    }

    /// Agents often stop ticking their list. It is abandoned once later edits are committed, or pass the tests in a
    /// later turn, and that turn ends without the list being touched.
    fn abandoned_list(&self, turns: &[Turn]) -> Option<Found> {
        let (list, _) = self.evidence().rfind(|(_, evidence)| matches!(evidence, Evidence::Todo(_)))?;
        let edit = turns.iter().flat_map(|turn| &turn.edits).find(|edit| **edit > list).copied()?;
        let passing_run = |turn: &Turn| turn.passing_run().filter(|_| turn.facts.start > list);
        let is_green = |turn: &&Turn| turn.tests.is_none() || turn.passing_run().is_some();
        let confirmed = turns.iter().filter(is_green).filter(|turn| turn.commit.max(passing_run(turn)) > Some(edit));
        confirmed.filter_map(|turn| turn.reply).next().map(|reply| (reply, StepKind::ListAbandoned))
    }
}
