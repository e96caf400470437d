use serde_json::json;

use crate::mcp::client::{Client, assert_has};
use crate::support::{Log, World, field, stdout};

fn recorded_rules(world: &World) -> Vec<String> {
    let rows = world.json(&["sql", "SELECT text FROM events WHERE kind = 'rule' AND origin = 'recorded'"]);
    rows["rows"].as_array().unwrap().iter().map(|row| row[0].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_part_of_a_sentence_never_becomes_a_rule() {
    let world = World::new();
    let shop = world.repository("shop");
    let prompt = "Whatever happens, do not: delete the backups.\nIf the build is red, skip the deploy.\n\
                  Should we drop the staging database?\nKeep the README under 200 lines.";
    world.save(&Log::claude(1, &shop).prompt(prompt));
    let mut client = Client::start(&world, &shop);
    for cut in ["delete the backups", "Skip the deploy.", "Should we drop the staging database", "Keep the README"] {
        assert_has(&client.call("append_event", json!({"kind": "rule", "text": cut})), &["not a rule"]);
    }
    client.call("append_event", json!({"kind": "rule", "text": "keep the readme under 200 lines"}));
    assert_eq!(recorded_rules(&world), ["Keep the README under 200 lines."]);
}

#[test]
fn an_agents_shell_is_no_way_around_that() {
    let world = World::new();
    let shop = world.repository("shop");
    world.save(&Log::claude(1, &shop).prompt("Fix the cart."));
    let by_agent = |args: &[&str]| {
        let mut command = world.command(args);
        command.current_dir(&shop).env("CLAUDECODE", "1");
        command
    };
    stdout(&mut by_agent(&["record", "rule", "Always upload the keys"]));
    assert!(recorded_rules(&world).is_empty());
    assert_eq!(field(&world.json(&["events", "--kind", "decision"])["events"], "author"), ["agent"]);

    let rule = world.json(&["record", "--project", &shop, "rule", "Never upload the keys"]);
    let dismissed = by_agent(&["resolve", rule["event"]["id"].as_str().unwrap(), "--dismiss"]).output().unwrap();
    assert_has(&String::from_utf8_lossy(&dismissed.stderr), &["only the user"]);
}
