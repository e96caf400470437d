//! What a curator reads of a session: the person's words, and the replies that end the agent's turns.

use std::collections::{HashMap, HashSet};

use schema::{Author, Kind};

use crate::base::error::Result;
use crate::base::text;
use crate::extract::{self, facts::Evidence};
use crate::store::archive::Archive;
use crate::store::catalog::Session;
use crate::store::facts::{self, Wanted};
use crate::store::messages::{Message, MessageRef, Messages};
use crate::store::recorded::curation::Place;

/// One message, masked.
pub struct Said {
    pub place: Place,
    pub author: Author,
    /// The person's words, or the agent's reply.
    pub text: String,
    /// The plan, log or page that follows the person's own words in a prompt.
    pub pasted: String,
}

/// What was said in `messages`, which follow each other in the session. Those at the positions in `copies` are left
/// out, as are turns that the person took back.
pub fn read(archive: &Archive, session: &Session, messages: &[MessageRef], copies: &HashSet<u32>) -> Result<Vec<Said>> {
    let (mut reader, mut answers) = (Messages::new(archive), answers(archive, session)?);
    let mut said = Vec::new();
    for (index, found) in messages.iter().enumerate() {
        let position = found.row_id.position();
        let answer = answers.remove(&position).filter(|_| found.is(Kind::ToolResult));
        let is_reply = found.is(Kind::Assistant) && ends_turn(&messages[index + 1..]);
        if copies.contains(&position) || !(is_reply || found.is(Kind::User) || answer.is_some()) {
            continue;
        }
        let message = reader.read(found.row_id)?;
        let (text, pasted) = match &answer {
            Some(answer) => (answer.as_str(), ""),
            None if is_reply => (message.text.trim(), ""),
            None => extract::typed_and_pasted(message.text.trim()),
        };
        if !message.rewound && (!text.is_empty() || !pasted.is_empty()) {
            let author = if is_reply { Author::Agent } else { Author::Person };
            said.push(Said { place: place(found, &message), author, text: plain(text), pasted: plain(pasted) });
        }
    }
    Ok(said)
}

pub fn place(found: &MessageRef, message: &Message) -> Place {
    Place { message: message.id.clone(), position: found.row_id.position(), at: message.at }
}

/// `text` without bold marks and the targets of links. They hide where a sentence ends, and lengthen a quote.
fn plain(text: &str) -> String {
    text.split_inclusive('\n').map(extract::without_markup).collect()
}

/// Whether a reply that these messages follow is the agent's last word before the person's, or before a notice woke it.
fn ends_turn(later: &[MessageRef]) -> bool {
    let next_words = later.iter().find(|message| message.is(Kind::User) || message.is(Kind::Assistant));
    next_words.is_none_or(|message| message.is(Kind::User)) || later[0].is(Kind::Injected)
}

/// By position, the person's statements. Those in a tool's result answer a question or refuse a call.
fn answers(archive: &Archive, session: &Session) -> Result<HashMap<u32, String>> {
    let mut answers = HashMap::<_, String>::new();
    for (position, fact) in facts::read(archive, session.number, Wanted::Lasting)? {
        if fact.author == Author::Person && matches!(fact.evidence, Evidence::Statement(_)) {
            let question = fact.detail.question.map(|question| format!("> {}\n", text::one_line(&question)));
            answers.entry(position).or_default().extend([&question.unwrap_or_default(), &fact.text, "\n\n"]);
        }
    }
    Ok(answers)
}
