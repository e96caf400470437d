use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;

use fastrand::Rng;
use rusqlite::Connection;
use serde_json::json;

use super::restless::{Restless, own_word};
use super::server::Server;
use super::{assert_undisturbed, undisturbed};
use crate::forget::traces;
use crate::support::{World, field, rounds};
use crate::verify::assert_intact;

/// A world is replaced after this many rounds, which keeps it small and lets kills hit an archive's creation too.
const ROUNDS_IN_A_WORLD: u64 = 25;

const SIGKILL: i32 = 9;

#[derive(Default)]
struct Killer {
    /// By command, the time within which it is killed. It follows the time that the command takes here.
    windows: BTreeMap<String, Duration>,
    kills: BTreeMap<String, u64>,
    acknowledged: usize,
}

impl Killer {
    fn total(&self) -> u64 {
        self.kills.values().sum()
    }

    /// Runs a command while the logs change, and kills it at a random moment unless it is done by then.
    fn interrupt(&mut self, world: &World, logs: &mut Restless, random: &mut Rng, args: &[&str]) {
        let window = self.windows.entry(args[0].to_owned()).or_insert(Duration::from_millis(150));
        let mut child = world.command(args).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let pause = window.mul_f64(random.f64()) / 2;
        for _ in 0..2 {
            logs.change();
            std::thread::sleep(pause);
        }
        child.kill().unwrap();
        let done = child.wait_with_output().unwrap();
        if done.status.signal() == Some(SIGKILL) {
            *window = window.mul_f64(1.1);
            *self.kills.entry(args[0].to_owned()).or_default() += 1;
        } else {
            assert!(done.status.success(), "{args:?}: {}", String::from_utf8_lossy(&done.stderr));
            *window = window.mul_f64(0.7);
        }
    }

    fn live_through(&mut self, seed: u64, wanted: u64) {
        let (world, mut random) = (World::new(), Rng::with_seed(seed));
        let (mut logs, mut acknowledged) = (Restless::new(&world, seed), Vec::new());
        for round in 0..ROUNDS_IN_A_WORLD {
            let mut forgotten = None;
            (0..2).for_each(|_| logs.change());
            match round % 3 {
                0 => (0..2).for_each(|_| self.interrupt(&world, &mut logs, &mut random, &["sync"])),
                1 => {
                    self.interrupt(&world, &mut logs, &mut random, &["reindex"]);
                    acknowledged.push(record_and_die(&world, &mut random, round));
                }
                _ => {
                    let sessions = world.sessions();
                    let id = sessions[random.usize(..sessions.len())]["native_id"].as_str().unwrap();
                    if sessions.len() > 1 {
                        self.interrupt(&world, &mut logs, &mut random, &["forget", "--yes", id]);
                        forgotten = has_tombstone(&world, id).then(|| id.to_owned());
                    }
                }
            }
            let when = format!("seed {seed}, round {round}");
            assert_eq!(world.json(&["sync"])["warnings"], json!([]), "{when}");
            if let Some(id) = forgotten {
                undisturbed(&world, &["forget", "--yes", &id]);
                assert_eq!(traces::of(&world, &own_word(&id)), [""; 0], "{when}");
            }
            assert_undisturbed(&world, &when);
            logs.synced();
            if self.total() >= wanted {
                break;
            }
        }
        let events = world.json(&["events", "--limit", "0", "--kind", "discovery"]);
        assert!(
            acknowledged.iter().all(|text| field(&events["events"], "text").contains(&text.as_str())),
            "seed {seed}"
        );
        self.acknowledged += acknowledged.len();
        assert_intact(&world);
    }
}

/// Returns the text that the server acknowledged. It is then killed, with a second call under way.
fn record_and_die(world: &World, random: &mut Rng, round: u64) -> String {
    let (mut server, text) = (Server::start(&mut world.command(&["mcp"])), format!("Shelf {round} is warped"));
    let event = |text: &str| json!({"kind": "discovery", "text": text, "project": world.root});
    server.call("append_event", event(&text));
    server.ask("append_event", event(&format!("Nail {round} is bent")));
    std::thread::sleep(Duration::from_micros(random.u64(..5000)));
    text
}

fn has_tombstone(world: &World, key: &str) -> bool {
    let db = Connection::open(world.data.join("recorded.db")).unwrap();
    db.prepare("SELECT 1 FROM tombstones WHERE key = ?").unwrap().exists([key]).unwrap()
}

#[test]
fn after_a_kill_at_any_moment_the_next_sync_ends_as_an_undisturbed_one() {
    let (mut killer, wanted) = (Killer::default(), rounds(12));
    for seed in 0.. {
        killer.live_through(seed, wanted);
        if killer.total() >= wanted {
            break;
        }
    }
    println!("kills: {:?}; servers killed after an acknowledged event: {}", killer.kills, killer.acknowledged);
}
