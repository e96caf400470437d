//! How a loaded session stands to the others of its family.

use schema::Time;

use super::{Catalog, Session};

/// How far up a chain of parents is followed. Logs can claim a loop.
const DEEPEST: usize = 64;

/// One of the sessions whose messages make up a history.
pub struct HistoryPart<'a> {
    pub session: &'a Session,
    /// For a fork's parent: where the fork left it.
    pub fork_point: Option<ForkPoint>,
}

/// A fork shares its parent's messages that have a lower ordinal and no later time.
#[derive(Clone, Copy)]
pub struct ForkPoint {
    pub ordinal: i64,
    pub at: Time,
}

/// Orders sessions: parents before their forks, then by start, end and id.
pub type Age<'a> = (usize, Time, Time, &'a str);

/// The session, its parent, and so on, as far as `get` finds them by their ids.
pub(super) fn lineage<'a>(
    session: &'a Session,
    get: impl Fn(&str) -> Option<&'a Session>,
) -> impl Iterator<Item = &'a Session> {
    std::iter::successors(Some(session), move |session| get(session.parent.as_deref()?)).take(DEEPEST)
}

impl Catalog {
    /// The session and all that are related to it, however remotely.
    pub fn family(&self, session: &Session) -> Vec<&Session> {
        let index = self.index.borrow();
        index.by_family.get(&session.family).into_iter().flatten().map(|place| &self.loaded[*place]).collect()
    }

    /// The session, its parent, and so on, as far as they are in the archive.
    pub fn lineage<'a>(&'a self, session: &'a Session) -> impl Iterator<Item = &'a Session> {
        lineage(session, |id| self.get(id))
    }

    /// Orders a session before the forks that copied it.
    pub fn age<'a>(&self, session: &'a Session) -> Age<'a> {
        (self.lineage(session).count(), session.started_at, session.updated_at, &session.id)
    }

    /// The listed session under which this one's messages count: itself, or the one that delegated to it. `None` for
    /// an approval review, and for a subagent that has neither a parent in the archive nor tool calls of its own.
    pub fn root_session(&self, session: &Session) -> Option<&Session> {
        self.by_number(session.root?)
    }

    /// The subagents and reviews under a session, at any depth, oldest first.
    pub fn subagents(&self, session: &Session) -> Vec<&Session> {
        let mut found = self.family(session);
        found.retain(|child| {
            let mut delegated = self.lineage(child).take_while(|above| above.is_delegated());
            child.number != session.number && delegated.any(|above| above.parent.as_ref() == Some(&session.id))
        });
        found.sort_by_key(|child| (child.started_at, &child.id));
        found
    }

    /// The sessions whose messages make up this one, oldest first. They are several where a fork holds no copy of its
    /// history, and only points into its parent's.
    pub fn history<'a>(&'a self, session: &'a Session) -> Vec<HistoryPart<'a>> {
        let mut parts = vec![HistoryPart { session, fork_point: None }];
        for (fork, parent) in self.lineage(session).zip(self.lineage(session).skip(1)) {
            let Some(before) = fork.shares_before else { break };
            let ordinal = parts[0].fork_point.map_or(before, |later| before.min(later.ordinal));
            parts.insert(
                0,
                HistoryPart { session: parent, fork_point: Some(ForkPoint { ordinal, at: fork.started_at }) },
            );
        }
        parts
    }
}
