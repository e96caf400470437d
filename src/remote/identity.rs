//! The random id under which this data folder pushes: its origin.
//!
//! A copy of the folder must not push under the same origin. A plain copy is recognized by the folder's time of
//! creation. A cloned disk keeps even that, and is recognized from the target: the prefix then holds an object that
//! this folder never wrote. Either way the folder takes a new origin, and treats the old one as another machine's.

use super::manifest;
use crate::base::error::Result;
use crate::base::ids;
use crate::store::archive::Archive;

const ORIGIN: &str = "origin";
const CREATED: &str = "origin's folder";

/// `None` before the first push or pull, and in a plain copy of a data folder.
pub fn current(archive: &Archive) -> Result<Option<String>> {
    let is_same_folder = archive.setting(CREATED)? == Some(created(archive));
    Ok(archive.setting(ORIGIN)?.filter(|_| is_same_folder))
}

pub fn renew(archive: &Archive) -> Result<String> {
    let origin = ids::random()?;
    manifest::write(archive, |db| {
        if let Some(former) = archive.setting(ORIGIN)? {
            manifest::drop_origin(db, &former)?;
        }
        archive.set_setting(ORIGIN, &origin)?;
        archive.set_setting(CREATED, &created(archive))
    })?;
    Ok(origin)
}

/// When the data folder was created. Empty on a file system that does not record that.
fn created(archive: &Archive) -> String {
    let time = archive.settings.data.metadata().and_then(|folder| folder.created()).ok();
    time.and_then(|time| jiff::Timestamp::try_from(time).ok()).map(|time| time.to_string()).unwrap_or_default()
}
