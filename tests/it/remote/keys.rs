//! The key, and what a target shows without it.

use std::fs;

use super::machines::{Target, talk};

#[test]
fn the_first_push_creates_the_key_and_the_target_reveals_nothing() {
    let target = Target::folder();
    let laptop = target.stranger("laptop");
    let log = talk(1, "Add coupons");
    laptop.save(&log);
    let said = String::from_utf8(laptop.output(&["push"]).stderr).unwrap();
    assert!(said.contains("remote.key") && said.contains("Keep a copy") && !said.contains("AGE-SECRET"), "{said}");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&laptop.data.join("remote.key").metadata().unwrap()) & 0o077, 0);
    assert!(target.plain_text(&laptop).contains("Add coupons"));
    for object in target.objects("") {
        let bytes = String::from_utf8_lossy(&fs::read(&object).unwrap()).into_owned();
        assert!(bytes.starts_with("age-encryption.org/v1"));
        let shown = bytes + object.strip_prefix(&target.address).unwrap().to_str().unwrap();
        assert!(["coupons", "code/shop", "laptop", "claude", &log.native_id].iter().all(|word| !shown.contains(word)));
    }
}

#[test]
fn nothing_else_creates_a_key() {
    let target = Target::folder();
    let (laptop, server) = (target.stranger("laptop"), target.stranger("server"));
    server.save(&talk(1, "Add coupons"));
    let scheduled = String::from_utf8(server.output(&["sync", "--quiet"]).stderr).unwrap();
    assert!(target.objects("").is_empty());
    laptop.push();
    for said in [scheduled, server.refuses(&["pull"]), server.refuses(&["push"])] {
        assert!(said.contains("copy remote.key") && said.contains(server.data.to_str().unwrap()), "{said}");
    }
    assert!(!server.data.join("remote.key").exists());
    assert_eq!((target.prefixes(), server.titles().len()), (1, 1));
}

#[test]
fn another_or_a_broken_key_is_refused() {
    let target = Target::folder();
    let ([_laptop], server) = (target.machines(["laptop"]), target.stranger("server"));
    server.run(&["push", "elsewhere"]);
    let before = target.objects("");
    for command in ["push", "pull"] {
        let said = server.refuses(&[command]);
        assert!(said.contains("another key") && said.contains("copy remote.key"), "{said}");
    }
    fs::write(server.data.join("remote.key"), "AGE-SECRET-KEY-PQ-1CUTSHORT").unwrap();
    let said = server.refuses(&["push"]);
    assert!(said.contains("no whole key") && !said.contains("CUTSHORT"), "{said}");
    assert_eq!(target.objects(""), before);
}
