//! `watch`, and `sync --quiet` as a scheduler runs it. How soon a line arrives is for the benchmark to show.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::support::{Log, World, field};

/// Long enough for the busiest machine.
const PATIENCE: Duration = Duration::from_secs(120);

struct Watch {
    process: Child,
    lines: Receiver<String>,
    said: Vec<String>,
}

impl Watch {
    fn start(world: &World) -> Self {
        let mut process = world.command(&["watch"]).stderr(Stdio::piped()).spawn().unwrap();
        let (stderr, (sender, lines)) = (BufReader::new(process.stderr.take().unwrap()), channel());
        std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { process, lines, said: Vec::new() }
    }

    #[track_caller]
    fn wait_for(&mut self, words: &str) {
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            self.said.push(line.clone());
            if line.contains(words) {
                return;
            }
        }
        panic!("watch did not say {words:?}, but {:#?}", self.said);
    }

    fn times_said(&self, words: &str) -> usize {
        self.said.iter().filter(|line| line.contains(words)).count()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn archived(world: &World, log: &Log) -> Vec<String> {
    let shown = world.json(&["show", "--no-sync", &log.native_id]);
    field(&shown["messages"], "text").into_iter().map(str::to_owned).collect()
}

#[test]
fn it_imports_what_is_there_and_then_what_is_appended() {
    let world = World::new();
    let log = Log::claude(1, "/work/shop").prompt("Fix the cart");
    world.save(&log);
    let mut watch = Watch::start(&world);
    watch.wait_for("Added 1 session and 1 message");
    world.save(&log.clone().reply("Done."));
    watch.wait_for("Added 0 sessions and 1 message");
    assert_eq!(archived(&world, &log), ["Fix the cart", "Done."]);
}

#[test]
fn it_follows_folders_that_are_created_later_or_removed_and_made_again() {
    let world = World::new();
    let mut watch = Watch::start(&world);
    watch.wait_for("Nothing new");
    for number in 1..=2 {
        let log = Log::codex(number, "/work/shop").prompt("Fix the cart");
        world.save(&log);
        watch.wait_for("Added 1 session");
        world.save(&log.clone().reply("Done."));
        watch.wait_for("1 message");
        assert_eq!(archived(&world, &log), ["Fix the cart", "Done."]);
        world.lose_logs();
    }
}

#[test]
fn it_sees_rows_that_are_only_in_a_write_ahead_log() {
    let world = World::with_fixtures();
    let hermes = rusqlite::Connection::open(world.home.join(".hermes/state.db")).unwrap();
    hermes.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF").unwrap();
    let mut watch = Watch::start(&world);
    watch.wait_for("Added");
    let insert =
        "INSERT INTO messages (session_id, role, content) SELECT min(id), 'user', 'Glazing next' FROM sessions";
    hermes.execute(insert, []).unwrap();
    watch.wait_for("1 message");
    assert_eq!(world.json(&["search", "--no-sync", "glazing"])["match"], "all");
}

#[test]
fn a_failing_source_is_told_once_and_holds_up_no_other() {
    let world = World::new();
    world.write(".hermes/state.db", "no database ".repeat(100));
    let mut watch = Watch::start(&world);
    watch.wait_for("Nothing new");
    for number in 1..=3 {
        world.write(".hermes/state.db", "still no database ".repeat(100 * number as usize));
        world.save(&Log::claude(number, "/work/shop").prompt("Fix the cart"));
        watch.wait_for("Added 1 session");
    }
    assert_eq!(watch.times_said("state.db"), 1, "{:#?}", watch.said);
}

#[test]
fn it_pauses_while_the_config_is_wrong_and_then_follows_the_new_one() {
    let world = World::new();
    let mut watch = Watch::start(&world);
    watch.wait_for("Nothing new");
    world.configure("exlude = ['/work/diary']");
    world.save(&Log::claude(1, "/work/diary").prompt("Private"));
    world.save(&Log::claude(2, "/work/shop").prompt("Fix the cart"));
    watch.wait_for("did you mean `exclude`");
    // Moved into place, so that it is never seen empty.
    let mended = world.write("mended.toml", "exclude = ['/work/diary']");
    std::fs::rename(mended, world.data.join("config.toml")).unwrap();
    watch.wait_for("Added 1 session");
    drop(watch);
    world.configure("");
    assert_eq!(field(&world.json(&["list", "--no-sync"])["sessions"], "title"), ["Fix the cart"]);
}

#[test]
#[cfg(unix)]
fn a_signal_stops_it_cleanly() {
    for signal in ["INT", "TERM", "HUP"] {
        let world = World::new();
        world.save(&Log::claude(1, "/work/shop").prompt("Fix the cart"));
        let mut watch = Watch::start(&world);
        watch.wait_for("Added 1 session");
        let kill = format!("kill -s {signal} {}", watch.process.id());
        assert!(world.program("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(watch.process.wait().unwrap().code(), Some(0), "{signal}");
        assert!(!world.data.join("archive.db-wal").exists());
    }
}

#[test]
fn a_quiet_sync_prints_only_problems() {
    let world = World::new();
    let log = Log::claude(1, "/work/shop").prompt("Fix the cart");
    world.save(&log);
    let clean = world.output(&["sync", "--quiet"]);
    assert!(clean.status.success() && clean.stdout.is_empty() && clean.stderr.is_empty(), "{clean:?}");
    assert_eq!(archived(&world, &log), ["Fix the cart"]);
    world.write(log.path(), log.text() + "{\"cut\n");
    let damaged = world.output(&["sync", "--quiet"]);
    assert!(damaged.status.success() && damaged.stdout.is_empty(), "{damaged:?}");
    assert!(String::from_utf8_lossy(&damaged.stderr).contains(&log.native_id), "{damaged:?}");
}

#[test]
fn overlapping_quiet_syncs_beside_a_watch_are_harmless() {
    let (world, alone) = (World::with_fixtures(), World::with_fixtures());
    let _watch = Watch::start(&world);
    let start = |_| world.command(&["sync", "--quiet"]).stderr(Stdio::piped()).spawn().unwrap();
    for sync in (0..6).map(start).collect::<Vec<_>>() {
        let done = sync.wait_with_output().unwrap();
        assert!(done.status.success() && done.stderr.is_empty(), "{done:?}");
    }
    world.run(&["sync"]);
    assert_eq!(world.json(&["status"])["messages"], alone.json(&["status"])["messages"]);
}
