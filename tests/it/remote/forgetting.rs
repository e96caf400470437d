//! `forget` across machines, and retiring one.

use std::fs;

use super::machines::{SHOP, Target, settle, talk};
use crate::support::{field, stdout};

#[test]
fn a_forgotten_session_leaves_every_machine_and_the_target() {
    let target = Target::folder();
    let all = target.machines(["laptop", "server", "desk"]);
    let [laptop, server, desk] = &all;
    let secret = talk(1, "Count my pelicans").todos(&[("Feed the pelicans", "pending")]);
    laptop.save(&secret);
    laptop.save(&talk(2, "Add coupons"));
    settle(&all);
    desk.run(&["resolve", field(&desk.json(&["context", "--project", SHOP])["todos"], "id")[0]]);
    settle(&all);
    let unfinished = target.objects("pack").into_iter().map(|pack| pack.with_extension("pack#1"));
    unfinished.for_each(|file| fs::write(file, "cut short").unwrap());

    server.run(&["forget", "--yes", &secret.native_id]);
    server.push();
    assert_eq!(server.still_held(), [("desk".to_owned(), 1), ("laptop".to_owned(), 1)]);
    assert!(server.run(&["status"]).contains("still holds"));
    let newcomer = target.stranger("newcomer");
    newcomer.copy_key(laptop);
    newcomer.pull();
    assert_eq!(newcomer.titles(), ["Add coupons"]);

    let said = String::from_utf8(desk.output(&["pull"]).stderr).unwrap();
    assert!(said.contains("\"Count my pelicans\", as server did"), "{said}");
    desk.push();
    assert_eq!(field(&laptop.push()["forgotten"], "title"), ["Count my pelicans"]);
    assert!(!target.plain_text(laptop).contains("pelicans"));
    server.pull();
    assert_eq!(server.still_held(), []);
    let late = target.stranger("late");
    late.copy_key(laptop);
    late.pull();
    for machine in all.iter().chain([&late]) {
        assert_eq!(machine.titles(), ["Add coupons"]);
    }
}

#[test]
fn a_forgotten_projects_records_go_too() {
    let target = Target::folder();
    let all = target.machines(["laptop", "server"]);
    let [laptop, server] = &all;
    let diary = laptop.repository("diary");
    let event = laptop.json(&["record", "--project", &diary, "todo", "Feed the pelicans"]);
    settle(&all);
    server.run(&["resolve", event["event"]["id"].as_str().unwrap()]);
    settle(&all);
    laptop.run(&["forget", "--yes", "--project", &diary]);
    assert_eq!(laptop.still_held(), [("laptop".to_owned(), 1), ("server".to_owned(), 1)]);
    settle(&all);
    assert!(!target.plain_text(laptop).contains("pelicans"));
    assert!(!server.run(&["events", "--json"]).contains("pelicans"));
}

#[test]
fn a_retired_machines_prefix_is_taken_over_and_purged() {
    let target = Target::folder();
    take_over(&target);
    assert_eq!(target.prefixes(), 1);
}

pub fn take_over(target: &Target) {
    let [old, new, late] = target.machines(["old", "new", "late"]);
    let (project, secret) = (old.repository("shop"), talk(1, "Count my pelicans"));
    old.save(&secret);
    old.save(&crate::support::Log::claude(2, &project).prompt("Add coupons"));
    old.run(&["record", "--project", &project, "todo", "Translate the receipt"]);
    old.push();
    new.pull();
    new.run(&["forget", "--yes", &secret.native_id]);
    assert!(new.refuses(&["push", "--take-over", "odd"]).contains("there are old ("));
    stdout(&mut new.online(&["push", "--take-over", "OLD"]));
    assert_eq!(new.still_held(), []);
    assert!(!target.plain_text(&new).contains("pelicans"));

    late.pull();
    assert_eq!(field(&late.json(&["list"])["sessions"], "machine"), ["old"]);
    assert!(late.run(&["context", "--project", &project]).contains("Translate the receipt"));
    assert_eq!(late.memory(), new.memory());
}

#[test]
fn a_damaged_prefix_is_not_taken_over_until_it_is_given_up() {
    let target = Target::folder();
    let [old, new] = target.machines(["old", "new"]);
    old.save(&talk(1, "Add coupons"));
    old.push();
    new.pull();
    let pack = target.objects("pack").remove(0);
    fs::remove_file(&pack).unwrap();
    assert!(new.refuses(&["push", "--take-over", "old"]).contains("Nothing was taken over"));

    fs::remove_dir_all(pack.parent().unwrap()).unwrap();
    new.run(&["push", "--take-over", "old"]);
    assert!(target.plain_text(&new).contains("Add coupons"));
}
