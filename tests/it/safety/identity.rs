use std::fs;

use serde_json::json;

use crate::mcp::client::{assert_has, assert_lacks};
use crate::support::{Log, World, field, stdout};

/// A session and a recorded decision, both saying `text`.
fn work_in(world: &World, number: u32, folder: &str, text: &str) {
    world.save(&Log::claude(number, folder).prompt(text));
    world.run(&["record", "--project", folder, "decision", text]);
}

fn titles(world: &World, folder: &str) -> String {
    field(&world.json(&["list", "--project", folder])["sessions"], "title").join(", ")
}

#[test]
fn a_moved_repository_keeps_its_history_and_its_successor_inherits_none() {
    let world = World::new();
    let (app, moved) = (world.repository("app"), world.root.join("orchard").to_str().unwrap().to_owned());
    work_in(&world, 1, &app, "Count the apples");
    world.run(&["sync"]);
    // This log is first read when the folder already holds the successor.
    world.save(&Log::claude(2, &app).prompt("Weigh the apples"));
    fs::rename(&app, &moved).unwrap();
    world.repository("app");
    assert_eq!(titles(&world, &app), "");
    work_in(&world, 3, &app, "Plot the rain");
    world.run(&["reindex"]);
    assert_eq!([titles(&world, &moved), titles(&world, &app)], ["Weigh the apples, Count the apples", "Plot the rain"]);
    for (folder, own, other) in [(&moved, "Count the apples", "rain"), (&app, "Plot the rain", "apples")] {
        let context = world.run(&["context", "--project", folder]);
        assert_has(&context, &[own]);
        assert_lacks(&context, other);
    }

    world.run(&["forget", "--yes", "--project", &app]);
    assert_eq!(field(&world.json(&["list"])["sessions"], "title"), ["Weigh the apples", "Count the apples"]);
    assert_eq!(field(&world.json(&["events", "--kind", "decision"])["events"], "text"), ["Count the apples"]);
}

#[test]
fn worktrees_of_a_git_folder_that_lies_elsewhere_are_one_project() {
    let world = World::new();
    let (app, store) = (world.repository("app"), world.root.join("app.git"));
    world.git(&app, &["init", "-q", "--separate-git-dir", store.to_str().unwrap()]);
    let review = format!("{app}-review");
    world.git(&app, &["worktree", "add", "-q", &review]);
    work_in(&world, 1, &app, "Add coupons");
    work_in(&world, 2, &review, "Review coupons");
    for folder in [&app, &review] {
        assert_eq!(titles(&world, folder), "Review coupons, Add coupons");
    }
}

#[test]
fn a_remote_is_read_as_git_reads_it() {
    let world = World::new();
    let (app, clone) = (world.repository("app"), world.repository("clone"));
    let included = world.write("remotes", "[remote \"origin\"]\n\turl = \"https://example.com/team/app\" ; ours\n");
    world.git(&app, &["config", "include.path", included.to_str().unwrap()]);
    world.git(&clone, &["remote", "add", "origin", "git@example.com:team/app.git"]);
    work_in(&world, 1, &app, "Add coupons");
    assert_eq!(titles(&world, &clone), "Add coupons");
}

#[test]
fn a_session_without_a_folder_borrows_none() {
    let world = World::new();
    let shop = world.repository("shop");
    work_in(&world, 1, &shop, "Price the marmalade");
    let prompt = json!({"role": "user", "message": {"content": [{"type": "text", "text": "Write a haiku"}]}});
    world.write(".cursor/projects/nowhere/agent-transcripts/haiku/haiku.jsonl", format!("{prompt}\n"));
    let in_shop = |args: &[&str]| stdout(world.command(args).current_dir(&shop));
    assert_lacks(&in_shop(&["context"]), "haiku");
    let context = in_shop(&["context", "--session", "haiku"]);
    assert_lacks(&context, "marmalade");
    assert_lacks(&context, &shop);
}
