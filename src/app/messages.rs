//! Reading a session: which of its messages a reader sees, and which page of them.

use schema::{Change, Kind, MessageId};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Message, MessageRef, Session, Snapshot};
use crate::base::error::Result;
use crate::base::mask::Masked;
use crate::recall::markdown::{export, html};
use crate::store::facts;
use crate::store::messages::{self, Messages};

pub struct MessageQuery<'a> {
    pub visibility: Visibility,
    pub window: Window<'a>,
}

#[derive(Clone, Copy)]
pub enum Visibility {
    /// Prompts and replies, and the message that a window names.
    Conversation,
    /// Without reasoning and injected text, except for the message that a window names.
    WithTools,
    Everything,
    Only(Kind),
}

/// Which of the visible messages. A message is named by its id, or a unique start of it.
#[derive(Clone, Copy)]
pub enum Window<'a> {
    All,
    Last(usize),
    Range {
        offset: usize,
        limit: usize,
    },
    /// `message`, with at most `before` messages before it and `after` after it.
    Around {
        message: &'a str,
        before: usize,
        after: usize,
    },
    /// `limit` messages, with this one in their middle where enough come before it.
    Centred {
        message: &'a str,
        limit: usize,
    },
}

pub struct MessagePage {
    /// Their text is read with `Snapshot::read`, as far as it is needed.
    pub messages: Vec<MessageRef>,
    /// How many visible messages come before the page, and how many there are.
    pub offset: usize,
    pub total: usize,
    /// The message that the window named.
    pub focus: Option<MessageId>,
    /// The session's last reply, which need not be on the page.
    pub last_reply: Option<MessageId>,
}

#[derive(Serialize, JsonSchema)]
pub struct EditedFile {
    path: Masked,
    change: Change,
}

impl Visibility {
    pub fn everything_if(full: bool) -> Self {
        if full { Self::Everything } else { Self::WithTools }
    }

    fn shows(self, message: &MessageRef, is_focus: bool) -> bool {
        match self {
            Self::Conversation => is_focus || message.is(Kind::User) || message.is(Kind::Assistant),
            Self::WithTools => is_focus || !(message.is(Kind::Reasoning) || message.is(Kind::Injected)),
            Self::Everything => true,
            Self::Only(kind) => message.is(kind),
        }
    }
}

impl Snapshot {
    pub fn messages(&self, session: &Session, query: &MessageQuery) -> Result<MessagePage> {
        let mut visible = messages::list_messages(&self.archive, &self.catalog, session)?;
        let last_reply = visible.iter().rfind(|message| message.is(Kind::Assistant)).map(|message| message.id);
        visible.retain(|message| query.visibility.shows(message, true));
        let focus = match query.window {
            Window::Around { message, .. } | Window::Centred { message, .. } => {
                Some(visible[messages::find(&visible, message)?].id)
            }
            _ => None,
        };
        visible.retain(|message| query.visibility.shows(message, Some(message.id) == focus));
        let (total, index) = (visible.len(), visible.iter().position(|message| Some(message.id) == focus).unwrap_or(0));
        let (offset, limit) = match query.window {
            Window::All => (0, total),
            Window::Last(count) => (total.saturating_sub(count), count),
            Window::Range { offset, limit } => (offset.min(total), limit),
            Window::Around { before, after, .. } => {
                (index.saturating_sub(before), (index.min(before) + 1).saturating_add(after))
            }
            Window::Centred { limit, .. } => (index.saturating_sub(limit / 2), limit),
        };
        let messages = visible.into_iter().skip(offset).take(limit).collect();
        Ok(MessagePage { messages, offset, total, focus, last_reply })
    }

    /// Reads each message when the iterator reaches it.
    pub fn read<'a>(&'a self, messages: &'a [MessageRef]) -> impl Iterator<Item = Result<Message>> {
        let mut reader = Messages::new(&self.archive);
        messages.iter().map(move |message| reader.read(message.row_id))
    }

    /// The page as one HTML file to send to someone.
    pub fn html(&self, session: &Session, page: &MessagePage) -> Result<String> {
        html::html(&self.archive, session, &page.messages)
    }

    /// What an edit did to each of its files. Empty if it failed.
    pub fn edited_files(&self, call: &MessageRef) -> Result<Vec<EditedFile>> {
        let changed = facts::changed_by(&self.archive, call.row_id)?.into_iter();
        Ok(changed.map(|(path, change)| EditedFile { path, change: change.unwrap_or(Change::Changed) }).collect())
    }

    /// The page as one Markdown document.
    pub fn markdown(&self, session: &Session, page: &MessagePage) -> Result<String> {
        export::markdown(&self.archive, session, &page.messages)
    }
}
