//! How the vectors follow the archive: syncs, kills, `forget`, `exclude` and new masking rules.

use std::fs;
use std::process::Stdio;

use memchr::memmem;

use super::model::Model;
use super::{cart, embedded, login, near, notes, turn_on, vectors};
use crate::support::{Log, World, files_under};
use crate::web::server::wait_until;

fn invoice() -> Log {
    Log::claude(3, "/work/shop").prompt("Print the invoice")
}

#[test]
fn the_scheduled_sync_embeds_and_a_hook_or_a_plain_sync_does_not() {
    let world = embedded();
    world.save(&invoice());
    world.run(&["hook", "claude-code", "turn-end", "--within", "60000"]);
    assert_eq!(world.json(&["list", "--no-sync"])["total"], 3);
    world.run(&["sync"]);
    assert_eq!(near(&world, &["bill"]).len(), 0);
    assert_eq!(notes(&world, &["sync", "--quiet"]), "");
    assert_eq!(near(&world, &["bill"]), ["Print the invoice"]);
}

#[test]
fn a_watch_embeds_what_is_written() {
    let world = embedded();
    let mut watch = world.command(&["watch", "--quiet"]).spawn().unwrap();
    world.save(&invoice());
    let found = std::panic::catch_unwind(|| wait_until(|| near(&world, &["--no-sync", "bill"]).len() == 1));
    watch.kill().and_then(|()| watch.wait()).unwrap();
    assert!(found.is_ok());
}

#[test]
fn only_new_text_is_embedded_and_a_reply_that_no_longer_closes_its_turn_goes() {
    let world = embedded();
    world.run(&["reindex"]);
    assert_eq!(world.json(&["embed"])["passages_embedded"], 0);
    world.save(&login().reply("The invoice is next."));
    let report = world.json(&["embed"]);
    assert_eq!((report["passages_embedded"].as_u64(), report["passages"].as_u64()), (Some(2), Some(6)));
    assert_eq!((near(&world, &["storage"]).len(), near(&world, &["bill"]).len()), (0, 1));
}

#[test]
fn a_killed_run_has_done_the_newest_sessions_and_the_next_does_the_rest() {
    let world = World::new();
    turn_on(&world);
    for number in 1..=12 {
        let prompt = |log: Log, n| log.prompt(&format!("{number} {n} cart {}", "and so on ".repeat(50)));
        world.save(&(0..100).fold(Log::claude(number, "/work/shop"), prompt));
    }
    world.run(&["sync"]);
    let mut command = world.command(&["embed", "--no-sync"]);
    let mut run = command.env("RAYON_NUM_THREADS", "1").stdout(Stdio::null()).spawn().unwrap();
    // Holding the vectors' lock stops the run at its next commit, however fast the machine is.
    let db = rusqlite::Connection::open(world.data.join("vectors.db")).unwrap();
    let count = || db.query_row("SELECT count(*) FROM passages", [], |row| row.get::<_, u64>(0)).unwrap();
    while count() == 0 {
        assert_eq!(run.try_wait().unwrap(), None);
        std::thread::yield_now();
    }
    db.execute_batch("BEGIN IMMEDIATE").unwrap();
    world.save(&invoice().at("2026-01-01T00:00:00Z"));
    world.run(&["sync"]);
    run.kill().and_then(|()| run.wait()).unwrap();
    db.execute_batch("ROLLBACK").unwrap();

    let done = count();
    assert!(done < 1200 && near(&world, &["basket", "--session", "0000000c"]).len() == 1, "{done}");
    assert!(notes(&world, &["search", "--meaning", "basket"]).contains("`session-memory embed` does the rest"));
    let report = world.json(&["embed"]);
    assert_eq!(report["passages_embedded"].as_u64().unwrap() + done, report["passages"]);
    assert_eq!(near(&world, &["basket", "-n0"]).len(), 12);
}

#[test]
fn forget_leaves_no_byte_of_a_vector() {
    let world = embedded();
    let before = vectors(&world);
    world.run(&["forget", &login().native_id, "--yes"]);
    let files: Vec<_> = files_under(&world.data).iter().map(|file| fs::read(file).unwrap()).collect();
    let left = before.iter().filter(|vector| files.iter().any(|file| memmem::find(file, vector).is_some()));
    assert_eq!(left.cloned().collect::<Vec<_>>(), before[3..]);
    assert_eq!(near(&world, &["basket signin"]), ["Speed up the cart"]);
}

#[test]
fn an_excluded_project_is_hidden_at_once_and_loses_its_vectors() {
    let world = embedded();
    world.configure("exclude = ['/work/blog']");
    assert_eq!(near(&world, &["basket signin"]), ["Speed up the cart"]);
    assert_eq!(world.json(&["embed"])["passages"], 3);
    world.configure("");
    world.run(&["embed"]);
    assert_eq!(near(&world, &["signin"]), ["Repair the login"]);
}

#[test]
fn a_new_secret_pattern_hides_a_passage_at_once_and_renews_its_vector() {
    let world = World::new();
    world.save(&Log::claude(1, "/work/shop").prompt("Use acme123 for the invoice"));
    turn_on(&world);
    let before = vectors(&world);
    assert_eq!(near(&world, &["acme123"]).len(), 1);
    world.configure("secret_patterns = ['acme[0-9]+']");
    assert_eq!(near(&world, &["--no-sync", "acme123"]).len(), 0);
    assert_eq!(world.json(&["embed", "--no-sync"])["passages_embedded"], 1);
    assert!(vectors(&world).len() == 1 && vectors(&world) != before);
    assert_eq!((near(&world, &["acme123"]).len(), near(&world, &["bill"]).len()), (0, 1));
}

#[test]
fn another_model_replaces_all_vectors_and_off_removes_everything() {
    let world = embedded();
    let other = Model::of_synonyms(9).save(&world.root.join("other"));
    assert_eq!(world.json(&["embed", "--from", other.to_str().unwrap()])["passages_embedded"], 6);
    assert_eq!(near(&world, &["basket"]), ["Speed up the cart"]);
    assert_eq!(files_under(&world.data.join("models")).len(), 5);

    assert_eq!(world.json(&["embed", "--off"])["was_on"], true);
    world.run(&["sync", "--quiet"]);
    assert!(!world.data.join("models").exists() && !world.data.join("vectors.db").exists() && other.exists());
    assert!(world.run(&["embed", "--off"]).contains("already off"));
    assert!(world.fails(1, &["search", "--meaning", "basket"]).contains("is off"));
}

#[test]
fn damaged_vectors_are_made_again_and_stop_neither_words_nor_forget() {
    let world = embedded();
    let damage = || fs::write(world.data.join("vectors.db"), [7; 9000]).unwrap();
    damage();
    assert!(
        world.fails(1, &["search", "--meaning", "basket"]).contains("`session-memory embed` makes vectors.db again")
    );
    assert!(world.run(&["search", "repair basket"]).contains("Repair the login"));
    assert!(notes(&world, &["embed"]).contains("vectors.db is damaged"));
    assert_eq!(near(&world, &["basket"]).len(), 1);
    damage();
    world.run(&["forget", &cart().native_id, "--yes"]);
    assert!(!world.data.join("vectors.db").exists());
}
