//! An event with what is known of it besides, and the steps that a project's history is made of.

use std::ops::Range;

use schema::{Detail, Event, EventKind, Origin, Status, Time, TodoState};

use crate::archive::catalog::Session;
use crate::extract::facts::{Fact, Score};
use crate::ids;
use crate::recorded::{Recorded, Verdict};

/// The score of what rests on structure, or was recorded, and not on a reading of prose.
pub const SURE: Score = 40;

/// How many digits of a derived event's id are those of its message's.
pub const SHARED_WITH_MESSAGE: usize = 4;

#[derive(Clone)]
pub struct Item {
    pub event: Event,
    /// The part of the text that says the most.
    pub gist: Range<usize>,
    pub score: Score,
    pub role: Role,
    /// The id of the listed session that it counts for.
    pub owner: Option<String>,
    pub branch: Option<String>,
    /// The position of its message, if it is derived.
    pub position: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    /// An item of the agent's todo list.
    Listed,
    /// A goal that an answer fulfils.
    Question,
    /// An offer, a plan or a step that was about to be taken, which loses its point once other work follows.
    Proposal,
    /// Work that a commit settles.
    AwaitsCommit,
    /// A sentence that was not chosen as an event, and may still fill a context.
    Note,
}

impl Item {
    pub fn derived(kind: EventKind, position: u32, fact: &Fact, session: &Session, owner: &Session) -> Self {
        let message = ids::hex(fact.message);
        let event = Event {
            id: derived_id(&message, kind, &fact.text),
            kind,
            text: fact.text.clone(),
            status: first_status(kind),
            cause: None,
            origin: Origin::Derived,
            author: fact.author,
            tool: Some(session.tool.clone()),
            session: Some(session.id.clone()),
            message: Some(message),
            at: fact.at,
            detail: Detail {
                path: (kind == EventKind::FileChange).then(|| fact.text.clone()),
                needs_person: fact.detail.needs_person && kind == EventKind::Blocker,
                ..fact.detail.clone()
            },
        };
        Self { position, owner: Some(owner.id.clone()), branch: owner.branch.clone(), ..Self::of(event) }
    }

    pub fn recorded(recorded: Recorded, owner: Option<String>) -> Self {
        let event = Event { status: first_status(recorded.event.kind), ..recorded.event };
        Self { owner, branch: recorded.branch, ..Self::of(event) }
    }

    pub fn of(event: Event) -> Self {
        Self {
            gist: 0..event.text.len(),
            event,
            score: SURE,
            role: Role::Plain,
            owner: None,
            branch: None,
            position: 0,
        }
    }

    pub fn gist(&self) -> &str {
        self.event.text.get(self.gist.clone()).unwrap_or(&self.event.text)
    }

    /// Whether it has been neither finished nor replaced.
    pub fn stands(&self) -> bool {
        !matches!(self.event.status, Some(Status::Done | Status::Superseded))
    }

    pub fn is_recorded(&self) -> bool {
        self.event.origin == Origin::Recorded
    }
}

/// Open work keeps its id when it turns out to be the next action, or no longer is.
pub fn derived_id(message: &str, kind: EventKind, text: &str) -> String {
    // It starts as its message's id does, so that the event is found without deriving all others.
    let own = ids::hex(ids::hash(&[message, if kind.is_work() { "work" } else { kind.name() }, text]));
    format!("{}{}", &message[..SHARED_WITH_MESSAGE], &own[SHARED_WITH_MESSAGE..])
}

pub fn first_status(kind: EventKind) -> Option<Status> {
    match kind {
        EventKind::Goal | EventKind::Decision | EventKind::Rule => Some(Status::Current),
        _ => kind.is_work().then_some(Status::Open),
    }
}

/// Something that happened in a project.
pub struct Step {
    pub at: Time,
    /// The listed or recorded session in which it did; empty for none.
    pub session: String,
    pub what: What,
}

pub enum What {
    Item(Box<Item>),
    /// An item of a todo list changed its state.
    Ticked {
        text: String,
        state: TodoState,
    },
    /// The person asked for earlier work to go on.
    Resumed {
        text: String,
        branch: Option<String>,
    },
    /// A turn ended, perhaps with a report that something is done.
    TurnEnded {
        report: Option<String>,
    },
    Resolved {
        id: String,
        verdict: Verdict,
        cause: String,
    },
}
