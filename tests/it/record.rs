//! `record` and `resolve`.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::mcp::client::{assert_has, assert_lacks};
use crate::support::{Log, World, field, files_under, items, stdout};

fn record(world: &World, shop: &str, kind: &str, text: &str) -> String {
    world.json(&["record", "--project", shop, kind, text])["event"]["id"].as_str().unwrap().to_owned()
}

fn event(world: &World, id: &str) -> Value {
    items(&world.json(&["events"])["events"]).iter().find(|event| event["id"] == id).unwrap().clone()
}

#[test]
fn a_record_belongs_to_the_working_directorys_project() {
    let world = World::new();
    let (shop, blog) = (world.repository("shop"), world.repository("blog"));
    let below = world.write(format!("{shop}/src/a.rs"), "");
    let mut command = world.command(&["record", "Next-Action", "Print", "the", "cards"]);
    assert_has(&stdout(command.current_dir(below.parent().unwrap())), &["Recorded", "shop", "next_action"]);
    assert_has(&stdout(&mut command), &["Already recorded"]);
    let events = world.json(&["events", "--project", &shop])["events"].take();
    assert_eq!(field(&events, "text"), ["Print the cards"]);
    assert_eq!([&events[0]["origin"], &events[0]["author"], &events[0]["status"]], ["recorded", "person", "open"]);
    assert_eq!(world.json(&["events", "--project", &blog])["events"], json!([]));
}

#[test]
fn a_project_whose_folder_is_gone_can_be_recorded_for() {
    let world = World::new();
    let gone = world.root.join("gone").to_str().unwrap().to_owned();
    world.save(&Log::claude(1, &gone).prompt("Add gift cards"));
    world.run(&["sync"]);
    record(&world, &gone, "todo", "Print the cards");
    assert_has(&world.run(&["context", "--project", &gone]), &["gift cards", "Print the cards"]);
}

#[test]
fn text_from_a_file_is_the_same_however_it_was_saved() {
    let world = World::new();
    let file = world.write("note.txt", "\u{feff}Use tabs.\r\nAlways.\r\n\r\n");
    let recorded = stdout(world.command(&["record", "--json", "rule", "-"]).stdin(File::open(file).unwrap()));
    assert_eq!(serde_json::from_str::<Value>(&recorded).unwrap()["event"]["text"], "Use tabs.\nAlways.");
}

#[test]
fn a_secret_is_masked_before_it_is_stored() {
    let world = World::new();
    let (shop, token) = (world.repository("shop"), format!("ghp_{}", "aB3dE6gH9".repeat(4)));
    let split = token.replace("ghp_", "ghp_\x1b[0m");
    let id = record(&world, &shop, "todo", &format!("Revoke {token} and {split} soon"));
    world.run(&["resolve", &id, "--note", &format!("replaced {token}")]);
    assert_has(event(&world, &id)["text"].as_str().unwrap(), &["Revoke", "soon"]);
    for file in files_under(&world.data) {
        assert_lacks(&String::from_utf8_lossy(&fs::read(file).unwrap()), &token[4..]);
    }
}

#[test]
fn bad_input_is_refused_and_records_nothing() {
    let world = World::new();
    assert_has(&world.fails(2, &["record", "commit", "a"]), &["decision, rule"]);
    assert_has(&world.fails(1, &["record", "todo", " \x1b[0m"]), &["empty"]);
    assert_has(&world.fails(1, &["record", "todo", &"é".repeat(4001)]), &["over 4000 characters"]);
    assert_has(&world.fails(1, &["record", "--project", "gone", "todo", "a"]), &["not a folder"]);
    assert_has(&world.fails(1, &["resolve", "ffffffff"]), &["ffffffff"]);
    assert_has(&world.fails(1, &["resolve", "f"]), &["too short"]);
    world.fails(2, &["resolve", "ffffffff", "--dismiss", "--reopen"]);
    assert_eq!(world.json(&["events"])["events"], json!([]));
    world.run(&["record", "todo", &"é".repeat(4000)]);
}

#[test]
fn verdicts_follow_each_other_and_name_their_cause() {
    let world = World::new();
    let id = record(&world, &world.repository("shop"), "bug", "Cards smudge");
    for (flags, says, status) in [
        (&["--reopen"][..], "Not closed", "open"),
        (&["--note", "new ink"], "Done", "done"),
        (&[], "Already done", "done"),
        (&["--reopen"], "Reopened", "open"),
        (&["--dismiss", "--note", "it was the printer"], "Dismissed", "superseded"),
    ] {
        assert_has(&world.run(&[&["resolve", &id[..8].to_uppercase()], flags].concat()), &[says, "Cards smudge"]);
        assert_eq!(event(&world, &id)["status"], status);
    }
    assert_has(event(&world, &id)["cause"].as_str().unwrap(), &["it was the printer"]);
}

#[test]
fn what_is_no_work_can_be_dismissed_but_not_done() {
    let world = World::new();
    let shop = world.repository("shop");
    world.save(&Log::claude(1, &shop).prompt("List the files").run("ls", "README.md", 0));
    for kind in ["decision", "rule", "discovery", "checkpoint"] {
        let id = record(&world, &shop, kind, &format!("The quince {kind}"));
        assert_has(&world.run(&["context", "--project", &shop]), &["quince"]);
        assert_has(&world.fails(1, &["resolve", &id]), &["dismiss it"]);
        world.run(&["resolve", &id, "--dismiss"]);
        assert_lacks(&world.run(&["context", "--project", &shop]), "quince");
    }
    let commands = world.json(&["events", "--kind", "command"]);
    assert_has(
        &world.fails(1, &["resolve", field(&commands["events"], "id")[0], "--dismiss"]),
        &["cannot be resolved"],
    );
}

#[test]
fn records_and_verdicts_survive_a_reindex_without_logs() {
    let world = World::new();
    let shop = world.repository("shop");
    world.save(&Log::claude(1, &shop).prompt("Add gift cards").todos(&[("Print the cards", "pending")]));
    let derived = field(&world.json(&["events", "--kind", "todo"])["events"], "id")[0].to_owned();
    world.run(&["resolve", &derived]);
    record(&world, &shop, "decision", "Cards are paper");
    let before = world.json(&["events"]);
    world.lose_logs();
    world.run(&["reindex"]);
    assert_eq!(world.json(&["events"]), before);
    assert_eq!(event(&world, &derived)["status"], "done");
}
