//! A coding tool as it is installed here, and what its own help says that it can do.

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use adapters::Adapter;
use adapters::client::Invocation;
use wait_timeout::ChildExt;

use crate::base::error::{Context, Result, bail};
use crate::base::text;

/// Some tools take seconds to start.
const PATIENCE: Duration = Duration::from_secs(30);
const LONGEST_HELP: u64 = 1 << 20;

pub struct Tool {
    pub path: PathBuf,
    help: String,
}

impl Tool {
    /// `None` if the tool is not on `PATH`.
    pub fn installed(adapter: &dyn Adapter) -> Result<Option<Self>> {
        let Some(path) = adapter.client().program.find() else { return Ok(None) };
        let help = help(&path).with_context(|| format!("`{} --help` failed", path.display()))?;
        Ok(Some(Self { path, help }))
    }

    pub fn confirms(&self, invocation: &Invocation) -> bool {
        invocation.is_confirmed_by(&self.help)
    }
}

fn help(program: &Path) -> Result<String> {
    // Unlike a pipe, a file never fills up, and is not kept open by a process that the tool leaves behind.
    let mut printed = tempfile::tempfile()?;
    let mut command = Command::new(program);
    command.arg("--help").stdin(Stdio::null()).stdout(printed.try_clone()?).stderr(printed.try_clone()?);
    let mut child = command.spawn()?;
    if child.wait_timeout(PATIENCE)?.is_none() {
        child.kill()?;
        child.wait()?;
        bail!("it did not end within {} seconds", PATIENCE.as_secs());
    }
    let mut help = Vec::new();
    printed.rewind()?;
    printed.take(LONGEST_HELP).read_to_end(&mut help)?;
    Ok(text::printable(&String::from_utf8_lossy(&help)).into_owned())
}
