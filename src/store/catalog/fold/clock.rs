//! A wrong clock must not make a session the newest for good.

use schema::Time;

use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::archive::row_id::MessageRowId;
use crate::store::catalog::Session;

/// Dates a session that claims to end in the future by its last credible message, else by its log file.
pub fn correct(archive: &Archive, session: &mut Session) -> Result<()> {
    if session.updated_at <= Time::latest_credible() {
        return Ok(());
    }
    let mut query = archive.db.prepare_cached(
        "SELECT coalesce(
             (SELECT max(at) FROM entries WHERE place BETWEEN ?1 AND ?2 AND at <= ?3),
             (SELECT min(min(created_at, read_at)) FROM generations JOIN logs ON logs.id = log WHERE unit = ?4),
             0) AS at",
    )?;
    let span = MessageRowId::span(session.number, 1);
    session.updated_at =
        query.query_row((span.start(), span.end(), Time::now(), session.group), |row| row.get("at"))?;
    session.started_at = session.started_at.min(session.updated_at);
    Ok(())
}
