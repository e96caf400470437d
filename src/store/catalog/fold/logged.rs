//! A session as its own log describes it: a row of `threads`.

use std::collections::BTreeMap;

use rusqlite::Params;
use schema::{SessionNumber, Time};

use crate::base::error::Result;
use crate::base::mask::{Masked, RowMasker};
use crate::store::archive::Archive;
use crate::store::catalog::Session;
use crate::store::catalog::table::{Columns, PRESENT, logged_session};

/// The fields besides `session` are those of `schema::Header`. Lists of hashes are separated by spaces.
pub struct Logged {
    pub session: Session,
    pub later_folders: Vec<String>,
    pub encoded_folder: Option<String>,
    pub delegated: String,
    pub opening: Option<String>,
    pub leaves: String,
    pub leaf_titles: BTreeMap<String, Masked>,
    pub first_prompt: Option<String>,
    pub imported_at: Option<Time>,
    pub imported_prompts: String,
}

impl Logged {
    pub fn all(archive: &Archive, masker: &RowMasker) -> Result<Vec<Self>> {
        Self::select(archive, masker, "true", [])
    }

    /// `None` if the session has been removed.
    pub fn one(archive: &Archive, masker: &RowMasker, number: SessionNumber) -> Result<Option<Self>> {
        Ok(Self::select(archive, masker, "number = ?", [number])?.pop())
    }

    fn select(archive: &Archive, masker: &RowMasker, condition: &str, values: impl Params) -> Result<Vec<Self>> {
        let sql = format!("SELECT *, {PRESENT} FROM threads AS session WHERE {condition}");
        let mut query = archive.db.prepare_cached(&sql)?;
        let columns = Columns::of(&query);
        let rows = query.query_and_then(values, |row| {
            let text = |name| row.get::<_, Option<String>>(columns[name]);
            let later_folders = text("later_folders")?.map(|json| serde_json::from_str(&json)).transpose()?;
            let titles: Option<BTreeMap<_, _>> =
                text("leaf_titles")?.map(|json| serde_json::from_str(&json)).transpose()?;
            Ok(Self {
                session: logged_session(row, &columns, masker)?,
                later_folders: later_folders.unwrap_or_default(),
                encoded_folder: text("encoded_folder")?,
                delegated: row.get(columns["delegated"])?,
                opening: text("opening")?,
                leaves: text("leaves")?.unwrap_or_default(),
                leaf_titles: titles.into_iter().flatten().map(|(leaf, title)| (leaf, masker.excerpt(title))).collect(),
                first_prompt: text("first_prompt")?,
                imported_at: row.get(columns["imported_at"])?,
                imported_prompts: text("imported_prompts")?.unwrap_or_default(),
            })
        })?;
        rows.collect()
    }
}
