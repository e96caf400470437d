//! Looks up what sessions did, across the archive: their edits, commands and commits.

use aho_corasick::AhoCorasick;
use schema::{Detail, Kind, SessionNumber, Time};

use super::archive::Archive;
use super::archive::row_id::MessageRowId;
use crate::base::error::Result;

/// An edit or a command.
pub struct ActionRow {
    /// The message that holds it.
    pub message: MessageRowId,
    pub at: Time,
    pub is_command: bool,
    /// The path, or the start of the command line. It is only compared, and never shown.
    pub text: String,
}

pub struct CommitRow {
    pub session: SessionNumber,
    /// The position of git's answer.
    pub position: u32,
    pub at: Time,
    pub subject: String,
    /// The start of its hash, unless the commit was quiet.
    pub hash: Option<String>,
}

/// The edits and commands whose text contains one of `names`.
pub fn naming<'a>(archive: &Archive, names: impl IntoIterator<Item = &'a str>) -> Result<Vec<ActionRow>> {
    let (names, mut actions) = (AhoCorasick::new(names)?, Vec::new());
    let mut query = archive.db.prepare_cached(
        "SELECT text, thread, position, at, kind FROM facts WHERE kind IN ('file_change', 'command')",
    )?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let text = row.get_ref("text")?.as_str()?;
        if names.is_match(text) {
            let message = message_at(archive, row.get("thread")?, row.get("position")?)?;
            let is_command = row.get_ref("kind")?.as_str()? == "command";
            actions.push(ActionRow { message, at: row.get("at")?, is_command, text: text.to_owned() });
        }
    }
    Ok(actions)
}

/// The message at a fact's position. Its kind has to be looked up, as some tools log an edit on the call's result.
pub fn message_at(archive: &Archive, session: SessionNumber, position: u32) -> Result<MessageRowId> {
    let mut query = archive.db.prepare_cached("SELECT place FROM entries WHERE place >= ? ORDER BY place LIMIT 1")?;
    Ok(query.query_row([MessageRowId::new(session, position, Kind::User)], |row| row.get("place"))?)
}

pub fn commits(archive: &Archive) -> Result<Vec<CommitRow>> {
    // The first condition is that of the partial index, which SQLite uses only where a query repeats it.
    let mut query = archive.db.prepare_cached(
        "SELECT thread, position, at, text, detail FROM facts INDEXED BY facts_lasting
         WHERE (kind = 'rule' OR kind = 'todo' OR kind = 'commit') AND kind = 'commit'",
    )?;
    let rows = query.query_and_then([], |row| {
        let detail: Option<Detail> = row.get_ref("detail")?.as_str_or_null()?.map(serde_json::from_str).transpose()?;
        Ok(CommitRow {
            session: row.get("thread")?,
            position: row.get("position")?,
            at: row.get("at")?,
            subject: row.get("text")?,
            hash: detail.and_then(|detail| detail.commit),
        })
    });
    rows?.collect()
}
