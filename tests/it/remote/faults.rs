//! Damaged targets, and mistaken ones.

use std::fs;
use std::path::Path;

use super::machines::{Machine, Target, talk};
use crate::support::World;

/// Three packs: a session, another one, and more of the first.
fn three_pushes(laptop: &Machine) {
    let first = talk(1, "Add coupons");
    for log in [first.clone(), talk(2, "Fix the basket"), first.prompt("And vouchers")] {
        laptop.save(&log);
        laptop.push();
    }
}

fn truncate(file: &Path) {
    fs::write(file, &fs::read(file).unwrap()[..250]).unwrap();
}

fn alter(file: &Path) {
    let mut bytes = fs::read(file).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(file, bytes).unwrap();
}

fn remove(file: &Path) {
    fs::remove_file(file).unwrap();
}

fn inflate(file: &Path) {
    fs::File::options().write(true).open(file).unwrap().set_len(65 << 20).unwrap();
}

#[test]
fn a_bad_pack_is_named_the_rest_merges_and_the_next_push_mends_it() {
    type Damage = fn(&Path);
    let kinds: [(Damage, &str); 4] =
        [(truncate, "truncated"), (alter, "altered"), (remove, "missing"), (inflate, "over 64 MiB")];
    for (damage, word) in kinds {
        let target = Target::folder();
        let [laptop, server] = target.machines(["laptop", "server"]);
        three_pushes(&laptop);
        let pack = target.objects("pack").remove(0);
        damage(&pack);
        for _ in 0..2 {
            let said = server.refuses(&["pull"]);
            let name = pack.file_name().unwrap().to_str().unwrap();
            assert!(said.contains(name) && said.contains(word) && said.contains("on laptop"), "{said}");
            assert_eq!(server.titles(), ["Fix the basket"]);
        }
        // Only a change of size shows in a listing.
        if word == "altered" {
            remove(&pack);
        }
        laptop.push();
        server.pull();
        assert_eq!(server.memory(), laptop.memory(), "{word}");
    }
}

#[test]
fn objects_that_a_synced_folder_brings_late_are_merged_then() {
    let target = Target::folder();
    let [laptop, server] = target.machines(["laptop", "server"]);
    let old_index = target.objects("index").remove(0);
    let old_bytes = fs::read(&old_index).unwrap();
    three_pushes(&laptop);
    fs::write(old_index, old_bytes).unwrap();
    let late = [target.objects("pack").remove(0), target.objects("index").remove(1)];
    late.iter().for_each(|file| fs::rename(file, file.with_added_extension("part")).unwrap());
    server.pull();
    late.iter().for_each(|file| fs::rename(file.with_added_extension("part"), file).unwrap());
    server.pull();
    assert_eq!(server.memory(), laptop.memory());
}

#[test]
fn packs_merge_without_their_index() {
    for damage in [alter, remove] {
        let target = Target::folder();
        let [laptop, server] = target.machines(["laptop", "server"]);
        three_pushes(&laptop);
        damage(&target.objects("index")[0]);
        assert!(server.refuses(&["pull"]).contains("index"));
        assert_eq!(server.memory(), laptop.memory());
    }
}

#[test]
fn a_newer_format_is_named_and_the_older_still_merges() {
    let target = Target::folder();
    let [laptop, server] = target.machines(["laptop", "server"]);
    three_pushes(&laptop);
    server.write(Path::new(&target.address).join("session-memory-v2/object"), "");
    let said = server.refuses(&["pull"]);
    assert!(said.contains("session-memory-v2") && said.contains("upgrade"), "{said}");
    assert_eq!(server.titles().len(), 2);
}

#[test]
fn a_pulled_path_outside_its_tools_folder_is_refused() {
    for path in ["../outside.jsonl", "/outside.jsonl", ".bashrc", ".claude/../.bashrc", r".claude/a\..\..\x.jsonl"] {
        let target = Target::folder();
        let [laptop, server] = target.machines(["laptop", "server"]);
        laptop.save(&talk(1, "Add coupons"));
        laptop.run(&["sync"]);
        let archive = rusqlite::Connection::open(laptop.data.join("archive.db")).unwrap();
        archive.execute("UPDATE logs SET path = ?", [path]).unwrap();
        laptop.save(&talk(2, "Fix the basket"));
        laptop.push();
        assert!(server.refuses(&["pull"]).contains("no place for a log"), "{path}");
        assert_eq!(server.titles(), ["Fix the basket"]);
    }
}

#[test]
fn a_log_that_is_damaged_here_does_not_hold_back_the_others() {
    let target = Target::folder();
    let [laptop, server] = target.machines(["laptop", "server"]);
    laptop.save(&talk(1, "Add coupons"));
    laptop.run(&["sync"]);
    let archive = rusqlite::Connection::open(laptop.data.join("archive.db")).unwrap();
    archive.execute("UPDATE blocks SET data = x'00'", []).unwrap();
    laptop.save(&talk(2, "Fix the basket"));
    assert!(laptop.refuses(&["push"]).contains("doctor --deep"));
    server.pull();
    assert_eq!(server.titles(), ["Fix the basket"]);
}

#[test]
fn a_mistaken_target_is_explained_and_creates_no_key() {
    let world = World::new();
    world.write(world.root.join("file"), "");
    for (args, fix) in [
        (&["push"][..], "set `remote`"),
        (&["push", " "], "is empty"),
        (&["push", "file"], "not a folder"),
        (&["push", "unmounted/backup"], "mounted"),
        (&["push", "ftp://me:hunter2@127.0.0.1/x"], "AWS_ENDPOINT_URL"),
        (&["push", "s3://me:hunter2@bucket"], "AWS variables"),
        (&["push", "s3://"], "no bucket"),
    ] {
        let said = world.fails(1, args);
        assert!(said.contains(fix) && !said.contains("hunter2"), "{said}");
    }
    world.configure("remote = 'backup'");
    assert!(world.fails(1, &["push"]).contains("relative"));
    assert!(!world.data.join("remote.key").exists());
    world.configure("remote = ' ~/backup/ '");
    world.run(&["push"]);
    assert!(world.home.join("backup/session-memory-v1").is_dir());
}
