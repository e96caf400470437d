//! Cuts a session into the passages that are embedded: its prompts, the closing reply of each turn, the start of both
//! together, and the subjects of its commits. What an agent says along the way doubled the work and found no more.

use std::collections::HashSet;

use schema::Kind;

use super::archive::row_id::MessageRowId;
use super::archive::{Archive, rules};
use super::catalog::{HistoryPart, Outline, Session};
use super::facts::{self, Wanted};
use super::messages::{self, Messages};
use crate::base::error::Result;
use crate::base::ids;
use crate::extract::facts::Evidence;

/// Raise this with any change to how sessions are cut. Passages that stay the same keep their vectors.
const VERSION: u32 = 1;

/// In bytes, which follow the number of tokens across scripts better than characters do.
const LONGEST: usize = 600;

/// The numbers are stored.
#[derive(Clone, Copy, PartialEq)]
pub enum PassageKind {
    Prompt = 0,
    Reply = 1,
    Turn = 2,
    Commit = 3,
}

pub struct Passage {
    pub kind: PassageKind,
    /// Of kind and text.
    pub hash: i64,
    /// Its masked text, as excerpts of one message or two.
    pub excerpts: Vec<(MessageRowId, String)>,
}

impl Passage {
    fn new(kind: PassageKind, excerpts: &[(MessageRowId, &str)]) -> Self {
        let excerpts = excerpts.iter().map(|(row_id, text)| (*row_id, (*text).to_owned())).collect();
        let passage = Self { kind, hash: 0, excerpts };
        Self { hash: ids::hash(&[&(kind as u8).to_string(), &passage.text()]), ..passage }
    }

    pub fn text(&self) -> String {
        self.excerpts.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n")
    }
}

/// The passages of a session's own messages, each text once.
pub fn of(archive: &Archive, session: &Session) -> Result<Vec<Passage>> {
    let all = messages::list_part(&archive.db, &HistoryPart { session, fork_point: None })?;
    let spoken: Vec<_> = all.iter().filter(|message| message.is(Kind::User) || message.is(Kind::Assistant)).collect();
    let (mut reader, mut passages, mut prompt) = (Messages::new(archive), Vec::new(), None);
    for (n, message) in spoken.iter().enumerate() {
        let is_prompt = message.is(Kind::User);
        if !is_prompt && spoken.get(n + 1).is_some_and(|next| next.is(Kind::Assistant)) {
            continue;
        }
        let (row_id, text) = (message.row_id, reader.read(message.row_id)?.text);
        let kind = if is_prompt { PassageKind::Prompt } else { PassageKind::Reply };
        passages.extend(pieces(&text).map(|piece| Passage::new(kind, &[(row_id, piece)])));
        if is_prompt {
            prompt = Some((row_id, text));
        } else if let Some((asked_in, asked)) = prompt.take() {
            passages.push(Passage::new(PassageKind::Turn, &[(asked_in, opening(&asked)), (row_id, opening(&text))]));
        }
    }
    let lasting = facts::read(archive, session.number, Wanted::Lasting)?;
    for (_, commit) in lasting.iter().filter(|(_, fact)| matches!(fact.evidence, Evidence::Commit)) {
        let message = all.iter().find(|message| message.id == commit.message);
        passages.extend(message.map(|message| Passage::new(PassageKind::Commit, &[(message.row_id, &commit.text)])));
    }
    let mut seen = HashSet::new();
    passages.retain(|passage| passage.excerpts.iter().all(|(_, text)| !text.is_empty()) && seen.insert(passage.hash));
    Ok(passages)
}

/// Gives a value for each session that changes whenever its passages may have: as it grows, and with the rules of
/// masking.
pub fn versions(archive: &Archive) -> impl Fn(&Outline) -> i64 + use<> {
    let patterns: Vec<_> = archive.settings.config.secret_patterns.iter().map(|pattern| pattern.0.as_str()).collect();
    let rules = ids::hash(&[&format!("{VERSION} {} {}", rules::VERSION, ids::hash(&patterns))]);
    move |session| rules.wrapping_add_unsigned(session.lengths.iter().sum())
}

fn opening(text: &str) -> &str {
    let text = text.trim();
    &text[..text.floor_char_boundary(LONGEST / 2)]
}

/// Pieces of about equal length, which end where a paragraph, a line, a sentence or a word does.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        let even = rest.len().checked_div(rest.len().div_ceil(LONGEST))?;
        let room = &rest[..rest.floor_char_boundary(LONGEST.min(even + LONGEST / 6))];
        let after = |end: &str| room.rfind(end).filter(|at| *at >= room.len() * 2 / 3).map(|at| at + end.len());
        let pause = ["\n\n", "\n", ". ", "。", " "].into_iter().find_map(after).filter(|_| room.len() < rest.len());
        let (piece, later) = rest.split_at(pause.unwrap_or(room.len()));
        rest = later.trim_start();
        Some(piece.trim_end())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_bounded_and_lose_only_spaces() {
        for text in ["One sentence of some words. ".repeat(50), "缓".repeat(700), "x".repeat(601), " \n".to_owned()] {
            assert!(pieces(&text).all(|piece| (LONGEST / 4..=LONGEST).contains(&piece.len())), "{text}");
            assert_eq!(pieces(&text).collect::<String>().replace(' ', ""), text.trim().replace(' ', ""));
        }
        assert!(pieces(&"One sentence of some words. ".repeat(50)).all(|piece| piece.ends_with("words.")));
    }
}
