//! `install`, `uninstall`, `hook`, `init` and `doctor`. No real client or scheduler is on these tests' `PATH`.
#![cfg(unix)]

mod clients;
mod doctor;
mod gateway;
mod hook;
mod init;
mod schedule;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

use crate::support::{BINARY, Log, World, stdout};

/// A folder's name that every shell, unit and config must take for text.
const HOSTILE: &str = r#"a b's "c" $(touch pwned) `d`; \% e&<f> #g: é"#;

/// The folders that tests rely on. Any other client gets the first of its own.
const CLIENTS: &[&str] = &[
    ".claude",
    ".codex",
    ".cursor",
    ".codeium/windsurf",
    ".config/devin",
    ".config/opencode",
    ".copilot",
    ".gemini",
    ".hermes",
    ".trae",
];

/// A world in which the program and its data are in a folder named `HOSTILE`, and `PATH` holds only stand-ins.
struct Machine {
    world: World,
    program: PathBuf,
    path: PathBuf,
}

impl Machine {
    fn with(clients: &[&str]) -> Self {
        let mut world = World::new();
        let (folder, path) = (world.root.join(HOSTILE), world.root.join("path"));
        for folder in clients.iter().map(|client| world.home.join(client)).chain([folder.clone(), path.clone()]) {
            fs::create_dir_all(folder).unwrap();
        }
        world.data = folder.join("data");
        let program = folder.join("session-memory");
        symlink(BINARY, &program).unwrap();
        Self { world, program, path }
    }

    fn with_every_client() -> Self {
        let machine = Self::with(CLIENTS);
        for adapter in adapters::ALL {
            let folders = (adapter.client().folders)(&adapters::Home::at(&machine.world.home));
            if !folders.iter().any(|folder| folder.is_dir()) {
                fs::create_dir_all(&folders[0]).unwrap();
            }
        }
        machine
    }

    /// Adds a session that decided on Postgres, and returns its repository.
    fn with_history(&self) -> String {
        let shop = self.world.repository("shop");
        let log = Log::claude(1, &shop).prompt("Let's use Postgres instead of SQLite for the orders.");
        self.world.save(&log.todos(&[("Migrate the invoices table", "pending")]).reply("Done for today."));
        shop
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.world.program(&self.program);
        command.args(args).env("PATH", &self.path);
        command
    }

    #[track_caller]
    fn run(&self, args: &[&str]) -> String {
        stdout(&mut self.command(args))
    }

    /// All that a run prints which must exit with status 1.
    #[track_caller]
    fn fails(&self, args: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.command(args).output().unwrap();
        let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
        assert_eq!(status.code(), Some(1), "{printed}");
        printed
    }

    /// A shell with nothing but a home, as a client on a desktop or a scheduler has.
    fn bare_shell(&self, line: &str) -> Command {
        let mut shell = self.world.program("/bin/sh");
        shell.args(["-c", line]).env_remove("SESSION_MEMORY_HOME").env("PATH", &self.path);
        shell
    }

    /// Puts a script on `PATH`. It logs its arguments to `calls`, and `$state` is a file of its own.
    fn stand_in(&self, name: &str, script: &str) {
        let root = self.world.root.display();
        let script =
            format!("#!/bin/sh\nPATH=/usr/bin:/bin state='{root}/state'\necho \"$*\" >> '{root}/calls'\n{script}\n");
        // Written by another process: a file that this one has open for writing while it forks cannot be run.
        let write = ["-c", "printf %s \"$1\" > \"$0\" && chmod +x \"$0\""];
        stdout(self.world.program("/bin/sh").args(write).arg(self.path.join(name)).arg(script));
    }

    fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.world.home.join(path)).unwrap()
    }

    #[track_caller]
    fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// The mode and content of every file, folder and link in the home.
    fn home(&self) -> BTreeMap<PathBuf, (u32, String)> {
        let (mut found, mut folders) = (BTreeMap::new(), vec![self.world.home.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let content = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).into_owned();
                folders.extend(path.is_dir().then(|| path.clone()));
                found.insert(path.clone(), (path.symlink_metadata().unwrap().mode(), content));
            }
        }
        found
    }
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

#[test]
fn completions_name_the_commands_and_their_options() {
    let machine = Machine::with(&[]);
    for shell in ["bash", "zsh", "fish", "PowerShell"] {
        let script = machine.run(&["completions", shell]);
        assert!(script.contains("uninstall") && script.contains("no-schedule"), "{shell}");
    }
}
