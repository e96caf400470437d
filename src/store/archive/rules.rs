//! Tracks the rules that rows were derived under: this release's parsers and masking, and the person's
//! `secret_patterns`.

use super::{Archive, groups};
use crate::base::error::Result;
use crate::base::ids;
use crate::store::seen;

/// Raise this with any change to a parser, a masking rule, the index's words or the extractor. Archives then derive
/// their sessions again.
pub const VERSION: u32 = 2;

const SETTING: &str = "rules";

fn current(archive: &Archive) -> String {
    let patterns: Vec<_> = archive.settings.config.secret_patterns.iter().map(|pattern| pattern.0.as_str()).collect();
    format!("{VERSION} {}", ids::hash(&patterns))
}

/// Marks all rows as outdated if the rules have changed. Returns false, and changes nothing, if a newer release derived
/// them.
pub fn adopt(archive: &Archive) -> Result<bool> {
    let (adopted, current) = (archive.setting(SETTING)?.unwrap_or_default(), current(archive));
    let version = adopted.split(' ').next().and_then(|version| version.parse::<u32>().ok());
    if version > Some(VERSION) {
        return Ok(false);
    }
    if adopted != current {
        let transaction = archive.db.unchecked_transaction()?;
        groups::mark_all_outdated(&archive.db)?;
        if version < Some(VERSION) {
            seen::reset_stores(&archive.db)?;
        }
        archive.set_setting(SETTING, &current)?;
        transaction.commit()?;
    }
    Ok(true)
}

/// Whether any row was derived under other rules than the current ones.
pub fn has_outdated_rows(archive: &Archive) -> Result<bool> {
    Ok(archive.setting(SETTING)? != Some(current(archive)) || groups::any_outdated(&archive.db)?)
}
