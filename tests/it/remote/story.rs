//! What a person does with a laptop and a box.

use std::fs;

use super::machines::{SHOP, Target, bulky, talk};
use crate::support::{Log, World, field, files_under, items, stdout};

#[test]
fn work_carries_over_to_a_clone_on_another_machine() {
    carry_over(&Target::folder());
}

pub fn carry_over(target: &Target) {
    let [laptop, server] = target.machines(["laptop", "server"]);
    let (here, there) = (laptop.repository("shop"), server.repository("checkouts/shop-2"));
    laptop.git(&here, &["remote", "add", "origin", "git@example.com:acme/shop.git"]);
    server.git(&there, &["remote", "add", "origin", "https://example.com/acme/shop"]);
    let log = Log::claude(1, &here).prompt("Add coupons").todos(&[("Validate coupon dates", "pending")]);
    laptop.save(&log);
    laptop.run(&["record", "--project", &here, "todo", "Translate the receipt"]);
    laptop.push();
    server.save(&Log::codex(2, &there).prompt("Speed up the basket").reply("It is cached now."));
    server.run(&["sync"]);

    let pulled = server.pull();
    assert_eq!((&pulled["sessions_added"], &pulled["records_added"]), (&1.into(), &1.into()));
    assert_eq!(field(&server.json(&["list", "--project", &there])["sessions"], "machine"), ["server", "laptop"]);
    assert_eq!(field(&server.json(&["list", "--machine", "Laptop"])["sessions"], "title"), ["Add coupons"]);
    assert!(server.run(&["list"]).contains("MACHINE"));
    let todos = server.json(&["context", "--project", &there])["todos"].take();
    assert_eq!(field(&todos, "text"), ["Translate the receipt", "Validate coupon dates"]);

    field(&todos, "id").iter().for_each(|id| drop(server.run(&["resolve", id])));
    server.push();
    laptop.pull();
    assert!(items(&laptop.json(&["context", "--project", &here])["todos"]).is_empty());
    assert_eq!(laptop.memory()[0], server.memory()[0]);

    server.run(&["restore", &log.native_id]);
    assert_eq!(fs::read_to_string(server.home.join(log.path())).unwrap(), log.text());
}

#[test]
fn an_empty_home_gets_every_tools_sessions_and_files() {
    let target = Target::folder();
    let (old, new) = (target.adopt(World::with_fixtures(), "old"), target.stranger("new"));
    old.push();
    new.copy_key(&old);
    new.pull();
    assert_eq!(new.memory(), old.memory());
    new.run(&["reindex"]);
    assert_eq!(new.memory(), old.memory());

    let restored = |machine: &World| {
        let folder = machine.root.join("restored");
        machine.output(&["restore", "--all", "--to", folder.to_str().unwrap()]);
        let files = files_under(&folder).into_iter();
        files.map(|file| (file.strip_prefix(&folder).unwrap().to_owned(), fs::read(&file).unwrap())).collect::<Vec<_>>()
    };
    assert!(restored(&old).len() > 10);
    assert_eq!(restored(&new), restored(&old));
}

#[test]
fn only_what_is_new_travels() {
    let target = Target::folder();
    let [laptop, server] = target.machines(["laptop", "server"]);
    let log = bulky(1, 1_300_000);
    laptop.save(&log);
    let first = laptop.push()["bytes_sent"].as_u64().unwrap();
    server.pull();
    assert_eq!(laptop.push()["bytes_sent"], 0);
    assert_eq!(server.pull()["bytes_received"], 0);

    let log = log.reply("Every item is.");
    laptop.save(&log);
    assert!(laptop.push()["bytes_sent"].as_u64().unwrap() * 100 < first);
    assert_eq!(server.pull()["messages_added"], 1);

    server.run(&["restore", "--all"]);
    assert_eq!(fs::read_to_string(server.home.join(log.path())).unwrap(), log.text());
    assert_eq!(server.json(&["sync"])["bytes_read"], 0);
    assert_eq!(server.push()["packs"], 0, "what was pulled is not pushed back");
}

#[test]
fn small_packs_are_joined() {
    let target = Target::folder();
    let [laptop, server] = target.machines(["laptop", "server"]);
    let mut log = talk(1, "Count the stock");
    for shelf in 0..34 {
        log = log.reply(&format!("Shelf {shelf} is counted."));
        laptop.save(&log);
        laptop.push();
        if shelf == 20 {
            server.pull();
        }
    }
    assert_eq!((target.objects("pack").len(), target.objects("index").len()), (3, 1));
    server.pull();
    assert_eq!(server.memory(), laptop.memory());
}

#[test]
fn only_a_scheduled_sync_exchanges_and_status_tells_when() {
    let target = Target::folder();
    let [laptop, server] = target.machines(["laptop", "server"]);
    laptop.save(&talk(1, "Add coupons"));
    laptop.run(&["sync"]);
    laptop.run(&["list"]);
    assert!(target.objects("pack").is_empty());
    assert!(server.json(&["status"])["remote"]["pulled_at"].is_null());

    for machine in [&laptop, &server] {
        assert_eq!(stdout(&mut machine.online(&["sync", "--quiet"])), "");
    }
    assert_eq!(server.titles(), ["Add coupons"]);
    let before = server.json(&["status"])["remote"].take();
    assert!(before["pushed_at"].is_string() && before["pulled_at"].is_string());

    fs::remove_dir_all(&target.address).unwrap();
    server.output(&["sync", "--quiet"]);
    let after = server.json(&["status"])["remote"].take();
    assert_eq!(after["pulled_at"], before["pulled_at"]);
    assert!(after["pull_problem"].as_str().unwrap().contains("mounted"));
}

#[test]
fn an_excluded_project_is_neither_pushed_nor_pulled() {
    let target = Target::folder();
    let [laptop, server] = target.machines(["laptop", "server"]);
    laptop.save(&talk(1, "Add coupons"));
    laptop.save(&Log::claude(2, "/srv/code/diary").prompt("Count my pelicans"));
    laptop.run(&["sync"]);
    let diary = laptop.repository("journal");
    laptop.run(&["record", "--project", &diary, "todo", "Feed the pelicans"]);
    laptop.also_configure(&format!("exclude = ['/srv/code/diary', '{diary}']"));
    laptop.push();
    let text = target.plain_text(&laptop);
    assert!(text.contains("coupons") && !text.contains("pelicans") && !text.contains("diary"));

    server.also_configure(&format!("exclude = ['{SHOP}']"));
    assert_eq!(server.pull()["sessions_added"], 0);
    assert_eq!(server.pull()["packs"], 0);
    server.also_configure("");
    assert!(server.titles().is_empty());
    server.pull();
    assert_eq!(server.titles(), ["Add coupons"]);
}
