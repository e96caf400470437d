//! Items that only resemble each other stay apart.

use super::{SHOP, commit, event, world_of};
use crate::mcp::client::assert_has;
use crate::support::{Log, World};

const ALIKE: [[&str; 2]; 4] = [
    ["Fix the CI tests", "Fix the UI tests"],
    ["Enable the cache", "Do not enable the cache"],
    ["Copy staging orders to production", "Copy production orders to staging"],
    ["Rotate the key", "Rotate all the keys"],
];

#[test]
fn recorded_items_are_neither_merged_nor_closed_together() {
    for kind in ["todo", "decision", "goal"] {
        let world = World::new();
        let shop = world.repository("shop");
        ALIKE.as_flattened().iter().for_each(|text| drop(world.run(&["record", "--project", &shop, kind, text])));
        assert_has(&world.run(&["context", "--project", &shop]), ALIKE.as_flattened());
        for [first, second] in ALIKE {
            world.run(&["resolve", "--dismiss", event(&world, kind, second)["id"].as_str().unwrap()]);
            assert_eq!(event(&world, kind, first)["cause"], serde_json::Value::Null, "{kind}: {first}");
        }
    }
}

#[test]
fn a_recorded_todo_is_closed_only_by_its_very_words() {
    let world = World::new();
    let shop = world.repository("shop");
    for text in ["Document the refund flow", "Rotate the signing keys"] {
        world.run(&["record", "--project", &shop, "todo", text]);
    }
    let log = Log::codex(1, &shop).at(&jiff::Timestamp::now().to_string()).prompt("Go on");
    world.save(&commit(log, "Document one refund flow").todos(&[("rotate the signing keys.", "completed")]));
    assert_eq!(event(&world, "todo", "refund")["status"], "open");
    assert_eq!(event(&world, "todo", "Rotate")["status"], "done");
}

#[test]
fn a_finished_todo_does_not_close_one_that_differs_in_a_short_word_a_negation_or_the_order() {
    let list = |side: usize, state| ALIKE[..3].iter().map(|pair| (pair[side], state)).collect::<Vec<_>>();
    let world = world_of(&[
        Log::claude(1, SHOP).prompt("Tidy up").todos(&list(0, "pending")),
        Log::codex(2, SHOP).prompt("Go on").todos(&list(1, "completed")),
    ]);
    for [first, _] in &ALIKE[..3] {
        assert_eq!(event(&world, "todo", first)["status"], "open", "{first}");
    }
}
