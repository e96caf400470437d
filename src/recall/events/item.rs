//! An event with what is known of it besides, and the steps that a project's history is made of.

use schema::{Detail, Event, EventKind, Origin, Status, Time, TodoState};

use crate::base::ids;
use crate::extract::facts::{Fact, SURE, Score};
use crate::store::catalog::Session;
use crate::store::recorded::{Recorded, Verdict};
use crate::store::rollups::StatusRow;

/// How many digits of a derived event's id are those of its message's.
pub const SHARED_WITH_MESSAGE: usize = 4;

/// The caveat of a goal that only the agent's word calls finished.
pub const REPORTED_DONE: &str = "reported done";

#[derive(Clone)]
pub struct Item {
    pub event: Event,
    pub score: Score,
    pub role: Role,
    /// The id of the listed (top-level) session that it counts for.
    pub owner: Option<String>,
    pub branch: Option<String>,
    /// The id of the goal whose work it is part of.
    pub goal: Option<String>,
    /// The position of its message, if it is derived.
    pub position: u32,
    /// For a curated quote: how far its curators have read. The rules close it only for what came later.
    pub curated_until: Option<Time>,
    /// For an instruction: in how many sessions the person had given it by then, if a rollup counted several.
    pub times_given: Option<u32>,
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
    /// The step at which a log breaks off, if it only commits. A project's context leaves it out.
    CommitStep,
    /// A finding of a review.
    Finding,
    /// A decision by which the person takes something back.
    Reversal,
    /// An option of the agent's that the person picked, or a proposal that they agreed to.
    Picked,
    /// A rule that the person added to a go-ahead.
    InPassing,
    /// What a turn changed, in the words of its closing reply, or of its plan. It is a decision or a checkpoint.
    Report,
    PlanReport,
    /// A statement of the agent's that no report bears out: it was only talk, or a detail of an edit. A project's
    /// context leaves it out.
    Unreported,
    /// A statement too doubtful for an event. Only the context of named sessions shows it.
    Note,
}

impl Item {
    pub fn derived(kind: EventKind, position: u32, fact: &Fact, session: &Session, owner: &Session) -> Self {
        let message = fact.message.to_string();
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
            at: fact.at.min(session.updated_at),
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
            event,
            score: SURE,
            role: Role::Plain,
            owner: None,
            branch: None,
            goal: None,
            position: 0,
            curated_until: None,
            times_given: None,
        }
    }

    /// The time by which it is ordered. What another machine's clock dated in the future counts as the oldest.
    pub fn time(&self) -> Time {
        if self.is_recorded() && self.event.at > Time::latest_credible() { Time::default() } else { self.event.at }
    }

    /// Whether it has been neither finished nor replaced.
    pub fn stands(&self) -> bool {
        !matches!(self.event.status, Some(Status::Done | Status::Superseded))
    }

    pub fn is_report(&self) -> bool {
        matches!(self.role, Role::Report | Role::PlanReport)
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
    /// The listed or recorded session in which it happened; empty for none.
    pub session: String,
    pub kind: StepKind,
}

pub enum StepKind {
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
    /// The edits that a request led to were committed, or passed the tests.
    Fixed {
        request: String,
        names_findings: bool,
        /// Whether the request says little more than "do it".
        is_go_ahead: bool,
        is_committed: bool,
    },
    /// The work went on to its end without the todo list.
    ListAbandoned,
    /// A pull request was opened, at this address.
    PullRequest(String),
    Resolved {
        id: String,
        verdict: Verdict,
        cause: String,
    },
    /// What the older sessions, which need not be among the steps, made of an item.
    RolledUp(StatusRow),
}
