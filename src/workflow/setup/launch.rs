//! The path and the variables with which clients and the schedule start this program.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use adapters::Home;
use adapters::client::{Launch, on_path};

use crate::base::error::{Context, Result};
use crate::store::settings::Settings;

pub const DATA_VARIABLE: &str = "SESSION_MEMORY_HOME";

/// The program path and the variables with which this process was started.
pub fn current(settings: &Settings) -> Result<Launch> {
    let mut variables = BTreeMap::new();
    for name in Home::variables() {
        if let Some(value) = settings.home.var(name) {
            variables.insert(name.to_owned(), storable(value)?);
        }
    }
    let is_moved = std::env::var_os(DATA_VARIABLE).is_some_and(|folder| !folder.is_empty());
    let data = is_moved.then(|| storable(&settings.data)).transpose()?;
    variables.extend(data.clone().map(|data| (DATA_VARIABLE.to_owned(), data)));
    Ok(Launch { program: storable(&stable_path()?)?, data, variables })
}

/// Whether `install` carries this variable from the shell into the clients' entries and the schedule.
pub fn is_carried(variable: &str) -> bool {
    variable == DATA_VARIABLE || Home::variables().any(|name| name == variable)
}

/// `home`, with those of the launch's variables that it lacks.
pub fn completed(home: Home, launch: &Launch) -> Home {
    let lacking: Vec<_> = Home::variables().filter(|name| home.var(name).is_none()).collect();
    let carried = lacking.into_iter().filter_map(|name| Some((name, launch.variables.get(name)?)));
    carried.fold(home, |home, (name, value)| home.with(name, value))
}

/// Whether a folder on the way to the program is named after this version, and so goes away with an upgrade.
pub fn is_versioned(launch: &Launch) -> bool {
    launch.program.contains(env!("CARGO_PKG_VERSION"))
}

/// Package managers keep a program in a folder named after its version, and link to it from a path that lasts.
fn stable_path() -> Result<PathBuf> {
    let running = std::env::current_exe().context("cannot tell where this program is")?;
    let real = running.canonicalize()?;
    let as_typed = std::env::args_os().next().and_then(|path| std::path::absolute(path).ok());
    let mut names = on_path(env!("CARGO_PKG_NAME")).chain(as_typed);
    Ok(names.find(|path| path.canonicalize().is_ok_and(|path| path == real)).unwrap_or(running))
}

/// The path as text for a config. No crontab or systemd unit can hold a line break, and JSON holds only Unicode.
pub fn storable(path: &Path) -> Result<String> {
    let text = OsStr::to_str(path.as_os_str()).filter(|text| !text.contains(char::is_control));
    let refusal = || format!("{path:?} has a control character or is not Unicode, so no config can name it; rename it");
    Ok(text.with_context(refusal)?.to_owned())
}
