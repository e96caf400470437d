//! Which items matter most: those of the latest real work on this branch, and of any age those that are sure.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use schema::{Author, EventKind, Status, Time};

use super::repository::{Repository, checkout_of};
use crate::archive::catalog::{Catalog, Session};
use crate::events::{Item, Role};
use crate::extract::facts::Score;

/// What is taken from an item's score: for each doubling of the sessions since, for each week up to a limit, and so on.
const PER_DOUBLING: f32 = 9.0;
const PER_WEEK: Score = 2;
const MOST_WEEKS: i64 = 8;
const ELSEWHERE: Score = 15;
const ASIDE: Score = 15;
const NOTE: Score = 4;
const OLD_PROPOSAL: Score = 20;
const OLD_ROUTINE: Score = 40;
const IN_FILE: Score = 35;

/// What is added to it.
const BY_PERSON: Score = 5;
const BLOCKS: Score = 10;

/// Prose is never surer than this, and a past goal is worth this much.
const SUREST_PROSE: Score = 25;
const PAST_GOAL: Score = 5;

/// After more working sessions than these, a todo list no longer says what comes next.
const RECENT: usize = 2;

const WEEK: i64 = 7 * 24 * 60 * 60 * 1000;

/// The steps of a todo list that begin so belong to their session, and are often just left unticked.
const ROUTINE: &str = "run rerun verify validate check review inspect read monitor wait commit push report summarize";

/// How an event is to be shown.
pub struct Standing {
    pub worth: Score,
    pub gist: String,
    /// The other branch or worktree that it is about.
    pub elsewhere: Option<String>,
    /// What has happened since, which it cannot know.
    pub caveat: Option<&'static str>,
}

pub struct Ranking {
    /// The latest session here that did more than answer a question.
    lead: Option<String>,
    /// The sessions that only answered one.
    minor: HashSet<String>,
    /// By session, how many that count came after it.
    later_sessions: HashMap<String, usize>,
    /// By session, the name of its worktree if that is not the one looked at.
    worktrees: HashMap<String, String>,
    branch: Option<String>,
    newest: Time,
    last_edit: Option<Time>,
    /// By session, when it last changed a file or committed.
    last_work: HashMap<String, Time>,
    /// By the name of a file, when it was last changed.
    edited: HashMap<String, Time>,
}

impl Ranking {
    pub fn new(catalog: &Catalog, sessions: &[&Session], items: &[Item], repository: Option<&Repository>) -> Self {
        let owners = |wanted: fn(&Item) -> bool| {
            items.iter().filter(move |item| wanted(item)).filter_map(|item| item.owner.as_deref())
        };
        let working: HashSet<_> = owners(|item| {
            item.is_recorded()
                || item.event.kind == EventKind::FileChange
                || item.event.kind == EventKind::Goal && item.role != Role::Question
        })
        .collect();
        let asking: HashSet<_> = owners(|item| item.role == Role::Question).collect();
        let (mut minor, mut later_sessions, mut count) = (HashSet::new(), HashMap::new(), 0);
        for session in sessions {
            later_sessions.insert(session.id.clone(), count);
            if !working.contains(&*session.id) && (asking.contains(&*session.id) || session.calls == 0) {
                minor.insert(session.id.clone());
            } else {
                count += 1;
            }
        }
        let mut ranking = Self {
            lead: None,
            minor,
            later_sessions,
            worktrees: repository.map(|now| other_worktrees(catalog, owners(|_| true), now)).unwrap_or_default(),
            branch: repository.and_then(|now| now.branch.clone()),
            newest: sessions.first().map(|session| session.updated_at).unwrap_or_default(),
            last_edit: None,
            last_work: HashMap::new(),
            edited: HashMap::new(),
        };
        for Item { event, owner, .. } in items {
            if event.kind == EventKind::FileChange {
                ranking.edited.extend(event.text.rsplit(['/', '\\']).next().map(|name| (name.to_owned(), event.at)));
            }
            if matches!(event.kind, EventKind::FileChange | EventKind::Commit) {
                ranking.last_work.extend(owner.clone().map(|owner| (owner, event.at)));
            }
        }
        let is_here = |session: &Session| ranking.place(Some(&session.id), session.branch.as_deref()).is_none();
        let lead = sessions.iter().rev().max_by_key(|session| (!ranking.minor.contains(&session.id), is_here(session)));
        ranking.lead = lead.map(|session| session.id.clone());
        ranking.last_edit = items
            .iter()
            .rfind(|item| item.event.kind == EventKind::FileChange && ranking.is_here(item))
            .map(|edit| edit.event.at);
        ranking
    }

