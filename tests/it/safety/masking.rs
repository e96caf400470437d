use serde_json::json;

use super::{hold_sync_lock, hook};
use crate::mcp::client::{Client, assert_has, assert_lacks};
use crate::support::{Log, World};

#[test]
fn a_secret_is_masked_however_it_is_dressed() {
    let token = format!("ghp_{}", "k7Qz2Lw9".repeat(5));
    let (start, end) = token.split_at(12);
    let cases = [
        (format!("{start}\u{1b}[1;31m{end}\u{1b}[0m"), end),
        (format!("{start}\u{1b}]0;title\u{7}{end}"), end),
        ("DB_PASSWORD='tulip anvil 77 harbour'".to_owned(), "harbour"),
        ("密码：Vx93kq7TTz".to_owned(), "Vx93kq7TTz"),
        ("пароль: Jm41pq8ZZr".to_owned(), "Jm41pq8ZZr"),
        ("Passwort = Hs52wn6YYd".to_owned(), "Hs52wn6YYd"),
        ("contraseña: Bt63lm5XXe".to_owned(), "Bt63lm5XXe"),
    ];
    let world = World::new();
    for (number, (text, secret)) in (1..).zip(&cases) {
        let log = Log::claude(number, "/work/shop").prompt(text).run("cat .env", text, 0).reply(text);
        world.save(&log);
        for shown in [world.run(&["show", &log.native_id]), world.json(&["show", &log.native_id]).to_string()] {
            assert_has(&shown, &["[masked]"]);
            assert_lacks(&shown, secret);
        }
        assert_eq!(world.json(&["search", secret])["match"], "none", "{secret}");
    }
}

#[test]
fn a_new_pattern_holds_everywhere_before_any_row_is_derived_again() {
    let world = World::new();
    let shop = world.repository("shop");
    let log = Log::claude(1, &shop)
        .prompt("Implement the unlock screen for ACME-90210417")
        .todos(&[("Rotate ACME-90210417 at the unlock screen", "pending")]);
    world.save(&log);
    world.run(&["record", "--project", &shop, "decision", "The unlock screen takes ACME-90210417"]);
    let mut client = Client::start(&world, &shop);
    assert_has(&client.call("get_context", json!({})), &["ACME-90210417"]);

    let _no_sync = hold_sync_lock(&world);
    world.configure("secret_patterns = ['ACME-[0-9]+']");
    for answer in [
        client.call("get_context", json!({})),
        client.call("search_history", json!({"query": "unlock"})),
        client.call("read_session", json!({"id": log.native_id})),
        client.call("query_history", json!({"sql": "SELECT text FROM messages UNION SELECT text FROM events"})),
        hook(&world, &shop),
        world.run(&["list", "--no-sync"]),
    ] {
        assert_has(&answer, &["[masked]"]);
        assert_lacks(&answer, "90210417");
    }
}
