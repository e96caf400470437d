//! Three machines do anything in any order, and end with one memory that has lost nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::json;

use super::machines::{Machine, SHOP, Target, settle};
use super::merging::{snapshot, snapshot_path};
use crate::support::{Log, field, items, rounds};

const STEPS: u32 = 70;
const SESSIONS: u32 = 6;

#[test]
fn three_machines_converge() {
    for seed in 0..rounds(3) {
        converge(&Target::folder(), seed);
    }
}

pub fn converge(target: &Target, seed: u64) {
    let machines = target.machines(["laptop", "server", "desk"]);
    let (logs, said, forgotten, recorded) = Default::default();
    let mut story = Story { random: Rng::with_seed(seed), took: Duration::ZERO, logs, said, forgotten, recorded };
    for step in 0..STEPS {
        story.step(target, &machines, step);
    }
    settle(&machines);
    let late = target.stranger("late");
    late.copy_key(&machines[0]);
    late.pull();

    let memory = late.memory();
    for machine in &machines {
        assert_eq!(machine.memory(), memory, "seed {seed}");
        assert_eq!(machine.still_held(), [], "seed {seed}");
        assert_eq!(machine.push()["packs"], 0, "seed {seed}");
    }
    let prompts =
        items(&memory[0]).iter().flat_map(|shown| items(&shown["messages"])).filter(|one| one["kind"] == "user");
    let mut prompts: Vec<_> = prompts.map(|prompt| prompt["text"].as_str().unwrap()).collect();
    prompts.sort_unstable();
    let kept = story.said.iter().filter(|(_, session)| !story.forgotten.contains(session));
    assert_eq!(prompts, kept.map(|(text, _)| text).collect::<Vec<_>>(), "seed {seed}");
    let events = field(&memory[1]["events"], "text");
    assert!(story.recorded.iter().all(|text| events.contains(&text.as_str())), "seed {seed}");
}

/// A session's prompts, each with the step at which it was typed.
type Prompts = Vec<(u32, String)>;

struct Story {
    random: Rng,
    /// How long the last whole push or pull ran, so that a kill can come at any point of one.
    took: Duration,
    /// By machine and session.
    logs: BTreeMap<(usize, u32), Prompts>,
    /// Every prompt, and its session.
    said: BTreeMap<String, u32>,
    forgotten: BTreeSet<u32>,
    recorded: Vec<String>,
}

impl Story {
    fn step(&mut self, target: &Target, machines: &[Machine], step: u32) {
        let (at, session) = (self.random.usize(..machines.len()), self.random.u32(..SESSIONS));
        let (machine, transfer) = (&machines[at], if self.random.bool() { "push" } else { "pull" });
        match self.random.u8(..20) {
            0..6 => self.talk(machine, at, session, step),
            6..8 => self.copy_log(machine, at, session),
            8 => {
                let text = format!("Check shelf {step}");
                machine.run(&["record", "todo", &text]);
                self.recorded.push(text);
            }
            9 => self.resolve(machine),
            10 => self.forget(machine),
            11..16 => {
                let start = Instant::now();
                drop(if transfer == "push" { machine.push() } else { machine.pull() });
                self.took = start.elapsed();
            }
            16..18 => {
                let mut run = machine.online(&[transfer]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
                std::thread::sleep(self.took.mul_f64(self.random.f64()));
                run.kill().and_then(|()| run.wait()).unwrap();
            }
            _ => self.pull_without_one_pack(target, machine),
        }
    }

    /// Machines that talk in one session make its copies part ways.
    fn talk(&mut self, machine: &Machine, at: usize, session: u32, step: u32) {
        let (text, prompts) = (format!("Price item {step}"), self.logs.entry((at, session)).or_default());
        if self.random.u8(..5) == 0 {
            prompts.clear();
        }
        prompts.push((step, text.clone()));
        self.said.insert(text, session);
        save(machine, session, prompts);
    }

    fn copy_log(&mut self, machine: &Machine, at: usize, session: u32) {
        let copies: Vec<_> = self.logs.iter().filter(|((from, of), _)| *of == session && *from != at).collect();
        if let Some(prompts) = self.random.choice(copies).map(|(_, prompts)| prompts.clone()) {
            save(machine, session, &prompts);
            self.logs.insert((at, session), prompts);
        }
    }

    fn resolve(&mut self, machine: &Machine) {
        let todos = machine.json(&["events", "--kind", "todo", "--limit", "0"]);
        if let Some(id) = self.random.choice(field(&todos["events"], "id")) {
            machine.run(
                &[&["resolve", id][..], self.random.choice([&[][..], &["--dismiss"], &["--reopen"]]).unwrap()].concat(),
            );
        }
    }

    fn forget(&mut self, machine: &Machine) {
        if let Some(session) = self.random.choice(machine.sessions()) {
            machine.run(&["forget", "--yes", session["id"].as_str().unwrap()]);
            self.forgotten.insert(u32::from_str_radix(&session["native_id"].as_str().unwrap()[..8], 16).unwrap());
        }
    }

    fn pull_without_one_pack(&mut self, target: &Target, machine: &Machine) {
        let packs = target.objects("pack");
        let Some(pack) = packs.get(self.random.usize(..1000) % packs.len().max(1)) else { return };
        fs::rename(pack, pack.with_extension("away")).unwrap();
        machine.output(&["pull"]);
        fs::rename(pack.with_extension("away"), pack).unwrap();
    }
}

/// Two of three sessions are transcripts, which grow. The third is rewritten.
fn save(machine: &Machine, session: u32, prompts: &Prompts) {
    if session.is_multiple_of(3) {
        machine.write(snapshot_path(session), snapshot(session, prompts));
    } else {
        let turn = |log: Log, (step, text): &(u32, String)| {
            let todos = json!({"todos": [{"content": format!("Label item {step}"), "status": "pending"}]});
            let call = json!([{"type": "tool_use", "id": format!("c{step}"), "name": "TodoWrite", "input": todos}]);
            let line = |role: &str, content| {
                let message = json!({"role": role, "content": content});
                json!({"type": role, "uuid": format!("{role}{step}"), "cwd": SHOP, "message": message})
            };
            log.record(line("user", json!(text))).record(line("assistant", call))
        };
        machine.save(&prompts.iter().fold(Log::claude(session, SHOP), turn));
    }
    machine.run(&["sync"]);
}
