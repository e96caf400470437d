//! A line in the user's crontab.

use std::io::{Seek, Write};
use std::process::Command;

use adapters::client::Shell;

use super::{ARGUMENTS, Editor, Job, MINUTES, Scheduler, State};
use crate::base::error::{Context, Result, ensure};

/// How our line ends.
const MARK: &str = " # session-memory install";

pub struct Cron;

impl Scheduler for Cron {
    fn name(&self) -> &'static str {
        "crontab"
    }

    fn program(&self) -> &'static str {
        "crontab"
    }

    /// Containers and WSL often have `crontab` and no daemon. On macOS the system starts one when it is needed.
    fn stopped_daemon(&self) -> Option<&'static str> {
        const NO_MATCH: i32 = 1;
        let found = Command::new("pgrep").args(["-x", "f?crond?|cronie|supercronic"]).output();
        let is_stopped = !cfg!(target_os = "macos") && found.is_ok_and(|found| found.status.code() == Some(NO_MATCH));
        is_stopped.then_some("No cron daemon is running. Start it, such as with `sudo service cron start`, or keep `session-memory watch` running.")
    }

    fn state(&self, job: &Job) -> Result<State> {
        Ok(match self.read()?.lines().find(|line| line.ends_with(MARK)) {
            None => State::Absent,
            Some(ours) if ours == line(job) => State::Current,
            Some(ours) if ours.starts_with('#') => State::Stopped,
            Some(_) => State::Different,
        })
    }

    fn add(&self, job: &Job, _: &mut Editor) -> Result<()> {
        let theirs = self.theirs()?;
        let line_break = if theirs.is_empty() || theirs.ends_with('\n') { "" } else { "\n" };
        self.write(&format!("{theirs}{line_break}{}\n", line(job)))
    }

    fn remove(&self, _: &Job, _: &mut Editor) -> Result<()> {
        match self.theirs()?.as_str() {
            "" => self.run(&["-r"]).map(drop),
            theirs => self.write(theirs),
        }
    }
}

impl Cron {
    /// A crontab that cannot be read must not be taken for an empty one, and then replaced.
    fn read(&self) -> Result<String> {
        let done = self.command(&["-l"]).env("LC_ALL", "C").output().context("cannot run `crontab -l`")?;
        let complaint = String::from_utf8_lossy(&done.stderr);
        let has_none = complaint.contains("no crontab") || complaint.contains("No such file");
        ensure!(done.status.success() || has_none, "`crontab -l` failed: {}", complaint.trim());
        String::from_utf8(done.stdout).context("the crontab is not UTF-8 text, so it was left alone")
    }

    /// The crontab without our line.
    fn theirs(&self) -> Result<String> {
        Ok(self.read()?.split_inclusive('\n').filter(|line| !line.trim_end().ends_with(MARK)).collect())
    }

    fn write(&self, table: &str) -> Result<()> {
        let mut input = tempfile::tempfile()?;
        input.write_all(table.as_bytes())?;
        input.rewind()?;
        let done = self.command(&["-"]).stdin(input).output()?;
        ensure!(done.status.success(), "`crontab -` failed: {}", String::from_utf8_lossy(&done.stderr).trim());
        Ok(())
    }
}

fn line(job: &Job) -> String {
    let variables: String = job.variables.iter().map(|(name, value)| format!("{name}={} ", quote(value))).collect();
    format!("*/{MINUTES} * * * * {variables}{} {} >/dev/null 2>&1{MARK}", quote(&job.program), ARGUMENTS.join(" "))
}

/// Cron ends a command at a `%`, even one in quotes.
fn quote(word: &str) -> String {
    word.split('%').map(|piece| Shell::Posix.quote(piece)).collect::<Vec<_>>().join(r"\%")
}
