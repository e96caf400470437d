//! The lines at the top: goal, state, next action, tests, files and repository.

use schema::{Event, EventKind, Outcome, Status};

use super::line::plain;
use super::{LEAD, PATH, Writer};
use crate::base::text;
use crate::extract::facts::Score;
use crate::recall::context::budget::{ESSENTIAL, Line};
use crate::recall::context::{Context, Repository, caveats};
use crate::recall::events;

/// The length of a command, a branch or a subject, in characters.
const LABEL: usize = 70;

/// How many files, tests or commits are named in the short form of their line, and in the long one.
const FEW: usize = 3;
const MANY: usize = 6;

impl Writer<'_> {
    pub fn summary(&self) -> Vec<Line> {
        let Context { goal, tests, repository, .. } = self.context;
        let last_run = tests.iter().find(|run| run.detail.elsewhere.is_none()).or(tests.first());
        let lines = [
            goal.as_ref().map(|goal| self.goal(goal)),
            self.state().map(|state| self.lead("State", state, 3)),
            self.next_action().map(|next| Line { worth: ESSENTIAL - 1, ..self.line("- Next: ", next) }),
            last_run.map(|run| self.tests(run)),
            self.commits(),
            self.files(),
            repository.as_ref().map(repository_line),
            repository.as_ref().and_then(commits_line),
        ];
        lines.into_iter().flatten().collect()
    }

    /// Whether the lines at the top say it already.
    pub fn is_in_summary(&self, event: &Event) -> bool {
        let mut leads = self.context.goal.iter().chain(self.state()).chain(self.next_action());
        match event.kind {
            EventKind::Decision | EventKind::Discovery | EventKind::Checkpoint => {
                leads.any(|lead| lead.text.contains(&event.text))
            }
            kind => leads.any(|lead| (&lead.id, lead.kind) == (&event.id, kind)),
        }
    }

    /// A reply that later work overtook is not how things stand. That of a review opens with its first finding, which
    /// is listed with the others.
    fn state(&self) -> Option<&Event> {
        let Context { state, bugs, total_sessions, .. } = self.context;
        state.as_ref().filter(|state| {
            let is_overtaken = *total_sessions > 1 && state.detail.caveats.iter().any(|it| it == caveats::OVERTAKEN);
            let is_finding =
                bugs.len() > 1 && bugs.iter().any(|bug| bug.detail.guessed && state.text.starts_with(&bug.text));
            !is_overtaken && !is_finding
        })
    }

    fn next_action(&self) -> Option<&Event> {
        self.context.next_action.as_ref().filter(|_| self.context.next_is_due)
    }

    fn goal(&self, goal: &Event) -> Line {
        let mut goal = goal.clone();
        let reported = goal.detail.caveats.extract_if(.., |caveat| caveat == events::REPORTED_DONE).next();
        let status = reported.filter(|_| goal.status != Some(Status::Done)).or(goal.status.map(|it| it.to_string()));
        self.lead(&format!("Goal ({})", status.unwrap_or_default()), &goal, 0)
    }

    /// The line of the goal or the state, cut short where room is tight unless it holds a decision. Of the lines at the
    /// top, those with a higher `rank` are dropped first.
    fn lead(&self, name: &str, event: &Event, rank: Score) -> Line {
        let decides = self
            .context
            .decisions
            .iter()
            .chain(&self.context.changes)
            .any(|decision| event.text.contains(&decision.text));
        let form = |text: &str, longest| format!("- {name}: {} {}", plain(text, longest), self.tag(event, true));
        let is_whole = decides || event.text.len() <= LEAD;
        let short = if is_whole { form(&event.text, usize::MAX) } else { form(&with_short_links(&event.text), LEAD) };
        let mut forms = vec![short, form(&event.text, usize::MAX)];
        forms.dedup();
        Line { worth: ESSENTIAL - rank, forms }
    }

    fn tests(&self, run: &Event) -> Line {
        let outcome = match (run.detail.passed, run.detail.failed.unwrap_or(0)) {
            (Some(passed), 0) if run.detail.outcome == Some(Outcome::Pass) => format!("{passed} passed"),
            (Some(passed), failed @ 1..) => format!("{passed} passed, {failed} failed"),
            _ if run.detail.outcome == Some(Outcome::Fail) => "failed".to_owned(),
            _ => "passed".to_owned(),
        };
        let quoted = |text: &str| format!("`{}`", plain(text, LABEL).replace('`', "'"));
        let failing: Vec<_> = run.detail.failing.iter().take(FEW).map(|name| quoted(name)).collect();
        let command = quoted(&events::test_command(&run.text));
        let short = format!("- Tests: {outcome} in {command} {}", self.tag(run, false));
        let long = (!failing.is_empty()).then(|| format!("{short}; failing: {}", failing.join(", ")));
        Line { worth: ESSENTIAL - 2, forms: [short].into_iter().chain(long).collect() }
    }

    /// The line of the commits that were made for the goal.
    fn commits(&self) -> Option<Line> {
        let Context { goal, work, state, .. } = self.context;
        let work = work.iter().find(|work| goal.as_ref().is_some_and(|goal| goal.id == work.goal.id))?;
        let is_in_state = |it: &Event| {
            state.as_ref().zip(it.detail.commit.as_ref()).is_some_and(|(state, hash)| state.text.contains(hash))
        };
        if work.commits.iter().all(is_in_state) {
            return None;
        }
        Some(Line { worth: ESSENTIAL - 7, forms: vec![format!("- Committed for it: {}", subjects(&work.commits)?)] })
    }

    fn files(&self) -> Option<Line> {
        let Context { files, goal, .. } = self.context;
        let is_of_goal = |file: &Event| goal.as_ref().is_none_or(|goal| file.at >= goal.at);
        // Older files are named only if the last work changed none, or if they have a caveat.
        let has_own = files.iter().any(is_of_goal);
        let mut files: Vec<_> = files
            .iter()
            .filter(|it| !has_own || is_of_goal(it) || !it.detail.caveats.is_empty() || it.detail.elsewhere.is_some())
            .collect();
        files.sort_by_key(|file| file.detail.elsewhere.is_some());
        let name = |file: &&Event| {
            let remark = file.detail.caveats.first().or(file.detail.elsewhere.as_ref());
            plain(&file.text, PATH) + &remark.map(|remark| format!(" ({})", plain(remark, LABEL))).unwrap_or_default()
        };
        let form = |most| format!("- Files changed: {}", some_of(files.iter().map(name), most, files.len()));
        let mut forms = vec![form(FEW), form(MANY)];
        forms.dedup();
        (!files.is_empty()).then_some(Line { worth: ESSENTIAL - 6, forms })
    }
}

