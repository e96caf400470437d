use serde_json::json;

use super::client::{Client, assert_has, assert_lacks, capture, try_capture};
use super::two_projects;
use crate::support::{Log, World};

#[test]
fn the_context_is_the_one_that_the_command_prints() {
    let (world, shop, _) = two_projects();
    let context = Client::start(&world, &shop).call("get_context", json!({}));
    assert_eq!(context.trim_end(), world.run(&["context", "--project", &shop]).trim_end());
    assert_has(&context, &["OAuth", "PKCE", "rotation"]);
}

#[test]
fn no_tool_serves_another_project_unless_asked() {
    let (world, shop, blog) = two_projects();
    world.run(&["record", "--project", &shop, "decision", "PKCE stays"]);
    let mut client = Client::start(&world, &blog);
    assert_lacks(&client.call("get_context", json!({})), "PKCE");
    for (tool, mut arguments) in [
        ("search_history", json!({"query": "pkce"})),
        ("search_memory", json!({"query": "pkce"})),
        ("query_history", json!({"sql": "SELECT text FROM messages UNION ALL SELECT text FROM events"})),
    ] {
        let own = client.call(tool, arguments.clone());
        assert_has(&own, &["blog"]);
        assert_lacks(&own, "PKCE");
        arguments["all_projects"] = json!(true);
        assert_has(&client.call(tool, arguments), &["all projects", "PKCE"]);
    }
    assert_has(&client.refused("read_session", json!({"id": "00000001"})), &["another project", "shop"]);
    assert_has(&client.call("read_session", json!({"id": "00000001", "project": shop})), &["PKCE"]);
}

#[test]
fn a_server_started_in_the_home_folder_goes_by_the_clients_roots() {
    let (world, shop, blog) = two_projects();
    let mut client = Client::start(&world, &world.home);
    let nothing = client.call("get_context", json!({}));
    assert_has(&nothing, &["No earlier work", "pass that as `project`"]);
    assert_has(&client.refused("append_event", json!({"kind": "todo", "text": "a"})), &["pass `project`"]);

    let uri = |folder: &str| reqwest::Url::from_file_path(folder).unwrap().to_string();
    client.roots = vec![uri(&shop)];
    assert_has(&client.call("get_context", json!({})), &["PKCE"]);
    assert_lacks(&client.call("get_context", json!({"project": blog})), "PKCE");

    let mut in_blog = Client::start(&world, &blog);
    in_blog.roots = vec![uri(&shop)];
    assert_lacks(&in_blog.call("get_context", json!({})), "PKCE");
}

#[test]
fn a_search_leaves_out_the_callers_own_session() {
    let (world, shop, _) = two_projects();
    let codex = Log::codex(3, &shop).prompt("Why PKCE, asks the walrus?");
    let claude =
        Log::claude(4, &shop).prompt("Why PKCE, asks the heron?").call("mcp__m__search_history", json!({}), "");
    let call = claude.records[1]["message"]["content"][0]["id"].clone();
    world.save(&codex);
    world.save(&claude);
    for (name, meta, own, other) in [
        ("codex-mcp-client", json!({"threadId": codex.native_id}), "walrus", "heron"),
        ("claude-code", json!({"claudecode/toolUseId": call}), "heron", "walrus"),
    ] {
        let mut client = Client::named(&world, &shop, name);
        client.meta = meta;
        let reply = client.call("search_history", json!({"query": "pkce"}));
        assert_has(&reply, &["client secret", other]);
        assert_lacks(&reply, own);
    }
}

