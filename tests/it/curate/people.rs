//! What a person does by hand: `resolve` with several ids, `curate --review` and `init --rules`.

use super::*;
use crate::mcp::client::assert_has;

#[test]
fn resolve_takes_several_ids_and_changes_none_if_one_is_wrong() {
    let world = World::new();
    let [one, two] = ["Index the invoices", "Translate the footer"].map(|text| {
        world.run(&["record", "todo", text]);
        id_of(&world, text)
    });
    assert_has(&world.fails(1, &["resolve", &one, "ffffffff"]), &["ffffffff"]);
    assert_eq!(item(&world, "invoices")["status"], "open");
    let resolved = world.json(&["resolve", &one, &two, &one]);
    assert_eq!((items(&resolved["results"]).len(), &resolved["event"]), (2, &resolved["results"][0]["event"]));
    assert!(events(&world).iter().all(|event| event["status"] == "done"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_review_shows_each_items_source_and_takes_one_key_for_it() {
    let world = shop();
    let request = Request::next(&world);
    let keep = [("rule", CENTS), ("todo", "Refunds wait for the bank's sandbox."), ("decision", GUESSED)];
    apply(&world, &request.answer(&keep.map(|(kind, quote)| request.keep(kind, quote)), &[]));
    assert_has(&world.fails(1, &["curate", "--project", SHOP, "--review"]), &["needs a terminal"]);
    // A rule is never done, so the first key is ignored.
    let shown = in_terminal(&world, &format!("curate --project {SHOP} --review"), "dxDq");
    assert_has(&shown, &["said by you, 2026-03-02, claude-code, curated", " --around ", "Closed 2 of"]);
    let statuses = [CENTS, "Refunds", GUESSED].map(|words| item(&world, words)["status"].clone());
    assert_eq!(statuses, ["superseded", "done", "current"]);
}

#[cfg(target_os = "linux")]
#[test]
fn init_writes_the_rules_that_the_person_accepts_and_offers_none_twice() {
    let world = World::new();
    let shop = world.repository("shop");
    let file = world.write(format!("{shop}/AGENTS.md"), "# Shop\r\n");
    for rule in ["Never deploy on Fridays", "Sign every commit"] {
        world.run(&["record", "rule", rule, "--project", &shop]);
    }
    let init = format!("init --rules --project '{shop}'");
    assert_has(&in_terminal(&world, &init, "yn"), &["Wrote 1 rule"]);
    let written = std::fs::read_to_string(&file).unwrap();
    assert!(
        written.starts_with("# Shop\r\n") && written.ends_with("## Rules\r\n\r\n- Sign every commit\r\n"),
        "{written}"
    );
    assert_has(&in_terminal(&world, &init, "y"), &["1/1", "Never deploy on Fridays"]);
    assert_has(&world.run(&["init", "--rules", "--project", &shop]), &["No rule of yours"]);
}

/// What the terminal of util-linux's `script` showed.
#[cfg(target_os = "linux")]
fn in_terminal(world: &World, line: &str, keys: &str) -> String {
    let mut script = world.program("script");
    script.args(["-qec", &format!("'{}' {line}", crate::support::BINARY), "/dev/null"]).env("NO_COLOR", "1");
    crate::support::stdout(script.stdin(std::fs::File::open(world.write("keys", keys)).unwrap()))
}
