use serde_json::{Value, json};

use super::server::Server;
use crate::support::{Log, World, field, items};

const SHOP: &str = "/work/shop";

/// A server on three sessions, and the native id of the first.
fn shop() -> (World, Server, String) {
    let world = World::new();
    let cart = Log::claude(1, SHOP).prompt("Add a cart").edit("cart.py", "a", "b").edit("cart.py", "b", "c");
    let cart = cart.at("2026-03-03T23:30:00Z").reply("Both carts work.").todos(&[("Send the receipt", "pending")]);
    world.save(&cart);
    world.save(&Log::codex(2, SHOP).on_branch("prices").prompt("Round the prices"));
    world.save(&Log::codex(3, "/work/blog").prompt("Add a feed"));
    let server = Server::synced(&world);
    (world, server, cart.native_id)
}

#[test]
fn answers_have_the_command_lines_shapes() {
    let (world, server, cart) = shop();
    assert_eq!(server.get("/sessions?tool=codex&limit=1"), world.json(&["list", "--tool", "codex", "--limit", "1"]));
    assert_eq!(server.get("/search?q=cart"), world.json(&["search", "cart"]));
    let events = world.json(&["events", "--kind", "todo,file_change"]);
    assert_eq!(server.get("/events?kind=todo,file_change")["events"], events["events"]);
    assert_eq!(server.get("/status")["sessions"], 3);

    let mut context = server.get("/context?project=/work/shop");
    let markdown = context.as_object_mut().unwrap().shift_remove("markdown").unwrap();
    assert_eq!(context, world.json(&["context", "--project", SHOP]));
    assert_eq!(markdown, world.run(&["context", "--project", SHOP]));

    let (shown, mut page) = (world.json(&["show", &cart]), server.get(&format!("/sessions/{cart}/messages")));
    for message in page["messages"].as_array_mut().unwrap() {
        message.as_object_mut().unwrap().shift_remove("clipped");
    }
    assert_eq!(page["messages"], shown["messages"]);
    assert_eq!(server.get(&format!("/sessions/{cart}"))["session"], shown["session"]);
}

#[test]
fn pages_join_up_and_cut_long_messages() {
    let world = World::new();
    let long = "缓存 ".repeat(10_000).trim_end().to_owned();
    let log = (0..9).fold(Log::claude(1, SHOP), |log, n| log.prompt(&format!("prompt {n}"))).reply(&long);
    world.save(&log);
    let (server, path) = (Server::synced(&world), format!("/sessions/{}/messages", log.native_id));
    let page = |query: &str| server.get(&format!("{path}?{query}"));
    let all = page("");
    let ids = field(&all["messages"], "id");
    assert_eq!(field(&page("offset=3&limit=4")["messages"], "id"), ids[3..7]);
    assert_eq!(field(&page(&format!("around={}&limit=3", ids[5]))["messages"], "id"), ids[4..7]);
    assert_eq!(page(&format!("offset={}", usize::MAX)), json!({"messages": [], "offset": 10, "total": 10}));
    assert_eq!(page("kind=user")["total"], 9);

    let cut = &all["messages"][9];
    assert_eq!((cut["text"].as_str().unwrap().chars().count(), &cut["clipped"]), (20_000, &json!(true)));
    assert_eq!(server.get(&format!("{path}/{}", ids[9]))["text"], long);
}

#[test]
fn hits_come_in_reading_order_with_their_spelling() {
    let (_world, server, cart) = shop();
    let page = server.get(&format!("/sessions/{cart}/messages?q=cart"));
    let hits = Value::from_iter(items(&page["messages"]).iter().filter(|message| message["words"].is_array()).cloned());
    let matches = server.get(&format!("/sessions/{cart}/matches?q=cart"));
    assert_eq!(field(&matches["matches"], "message"), field(&hits, "id"));
    assert_eq!(field(&hits, "kind"), ["user", "tool_call", "tool_call", "assistant"]);
    assert_eq!(hits[3]["words"], json!(["carts"]));
}

#[test]
fn a_filters_values_are_counted_under_the_other_filters_and_the_query() {
    let (_world, server, _) = shop();
    let count = |value: &str, sessions: u32| json!({"value": value, "sessions": sessions});
    let facets = server.get("/facets?project=/work/shop");
    assert_eq!(facets["project"], json!([count(SHOP, 2), count("/work/blog", 1)]));
    assert_eq!(facets["tool"], json!([count("claude-code", 1), count("codex", 1)]));
    assert_eq!(server.get("/facets?q=prices")["branch"], json!([count("prices", 1)]));
    assert_eq!(server.get("/projects")["projects"][0]["tools"], json!({"claude-code": 1, "codex": 1}));
}

#[test]
fn an_overview_counts_changes_and_local_days() {
    let (world, ..) = shop();
    let mut command = world.command(&["serve", "--port", "0", "--no-sync"]);
    // Two hours ahead of UTC.
    command.env("TZ", "EET-2");
    let overview = Server::start(command).get("/overview?project=/work/shop");
    assert_eq!(overview["files"], json!([{"path": "cart.py", "changes": 2}]));
    let first = json!({"day": "2026-03-02", "tools": {"claude-code": 5, "codex": 1}});
    assert_eq!(overview["days"], json!([first, {"day": "2026-03-04", "tools": {"claude-code": 3}}]));
}

