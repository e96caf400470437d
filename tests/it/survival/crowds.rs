use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::json;

use super::assert_undisturbed;
use super::server::Server;
use crate::support::{Log, World, field, items, rounds, stdout};

const MIB: u64 = 1 << 20;

fn signal(world: &World, name: &str, child: &Child) {
    stdout(world.program("sh").args(["-c", &format!("kill -{name} {}", child.id())]));
}

fn start_once(world: &World, number: usize) {
    match number % 4 {
        0 => {
            let event = json!({"kind": "todo", "text": format!("Sand shelf {number}"), "project": world.root});
            Server::start(&mut world.command(&["mcp"])).call("append_event", event);
        }
        1 => drop(world.run(&["sync"])),
        2 => {
            let mut watcher = world.command(&["watch"]).stderr(Stdio::piped()).spawn().unwrap();
            let mut said = BufReader::new(watcher.stderr.take().unwrap()).lines().map(Result::unwrap);
            // Watches can run out with so many watchers, and polling is no failure.
            let news = said.find(|line| !line.starts_with("Watching") && !line.contains("polling")).unwrap();
            signal(world, "TERM", &watcher);
            assert!(news.contains("Added") || news.contains("Nothing new"), "{news}");
            assert!(watcher.wait().unwrap().success());
        }
        _ => {
            let input = File::open(world.root.join("hook.json")).unwrap();
            let done = world
                .command(&["hook", "claude-code", "session-start", "--within", "60000"])
                .stdin(input)
                .output()
                .unwrap();
            assert!(done.status.success() && done.stderr.is_empty(), "{}", String::from_utf8_lossy(&done.stderr));
        }
    }
}

#[test]
fn twenty_cold_starts_at_once_all_succeed() {
    for round in 0..rounds(1) {
        let world = &World::new();
        for number in 1..4 {
            world.save(&Log::claude(number, "/work/shop").prompt("Build the shelf").reply("Built."));
        }
        let input = json!({"hook_event_name": "SessionStart", "session_id": "new", "cwd": "/work/shop"});
        fs::write(world.root.join("hook.json"), input.to_string()).unwrap();
        std::thread::scope(|scope| (0..20).for_each(|number| drop(scope.spawn(move || start_once(world, number)))));
        assert_undisturbed(world, &format!("round {round}"));
        assert_eq!(items(&world.json(&["events", "--kind", "todo"])["events"]).len(), 5);
    }
}

#[test]
fn searches_and_recording_answer_during_an_import_and_its_write_ahead_log_is_bounded() {
    let (world, log) = (World::new(), Log::claude(1, "/work/shop").prompt("Price the marmalade"));
    world.save(&log);
    world.run(&["sync"]);
    let mut noise = vec![0; 8 * MIB as usize];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    for number in 0..14 {
        world.write(log.path().replace(".jsonl", &format!("/tool-results/{number}.bin")), &noise);
    }
    let log_size = || world.data.join("archive.db-wal").metadata().map_or(0, |file| file.len());

    let mut import = world.command(&["sync"]).stdout(Stdio::null()).spawn().unwrap();
    let (mut largest, mut asked) = (0, false);
    while import.try_wait().unwrap().is_none() {
        largest = largest.max(log_size());
        if largest > MIB && !std::mem::replace(&mut asked, true) {
            // Stopped, it holds its lock and its transaction however long the questions take.
            signal(&world, "STOP", &import);
            let answered = std::thread::scope(|scope| scope.spawn(|| search_and_record(&world)).join());
            signal(&world, "CONT", &import);
            answered.unwrap();
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(import.wait().unwrap().success() && asked);
    println!("largest write-ahead log: {} MiB", largest / MIB);
    assert!(largest < 48 * MIB && log_size() == 0, "{largest}");
    assert!(world.data.join("archive.db").metadata().unwrap().len() > 112 * MIB);
    assert_eq!(field(&world.json(&["events", "--kind", "todo"])["events"], "text"), ["Buy jars", "Buy lids"]);
}

fn search_and_record(world: &World) {
    assert_eq!(items(&world.json(&["search", "marmalade"])["results"]).len(), 1);
    world.run(&["record", "todo", "Buy jars"]);
    let mut server = Server::start(&mut world.command(&["mcp"]));
    assert!(server.call("search_history", json!({"query": "marmalade", "all_projects": true})).contains("Price the"));
    server.call("append_event", json!({"kind": "todo", "text": "Buy lids", "project": world.root}));
}
