//! `install --curate`, and what the scheduled sync then sends.
#![cfg(unix)]

use std::fs;

use jiff::{SignedDuration, Timestamp};

use super::models::{ANSWER, client, read};
use super::*;
use crate::mcp::client::{assert_has, assert_lacks};
use crate::support::stdout;

fn session(number: u32, project: &str, minutes_ago: i64, prompt: &str) -> Log {
    let start = Timestamp::now() - SignedDuration::from_mins(minutes_ago);
    Log::claude(number, project).at(&start.to_string()).prompt(prompt).reply("Noted.")
}

/// No real client or scheduler is on its `PATH`.
fn set_up(world: &World, args: &[&str]) -> String {
    stdout(world.command(args).env("PATH", world.home.join("bin")))
}

fn install(world: &World, script: &str) {
    client(world, &format!("PATH=/usr/bin:/bin\n{script}"));
    assert_has(&set_up(world, &["install", "--curate", "claude-code", "--no-schedule"]), &["a day to Claude Code"]);
}

/// What it warned of. As under a scheduler, the client is not on its `PATH`.
fn scheduled_sync(world: &World) -> String {
    let done = world.command(&["sync", "--quiet"]).env("PATH", "/nonexistent").output().unwrap();
    assert!(done.status.success() && done.stdout.is_empty(), "{done:?}");
    String::from_utf8(done.stderr).unwrap()
}

fn diagnosis(world: &World) -> Value {
    let report = world.command(&["doctor", "--json"]).env("PATH", "/nonexistent").output().unwrap().stdout;
    let report: Value = serde_json::from_slice(&report).unwrap();
    items(&report["checks"]).iter().find(|check| check["subject"] == "Curation").cloned().unwrap_or_default()
}

#[test]
fn it_is_off_until_asked_for_and_then_sends_only_recent_quiet_sessions_once() {
    let world = World::new();
    world.save(&session(1, SHOP, 60, CENTS));
    world.save(&session(2, SHOP, 1, "Still typing."));
    world.save(&session(3, SHOP, 60 * 24 * 40, "Long ago."));
    world.save(&session(4, "/srv/code/client", 60, "Confidential."));
    client(&world, ANSWER);
    assert_eq!((scheduled_sync(&world), read(&world, "requests")), Default::default());
    assert!(world.json(&["status"])["curation"].is_null() && diagnosis(&world).is_null());

    let config = "# mine\nexclude = ['/srv/code/client']\n";
    world.configure(config);
    install(&world, ANSWER);
    assert_eq!(read(&world, "requests"), "");
    assert_eq!((scheduled_sync(&world), curated(&world)), (String::new(), vec![CENTS.to_owned()]));
    let sent = read(&world, "requests");
    ["Still typing", "Long ago", "Confidential"].iter().for_each(|words| assert_lacks(&sent, words));
    assert_eq!(world.json(&["status"])["curation"]["bytes_in_last_day"], sent.len());
    assert_has(&world.run(&["status"]), &["scheduled with claude-code", "of 1 session to Claude Code"]);

    scheduled_sync(&world);
    world.run(&["curate", "--project", SHOP, "--undo"]);
    scheduled_sync(&world);
    assert_eq!(read(&world, "requests"), sent);

    for turn_off in [&["install", "--no-curate", "--no-schedule"][..], &["uninstall"]] {
        install(&world, ANSWER);
        set_up(&world, turn_off);
        assert_eq!(fs::read_to_string(world.data.join("config.toml")).unwrap(), config);
    }
}

#[test]
fn the_daily_cap_holds_over_all_syncs_and_the_latest_project_comes_first() {
    let world = World::new();
    world.configure("[curate]\ndaily_bytes = 12000\n");
    for number in 1..8 {
        world.save(&session(
            number,
            &format!("/srv/code/{number}"),
            60 * i64::from(number),
            &format!("Task {number}."),
        ));
    }
    install(&world, ANSWER);
    (0..2).for_each(|_| assert_eq!(scheduled_sync(&world), ""));
    let sent = read(&world, "requests");
    assert!(sent.len() <= 12000 && sent.contains("Task 1.") && sent.contains("Task 2.") && !sent.contains("Task 7."));
}

#[test]
fn a_client_that_fails_stops_no_archiving_is_not_hammered_and_shows_in_doctor() {
    let world = World::new();
    world.save(&session(1, SHOP, 60, CENTS));
    install(&world, "echo called >> ~/calls; echo 'Not logged in'; exit 1");
    assert_has(&scheduled_sync(&world), &["cannot curate", "Not logged in"]);
    assert_eq!((scheduled_sync(&world).as_str(), read(&world, "calls").as_str()), ("", "called\n"));
    assert!(items(&world.json(&["status"])["alerts"]).is_empty());
    assert_has(&diagnosis(&world).to_string(), &["fault", "Not logged in"]);

    install(&world, ANSWER);
    set_up(&world, &["curate", "--project", SHOP]);
    assert_ne!(diagnosis(&world)["verdict"], "fault");
    fs::remove_file(world.home.join("bin/claude")).unwrap();
    assert_has(&diagnosis(&world).to_string(), &["fault", "`claude` is not on PATH"]);
}