/// A long address would leave no room for the words around it.
fn with_short_links(text: &str) -> String {
    let shortened = |word: &str| if word.contains("://") { text::clip(word, LABEL) } else { word.to_owned() };
    text.split(' ').map(shortened).collect::<Vec<_>>().join(" ")
}

/// The last few commits, each subject once.
pub fn subjects(commits: &[Event]) -> Option<String> {
    let is_last =
        |(number, commit): &(usize, &Event)| commits[number + 1..].iter().all(|later| later.text != commit.text);
    let name = |(_, commit): (usize, &Event)| {
        let hash = commit.detail.commit.as_ref().map(|hash| format!("{} ", plain(hash, LABEL))).unwrap_or_default();
        format!("{hash}\"{}\"", plain(&commit.text, LABEL))
    };
    let names: Vec<_> = commits.iter().enumerate().filter(is_last).map(name).collect();
    (!names.is_empty()).then(|| names[names.len().saturating_sub(FEW)..].join(", "))
}

fn repository_line(now: &Repository) -> Line {
    let branch =
        now.branch.as_ref().map_or("no branch checked out".to_owned(), |it| format!("branch {}", plain(it, LABEL)));
    let changes = match now.total_uncommitted {
        _ if !now.knows_uncommitted => "`git status` was too slow to tell what is uncommitted".to_owned(),
        0 => "nothing uncommitted".to_owned(),
        total => format!("uncommitted: {}", some_of(now.uncommitted.iter().map(|path| plain(path, PATH)), FEW, total)),
    };
    Line { worth: ESSENTIAL - 4, forms: vec![format!("- Repository now: {branch}, {changes}")] }
}

fn commits_line(now: &Repository) -> Option<Line> {
    let total = now.total_commits_since;
    let form = |most| {
        let commits = now.commits_since.iter().zip(&now.subjects_since);
        let named = commits.map(|(hash, subject)| format!("{hash} \"{}\"", plain(subject, LABEL)));
        format!("- {} since the last work: {}", text::count(total, "commit"), some_of(named, most, total))
    };
    let mut forms = vec![form(FEW), form(MANY)];
    forms.dedup();
    (total > 0).then_some(Line { worth: ESSENTIAL - 5, forms })
}

/// The first `most` names and a count of the rest: `a, b and 3 more`.
fn some_of(names: impl Iterator<Item = String>, most: usize, total: usize) -> String {
    let names = names.take(most).collect::<Vec<_>>().join(", ");
    if total > most { format!("{names} and {} more", total - most) } else { names }
}
