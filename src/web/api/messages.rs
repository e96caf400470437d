use std::collections::{BTreeSet, HashSet};

use schema::Kind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parameters::{self, Limit};
use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::archive::messages::{self, Message, Messages, Slot};
use crate::markdown::is_prose;
use crate::markdown::tree::{self, Node};
use crate::text;
use crate::web::failure::{Answer, Failure};
use crate::web::route::{Call, Nothing};

/// The most characters of one message that a page holds.
const LONGEST_TEXT: usize = 20_000;

#[derive(Deserialize, JsonSchema)]
pub struct Window {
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
    /// Drop terminal escape sequences, and add `tree` to messages written in Markdown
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
}

pub fn page(call: &Call, presentation: Presentation, window: Window) -> Answer<Page> {
    let (archive, catalog) = call.open()?;
    let session = parameters::session(call, &catalog)?;
    let mut slots = messages::outline(&archive, &catalog, session)?;
    slots.retain(|slot| window.kind.is_none() || slot.place.kind() == window.kind);
    let (total, limit) = (slots.len(), window.limit.0);
    let offset = match (&window.around, window.offset) {
        (Some(_), Some(_)) => return Err(Failure::bad("around", "give it or `offset`, not both")),
        (Some(id), None) => messages::find(&slots, id).map_err(Failure::unknown("around"))?.saturating_sub(limit / 2),
        (None, offset) => offset.unwrap_or(0).min(total),
    };
    let slots = &slots[offset..total.min(offset + limit)];
    Ok(Page { messages: presentation.read(&archive, &catalog, session, slots, LONGEST_TEXT)?, offset, total })
}

pub fn whole(call: &Call, presentation: Presentation, _: Nothing) -> Answer<PresentedMessage> {
    let (archive, catalog) = call.open()?;
    let session = parameters::session(call, &catalog)?;
    let slots = messages::outline(&archive, &catalog, session)?;
    let index = messages::find(&slots, call.part("message")).map_err(Failure::unknown("message"))?;
    Ok(presentation.read(&archive, &catalog, session, &slots[index..=index], usize::MAX)?.remove(0))
}

impl Presentation {
    /// One message for each slot, cut to `longest` characters.
    fn read(
        &self,
        archive: &Archive,
        catalog: &Catalog,
        session: &Session,
        slots: &[Slot],
        longest: usize,
    ) -> Answer<Vec<PresentedMessage>> {
        let (mut hits, mut marker) = (HashSet::new(), None);
        if let Some((query, top)) = self.q.as_deref().zip(catalog.top(session)) {
            let matching = parameters::matching(query, archive, catalog)?;
            hits.extend(matching.places(archive, catalog, top)?);
            marker = Some(matching.marker()?);
        }
        let mut reader = Messages::new(archive);
        let present = |slot: &Slot| {
            let mut message = reader.read(slot.place)?;
            let cut = message.text.char_indices().nth(longest).map(|(end, _)| end);
            message.text.truncate(cut.unwrap_or(usize::MAX));
            if self.rendered {
                message.text = text::printable(&message.text);
            }
            let words = marker.as_ref().filter(|_| hits.contains(&slot.place)).map(|marker| {
                marker.ranges(&message.text).into_iter().map(|range| message.text[range].to_owned()).collect()
            });
            let tree = (self.rendered && is_prose(&message)).then(|| tree::parse(&message.text));
            Ok(PresentedMessage { message, clipped: cut.is_some(), words, tree })
        };
        slots.iter().map(present).collect()
    }
}
