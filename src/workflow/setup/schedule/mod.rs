//! The periodic sync, which archives what no hook reports.

mod cron;
mod launchd;
mod systemd;
mod windows;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use adapters::client::{Content, Launch, on_path};

use super::editor::{self, Editor};
use super::launch;
use crate::base::error::{Context, Result, ensure};
use crate::store::settings::Settings;

pub const MINUTES: u32 = 15;
pub const NONE_FOUND: &str = "No scheduler was found (systemd, cron, launchd or Task Scheduler). Hooks still sync \
    after each turn; for the rest, keep `session-memory watch` running.";

const ARGUMENTS: [&str; 2] = ["sync", "--quiet"];

/// In order of preference. Each system has only its own on `PATH`.
const ALL: [&dyn Scheduler; 4] = [&launchd::Launchd, &windows::TaskScheduler, &systemd::Systemd, &cron::Cron];

pub struct Job {
    program: String,
    /// Schedulers start a job with none of the shell's variables.
    variables: BTreeMap<String, String>,
    home: PathBuf,
    data: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Absent,
    /// The job is there, but with another program or other variables.
    Different,
    Stopped,
    Current,
}

pub trait Scheduler {
    fn name(&self) -> &'static str;

    /// The command that controls it.
    fn program(&self) -> &'static str;

    /// Whether the scheduler would run a job, given that its command is on `PATH`.
    fn is_running(&self) -> bool {
        true
    }

    /// What to do, if the scheduler takes jobs but nothing is there to run them.
    fn stopped_daemon(&self) -> Option<&'static str> {
        None
    }

    fn state(&self, job: &Job) -> Result<State>;

    fn add(&self, job: &Job, editor: &mut Editor) -> Result<()>;

    fn remove(&self, job: &Job, editor: &mut Editor) -> Result<()>;

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(self.program());
        command.args(args).stdin(Stdio::null());
        command
    }

    /// What the command printed.
    fn run(&self, args: &[&str]) -> Result<String> {
        let line = format!("{} {}", self.program(), args.join(" "));
        let done = self.command(args).output().with_context(|| format!("cannot run `{line}`"))?;
        ensure!(done.status.success(), "`{line}` failed: {}", String::from_utf8_lossy(&done.stderr).trim());
        Ok(String::from_utf8_lossy(&done.stdout).into_owned())
    }
}

impl Job {
    pub fn new(settings: &Settings, launch: &Launch) -> Result<Self> {
        let mut variables = launch.variables.clone();
        let home = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
        variables.insert(home.to_owned(), launch::storable(&settings.home.dir)?);
        Ok(Self {
            program: launch.program.clone(),
            variables,
            home: settings.home.dir.clone(),
            data: settings.data.clone(),
        })
    }
}

/// The scheduler that has the job, else the best one that is running.
pub fn choose(job: &Job) -> Option<&'static dyn Scheduler> {
    holding(job).next().or_else(|| installed().find(|scheduler| scheduler.is_running()))
}

/// The schedulers that have the job, in whatever state.
pub fn holding(job: &Job) -> impl Iterator<Item = &'static dyn Scheduler> {
    installed().filter(|scheduler| scheduler.state(job).is_ok_and(|state| state != State::Absent))
}

fn installed() -> impl Iterator<Item = &'static dyn Scheduler> {
    ALL.into_iter().filter(|scheduler| on_path(scheduler.program()).next().is_some())
}

/// The state of a job that is described by files.
fn state_of(files: &[(PathBuf, Content)], is_active: impl FnOnce() -> bool) -> Result<State> {
    if !files.iter().any(|(path, _)| Path::exists(path)) {
        return Ok(State::Absent);
    }
    for (path, content) in files {
        if !editor::holds(path, content)? {
            return Ok(State::Different);
        }
    }
    Ok(if is_active() { State::Current } else { State::Stopped })
}

fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
