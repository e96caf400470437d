//! How to continue a session: printed as a command, or launched.

use std::path::PathBuf;
use std::process::Command;

use adapters::Adapter;

use crate::base::error::{Context, Result};
use crate::base::shell;

pub struct Plan {
    pub tool: &'static dyn Adapter,
    /// `None` where no checkout of the project is known on this machine.
    pub folder: Option<PathBuf>,
    pub(super) program: PathBuf,
    pub(super) args: Vec<String>,
    /// The id of a session whose log has to be restored first.
    pub restore: Option<String>,
    /// Set where the session is not reopened, and a new one starts with the context as its first prompt: the key of
    /// that context's project. `supplied` notes it, so that the start hook does not give the context again.
    pub(super) supplies_context_of: Option<String>,
    /// Notices for the person, such as that another folder is used.
    pub remarks: Vec<String>,
}

impl Plan {
    /// The whole plan, as a line for a shell.
    pub fn command_line(&self) -> String {
        let restore = |id: &String| shell::line(["session-memory", "restore", id].map(str::to_owned));
        let enter = self.folder.iter().map(|folder| shell::change_folder(&folder.to_string_lossy()));
        self.restore.iter().map(restore).chain(enter).chain([self.tool_command()]).collect::<Vec<_>>().join(" && ")
    }

    /// The tool's own command.
    pub fn tool_command(&self) -> String {
        shell::line([self.tool.client().program.name.to_owned()].into_iter().chain(self.args.clone()))
    }

    /// Hands the terminal to the tool. No shell is involved.
    pub fn launch(&self) -> Result<()> {
        let mut command = Command::new(&self.program);
        if let Some(folder) = &self.folder {
            command.current_dir(folder).env("PWD", folder);
        }
        command.args(&self.args);
        run(command).with_context(|| format!("cannot run {}", self.program.display()))
    }
}

#[cfg(unix)]
fn run(mut command: Command) -> Result<()> {
    Err(std::os::unix::process::CommandExt::exec(&mut command).into())
}

#[cfg(not(unix))]
fn run(mut command: Command) -> Result<()> {
    // Ctrl-C is the tool's to handle.
    crate::base::interrupt::on_interrupt(|| {});
    let status = command.status()?;
    crate::base::error::ensure!(status.success(), "it ended with {status}");
    Ok(())
}
