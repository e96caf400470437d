//! The table of model calls and their tokens. Prices are applied when it is read.

use rusqlite::{Connection, named_params};
use schema::{SessionNumber, Time, Tokens};

use crate::base::error::Result;
use crate::base::mask::{Masked, RowMasker};

#[derive(Clone)]
pub struct UsageRow {
    /// The hash of the tool and `Usage::key`.
    pub key: i64,
    pub at: Time,
    pub model: Option<Masked>,
    pub tokens: Tokens,
    pub cache_write_1h: u64,
    pub web_searches: u64,
    pub is_fast: bool,
    pub is_sum: bool,
}

/// Of rows with one key the largest stays, so the order and number of writes do not matter.
pub fn write(db: &Connection, session: SessionNumber, rows: &[UsageRow]) -> Result<()> {
    let mut insert = db.prepare_cached(
        "INSERT OR FAIL INTO usage VALUES (:thread, :key, :at, :model, :input, :output, :cache_read, :cache_write,
                                           :cache_write_1h, :web_searches, :is_fast, :is_sum)
         ON CONFLICT DO UPDATE SET at = :at, model = :model, input = :input, output = :output, cache_read = :cache_read,
             cache_write = :cache_write, cache_write_1h = :cache_write_1h, web_searches = :web_searches,
             is_fast = :is_fast, is_sum = :is_sum
         WHERE (:output, :input + :cache_read + :cache_write) > (output, input + cache_read + cache_write)",
    )?;
    for row in rows {
        let Tokens { input, output, cache_read, cache_write } = row.tokens;
        insert.execute(named_params! {
            ":thread": session, ":key": row.key, ":at": row.at, ":model": row.model.as_deref(), ":input": input,
            ":output": output, ":cache_read": cache_read, ":cache_write": cache_write,
            ":cache_write_1h": row.cache_write_1h, ":web_searches": row.web_searches, ":is_fast": row.is_fast,
            ":is_sum": row.is_sum,
        })?;
    }
    Ok(())
}

pub fn remove_all(db: &Connection, session: SessionNumber) -> Result<()> {
    db.prepare_cached("DELETE FROM usage WHERE thread = ?")?.execute([session])?;
    Ok(())
}

pub fn clear(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("DELETE FROM usage")?)
}

/// A session's rows, each with the other sessions that hold the same call. Some providers give every call one id, so
/// the prompt must be as long too.
pub fn read(
    db: &Connection,
    masker: &RowMasker,
    session: SessionNumber,
) -> Result<Vec<(UsageRow, Vec<SessionNumber>)>> {
    let mut query = db.prepare_cached(
        "SELECT *, (SELECT group_concat(thread) FROM usage AS other WHERE other.key = own.key AND other.thread <> own.thread
                    AND other.input = own.input AND other.cache_read = own.cache_read) AS holders
         FROM usage AS own WHERE thread = ?",
    )?;
    let rows = query.query_and_then([session], |row| {
        let holders = row.get_ref("holders")?.as_str_or_null()?.into_iter().flat_map(|numbers| numbers.split(','));
        let usage = UsageRow {
            key: row.get("key")?,
            at: row.get("at")?,
            model: row.get::<_, Option<String>>("model")?.map(|model| masker.text(model)),
            tokens: Tokens {
                input: row.get("input")?,
                output: row.get("output")?,
                cache_read: row.get("cache_read")?,
                cache_write: row.get("cache_write")?,
            },
            cache_write_1h: row.get("cache_write_1h")?,
            web_searches: row.get("web_searches")?,
            is_fast: row.get("is_fast")?,
            is_sum: row.get("is_sum")?,
        };
        Ok((usage, holders.map(|number| number.parse().map(SessionNumber)).collect::<Result<_, _>>()?))
    });
    rows?.collect()
}
