//! Several machines, and the target that they share.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Log, World, files_under, stdout};

pub const SHOP: &str = "/srv/code/shop";

pub struct Target {
    pub address: String,
    pub variables: Vec<(&'static str, String)>,
    folder: Option<TempDir>,
}

impl Target {
    pub fn folder() -> Self {
        let folder = TempDir::new().unwrap();
        Self { address: folder.path().to_str().unwrap().to_owned(), variables: Vec::new(), folder: Some(folder) }
    }

    pub fn s3(address: &str, variables: Vec<(&'static str, String)>) -> Self {
        Self { address: address.to_owned(), variables, folder: None }
    }

    /// A machine with no key yet.
    pub fn stranger(&self, name: &str) -> Machine {
        self.adopt(World::new(), name)
    }

    pub fn adopt(&self, world: World, name: &str) -> Machine {
        let config = format!("machine = '{name}'\nremote = '{}'\n", self.address);
        world.configure(&config);
        Machine { world, config, variables: self.variables.clone() }
    }

    /// The first machine makes the key, and the others are given it.
    pub fn machines<const N: usize>(&self, names: [&str; N]) -> [Machine; N] {
        let machines = names.map(|name| self.stranger(name));
        machines[0].push();
        machines[1..].iter().for_each(|machine| machine.copy_key(&machines[0]));
        machines
    }

    /// The files of a folder with this extension, in order. A bucket has none.
    pub fn objects(&self, extension: &str) -> Vec<PathBuf> {
        let files = self.folder.iter().flat_map(|folder| files_under(folder.path()));
        files.filter(|file| extension.is_empty() || file.extension().is_some_and(|is| is == extension)).collect()
    }

    pub fn prefixes(&self) -> usize {
        fs::read_dir(Path::new(&self.address).join("session-memory-v1")).unwrap().count()
    }

    /// All that a folder's objects say, read as `age --decrypt | zstd --decompress` would, with the pieces unpacked.
    pub fn plain_text(&self, owner: &Machine) -> String {
        let key = fs::read_to_string(owner.data.join("remote.key")).unwrap();
        let key: age::pq::Identity = key.lines().last().unwrap().parse().unwrap();
        let mut text = String::new();
        for file in self.objects("") {
            let plain = zstd::decode_all(&age::decrypt(&key, &fs::read(file).unwrap()).unwrap()[..]).unwrap();
            let mut rest = &plain[..];
            while !rest.is_empty() {
                let end = rest.iter().position(|&byte| byte == b'\n').map_or(rest.len(), |newline| newline + 1);
                let line: Value = serde_json::from_slice(rest.split_off(..end).unwrap()).unwrap();
                text += &line.to_string();
                let data = rest.split_off(..line["piece"]["length"].as_u64().unwrap_or(0) as usize).unwrap();
                text += &String::from_utf8_lossy(&zstd::decode_all(data).unwrap_or_default());
            }
        }
        text
    }
}

pub struct Machine {
    world: World,
    config: String,
    pub variables: Vec<(&'static str, String)>,
}

impl Deref for Machine {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Machine {
    pub fn copy_key(&self, from: &Machine) {
        fs::copy(from.data.join("remote.key"), self.data.join("remote.key")).unwrap();
    }

    pub fn also_configure(&self, toml: &str) {
        self.configure(&format!("{}{toml}", self.config));
    }

    /// A command that can reach the target.
    pub fn online(&self, args: &[&str]) -> Command {
        let mut command = self.command(args);
        command.envs(self.variables.clone());
        command
    }

    #[track_caller]
    pub fn push(&self) -> Value {
        serde_json::from_str(&stdout(&mut self.online(&["push", "--json"]))).unwrap()
    }

    #[track_caller]
    pub fn pull(&self) -> Value {
        serde_json::from_str(&stdout(&mut self.online(&["pull", "--json"]))).unwrap()
    }

    /// The stderr of a run that must fail.
    #[track_caller]
    pub fn refuses(&self, args: &[&str]) -> String {
        let done = self.online(args).output().unwrap();
        let said = String::from_utf8_lossy(&done.stderr).into_owned();
        assert_eq!(done.status.code(), Some(1), "{args:?}: {said}");
        said
    }

    pub fn titles(&self) -> Vec<String> {
        self.sessions().iter().map(|session| session["title"].as_str().unwrap().to_owned()).collect()
    }

    /// By machine, how many forgotten things `status` says that the target still holds.
    pub fn still_held(&self) -> Vec<(String, usize)> {
        let status = self.json(&["status"]);
        let machines = status["remote"]["machines"].as_array().unwrap().iter();
        let counted = machines
            .map(|one| (one["name"].as_str().unwrap().to_owned(), one["still_holds"].as_array().unwrap().len()));
        counted.filter(|(_, count)| *count > 0).collect()
    }

    /// All sessions, messages and events, and one project's context.
    pub fn memory(&self) -> Value {
        let sessions = self.everything();
        let events = self.json(&["events", "--no-sync", "--limit", "0"]);
        let mut memory = serde_json::json!([sessions, events, self.json(&["context", "--no-sync", "--project", SHOP])]);
        drop_presence(&mut memory);
        memory
    }
}

/// Whether a session's log is on this disk is the one thing in which machines are to differ.
fn drop_presence(value: &mut Value) {
    match value {
        Value::Object(object) => {
            object.retain(|key, value| key != "source" || !matches!(value.as_str(), Some("present" | "deleted")));
            object.values_mut().for_each(drop_presence);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_presence),
        _ => {}
    }
}

/// Pushes and pulls until each machine has heard all from each.
pub fn settle(machines: &[Machine]) {
    for _ in 0..2 {
        machines.iter().for_each(|machine| drop(machine.push()));
    }
    machines.iter().for_each(|machine| drop(machine.pull()));
}

pub fn talk(number: u32, prompt: &str) -> Log {
    Log::claude(number, SHOP).prompt(prompt).reply("That is done.")
}

/// A log with about this many bytes that compress to half, in records that cost little to derive.
pub fn bulky(number: u32, bytes: usize) -> Log {
    const RECORD: usize = 100_000;
    let mut random = fastrand::Rng::with_seed(number.into());
    let mut noise = || (0..RECORD / 16).map(|_| format!("{:016x}", random.u64(..))).collect::<String>();
    let log = talk(number, "Load the catalogue");
    let log =
        (0..bytes / RECORD).fold(log, |log, _| log.record(serde_json::json!({"type": "progress", "data": noise()})));
    log.prompt("Is it all there?")
}
