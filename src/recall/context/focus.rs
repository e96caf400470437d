//! Picks a context's lead, the session whose work it mainly describes, and tells how near to it each other one is.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use schema::EventKind;

use super::{Repository, within_project};
use crate::base::git::checkout_of;
use crate::extract::is_plan_file;
use crate::recall::events::{Item, Role};
use crate::store::catalog::{Catalog, Session};

pub struct Focus<'a> {
    /// The session being continued, else the latest on this branch and worktree that is not `minor`.
    pub lead: Option<&'a Session>,
    /// Whether the lead is the caller's own session, continued after a compaction or a resume.
    pub is_continued: bool,
    /// The sessions that are automated, only answered a question, or had one prompt and changed only files elsewhere.
    minor: HashSet<&'a str>,
    /// By session, how many later sessions there are that are not `minor`.
    later_sessions: HashMap<&'a str, usize>,
    /// By session, the name of its worktree if that is not the one looked at.
    worktrees: HashMap<String, String>,
    /// The branch that is checked out, and the branches that were merged into it.
    branch: Option<String>,
    merged: Vec<String>,
}

impl<'a> Focus<'a> {
    /// `sessions` are newest first.
    pub fn new(
        catalog: &Catalog,
        sessions: &[&'a Session],
        continued: Option<&'a Session>,
        items: &[Item],
        repository: Option<&Repository>,
    ) -> Self {
        let owners = |wanted: fn(&Item) -> bool| -> HashSet<_> {
            items.iter().filter(|item| wanted(item)).filter_map(|item| item.owner.as_deref()).collect()
        };
        let working = owners(|item| match item.event.kind {
            EventKind::FileChange | EventKind::Commit => true,
            kind => item.is_recorded() || kind == EventKind::Goal && item.role != Role::Question,
        });
        // A review changes nothing, but what it found is where the work stands.
        let asking = &owners(|item| item.role == Role::Question) - &owners(|item| item.role == Role::Finding);
        let (mut inside, mut outside) = (owners(|item| item.event.kind == EventKind::Commit), HashSet::new());
        for edit in items.iter().filter(|item| item.event.kind == EventKind::FileChange) {
            let Some(session) = edit.owner.as_deref().filter(|id| !inside.contains(id)).and_then(|id| catalog.get(id))
            else {
                continue;
            };
            let is_inside = is_plan_file(&edit.event.text) || within_project(&edit.event.text, session).is_some();
            if is_inside { &mut inside } else { &mut outside }.extend(edit.owner.as_deref());
        }
        let (mut minor, mut later_sessions, mut count) = (HashSet::new(), HashMap::new(), 0);
        for session in sessions {
            let id = session.id.as_str();
            later_sessions.insert(id, count);
            let is_off_project = session.prompts == 1 && outside.contains(id) && !inside.contains(id);
            if session.automated
                || is_off_project
                || !working.contains(id) && (asking.contains(id) || session.calls == 0)
            {
                minor.insert(id);
            } else {
                count += 1;
            }
        }
        let mut focus = Self {
            lead: None,
            is_continued: continued.is_some(),
            minor,
            later_sessions,
            worktrees: repository.map(|now| other_worktrees(catalog, owners(|_| true), now)).unwrap_or_default(),
            branch: repository.and_then(|now| now.branch.clone()),
            merged: repository.map(|now| now.merged_branches.clone()).unwrap_or_default(),
        };
        let merit = |session: &&&Session| {
            let is_here = focus.place(Some(&session.id), session.branch.as_deref()).is_none();
            (!session.automated, !focus.minor.contains(&*session.id), is_here)
        };
        focus.lead = continued.or(sessions.iter().rev().max_by_key(merit).copied());
        focus
    }

    pub fn is_lead(&self, item: &Item) -> bool {
        self.lead.is_some_and(|lead| item.owner.as_ref() == Some(&lead.id))
    }

    pub fn is_minor(&self, item: &Item) -> bool {
        !self.is_lead(item) && item.owner.as_deref().is_some_and(|owner| self.minor.contains(owner))
    }

    pub fn sessions_since(&self, item: &Item) -> usize {
        let later = item.owner.as_deref().and_then(|owner| self.later_sessions.get(owner));
        later.copied().filter(|_| !self.is_lead(item)).unwrap_or(0)
    }

    /// Whether the lead worked on another branch than the item is of.
    pub fn has_left_branch_of(&self, item: &Item) -> bool {
        self.lead.and_then(|lead| lead.branch.as_ref()).zip(item.branch.as_ref()).is_some_and(|(lead, own)| lead != own)
    }

    pub fn is_here(&self, item: &Item) -> bool {
        self.elsewhere(item).is_none()
    }

    /// The other branch or worktree that the item is about.
    pub fn elsewhere(&self, item: &Item) -> Option<String> {
        self.place(item.owner.as_deref(), item.branch.as_deref()).filter(|_| !(self.is_continued && self.is_lead(item)))
    }

    fn place(&self, session: Option<&str>, branch: Option<&str>) -> Option<String> {
        if branch.is_some_and(|branch| self.merged.iter().any(|merged| merged == branch)) {
            return None;
        }
        let other_branch = branch.filter(|branch| self.branch.as_ref().is_some_and(|current| current != branch));
        match (session.and_then(|session| self.worktrees.get(session)), other_branch) {
            (Some(worktree), Some(branch)) => Some(format!("in worktree {worktree} on {branch}")),
            (Some(worktree), None) => Some(format!("in worktree {worktree}")),
            (None, branch) => branch.map(|branch| format!("on branch {branch}")),
        }
    }
}

fn other_worktrees(catalog: &Catalog, sessions: HashSet<&str>, here: &Repository) -> HashMap<String, String> {
    let mut by_folder = HashMap::new();
    let mut worktree = |session: &Session| {
        let cwd = session.cwd.clone()?;
        let checkout = by_folder.entry(cwd).or_insert_with_key(|cwd| checkout_of(Path::new(cwd)));
        let name = checkout.as_ref().filter(|checkout| **checkout != here.checkout)?.file_name()?;
        Some((session.id.clone(), name.to_string_lossy().into_owned()))
    };
    sessions.into_iter().filter_map(|id| worktree(catalog.get(id)?)).collect()
}