    pub fn is_lead(&self, item: &Item) -> bool {
        item.owner.is_some() && item.owner == self.lead
    }

    pub fn is_here(&self, item: &Item) -> bool {
        self.place(item.owner.as_deref(), item.branch.as_deref()).is_none()
    }

    /// Whether a newcomer should start on it, which does not hold for what an earlier session's prose left open.
    pub fn is_pressing(&self, item: &Item) -> bool {
        let is_recent = self.sessions_since(item) <= RECENT;
        self.is_lead(item) || item.is_recorded() || item.role == Role::Listed && is_recent && !is_routine(item)
    }

    fn sessions_since(&self, item: &Item) -> usize {
        item.owner.as_ref().and_then(|owner| self.later_sessions.get(owner)).copied().unwrap_or(0)
    }

    pub fn minor_sessions(&self) -> &HashSet<String> {
        &self.minor
    }

    fn is_minor(&self, item: &Item) -> bool {
        item.owner.as_ref().is_some_and(|owner| self.minor.contains(owner))
    }

    fn place(&self, session: Option<&str>, branch: Option<&str>) -> Option<String> {
        let other_branch = branch.filter(|branch| self.branch.as_ref().is_some_and(|current| current != branch));
        match (session.and_then(|session| self.worktrees.get(session)), other_branch) {
            (Some(worktree), Some(branch)) => Some(format!("in worktree {worktree} on {branch}")),
            (Some(worktree), None) => Some(format!("in worktree {worktree}")),
            (None, branch) => branch.map(|branch| format!("on branch {branch}")),
        }
    }

