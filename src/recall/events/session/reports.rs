//! What a turn's request, edits and commit add to the report of what it changed.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::Source;
use super::turns::Turn;
use crate::extract::facts::{Asks, Evidence, Score};
use crate::extract::is_document;
use crate::extract::terms::Terms;
use crate::recall::events::item::{Item, Role};

/// Work on `MANY_FILES` or more is wide. If it also has `MANY_EDITS` or more, it is large.
const MANY_FILES: usize = 3;
const MANY_EDITS: usize = 8;

/// What a report gains or loses by the edits behind it. Where the log shows none, a shell command may have made them.
const LARGE: Score = 2;
const WIDE: Score = 1;
const ONE_EDIT: Score = -2;
const ONLY_DOCUMENTS: Score = -4;
const ONE_EDIT_OF_A_DOCUMENT: Score = -5;
const NO_EDIT: Score = -4;
const ONLY_TESTS: Score = -4;

/// To serve as a report's subject, a text needs a length in this range of bytes, and at least `FEWEST_TERMS` terms.
const SUBJECT: RangeInclusive<usize> = 16..=200;
const FEWEST_TERMS: usize = 3;

impl Source<'_> {
    /// What the turn's edits add to the score of its report.
    pub(super) fn extent(&self, turn: &Turn) -> Score {
        let folder = self.session.cwd.as_deref().unwrap_or_default().to_lowercase();
        let paths = turn.edits.iter().map(|edit| self.fact(*edit).text.to_lowercase());
        let files: HashSet<_> = paths.filter(|path| !is_scratch(path, &folder)).collect();
        match files.len() {
            0 if turn.plans => 0,
            0 => NO_EDIT,
            _ if files.iter().all(|path| is_test(path)) => ONLY_TESTS,
            _ if files.iter().all(|path| is_document(path)) => match turn.edits.len() {
                1 => ONE_EDIT_OF_A_DOCUMENT,
                _ => ONLY_DOCUMENTS,
            },
            MANY_FILES.. if turn.edits.len() >= MANY_EDITS => LARGE,
            MANY_FILES.. => WIDE,
            _ if turn.edits.len() == 1 => ONE_EDIT,
            _ => 0,
        }
    }

    /// Gives a report its request, and a subject if it needs one. A plan has its title.
    pub(super) fn introduce(&self, report: &mut Item, turn: &Turn) {
        let Some((prompt, asks)) = turn.prompt else { return };
        let (request, reported) = (self.fact(prompt), Terms::of(&report.event.text));
        let shared = Terms::of(&request.text).shared(&reported);
        let is_related = match asks {
            Asks::Task => shared > 0 || turn.commit.is_none(),
            Asks::Answer | Asks::Unclear | Asks::Undo => shared > 1,
            Asks::Fixes | Asks::Chore | Asks::Continuation | Asks::Nothing => false,
        };
        let is_telling = |text: &&String| SUBJECT.contains(&text.len()) && Terms::of(text).len() >= FEWEST_TERMS;
        // The last of several commits may be about something else.
        let commit = turn.commit.map(|commit| &self.fact(commit).text).filter(|it| Terms::of(it).shared(&reported) > 1);
        let plan = turn.facts.clone().map(|index| self.fact(index)).rfind(|fact| fact.evidence == Evidence::Plan);
        let subjects = [plan.map(|plan| &plan.text), is_related.then_some(&request.text), commit];
        let subject = subjects.into_iter().flatten().find(is_telling);
        let adds = |subject: &&String| report.role == Role::Report && !Terms::of(subject).is_mostly_within(&reported);
        report.event.detail.subject = subject.filter(adds).cloned();
        report.event.detail.request = Some(request.message.to_string());
    }
}

/// Whether a file is a temporary one or a tool's setting, outside the session's folder.
fn is_scratch(path: &str, folder: &str) -> bool {
    path.starts_with('/') && !path.starts_with(folder) && (path.starts_with("/tmp/") || path.contains("/."))
}

fn is_test(path: &str) -> bool {
    let words = path.rsplit(['/', '\\']).take(2).flat_map(|name| name.split(['.', '_', '-']));
    words.into_iter().any(|word| matches!(word, "test" | "tests" | "spec")) && !is_document(path)
}
