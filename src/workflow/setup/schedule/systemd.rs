//! A timer and a service of the user's systemd.

use std::path::PathBuf;

use adapters::client::Content;

use super::{ARGUMENTS, Editor, Job, MINUTES, Scheduler, State, state_of};
use crate::base::error::Result;
use crate::workflow::setup::entries::SIGNATURE;

const TIMER: &str = "session-memory.timer";
const SERVICE: &str = "session-memory.service";

pub struct Systemd;

impl Scheduler for Systemd {
    fn name(&self) -> &'static str {
        "systemd user timer"
    }

    fn program(&self) -> &'static str {
        "systemctl"
    }

    /// Containers and WSL often have the command without a manager behind it.
    fn is_running(&self) -> bool {
        self.run(&["--user", "show-environment"]).is_ok()
    }

    fn state(&self, job: &Job) -> Result<State> {
        state_of(&units(job), || ["is-enabled", "is-active"].iter().all(|is| self.run(&["--user", is, TIMER]).is_ok()))
    }

    fn add(&self, job: &Job, editor: &mut Editor) -> Result<()> {
        for (path, unit) in units(job) {
            editor.add(&path, &[&unit])?;
        }
        self.run(&["--user", "daemon-reload"])?;
        self.run(&["--user", "enable", "--now", TIMER]).map(drop)
    }

    fn remove(&self, job: &Job, editor: &mut Editor) -> Result<()> {
        let is_running = self.is_running();
        if is_running {
            self.run(&["--user", "disable", "--now", TIMER])?;
        }
        for (path, unit) in units(job) {
            editor.remove(&path, &[&unit])?;
        }
        if is_running {
            self.run(&["--user", "daemon-reload"])?;
        }
        Ok(())
    }
}

fn units(job: &Job) -> [(PathBuf, Content); 2] {
    let variables =
        job.variables.iter().map(|(name, value)| format!("Environment={}\n", quote(&format!("{name}={value}"))));
    // systemd refuses a program whose path has a quote or a backslash, but not such an argument.
    let command = ["/bin/sh", "-c", "exec \"$0\" \"$@\"", &job.program].into_iter().chain(ARGUMENTS);
    let service = format!(
        "# {SIGNATURE}.\n[Unit]\nDescription=Archive coding agents' sessions\n\n\
         [Service]\nType=oneshot\nNice=10\n{}ExecStart={}\n",
        String::from_iter(variables),
        command.map(|word| quote(&word.replace('$', "$$"))).collect::<Vec<_>>().join(" ")
    );
    let timer = format!(
        "# {SIGNATURE}.\n[Unit]\nDescription=Archive coding agents' sessions every {MINUTES} minutes\n\n\
         [Timer]\nOnCalendar=*:0/{MINUTES}\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n"
    );
    // The manager starts before any shell, so a shell's `XDG_CONFIG_HOME` does not move this folder.
    let folder = job.home.join(".config/systemd/user");
    [(folder.join(SERVICE), Content::File(service)), (folder.join(TIMER), Content::File(timer))]
}

fn quote(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
