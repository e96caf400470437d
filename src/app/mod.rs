//! The application: one way to open the archive and catch up, and one method for each use case. The command line, MCP,
//! the web server and the hooks only parse requests, call this and render what it returns.
//!
//! `App` has the use cases that change the archive or the machine. `Snapshot` has those that answer from the archive as
//! it was at one moment, and those that record.

mod agent;
mod context;
mod curate;
mod embed;
mod events;
mod facets;
mod forget;
mod gateway;
mod hook;
mod look_back;
mod messages;
mod open;
mod overview;
mod projects;
mod record;
mod recorded_projects;
#[cfg(feature = "remote")]
mod remote;
mod restore;
mod search;
mod sessions;
mod setup;
mod sync;

pub use agent::{Actor, Caller, ClientInfo};
pub use context::{ContextQuery, HandoffReply, HandoffRequest, Resumption};
pub use events::{EventList, EventQuery, ProjectEvent};
pub use facets::Facets;
pub use forget::Forgetting;
pub use hook::{HookCall, HookSession};
pub use messages::{EditedFile, MessagePage, MessageQuery, Visibility, Window};
pub use open::{App, CatchUp, Feedback, Freshness, Snapshot};
pub use overview::Overview;
pub use projects::{ProjectList, ProjectSummary};
pub use record::{Applied, Progress, RECORDABLE_KINDS, Recorder, recordable_kind};
pub use recorded_projects::RecordedProject;
pub use restore::RestoreRequest;
pub use search::{MatchedMessage, SearchBy, SearchQuery, SqlQuery};
pub use sessions::{Named, SessionDetails, SessionList};
pub use setup::tool_names;
pub use sync::{ChangeCounter, SyncRequest, Synced};

pub use crate::ingest::embed::Choice as ModelChoice;
pub use crate::ingest::sync::Report as SyncReport;
pub use crate::ingest::watch::WatchEvent;
pub use crate::maintain::forget::Plan as ForgetPlan;
pub use crate::maintain::restore::{File as RestoredFile, Outcome as RestoreOutcome};
pub use crate::recall::blame::{Blame, Source as BlameSource, Span as BlameSpan};
pub use crate::recall::context::{BUDGET, Context};
pub use crate::recall::filter::{FilterArgs, checked};
pub use crate::recall::fix::{Fix, FixChange};
pub use crate::recall::markdown::{is_prose, tree as markdown_tree};
pub use crate::recall::search::{EventHit, Found, Hit, Match, Order, Part, SessionHits};
pub use crate::recall::sql::{Answer as SqlAnswer, LONGEST_QUERY as LONGEST_SQL, VIEWS as SQL_VIEWS, show as sql_cell};
pub use crate::recall::usage::{By as UsageBy, Totals as UsageTotals, Usage};
#[cfg(feature = "remote")]
pub use crate::remote::{Report as TransferReport, State as RemoteState};
pub use crate::store::catalog::{Presence, Session};
pub use crate::store::config::{SMALLEST_BUDGET, ToolId};
pub use crate::store::messages::{Message, MessageRef};
pub use crate::store::project::Project;
pub use crate::store::recorded::{LONGEST_TEXT, Verdict};
pub use crate::workflow::checkpoint::{Checkpoint, NotSaved};
pub use crate::workflow::curate::{
    Backlog as CurationBacklog, LONGEST_ANSWER, Outcome as Curated, State as CurationState,
};
pub use crate::workflow::doctor::{Check, Severity};
pub use crate::workflow::handoff::Handoff;
pub use crate::workflow::handoff::markdown::some_of;
pub use crate::workflow::handoff::write::{Outcome as WriteOutcome, Written};
pub use crate::workflow::health::Alert;
pub use crate::workflow::report::Report;
pub use crate::workflow::resume::Plan as ResumePlan;
pub use crate::workflow::setup::install::{Edit, InstallRequest};
pub use crate::workflow::status::{CurrentProject, Problem, Status, Tool as ToolStatus, ToolState};
