//! Runs the program that answers a request: one of the user's clients, or a command of theirs.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use adapters::Adapter;
use adapters::client::{Headless, Shell, find_on};
use wait_timeout::ChildExt;

use super::LONGEST_ANSWER;
use crate::base::error::{Context, Error, Result, bail, ensure};
use crate::base::markers::{CURATING_VARIABLE, SCRATCH_FOLDER};
use crate::base::mask::Masker;
use crate::base::text;
use crate::store::config::ToolId;
use crate::store::settings::Settings;

/// How often a running program is checked on.
const POLL: Duration = Duration::from_millis(100);

/// How many characters of a program's last words an error shows.
const LAST_WORDS: usize = 300;

pub struct Model {
    /// The tool's name, or the masked command.
    pub name: String,
    program: OsString,
    run: Headless,
    search_path: OsString,
    timeout: Duration,
    masker: Masker,
}

impl Model {
    /// `with` is a tool's id or a command line. Programs are looked for on `search_path`, else on this process's `PATH`.
    pub fn new(settings: &Settings, with: &str, search_path: Option<&str>) -> Result<Self> {
        ensure!(!with.trim().is_empty(), invalid: "with", "name a tool or a command; the tools are {}", tools(settings));
        let search_path = search_path.map(OsString::from).or_else(|| std::env::var_os("PATH")).unwrap_or_default();
        let masker = Masker::new(&settings.config.secret_patterns);
        let (name, program, run) = match with.parse().ok().and_then(|ToolId(id)| adapters::by_id(id)) {
            Some(tool) => {
                let (name, command) = (tool.name(), tool.client().program.name);
                let unfit = || format!("{name} cannot be run for this; name {} or a command", tools(settings));
                let run = tool.headless(&settings.home).ok_or_else(|| Error::invalid("with", unfit()))?;
                let program = find_on(command, &search_path).with_context(|| format!("`{command}` is not on PATH"))?;
                (name.to_owned(), program.into(), run)
            }
            None => {
                let (shell, flag) = if cfg!(windows) { ("powershell", "-Command") } else { ("/bin/sh", "-c") };
                let run = Headless { args: vec![flag.to_owned(), anchored(with)?], ..Headless::default() };
                (format!("`{}`", masker.mask(with.trim())), shell.into(), run)
            }
        };
        let timeout = Duration::from_secs(settings.config.curate.timeout_seconds.get());
        Ok(Self { name, program, run, search_path, timeout, masker })
    }

    /// What it prints in answer to `request`. It is killed once its time is up or `stop` is set.
    pub fn ask(&self, request: &str, stop: &AtomicBool) -> Result<String> {
        let scratch =
            tempfile::Builder::new().prefix(SCRATCH_FOLDER).tempdir().context("cannot make a scratch folder")?;
        // Files without a name cannot fill up like a pipe, and leave no text behind after a kill.
        let (mut input, mut output, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(request.as_bytes())?;
        input.rewind()?;
        let mut command = self.command(scratch.path())?;
        command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
        let mut child = command.spawn().with_context(|| format!("cannot run {}", self.name))?;
        let ended = self.wait(&mut child, [&output, &errors], stop).inspect_err(|_| kill(&mut child))?;
        let printed = read(&mut output)?;
        if !ended.success() {
            let said = [printed, read(&mut errors)?].join("\n");
            let error = format!("{} failed ({ended}) and said {}", self.name, self.last_words(&said));
            return Err(Error::invalid("with", error).with_hint("check that it works and is logged in"));
        }
        Ok(printed)
    }

    /// The last line of its output that is no part of an answer, in quotes, for an error's message.
    pub fn last_words(&self, output: &str) -> String {
        let masked = self.masker.mask(output);
        let last = masked
            .lines()
            .map(str::trim)
            .rfind(|line| line.contains(char::is_alphabetic) && !line.contains("\"quote\""));
        last.map_or_else(|| "nothing".to_owned(), |line| format!("{:?}", text::clip(line, LAST_WORDS)))
    }

    fn command(&self, folder: &Path) -> Result<Command> {
        self.run.files.iter().try_for_each(|(name, content)| std::fs::write(folder.join(name), content))?;
        let mut command = Command::new(&self.program);
        command.args(&self.run.args).envs(self.run.variables.iter().copied()).current_dir(folder);
        command.env("PATH", &self.search_path).env("PWD", folder).env(CURATING_VARIABLE, "1");
        // Some tools refuse to start in their own agent's shell.
        for variable in adapters::ALL.iter().filter_map(|tool| tool.shell_variable()) {
            command.env_remove(variable);
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok(command)
    }

    fn wait(&self, child: &mut Child, outputs: [&File; 2], stop: &AtomicBool) -> Result<ExitStatus> {
        let start = Instant::now();
        loop {
            let ended = child.wait_timeout(POLL)?;
            let is_flooded = |file: &&File| file.metadata().is_ok_and(|file| file.len() > 8 * LONGEST_ANSWER as u64);
            ensure!(!outputs.iter().any(is_flooded), "{} printed far more than an answer, and was stopped", self.name);
            if let Some(status) = ended {
                return Ok(status);
            } else if stop.load(Ordering::Relaxed) {
                return Err(Error::stopped());
            } else if start.elapsed() >= self.timeout {
                let time = text::count(self.timeout.as_secs(), "second");
                bail!(
                    "{} gave no answer in {time}; `timeout_seconds` under [curate] in config.toml allows more",
                    self.name
                );
            }
        }
    }
}

fn tools(settings: &Settings) -> String {
    let fit = adapters::ALL.iter().copied().filter(|tool| tool.headless(&settings.home).is_some());
    fit.map(Adapter::id).collect::<Vec<_>>().join(", ")
}

/// A command line that starts with a relative path, made to name the same program from any folder.
pub fn anchored(line: &str) -> Result<String> {
    let line = line.trim();
    if cfg!(windows) || !line.starts_with("./") && !line.starts_with("../") {
        return Ok(line.to_owned());
    }
    Ok(format!("{}/{line}", Shell::Posix.quote(&std::env::current_dir()?.to_string_lossy())))
}

/// With the programs that it started, as a client's command is often only a wrapper.
fn kill(child: &mut Child) {
    // Each of these fails only if the program has just ended.
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill();
    let _ = child.wait();
}

fn read(file: &mut File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