#[test]
fn what_is_recorded_and_resolved_shows_on_the_command_line() {
    let (world, server, _) = shop();
    let (before, project) = (server.get("/revision"), world.repository("till"));
    assert_eq!(server.get("/revision"), before);
    let recorded =
        server.post("/events", &json!({"project": project, "kind": "bug", "text": "Totals drift"})).json(200);
    assert_eq!(field(&world.json(&["context", "--project", &project])["bugs"], "text"), ["Totals drift"]);
    assert_ne!(server.get("/revision"), before);
    let path = format!("/events/{}/resolve", recorded["event"]["id"].as_str().unwrap());
    for (body, status) in [(json!({}), "done"), (json!({"verdict": "reopened"}), "open")] {
        assert_eq!(server.post(&path, &body).json(200)["event"]["status"], status);
        assert_eq!(field(&world.json(&["events", "--kind", "bug"])["events"], "status"), [status]);
    }
}

#[test]
fn a_bad_parameter_is_named() {
    let (_world, server, cart) = shop();
    let (messages, long_query) = (format!("/sessions/{cart}/messages"), "a".repeat(5000));
    for (path, status, name) in [
        ("/sessions?limit=0", 400, "limit"),
        ("/sessions?limit=501", 400, "limit"),
        ("/sessions?offset=-1", 400, "offset"),
        ("/sessions?tool=vim", 400, "tool"),
        ("/sessions?since=soon", 400, "since"),
        ("/facets?until=2026-02-30", 400, "until"),
        ("/sessions?deleted=perhaps", 400, "deleted"),
        ("/sessions?porject=x", 400, "porject"),
        ("/search", 400, "`q`"),
        ("/search?q=a&q=b", 400, "`q`"),
        (&format!("/search?q={long_query}"), 400, "q:"),
        ("/events?kind=todo,wish", 400, "kind"),
        ("/events?status=later", 400, "status"),
        ("/context?project=/work/nowhere", 400, "project"),
        ("/overview?project=", 400, "project"),
        ("/sessions/ffff", 404, "session"),
        (&format!("{messages}?around=zz"), 404, "around"),
        (&format!("{messages}/zz"), 404, "message"),
        ("/nothing", 404, "no such route"),
    ] {
        let error = server.send(&format!("GET /api/v1{path}"), &[], "").error(status);
        assert!(error.contains(name), "{path}: {error}");
    }
}

#[test]
fn a_bad_body_is_refused_and_records_nothing() {
    let (world, server, _) = shop();
    let before = server.get("/events");
    let event = |kind: &str, text: &str| json!({"project": world.root, "kind": kind, "text": text});
    for (body, name) in [
        (event("wish", "x"), "kind"),
        (event("commit", "x"), "kind"),
        (event("todo", " "), "text"),
        (event("todo", &"x".repeat(4001)), "text"),
        (json!({"kind": "todo", "text": "x"}), "project"),
    ] {
        let error = server.post("/events", &body).error(400);
        assert!(error.contains(name), "{body}: {error}");
    }
    assert!(server.send("POST /api/v1/events", &[], &" ".repeat((64 << 10) + 1)).error(413).contains("65536 bytes"));
    server.send("POST /api/v1/events", &[], "{").error(400);
    server.send("DELETE /api/v1/events", &[], "").error(405);
    let edit = &server.get("/events?kind=file_change")["events"][0]["id"];
    server.post(&format!("/events/{}/resolve", edit.as_str().unwrap()), &json!({})).error(400);
    assert_eq!(server.get("/events"), before);
}

#[test]
fn the_routes_are_stable_and_documented() {
    let server = Server::synced(&World::new());
    let manual = include_str!("../../../docs/reference/web.md");
    let mut outline = String::new();
    for (route, operation) in server.routes() {
        let row = format!("| `{}` | {} |", route.replace("/api/v1", ""), operation["summary"].as_str().unwrap());
        assert!(manual.contains(&row), "docs/reference/web.md lacks the row {row}");
        let body = operation["requestBody"]["content"]["application/json"]["schema"]["properties"].as_object();
        let fields = body.into_iter().flat_map(|body| body.keys().map(String::as_str));
        let names: Vec<_> = field(&operation["parameters"], "name").into_iter().chain(fields).collect();
        outline += &format!("{route} ({})\n", names.join(", "));
    }
    assert_eq!(manual.matches("| `GET /").count() + manual.matches("| `POST /").count(), server.routes().len());
    insta::assert_snapshot!(outline);
}

#[test]
fn every_reference_in_the_description_resolves() {
    let description = Server::synced(&World::new()).get("/openapi.json");
    let text = description.to_string();
    let references: Vec<_> = text.split(r#""$ref":""#).skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(references.contains(&"#/components/schemas/Session"));
    for reference in references {
        assert!(description.pointer(&reference[1..]).is_some(), "{reference}");
    }
}

#[test]
fn undoing_a_verdict_restores_what_it_did_to_others_too() {
    let world = World::new();
    for number in [1, 2] {
        world.save(&Log::claude(number, SHOP).prompt("Add a cart").todos(&[("Send the receipt by mail", "pending")]));
    }
    let server = Server::synced(&world);
    let events = || server.get("/events")["events"].take();
    let before = events();
    let todo = items(&before).iter().rfind(|event| event["kind"] == "todo").unwrap()["id"].as_str().unwrap();
    let post = |action: &str, body: Value| server.post(&format!("/events/{todo}/{action}"), &body).json(200);
    post("resolve", json!({"verdict": "done"}));
    let done = events();
    post("resolve", json!({"verdict": "reopened"}));
    for expected in [&done, &before] {
        assert_ne!(events(), *expected);
        assert_eq!(post("undo", json!({}))["changed"], true);
        assert_eq!(events(), *expected);
    }
    assert_eq!(post("undo", json!({}))["changed"], false);
}
