use std::collections::BTreeSet;

use schema::Kind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::limit::Limit;
use crate::app::markdown_tree::{self, Node};
use crate::app::{EditedFile, Message, MessageQuery, MessageRef, Session, Snapshot, Visibility, Window, is_prose};
use crate::web::failure::{Answer, Failure};
use crate::web::route::{Call, Nothing};

/// The most characters of one message that a page holds.
const LONGEST_TEXT: usize = 20_000;

#[derive(Deserialize, JsonSchema)]
pub struct Paging {
    #[serde(default)]
    limit: Limit<100>,
    /// How many messages to skip
    offset: Option<usize>,
    /// In place of `offset`: the id of the message to put in the page's middle
    around: Option<String>,
    /// Only messages of this kind
    kind: Option<Kind>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Presentation {
    /// A search query. Messages that match it get `words`
    q: Option<String>,
    /// Add `tree` to messages written in Markdown, and `files` to edits
    #[serde(default)]
    rendered: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Page {
    messages: Vec<PresentedMessage>,
    /// How many messages come before this page.
    offset: usize,
    total: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct PresentedMessage {
    #[serde(flatten)]
    message: Message,
    /// Whether `text` is only the start. The message's own route gives all of it.
    clipped: bool,
    /// The query's words, as this message spells them.
    #[serde(skip_serializing_if = "Option::is_none")]
    words: Option<BTreeSet<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tree: Option<Vec<Node>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<Vec<EditedFile>>,
}

pub fn page(call: &Call, presentation: Presentation, paging: Paging) -> Answer<Page> {
    let snapshot = call.open()?;
    let (session, limit) = (snapshot.session(call.part("session"))?, paging.limit.0);
    let window = match (paging.around.as_deref(), paging.offset) {
        (Some(_), Some(_)) => return Err(Failure::bad("around", "give it or `offset`, not both")),
        (Some(message), None) => Window::Centred { message, limit },
        (None, offset) => Window::Range { offset: offset.unwrap_or(0), limit },
    };
    let query = MessageQuery { visibility: paging.kind.map_or(Visibility::Everything, Visibility::Only), window };
    let page = snapshot.messages(session, &query).map_err(Failure::blaming("around"))?;
    let messages = presentation.read(&snapshot, session, &page.messages, LONGEST_TEXT)?;
    Ok(Page { messages, offset: page.offset, total: page.total })
}

pub fn whole(call: &Call, presentation: Presentation, _: Nothing) -> Answer<PresentedMessage> {
    let snapshot = call.open()?;
    let session = snapshot.session(call.part("session"))?;
    // Just this message, with none before or after it.
    let window = Window::Around { message: call.part("message"), before: 0, after: 0 };
    let page = snapshot.messages(session, &MessageQuery { visibility: Visibility::Everything, window })?;
    Ok(presentation.read(&snapshot, session, &page.messages, usize::MAX)?.remove(0))
}

impl Presentation {
    /// The messages, each cut to `longest` characters.
    fn read(
        &self,
        snapshot: &Snapshot,
        session: &Session,
        messages: &[MessageRef],
        longest: usize,
    ) -> Answer<Vec<PresentedMessage>> {
        let highlights = self.q.as_deref().map(|words| snapshot.highlights(session, words)).transpose()?.flatten();
        let mut presented = Vec::new();
        for (listed, message) in messages.iter().zip(snapshot.read(messages)) {
            let mut message = message?;
            // `Masked::truncate` counts characters, and tells whether it cut any.
            let clipped = message.text.truncate(longest);
            let words = highlights.as_ref().and_then(|highlights| highlights.words(listed, &message.text));
            let tree = (self.rendered && is_prose(&message)).then(|| markdown_tree::parse(&message.text));
            let is_edit = message.action.as_deref() == Some("edit");
            let files = (self.rendered && is_edit).then(|| snapshot.edited_files(listed)).transpose()?;
            presented.push(PresentedMessage { message, clipped, words, tree, files });
        }
        Ok(presented)
    }
}
