use serde_json::{Value, json};

use crate::mcp::client::{Client, assert_has};
use crate::support::{Log, World, field, items, stdout};
use crate::web::server::Server;

/// For a million tokens: $3 in, $15 out, $0.30 from the cache, and $3.75 to it or $6 for an hour. Past 200,000 tokens
/// of prompt, input is $6.
const SONNET: &str = "claude-sonnet-4-5-20250929";

fn reply(log: Log, id: &str, model: &str, usage: Value) -> Log {
    let mut log = log.reply("Working.");
    let message = &mut log.records.last_mut().unwrap()["message"];
    (message["id"], message["model"], message["usage"]) = (json!(id), json!(model), usage);
    log
}

fn output(tokens: u64) -> Value {
    json!({"input_tokens": 0, "output_tokens": tokens})
}

/// A reply of Codex with its `token_count`. Each call has 1,000 tokens of input, 400 of them cached, and 50 of output.
fn counted(log: Log, calls_so_far: u64) -> Log {
    let counts = |calls: u64| json!({"input_tokens": 1000 * calls, "cached_input_tokens": 400 * calls, "output_tokens": 50 * calls});
    let info = json!({"total_token_usage": counts(calls_so_far), "last_token_usage": counts(1)});
    log.reply("Working.").record(json!({"type": "event_msg", "payload": {"type": "token_count", "info": info}}))
}

fn turn(log: Log, id: &str) -> Log {
    log.prompt("Go on").record(json!({"type": "turn_context", "payload": {"turn_id": id, "model": "gpt-5-codex"}}))
}

fn world_with(logs: &[Log]) -> World {
    let world = World::new();
    logs.iter().for_each(|log| drop(world.save(log)));
    world
}

fn counts(row: &Value) -> Value {
    ["input", "output", "cache_read", "cache_write"].map(|name| row[name].clone()).to_vec().into()
}

fn column(usage: &Value, name: &str) -> Value {
    items(&usage["rows"]).iter().map(|row| row[name].clone()).collect()
}

#[test]
fn a_streamed_reply_counts_once_at_its_largest_however_syncs_split_it() {
    let usage = |output: u64| {
        json!({"input_tokens": 1000, "output_tokens": output, "cache_read_input_tokens": 100_000,
               "cache_creation_input_tokens": 3000, "cache_creation": {"ephemeral_1h_input_tokens": 1000}})
    };
    let log = reply(Log::claude(1, "/work/shop").prompt("Add a cart"), "a", SONNET, usage(2));
    let world = world_with(std::slice::from_ref(&log));
    world.run(&["sync"]);
    world.save(&reply(reply(log, "a", SONNET, usage(2000)), "b", "<synthetic>", output(9)));
    let total = world.json(&["usage"])["total"].take();
    assert_eq!((counts(&total), &total["cost"]), (json!([1000, 2000, 100_000, 3000]), &json!(0.0765)));

    world.lose_logs();
    world.run(&["reindex"]);
    assert_eq!(world.json(&["usage"])["total"], total);
}

#[test]
fn a_forks_copies_count_for_the_original_and_a_subagent_for_its_parent() {
    let original = reply(Log::claude(1, "/work/shop").prompt("Add a cart"), "a", SONNET, output(1000));
    let fork = reply(Log::claude(2, "/work/shop").prompt("Add a cart"), "a", SONNET, output(1000));
    let world = world_with(&[original.clone(), reply(fork.prompt("Try another way"), "b", SONNET, output(20))]);
    let child = reply(Log::claude(3, "/work/shop").prompt("Look around"), "c", "claude-haiku-4-5", output(300));
    world.write(original.path().replace(".jsonl", "/subagents/agent-a1.jsonl"), child.text());
    assert_eq!(column(&world.json(&["usage", "--by", "session"]), "output"), json!([1300, 20]));

    let shown = world.json(&["show", &original.native_id])["session"].take();
    assert_eq!((&shown["model"], &shown["cost"]), (&json!(SONNET), &json!(0.0165)));
    assert_eq!(world.sessions()[1], shown);
    assert_has(&world.run(&["show", &original.native_id]), &[SONNET, "$0.02 at API prices"]);
    let query = "SELECT count(*), count(subagent), sum(output) FROM usage JOIN sessions ON id = session";
    assert_eq!(world.json(&["sql", query])["rows"], json!([[3, 1, 1320]]));

    world.run(&["forget", "--yes", &original.native_id]);
    assert_eq!(world.json(&["usage"])["total"]["output"], 1020);
}

#[test]
fn running_totals_and_replays_count_once_but_equal_calls_of_other_turns_count() {
    let history = |number| counted(counted(counted(turn(Log::codex(number, "/work/shop"), "t1"), 1), 1), 2);
    let world = world_with(&[history(1), counted(turn(history(2), "t2"), 3), counted(turn(history(3), "t3"), 3)]);
    let usage = world.json(&["usage", "--by", "session"]);
    assert_eq!(column(&usage, "output"), json!([100, 50, 50]));
    assert_eq!(counts(&usage["total"]), json!([2400, 200, 1600, 0]));
}

