use serde_json::json;

use crate::mcp::client::{Client, assert_has, assert_lacks};
use crate::support::{Log, World};

#[test]
fn a_cancelled_call_stores_nothing_and_the_next_is_answered() {
    let world = World::new();
    let shop = world.repository("shop");
    world.save(&Log::claude(1, &shop).prompt("Add coupons"));
    let mut client = Client::start(&world, &shop);
    // The call cannot finish while this transaction is open, so it is certain to be cancelled first.
    let writer = rusqlite::Connection::open(world.data.join("recorded.db")).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
    for (name, arguments) in [
        ("append_event", json!({"kind": "todo", "text": "Burn the coupons"})),
        ("query_history", json!({"sql": endless})),
    ] {
        client.send(json!({"id": name, "method": "tools/call", "params": {"name": name, "arguments": arguments}}));
        client.send(json!({"method": "notifications/cancelled", "params": {"requestId": name}}));
        client.ask("ping", json!({}));
    }
    drop(writer);
    client.call("append_event", json!({"kind": "todo", "text": "Print the coupons"}));
    let todos = world.run(&["events", "--kind", "todo"]);
    assert_has(&todos, &["Print the coupons"]);
    assert_lacks(&todos, "Burn");
}
