//! Recognises the sessions of scripts, hooks and bots, which send one prompt again and again.

use std::collections::HashMap;

use rusqlite::Connection;

use super::Session;
use crate::base::error::Result;
use crate::base::ids;

/// So many sessions of one prompt, in one tool and project, whose titles agree in so many bytes, are automated. A person
/// retypes a short prompt, such as "commit this", but not a long one.
const FEWEST_REPEATS: usize = 3;
const SAME_START: usize = 60;

/// A shorter prompt is taken for a script's once it has been sent this often.
const MANY_REPEATS: usize = 20;

/// What a session of one prompt has in common with its repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Template {
    /// Of project, tool and the start of the title.
    pub hash: i64,
    /// How many sessions with that hash make this one automated.
    pub fewest_repeats: usize,
}

fn template(session: &Session) -> Option<Template> {
    let title: &str = &session.title;
    let fewest_repeats = match title.len() {
        _ if session.calls == 0 && title.starts_with("You are ") => 1,
        SAME_START.. => FEWEST_REPEATS,
        _ => MANY_REPEATS,
    };
    // A fork repeats its parent's prompt without anybody sending it again.
    (session.prompts == 1 && session.parent.is_none()).then(|| Template {
        hash: ids::hash(&[
            session.stored_project_key(),
            &session.tool,
            &title[..title.floor_char_boundary(SAME_START)],
        ]),
        fewest_repeats,
    })
}

/// Counts repeats among these sessions alone.
pub(super) fn mark(sessions: &mut [Session]) {
    let mut repeats = HashMap::<_, usize>::new();
    for session in sessions.iter_mut() {
        session.template = template(session);
        session.template.iter().for_each(|template| *repeats.entry(template.hash).or_default() += 1);
    }
    for session in sessions {
        session.automated = session.template.is_some_and(|it| repeats[&it.hash] >= it.fewest_repeats);
    }
}

/// Counts a template's repeats in the whole table.
pub(super) fn mark_stored(db: &Connection, template: i64) -> Result<()> {
    let mut query = db.prepare_cached("SELECT count(*) FROM (SELECT 1 FROM catalog WHERE template = ? LIMIT ?)")?;
    let repeats: usize = query.query_row((template, MANY_REPEATS), |row| row.get(0))?;
    let mut update = db.prepare_cached(
        "UPDATE catalog SET automated = NOT automated WHERE template = ?1 AND automated <> (fewest_repeats <= ?2)",
    )?;
    update.execute((template, repeats))?;
    Ok(())
}
