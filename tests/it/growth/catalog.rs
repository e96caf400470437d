//! The catalog that syncs keep up to date equals one that is folded from scratch.

use std::fs;

use serde_json::{Value, json};

use super::{archive, count};
use crate::support::{Log, World, field, files_under, items, rounds};

const SHOP: &str = "/work/shop";
const NIGHTLY: &str = "Check the nightly build of the shop and report every warning that is new today";

/// The fixtures, and sessions that depend on each other in every further way.
fn related_sessions() -> World {
    let world = World::with_fixtures();
    let mut original = Log::claude(1, SHOP).prompt("Add a cart").reply("The cart is there.");
    original.records.iter_mut().for_each(|record| record["version"] = json!("2.0.50"));
    world.save(&original);
    let mut fork = original.clone();
    fork.native_id = Log::claude(2, SHOP).native_id;
    world.save(&fork.prompt("Add coupons").reply("Coupons work."));
    let leaf = &original.records.last().unwrap()["uuid"];
    let title = json!({"type": "summary", "summary": "A cart for the shop", "leafUuid": leaf});
    world.write(Log::claude(3, SHOP).path(), format!("{title}\n"));
    for number in 4..8 {
        world.save(&Log::codex(number, SHOP).prompt(NIGHTLY).reply("Nothing is new."));
    }
    // It is in the shop's repository only once a log of the folder above names a branch.
    world.save(&Log::claude(8, "/work/depot/docs").prompt("Fix the index"));
    world.save(&Log::claude(9, "/work/depot").on_branch("stock").prompt("Count the stock"));
    world
}

/// Without the sessions' numbers, which depend on the order of import.
fn tables(world: &World) -> Vec<String> {
    let db = archive(world);
    let of = |rows: &str| {
        let sql = format!(
            "WITH rows(row) AS ({rows}) SELECT coalesce(group_concat(row, char(10) ORDER BY row), '') FROM rows"
        );
        db.query_row(&sql, [], |row| row.get::<_, String>(0)).unwrap()
    };
    let catalog =
        "SELECT json_array(id, parent, relation, cwd, title, updated_at, messages, excluded, project, project_key,
                       template, automated, (SELECT id FROM catalog WHERE number = own.root),
                       (SELECT min(id) FROM catalog WHERE family = own.family)) FROM catalog AS own";
    let links = "SELECT json_array(id, key, seeks) FROM links LEFT JOIN threads ON number = thread";
    [catalog, links, "SELECT json_array(project_key, project, tool, sessions, updated_at) FROM tallies"].map(of).into()
}

#[track_caller]
fn assert_equals_fresh_fold(world: &World) {
    let kept = tables(world);
    archive(world).execute_batch("DELETE FROM catalog; DELETE FROM catalog_basis").unwrap();
    world.run(&["sync"]);
    assert_eq!(kept, tables(world));
}

#[test]
fn logs_that_come_one_by_one_in_any_order_give_the_same_catalog() {
    let at_once = related_sessions();
    at_once.run(&["sync"]);
    let sessions = Value::from(at_once.sessions());
    assert!(field(&sessions, "title").contains(&"A cart for the shop"));
    assert!(!field(&sessions, "title").contains(&"Untitled"));
    assert_eq!(items(&sessions).iter().filter(|session| session["automated"] == true).count(), 4);
    assert_eq!(field(&sessions, "project").iter().filter(|project| **project == "/work/depot").count(), 2);
    for seed in 0..rounds(2) {
        let (world, mut files) = (World::new(), files_under(&at_once.home));
        fastrand::Rng::with_seed(seed).shuffle(&mut files);
        // Cursor describes a workspace before it has any chat there.
        files.sort_by_key(|file| (!file.ends_with("workspace.json"), !file.iter().any(|it| it == "workspaceStorage")));
        for file in files {
            let copy = world.write(file.strip_prefix(&at_once.home).unwrap(), fs::read(&file).unwrap());
            let modified = file.metadata().unwrap().modified().unwrap();
            fs::File::options().write(true).open(copy).unwrap().set_modified(modified).unwrap();
            world.run(&["sync"]);
        }
        assert_equals_fresh_fold(&world);
        assert_eq!(tables(&world)[2], tables(&at_once)[2], "seed {seed}");
    }
}

#[test]
fn forgetting_a_session_undoes_what_it_did_to_others() {
    let world = related_sessions();
    for number in [4, 5, 1, 9] {
        world.run(&["forget", "--yes", &Log::claude(number, SHOP).native_id]);
        assert_eq!(count(&world, "catalog_due"), 0);
    }
    assert_equals_fresh_fold(&world);
    assert!(world.sessions().iter().all(|session| session["automated"] == false));
}

#[test]
fn a_catalog_that_is_behind_gives_the_answers_of_one_that_is_not() {
    let world = related_sessions();
    world.run(&["sync"]);
    fs::remove_file(world.home.join(Log::claude(1, SHOP).path())).unwrap();
    world.run(&["sync"]);
    world.configure("exclude = ['/work/depot']\nsame_project = [['/work/shop', '/home/dev/projects/bookshelf']]");
    let filters: [&[&str]; 6] = [
        &[],
        &["--project", "shop"],
        &["--tool", "codex", "--since", "2026-03-02T14:00", "--until", "2026-08-03"],
        &["--branch", "main"],
        &["--deleted"],
        &["--file", "*.py"],
    ];
    let answers = || {
        let commands = [&["list", "--json"][..], &["list"], &["search", "--json", "the"], &["events", "--json"]];
        let with_filters = commands.into_iter().flat_map(|command| filters.map(|filter| [command, filter].concat()));
        let all = with_filters.chain([vec!["projects", "--json"]]);
        all.map(|args| world.run(&[&args[..], &["--no-sync"]].concat())).collect::<Vec<_>>()
    };
    let behind = answers();
    assert!(
        !behind[0].contains("depot") && behind[1].contains("bookshelf") && behind[4].contains("A cart for the shop")
    );
    assert_eq!(count(&world, "catalog WHERE excluded"), 0);
    world.run(&["sync"]);
    assert_eq!(count(&world, "catalog WHERE excluded"), 2);
    assert_eq!(behind, answers());
}

#[test]
fn a_deep_check_mends_the_catalog() {
    let world = related_sessions();
    let sessions = world.sessions();
    archive(&world).execute_batch("UPDATE catalog SET title = 'Wrong'").unwrap();
    let report = String::from_utf8(world.output(&["doctor", "--deep"]).stdout).unwrap();
    assert!(report.contains("the catalog of sessions was wrong"), "{report}");
    assert_eq!(world.sessions(), sessions);
}
