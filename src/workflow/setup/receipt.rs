//! `installed.json`: what `install` was asked for, and what it had to create.
//!
//! Our entries are known without it. With it, `uninstall` can tell an empty map that we made from one that the person
//! had, and `doctor` can tell a client that was left out from one that was missed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use adapters::client::{Launch, Purpose};
use serde::{Deserialize, Serialize};

use crate::base::error::{Context, Result};
use crate::base::files;
use crate::base::files::TextFile;
use crate::store::archive::database;

const FILE: &str = "installed.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// How the installed entries start this program. `None` if nothing has been installed.
    pub launch: Option<Launch>,
    /// By tool id.
    pub clients: BTreeMap<String, Extent>,
    pub without_schedule: bool,
    pub made: Made,
}

/// How much of a client's setup the person asked for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    Nothing,
    WithoutHooks,
    Everything,
}

impl Extent {
    pub fn covers(self, purpose: Purpose) -> bool {
        self >= if matches!(purpose, Purpose::Hook(_)) { Self::Everything } else { Self::WithoutHooks }
    }
}

/// What did not exist before `install`, and goes again once it is empty.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Made {
    pub folders: BTreeSet<PathBuf>,
    pub files: BTreeSet<PathBuf>,
    /// By file, the paths of members, with `/` between their keys.
    pub members: BTreeMap<PathBuf, BTreeSet<String>>,
}

impl Receipt {
    /// A missing or damaged receipt reads as empty. At worst, `uninstall` then leaves a few empty maps behind.
    pub fn read(data: &Path) -> Self {
        let text = TextFile::read(data.join(FILE)).map(|file| file.text).unwrap_or_default();
        serde_json::from_str(&text).unwrap_or_default()
    }

    /// Whether `install` has set up a periodic sync.
    pub fn has_schedule(&self) -> bool {
        self.launch.is_some() && !self.without_schedule
    }

    pub fn save(&self, data: &Path) -> Result<()> {
        files::create_private_folder(data).with_context(|| database::unwritable(data))?;
        TextFile::read(data.join(FILE))?.save(&(serde_json::to_string_pretty(self)? + "\n"))?;
        Ok(())
    }

    pub fn discard(data: &Path) -> Result<()> {
        let path = data.join(FILE);
        if path.exists() {
            std::fs::remove_file(&path).with_context(|| database::unwritable(data))?;
        }
        Ok(())
    }
}
