//! A lost database, a target that is gone, and what other programs leave in a synced folder.

use std::fs;
use std::path::Path;

use super::machines::{Target, talk};
use crate::support::{field, files_under};

#[test]
fn pull_gives_a_machine_its_own_records_and_tombstones_back() {
    for lost in [&["recorded.db"][..], &["archive.db"], &["recorded.db", "archive.db"]] {
        let target = Target::folder();
        let [laptop] = target.machines(["laptop"]);
        let (shop, secret) = (laptop.repository("shop"), talk(1, "Count my pelicans"));
        laptop.save(&secret);
        let gone = laptop.save(&talk(2, "Add coupons"));
        let todo = laptop.json(&["record", "--project", &shop, "todo", "Print the coupons"]);
        laptop.run(&["resolve", todo["event"]["id"].as_str().unwrap()]);
        laptop.run(&["forget", "--yes", &secret.native_id]);
        laptop.push();

        fs::remove_file(gone).unwrap();
        lost.iter().for_each(|file| fs::remove_file(laptop.data.join(file)).unwrap());
        laptop.pull();
        assert_eq!(laptop.titles(), ["Add coupons"], "{lost:?}");
        assert_eq!(field(&laptop.json(&["events", "--kind", "todo"])["events"], "status"), ["done"], "{lost:?}");
        assert_eq!(laptop.json(&["status"])["alerts"], serde_json::json!([]), "{lost:?}");
    }
}

#[test]
fn a_target_that_is_gone_or_empty_is_filled_again_only_on_request() {
    let target = Target::folder();
    let [laptop] = target.machines(["laptop"]);
    laptop.save(&talk(1, "Add coupons"));
    laptop.push();
    fs::remove_dir_all(&target.address).unwrap();
    assert!(laptop.refuses(&["push"]).contains("mount its disk") && !Path::new(&target.address).exists());
    fs::create_dir(&target.address).unwrap();
    assert!(laptop.refuses(&["push"]).contains("mount its disk") && target.objects("").is_empty());
    laptop.run(&["push", "--anew"]);
    assert!(target.plain_text(&laptop).contains("Add coupons"));
}

#[cfg(unix)]
#[test]
fn stray_files_at_any_level_are_ignored() {
    let target = Target::folder();
    let [laptop, server] = target.machines(["laptop", "server"]);
    laptop.save(&talk(1, "Add coupons"));
    laptop.push();
    for folder in target.objects("pack")[0].ancestors().skip(1).take(3) {
        for name in ["Icon\r", ".DS_Store", "@eaDir/thumb", "50% #1.txt"] {
            laptop.write(folder.join(name), "");
        }
    }
    laptop.push();
    assert_eq!(server.pull()["problems"], serde_json::json!([]));
    assert_eq!(server.titles(), ["Add coupons"]);
}

#[test]
fn conflict_copies_do_not_keep_a_forgotten_session() {
    let target = Target::folder();
    let [laptop] = target.machines(["laptop"]);
    let secret = talk(1, "Count my pelicans");
    laptop.save(&secret);
    laptop.push();
    let pack = target.objects("pack").pop().unwrap();
    let (folder, stem) = (pack.parent().unwrap().display(), pack.file_stem().unwrap().display());
    for copy in [
        format!("{folder}/{stem} (conflicted copy 2026-03-02).pack"),
        format!("{folder}/{stem}.sync-conflict-20260302-090000-ABCDEFG.pack"),
        format!("{folder} (1)/{stem}.pack"),
    ] {
        laptop.write(copy, fs::read(&pack).unwrap());
    }
    laptop.run(&["forget", "--yes", &secret.native_id]);
    laptop.push();
    assert!(!target.plain_text(&laptop).contains("pelicans"), "{:?}", files_under(Path::new(&target.address)));
}