    /// The last of the items that are best placed to speak for the project.
    fn foremost<'a>(&self, items: impl Iterator<Item = &'a Item>) -> Option<&'a Item> {
        items.max_by_key(|item| (item.event.detail.source.is_none(), !self.is_minor(item), self.is_here(item)))
    }

    pub fn goal<'a>(&self, items: &'a [Item]) -> Option<&'a Item> {
        let is_goal =
            |item: &&Item| item.event.kind == EventKind::Goal && item.event.status != Some(Status::Superseded);
        self.foremost(items.iter().filter(is_goal))
    }

    /// A checkpoint replaces the closing words of its session, unless the session changed files after it.
    pub fn state<'a>(&self, items: &'a [Item]) -> Option<&'a Item> {
        let states = || items.iter().filter(|item| item.event.kind == EventKind::Checkpoint);
        let latest = self.foremost(states())?;
        let recorded = states().rfind(|item| item.is_recorded() && item.owner == latest.owner);
        recorded.filter(|recorded| self.last_edit <= Some(recorded.event.at)).or(Some(latest))
    }

    /// What the latest work proposed, else the first thing on its list, else the best that anything earlier left.
    pub fn next_action<'a>(&self, items: &'a [Item]) -> Option<&'a Item> {
        let open = || items.iter().filter(|item| matches!(item.event.kind, EventKind::NextAction | EventKind::Todo));
        let lead_start = items.iter().find(|item| self.is_lead(item)).map(|item| item.event.at);
        let is_current = |item: &&Item| {
            self.is_lead(item)
                || item.is_recorded()
                    && item.event.detail.source.is_none()
                    && self.is_here(item)
                    && Some(item.event.at) >= lead_start
        };
        let proposed = open().filter(is_current).filter(|item| item.event.kind == EventKind::NextAction);
        let listed = || open().filter(is_current).find(|item| item.role == Role::Listed || item.is_recorded());
        let best = || open().rev().max_by_key(|item| (self.is_lead(item), self.is_here(item), self.worth(item)));
        proposed.max_by_key(|item| item.is_recorded()).or_else(listed).or_else(best)
    }

    /// The latest run of each command, newest first.
    pub fn tests<'a>(&self, items: &'a [Item]) -> impl Iterator<Item = &'a Item> {
        let mut commands = HashSet::new();
        let runs = items.iter().rev().filter(|item| item.event.kind == EventKind::TestResult);
        runs.filter(move |run| commands.insert((&run.event.text, &run.branch)))
    }

    /// At most `most` of the items, newest first.
    pub fn best<'a>(&self, items: impl Iterator<Item = &'a Item>, most: usize) -> Vec<&'a Item> {
        let mut best: Vec<_> = items.enumerate().collect();
        best.sort_by_cached_key(|(order, item)| Reverse((self.worth(item), *order)));
        best.truncate(most);
        best.sort_by_key(|(order, _)| Reverse(*order));
        best.into_iter().map(|(_, item)| item).collect()
    }

    pub fn worth(&self, item: &Item) -> Score {
        let event = &item.event;
        let is_sure = item.is_recorded() || item.role == Role::Listed || event.kind == EventKind::Rule;
        let score = match event.kind {
            EventKind::Goal if !is_sure => PAST_GOAL,
            _ if is_sure => item.score,
            _ => item.score.min(SUREST_PROSE),
        };
        let weeks = ((self.newest.millis() - event.at.millis()) / WEEK).clamp(0, MOST_WEEKS) as Score;
        let age = (PER_DOUBLING * (1.0 + self.sessions_since(item) as f32).log2()) as Score + PER_WEEK * weeks;
        let is_past = !self.is_lead(item) && !item.is_recorded();
        let changes = [
            (event.kind != EventKind::Rule, -age),
            (event.kind != EventKind::Rule && !self.is_here(item), -ELSEWHERE),
            (item.role == Role::Note, -NOTE),
            (is_past && self.is_minor(item) && !matches!(event.kind, EventKind::Rule | EventKind::Bug), -ASIDE),
            (is_past && matches!(item.role, Role::Proposal | Role::AwaitsCommit), -OLD_PROPOSAL),
            (is_past && is_routine(item), -OLD_ROUTINE),
            (event.detail.source.is_some(), -IN_FILE),
            (event.author == Author::Person && event.kind != EventKind::Goal, BY_PERSON),
            (event.kind == EventKind::Blocker, BLOCKS),
        ];
        score + changes.iter().filter(|(applies, _)| *applies).map(|(_, change)| change).sum::<Score>()
    }

    pub fn standing(&self, item: &Item, repository: Option<&Repository>) -> Standing {
        let names_gone_file = repository.is_some_and(|now| now.gone.iter().any(|file| item.event.text.contains(file)));
        let caveat = match item.event.kind {
            EventKind::TestResult => (self.last_edit > Some(item.event.at)).then_some("files changed since"),
            EventKind::FileChange => names_gone_file.then_some("gone"),
            _ if names_gone_file => Some("names a file that is gone"),
            EventKind::Checkpoint if !item.is_recorded() => {
                let last_work = item.owner.as_ref().and_then(|owner| self.last_work.get(owner));
                (last_work > Some(&item.event.at)).then_some("work went on after this")
            }
            EventKind::Bug => {
                let mut words = item.event.text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
                let is_edited = |word: &str| self.edited.get(word.trim_end_matches('.')) > Some(&item.event.at);
                words.any(is_edited).then_some("its file changed since")
            }
            _ => None,
        };
        let elsewhere =
            self.place(item.owner.as_deref(), item.branch.as_deref()).filter(|_| item.event.kind != EventKind::Rule);
        Standing { worth: self.worth(item), gist: item.gist().to_owned(), elsewhere, caveat }
    }
}

fn is_routine(item: &Item) -> bool {
    let first = item.event.text.split([' ', ',']).next().unwrap_or_default();
    item.role == Role::Listed && ROUTINE.split(' ').any(|verb| verb.eq_ignore_ascii_case(first))
}

fn other_worktrees<'a>(
    catalog: &Catalog,
    sessions: impl Iterator<Item = &'a str>,
    here: &Repository,
) -> HashMap<String, String> {
    let mut by_folder = HashMap::new();
    let mut worktree = |session: &Session| {
        let cwd = session.cwd.clone()?;
        let checkout = by_folder.entry(cwd).or_insert_with_key(|cwd| checkout_of(Path::new(cwd)));
        let name = checkout.as_ref().filter(|checkout| **checkout != here.checkout)?.file_name()?;
        Some((session.id.clone(), name.to_string_lossy().into_owned()))
    };
    sessions.collect::<HashSet<_>>().into_iter().filter_map(|id| worktree(catalog.get(id)?)).collect()
}
