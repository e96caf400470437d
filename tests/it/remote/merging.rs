//! Logs and data folders that more than one machine has.

use std::fs;

use serde_json::json;

use super::machines::{Machine, Target, bulky, settle, talk};
use crate::support::{Log, field, files_under};

fn texts(machine: &Machine, session: &str) -> Vec<String> {
    field(&machine.json(&["show", session])["messages"], "text").into_iter().map(str::to_owned).collect()
}

#[test]
fn a_session_that_goes_on_elsewhere_stays_one_session_of_its_first_machine() {
    let target = Target::folder();
    let all = target.machines(["laptop", "server"]);
    let [laptop, server] = &all;
    let log = bulky(1, 600_000);
    laptop.save(&log);
    settle(&all);
    server.run(&["restore", "--all"]);
    server.run(&["sync"]);
    let log = log.prompt("Now the prices");
    server.save(&log);
    settle(&all);
    let log = log.prompt("And the pictures");
    laptop.save(&log);
    settle(&all);

    assert_eq!(laptop.memory(), server.memory());
    assert_eq!(field(&server.json(&["list"])["sessions"], "machine"), ["laptop"]);
    assert_eq!(texts(server, &log.native_id)[2..], ["Is it all there?", "Now the prices", "And the pictures"]);
}

#[test]
fn a_log_that_outgrows_another_machines_longer_copy_is_kept_whole() {
    let target = Target::folder();
    let all = target.machines(["laptop", "server"]);
    let [laptop, server] = &all;
    let long = bulky(1, 1_200_000);
    server.save(&long);
    laptop.save(&talk(1, "Load the catalogue"));
    settle(&all);
    let longest = long.prompt("Now the prices");
    laptop.save(&longest);
    settle(&all);
    server.lose_logs();
    server.run(&["restore", "--all"]);
    assert!(fs::read_to_string(server.home.join(longest.path())).unwrap() == longest.text());
}

#[test]
fn a_file_that_is_rewritten_travels_as_deltas() {
    let target = Target::folder();
    let [laptop, server] = target.machines(["laptop", "server"]);
    let mut random = fastrand::Rng::with_seed(1);
    let long: String = (0..100_000).map(|_| random.alphanumeric()).collect();
    let mut sent = Vec::new();
    for turn in 0..4 {
        let messages: Vec<_> =
            (0..=turn).map(|n| (n, if n == 0 { long.clone() } else { format!("Turn {n}") })).collect();
        laptop.write(snapshot_path(1), snapshot(1, &messages));
        sent.push(laptop.push()["bytes_sent"].as_u64().unwrap());
    }
    assert!(sent[1..].iter().all(|later| later * 10 < sent[0]), "{sent:?}");
    server.pull();
    assert_eq!(server.memory(), laptop.memory());
}

pub fn snapshot_path(number: u32) -> String {
    format!(".gemini/tmp/shop/chats/session-2026-03-02T09-00-{number:08x}.json")
}

/// A Gemini CLI chat, which the tool writes anew after each turn.
pub fn snapshot(number: u32, prompts: &[(u32, String)]) -> String {
    let message = |(id, text): &(u32, String)| {
        let at = jiff::Timestamp::from_second(1_772_442_000 + i64::from(*id)).unwrap().to_string();
        json!({"id": format!("m{id}"), "timestamp": at, "type": "user", "content": text})
    };
    let messages: Vec<_> = prompts.iter().map(message).collect();
    json!({"sessionId": Log::claude(number, "").native_id, "projectHash": "shop", "messages": messages}).to_string()
}

#[test]
fn another_repository_at_the_same_path_is_another_project() {
    let target = Target::folder();
    let [laptop, server] = target.machines(["laptop", "server"]);
    let app = laptop.repository("app");
    laptop.git(&app, &["remote", "add", "origin", "https://example.com/acme/shop"]);
    laptop.save(&Log::claude(1, &app).prompt("Add coupons"));
    laptop.push();
    std::fs::remove_dir_all(&app).unwrap();
    laptop.git(laptop.repository("app"), &["remote", "add", "origin", "https://example.com/acme/weather"]);
    server.pull();
    assert_eq!(server.json(&["list", "--project", &app])["total"], 0);
    server.save(&Log::claude(2, &app).prompt("Plot the rain"));
    assert_eq!(field(&server.json(&["list", "--project", &app])["sessions"], "title"), ["Plot the rain"]);
}

fn copy_files(from: &std::path::Path, to: &std::path::Path) {
    for file in files_under(from).iter().filter(|file| !file.ends_with("config.toml")) {
        fs::copy(file, to.join(file.file_name().unwrap())).unwrap();
    }
}

#[test]
fn a_copied_data_folder_pushes_under_its_own_prefix() {
    let target = Target::folder();
    let all = [target.stranger("laptop"), target.stranger("copy")];
    let [laptop, copy] = &all;
    let log = talk(1, "Add coupons");
    laptop.save(&log);
    laptop.push();
    copy_files(&laptop.data, &copy.data);
    copy.save(&talk(2, "Fix the basket"));
    laptop.save(&log.prompt("And vouchers"));
    copy.push();
    settle(&all);
    assert_eq!(target.prefixes(), 2);
    assert_eq!(laptop.titles(), ["Fix the basket", "Add coupons"]);
    assert_eq!(laptop.memory(), copy.memory());
}

/// A cloned disk cannot be told from its original by anything on it. Here the two take turns in one folder.
#[test]
fn a_cloned_host_leaves_the_prefix_once_the_original_has_pushed() {
    let target = Target::folder();
    let [host, reader] = target.machines(["host", "reader"]);
    let log = talk(1, "Add coupons");
    host.save(&log);
    host.push();
    let image = host.root.join("image");
    fs::create_dir(&image).unwrap();
    copy_files(&host.data, &image);
    host.save(&log.clone().prompt("Said on the original"));
    host.push();
    let originals = target.objects("");

    files_under(&host.data)
        .iter()
        .filter(|file| !file.ends_with("config.toml"))
        .for_each(|file| fs::remove_file(file).unwrap());
    copy_files(&image, &host.data);
    host.save(&log.clone().record(json!({"type": "progress"})).prompt("Said on the clone"));
    host.push();
    assert_eq!(target.prefixes(), 2);
    assert!(originals.iter().all(|object| object.exists()));
    host.pull();
    reader.pull();
    assert_eq!(texts(&reader, &log.native_id)[2..], ["Said on the original", "Said on the clone"]);
    assert_eq!(host.memory(), reader.memory());
}

#[test]
fn a_target_that_was_moved_is_not_filled_again_and_a_new_one_is() {
    let target = Target::folder();
    let [laptop] = target.machines(["laptop"]);
    laptop.save(&talk(1, "Add coupons"));
    laptop.push();
    let moved = laptop.root.join("moved");
    fs::rename(&target.address, &moved).unwrap();
    assert_eq!(laptop.json(&["push", moved.to_str().unwrap()])["packs"], 0);
    assert_eq!(laptop.json(&["push", "second"])["packs"], 1);
}