#[test]
fn filters_narrow_a_search_and_no_query_is_an_error() {
    let (world, shop, _) = two_projects();
    let mut client = Client::start(&world, &shop);
    for (name, passes, fails) in [
        ("tool", "claude-code", "codex"),
        ("branch", "main", "next"),
        ("file", "src/auth.py", "src/cart.py"),
        ("since", "2026-03-02", "2026-03-03"),
        ("until", "2026-03-02", "2026-03-01"),
        ("kind", "replies", "prompts"),
    ] {
        assert_has(&client.call("search_history", json!({"query": "pkce", name: passes})), &["PKCE"]);
        assert_has(&client.call("search_history", json!({"query": "pkce", name: fails})), &["Nothing matches"]);
    }
    assert_has(&client.call("search_history", json!({"query": "did we use pkce for walruses"})), &["Partial", "PKCE"]);
    for query in ["\"", "AND", "a:b (c* -", "it's src/main.rs", "缓存🚀", "\0"] {
        client.call("search_history", json!({"query": query}));
        client.call("search_memory", json!({"query": query}));
    }
}

#[test]
fn paging_through_a_search_gives_each_session_once() {
    let world = World::new();
    let shop = world.repository("shop");
    for n in 1..=12 {
        let long = format!("quince {} ", "缓存失效 ".repeat(40));
        world.save(&Log::claude(n, &shop).prompt(&format!("Task{n}x {long}")).reply(&long).prompt(&long));
    }
    let (mut client, mut all, mut offset) = (Client::start(&world, &shop), String::new(), Some(0));
    while let Some(from) = offset {
        let reply = client.call("search_history", json!({"query": "quince", "limit": 50, "offset": from}));
        offset = try_capture(&reply, r"offset=(\d+)").map(|next| next.parse::<u32>().unwrap());
        all += &reply;
    }
    assert_has(&all, &["More sessions"]);
    for n in 1..=12 {
        assert_eq!(all.matches(&format!("): Task{n}x")).count(), 1, "{n}");
    }
}

