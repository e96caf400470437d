//! Describes a session from its header and messages, and writes its derived rows in batches.

use rusqlite::Connection;
use schema::{Action, GroupId, Header, Kind, Relation, Role, Time};
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::mask::{MaskedMessage, Masker};
use crate::base::{ids, text};
use crate::extract::Facts;
use crate::store::archive::groups::LogGroup;
use crate::store::archive::logs::ArchivedLog;
use crate::store::messages::write::{self, MessageRow};
use crate::store::sessions::{self, Counts, SessionRow};
use crate::store::usage::{self, UsageRow};
use crate::store::{facts, progress};

const TITLE_LENGTH: usize = 100;

/// Opens the name of the part of a session that went on in another folder. The folder follows.
pub const MOVED: &str = "moved:";

/// How well a message would do as the title of a session that has none, worst first.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
enum TitleFit {
    Rewound,
    Output,
    Aside,
    ReplyOrCommand,
    PastedMarkup,
    Prompt,
}

/// What a session's messages add up to.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    counts: Counts,
    /// The first of the messages that would do best as a title.
    opening: Option<(TitleFit, String)>,
}

impl Summary {
    pub fn count(&mut self, message: &MaskedMessage, at: Time) {
        // `field` is the message's index in `Counts::lengths`.
        let (field, fit) = match message.kind {
            Kind::Injected => return,
            Kind::User if message.text.starts_with('<') => (0, TitleFit::PastedMarkup),
            Kind::User => (0, TitleFit::Prompt),
            Kind::Assistant => (1, TitleFit::ReplyOrCommand),
            Kind::Reasoning | Kind::Summary => (1, TitleFit::Aside),
            Kind::ToolCall if matches!(message.actions.first(), Some(Action::Run(_))) => (2, TitleFit::ReplyOrCommand),
            Kind::ToolCall => (2, TitleFit::Aside),
            Kind::ToolResult => (3, TitleFit::Output),
        };
        let fit = if message.rewound { TitleFit::Rewound } else { fit };
        let counts = &mut self.counts;
        counts.messages += 1;
        counts.prompts += u32::from(message.kind == Kind::User);
        counts.calls += u32::from(message.kind == Kind::ToolCall);
        counts.lengths[field] += message.text.len() as u64;
        counts.span = Some(counts.span.map_or((at, at), |(first, last)| (first.min(at), last.max(at))));
        if self.opening.as_ref().is_none_or(|(best, _)| fit > *best) && !message.text.trim().is_empty() {
            self.opening = Some((fit, title(&message.text)));
        }
    }
}

fn title(text: &str) -> String {
    let start = text::clip(text.trim_start_matches(['#', ' ', '\n']), 10 * TITLE_LENGTH);
    text::clip(&text::one_line(&start), TITLE_LENGTH)
}

/// What all sessions of a log group have in common.
pub struct Origin<'a> {
    pub group: &'a LogGroup,
    pub header: &'a Header,
    pub log: &'a ArchivedLog,
    pub masker: &'a Masker,
}

impl Origin<'_> {
    /// `name` is that of an inline subagent or a moved part, or empty.
    pub fn describe(&self, id: &str, name: &str, summary: &Summary) -> SessionRow {
        let LogGroup { tool, key, .. } = self.group;
        let mut header = if name.is_empty() { self.header.clone() } else { self.header_of_part(name) };
        header.branch.iter_mut().for_each(|branch| self.masker.mask_in_place(branch));
        header.leaf_titles.values_mut().for_each(|given| *given = title(&self.masker.mask(&*given)));
        let given = header.title.as_ref().map(|(_, given)| title(&self.masker.mask(given)));
        let title = given
            .into_iter()
            .chain(summary.opening.clone().map(|(_, opening)| opening))
            .find(|title| !title.is_empty());
        SessionRow {
            id: id.to_owned(),
            group: self.group.clone(),
            native_id: header.native_id.clone().unwrap_or_else(|| key.clone()),
            parent: header.parent.as_ref().map(|parent| ids::session(tool, parent, None)).filter(|parent| parent != id),
            title: self.masker.mask(title.as_deref().unwrap_or("Untitled")),
            header,
            machine: self.log.earliest().machine.clone(),
            partial: self.log.log.role == Role::Prompts,
            counts: summary.counts.clone(),
        }
    }

    fn header_of_part(&self, name: &str) -> Header {
        let (whole, key) = (self.header, &self.group.key);
        // A fork copies the parts too, so parts of one name are copies where their sessions are.
        let family = [key].into_iter().chain(&whole.parent).chain(&whole.fork_keys);
        let part = Header {
            fork_keys: family.map(|key| format!("{key}/{name}")).collect(),
            parent: Some(key.clone()),
            later_folders: whole.later_folders.clone(),
            ..Header::default()
        };
        match name.strip_prefix(MOVED) {
            Some(folder) => Header {
                native_id: whole.native_id.clone(),
                relation: Some(Relation::Moved),
                cwd: Some(folder.to_owned()),
                branch: whole.moved_branches.get(folder).cloned(),
                ..part
            },
            None => Header {
                native_id: Some(name.to_owned()),
                relation: Some(Relation::Subagent),
                cwd: whole.cwd.clone(),
                encoded_folder: whole.encoded_folder.clone(),
                branch: whole.branch.clone(),
                remote: whole.remote.clone(),
                ..part
            },
        }
    }
}

/// The changes to one session's rows since the last batch.
pub struct Batch {
    pub session: SessionRow,
    /// The position from which the stored messages are removed first.
    pub remove_from: Option<u32>,
    /// Whether the stored facts and usage are removed first.
    pub replaces_facts: bool,
    pub rows: Vec<MessageRow>,
    pub facts: Facts,
    pub usage: Vec<UsageRow>,
}

impl Batch {
    pub fn apply(self, db: &Connection) -> Result<()> {
        let session = self.session.write(db, self.remove_from == Some(1))?;
        if let Some(position) = self.remove_from {
            write::remove_from(db, session, position)?;
        }
        if self.replaces_facts {
            facts::remove_all(db, session)?;
            usage::remove_all(db, session)?;
        }
        write::insert(db, session, &self.rows)?;
        usage::write(db, session, &self.usage)?;
        facts::write(db, session, self.facts)
    }
}

/// Removes the log group's sessions that are not among `batches`.
pub fn remove_others(db: &Connection, group: GroupId, batches: &[Batch]) -> Result<()> {
    let mut others = sessions::in_group(db, group)?;
    others.retain(|id, _| batches.iter().all(|batch| batch.session.id != *id));
    others.into_values().try_for_each(|number| sessions::remove(db, number))
}

/// Removes all that was derived from a log group.
pub fn remove_group(db: &Connection, group: GroupId) -> Result<()> {
    remove_others(db, group, &[])?;
    progress::remove(db, group)
}