#[test]
fn a_call_has_the_price_of_its_day_and_length_and_config_goes_first() {
    let long = json!({"input_tokens": 1_000_000, "output_tokens": 0});
    let log = reply(Log::claude(1, "/work/shop").prompt("Read it all"), "a", "claude-opus-4-6", long.clone());
    let log = reply(log.at("2026-04-01T09:00:00Z"), "b", "claude-opus-4-6", long.clone());
    let log = reply(log.at("2026-05-01T09:00:00Z"), "c", "house-model", long);
    let world = world_with(&[reply(log, "d", "claude-opus-4-6", json!({"output_tokens": 5, "speed": "fast"}))]);
    // This model's surcharge for long prompts ended on 13 March.
    let usage = world.json(&["usage", "--by", "month"]);
    assert_eq!(column(&usage, "cost"), json!([10.0, 5.0, null]));
    assert_eq!(usage["unpriced"], json!(["claude-opus-4-6 (fast)", "house-model"]));
    assert_has(&String::from_utf8_lossy(&world.output(&["usage"]).stderr), &["API prices", "no price", "house-model"]);

    world.configure(
        "[[prices]]\nModel = 'House-Model'\ninput = 2\noutput = 8.5\n\n\
         [[prices]]\nmodel = 'claude-opus-4-6'\nsince = 2026-03-20\ninput = 1\noutput = 1\n",
    );
    assert_eq!(column(&world.json(&["usage", "--by", "month"]), "cost"), json!([10.0, 1.0, 2.0]));
    for (entry, said) in [
        ("input = -1\noutput = 1", "line 3, `input`"),
        ("inptu = 1", "did you mean `input`"),
        ("input = 1", "`output`"),
    ] {
        world.configure(&format!("[[prices]]\nmodel = 'x'\n{entry}"));
        assert_has(&world.fails(1, &["usage"]), &[said]);
    }
}

#[test]
fn groups_and_filters_go_by_the_local_time_of_each_call_on_every_front_end() {
    let late = reply(
        Log::claude(1, "/work/shop").at("2026-03-01T23:00:00Z").prompt("Add a cart"),
        "a",
        SONNET,
        output(100_000),
    );
    let uncounted = Log::codex(2, "/work/blog").prompt("Add a feed").reply("Done.");
    let world = world_with(&[reply(late.at("2026-03-02T01:00:00Z"), "b", SONNET, output(200_000)), uncounted]);
    assert_eq!(field(&world.json(&["usage", "--by", "week"])["rows"], "week"), ["2026-02-23", "2026-03-02"]);
    assert_eq!(world.json(&["usage", "--since", "2026-03-02", "--project", "shop"])["total"]["output"], 200_000);
    assert!(!stdout(world.command(&["usage"]).env("TZ", "JST-9")).contains("2026-03-01"));

    let usage = world.json(&["usage", "--by", "Project, tool"]);
    assert_eq!(field(&usage["rows"], "project"), ["/work/shop", "/work/blog"]);
    assert_eq!(
        (counts(&usage["rows"][1]), &usage["uncounted"]),
        (json!([null, null, null, null]), &json!({"codex": 1}))
    );
    assert_eq!(Server::synced(&world).get("/usage?by=project,tool"), usage);
    assert_has(&world.run(&["usage"]), &["$1.50  ████████████\n", "Total", "300.0K", "$4.50"]);
    let reply = Client::start(&world, &world.root)
        .call("look_back", json!({"view": "usage", "by": "model", "project": "shop"}));
    assert_has(&reply, &["API prices", &format!("{SONNET} | 0 | 300.0K | 0 | 0 | $4.50")]);
    assert_has(&world.fails(2, &["usage", "--by", "colour"]), &["day, week, month"]);
}

#[cfg(feature = "remote")]
#[test]
fn a_pull_doubles_nothing() {
    let shared = reply(Log::claude(1, "/work/shop").prompt("Add a cart"), "a", SONNET, output(1000));
    let own = reply(Log::claude(2, "/work/shop").prompt("Add tax"), "b", SONNET, output(20));
    let (laptop, desktop) = (world_with(&[shared.clone(), own]), world_with(&[shared]));
    laptop.configure("machine = 'laptop'");
    let target = laptop.root.join("target").to_str().unwrap().to_owned();
    laptop.run(&["push", &target]);
    desktop.run(&["sync"]);
    desktop.write(desktop.data.join("remote.key"), std::fs::read(laptop.data.join("remote.key")).unwrap());
    desktop.run(&["pull", &target]);
    assert_eq!(desktop.json(&["usage"])["total"]["output"], 1020);
    assert!(field(&desktop.json(&["usage", "--by", "machine"])["rows"], "machine").contains(&"laptop"));
}