#[test]
fn cursors_lead_through_a_whole_session_and_into_long_output() {
    let world = World::new();
    let shop = world.repository("shop");
    let numbered = |letter: char, count: u32| (0..count).map(|n| format!("{letter}{n}é🚀 ")).collect::<String>();
    let mut log = Log::claude(1, &shop).prompt("Count").reply(&numbered('a', 2000)).run("seq", &numbered('b', 2000), 0);
    for n in 0..150 {
        log = log.reply(&format!("Step {n} is behind us, and many more are to come."));
    }
    world.save(&log);
    let mut client = Client::start(&world, &shop);
    let mut read_from = |mut cursor: Option<String>| {
        let mut all = String::new();
        loop {
            let reply = client.call("read_session", json!({"id": "00000001", "cursor": cursor}));
            cursor = try_capture(&reply, r#"next page cursor="(.+?)""#);
            // What lies between the first message's label and the footer.
            all += reply.split_once("]\n").unwrap().1.rsplit_once("\n\n").unwrap().0;
            if cursor.is_none() {
                return all;
            }
        }
    };
    let all = read_from(None);
    assert_has(&all, &[numbered('a', 2000).trim_end()]);
    assert!((0..150).all(|n| all.matches(&format!("Step {n} ")).count() == 1));
    assert_lacks(&all, "b1999");
    let rest = capture(&all, r#"more bytes: cursor="(.+?)""#);
    let from: usize = rest.split_once(':').unwrap().1.parse().unwrap();
    assert_has(&read_from(Some(rest)), &[numbered('b', 2000)[from..].trim_end()]);
}

#[test]
fn a_hit_and_an_item_lead_to_their_message() {
    let (world, shop, _) = two_projects();
    let mut client = Client::start(&world, &shop);
    let found = client.call("search_history", json!({"query": "pkce"}));
    let (id, around) = (capture(&found, r"Session (\w+)"), capture(&found, r"- assistant (\w+)"));
    assert_has(
        &client.call("read_session", json!({"id": id, "around": around})),
        &["Implement OAuth", "app is public"],
    );
    let id = capture(&client.call("search_memory", json!({"query": "pkce"})), r"- decision (\w+)");
    assert_has(&client.call("read_session", json!({"id": id})), &[&format!("[assistant {around}]")]);
}

#[test]
fn memory_is_ranked_and_says_what_no_longer_stands() {
    let (world, shop, _) = two_projects();
    let record =
        |kind: &str, text: &str| capture(&world.run(&["record", "--project", &shop, kind, text]), r" (\w{8})  ");
    let old = record("decision", "The queue runs on Redis");
    record("discovery", "The linter is slow");
    record("discovery", "缓存失效是时区造成的");
    record("todo", "Drain the queues");
    world.run(&["resolve", &old, "--dismiss"]);
    record("decision", "The queue runs on Postgres");
    let mut client = Client::start(&world, &shop);
    let reply = client.call("search_memory", json!({"query": "what about the queues?"}));
    assert_has(&reply, &["Partial", &format!("{old} (superseded")]);
    assert!(reply.find("Postgres").unwrap() < reply.find("Redis").unwrap());
    assert_lacks(&reply, "Drain");
    assert_lacks(&reply, "linter");
    assert_lacks(&client.call("search_memory", json!({"query": "queue -redis"})), "Redis");
    assert_has(&client.call("search_memory", json!({"query": "为什么缓存失效"})), &["时区"]);
    assert_has(&client.call("search_memory", json!({})), &["linter", "Postgres"]);
}

#[test]
fn secrets_and_escape_sequences_reach_no_reply() {
    let world = World::new();
    let (shop, token) = (world.repository("shop"), format!("ghp_{}", "aB3dE6gH9".repeat(4)));
    let text = format!("Deploy \x1b[31mquince with {token}");
    world.save(&Log::claude(1, &shop).prompt(&text).run("env", &format!("{text} {}", "x ".repeat(200)), 0));
    let mut client = Client::start(&world, &shop);
    for (tool, arguments) in [
        ("get_context", json!({})),
        ("search_history", json!({"query": "deploy"})),
        ("read_session", json!({"id": "00000001"})),
        ("query_history", json!({"sql": "SELECT text FROM messages"})),
    ] {
        let reply = client.call(tool, arguments);
        assert_has(&reply, &["quince"]);
        assert_lacks(&reply, &token);
        assert_lacks(&reply, "\x1b");
    }
}

#[test]
fn ten_rounds_of_our_own_answers_change_no_hit_and_no_event() {
    let (world, shop, _) = two_projects();
    let mut logs = [Log::claude(3, &shop).prompt("Hello"), Log::codex(4, &shop).prompt("Hello")];
    logs.iter().for_each(|log| drop(world.save(log)));
    let state = || (world.json(&["search", "pkce rotation oauth"]), world.json(&["events", "--limit", "0"]));
    let hits = |found: &serde_json::Value| {
        crate::support::items(&found["results"])
            .iter()
            .map(|one| json!([one["matches"], one["hits"]]))
            .collect::<Vec<_>>()
    };
    let (found, events) = state();
    let mut client = Client::start(&world, &shop);
    for round in 0..10 {
        for (tool, arguments) in [("get_context", json!({})), ("search_history", json!({"query": "pkce rotation"}))] {
            let reply = client.call(tool, arguments.clone());
            assert_has(&reply, &["PKCE"]);
            // The server may be registered under any name, and some clients log no name that tells.
            let (name, arguments) = match round % 3 {
                0 => (format!("mcp__session-memory__{tool}"), arguments),
                1 => (format!("mcp__recall__{tool}"), arguments),
                _ => ("use_tool".to_owned(), json!({})),
            };
            logs = logs.map(|log| log.call(&name, arguments.clone(), &reply));
        }
        logs.iter().for_each(|log| drop(world.save(log)));
        world.run(&["sync"]);
    }
    let (found_after, events_after) = state();
    assert_eq!((hits(&found_after), events_after), (hits(&found), events));
}

#[test]
fn numbers_and_flags_sent_as_strings_are_read() {
    let (world, _, blog) = two_projects();
    let arguments = json!({"query": "pkce", "limit": "5", "all_projects": "True"});
    assert_has(&Client::start(&world, &blog).call("search_history", arguments), &["all projects", "PKCE"]);
}
