//! Runs the program in a throwaway home with a cleared environment, so that no test can reach real logs or configs.

mod logs;
#[cfg(unix)]
pub mod terminal;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub use logs::Log;
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_session-memory");

pub struct World {
    pub root: PathBuf,
    pub home: PathBuf,
    pub data: PathBuf,
    _folder: TempDir,
}

impl World {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("home")).unwrap();
        Self { home: root.join("home"), data: root.join("data"), root, _folder: folder }
    }

    /// With `fixtures/home` as its home. There, a script `NAME.sql` stands for the SQLite database `NAME`.
    pub fn with_fixtures() -> Self {
        let (world, fixtures) = (Self::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/home"));
        for file in files_under(&fixtures) {
            let relative = file.strip_prefix(&fixtures).unwrap().to_str().unwrap();
            match relative.strip_suffix(".sql") {
                Some(database) => {
                    let db = rusqlite::Connection::open(world.write(database, "")).unwrap();
                    db.execute_batch(&fs::read_to_string(&file).unwrap()).unwrap();
                }
                None => drop(world.write(relative, fs::read(&file).unwrap())),
            }
        }
        world
    }

    /// Any program, confined to this world.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("USERPROFILE", &self.home)
            .env("SESSION_MEMORY_HOME", &self.data);
        command.env("TZ", "UTC").env("PATH", std::env::var_os("PATH").unwrap());
        command.current_dir(&self.root).stdin(Stdio::null());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    pub fn output(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// The stdout of a run that must succeed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        stdout(&mut self.command(args))
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[&args[..1], &["--json"], &args[1..]].concat())).unwrap()
    }

    /// The stderr of a run that must exit with `code`.
    #[track_caller]
    pub fn fails(&self, code: i32, args: &[&str]) -> String {
        let done = self.output(args);
        let stderr = String::from_utf8_lossy(&done.stderr).into_owned();
        assert_eq!(done.status.code(), Some(code), "{args:?}: {stderr}");
        stderr
    }

    /// Writes a file below the home directory.
    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes the log where its tool would.
    pub fn save(&self, log: &Log) -> PathBuf {
        self.write(log.path(), log.text())
    }

    pub fn configure(&self, toml: &str) {
        self.write(self.data.join("config.toml"), toml);
    }

    pub fn lose_logs(&self) {
        fs::remove_dir_all(&self.home).unwrap();
        fs::create_dir(&self.home).unwrap();
    }

    #[track_caller]
    pub fn git(&self, folder: impl AsRef<Path>, args: &[&str]) -> String {
        let identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"];
        stdout(self.program("git").current_dir(folder).args(identity).args(args))
    }

    /// The path of a new git repository with one commit on `main`.
    pub fn repository(&self, name: &str) -> String {
        let folder = self.root.join(name);
        self.write(folder.join("README.md"), "");
        for args in [&["init", "-qb", "main"][..], &["add", "."], &["commit", "-qm", "Start"]] {
            self.git(&folder, args);
        }
        folder.to_str().unwrap().to_owned()
    }

    pub fn sessions(&self) -> Vec<Value> {
        items(&self.json(&["list", "--limit", "0"])["sessions"]).to_vec()
    }

    /// Every session with its messages and events, and then those of its subagents.
    pub fn everything(&self) -> Vec<Value> {
        let (mut all, mut sessions) = (Vec::new(), std::collections::VecDeque::from(self.sessions()));
        while let Some(session) = sessions.pop_front() {
            let id = session["id"].as_str().unwrap();
            let mut shown = self.json(&["show", "--no-sync", id]);
            shown["events"] = self.json(&["events", "--no-sync", "--limit", "0", "--session", id])["events"].take();
            sessions.extend(items(&shown["subagents"]).iter().cloned());
            all.push(shown);
        }
        all
    }
}

#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    let done = command.output().unwrap();
    assert!(done.status.success(), "{command:?}: {}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}

#[track_caller]
pub fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

/// One string field of each item.
#[track_caller]
pub fn field<'a>(array: &'a Value, name: &str) -> Vec<&'a str> {
    items(array).iter().map(|item| item[name].as_str().unwrap_or_default()).collect()
}

/// Sorted.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// How many rounds a seeded test runs: `usual`, or `ROUNDS` from the environment for a long run.
pub fn rounds(usual: u64) -> u64 {
    std::env::var("ROUNDS").map_or(usual, |rounds| rounds.parse().expect("ROUNDS is a number"))
}
