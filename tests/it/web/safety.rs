use serde_json::json;

use super::server::Server;
use crate::support::{Log, World, field, files_under};

#[test]
fn every_route_wants_this_runs_token() {
    let world = World::new();
    let (server, other) = (Server::synced(&world), Server::synced(&world));
    assert!(server.host.starts_with("127.0.0.1:") && server.token.len() == 32);
    for (route, _) in server.routes() {
        for credentials in ["", "Bearer", &format!("Bearer {}", other.token), &format!("Basic {}", server.token)] {
            let line = format!("{}?token={}", route.replace(['{', '}'], ""), server.token);
            server.send(&line, &[("Authorization", credentials)], "").error(401);
        }
    }
}

#[test]
fn a_foreign_host_is_refused() {
    let server = Server::synced(&World::new());
    for line in ["GET /", "GET /assets/main.js", "GET /api/v1/sessions"] {
        for host in ["example.com", "localhost.example.com:80", "127.0.0.1.example.com", "localhost:80@example.com", ""]
        {
            server.send(line, &[("Host", host)], "").error(403);
        }
        for host in ["LOCALHOST:9000", "127.0.0.1", "[::1]:9000"] {
            assert_eq!(server.send(line, &[("Host", host)], "").status, 200, "{host}");
        }
    }
}

#[test]
fn another_origin_can_neither_write_nor_read() {
    let world = World::new();
    let server = Server::synced(&world);
    let body = json!({"project": world.root, "kind": "todo", "text": "From a page"}).to_string();
    for origin in ["https://example.com", "http://127.0.0.1:1", "null"] {
        for (line, body) in
            [("POST /api/v1/events", &*body), ("OPTIONS /api/v1/events", ""), ("GET /api/v1/events", "")]
        {
            let reply = server.send(line, &[("Origin", origin)], body);
            assert!(reply.status == 403 && !reply.head.contains("access-control"), "{line}: {}", reply.head);
        }
    }
    server.send("POST /api/v1/events", &[("Origin", &format!("http://{}", server.host))], &body).json(200);
    assert_eq!(field(&server.get("/events")["events"], "text"), ["From a page"]);
}

#[test]
fn every_asset_is_served_under_a_strict_policy() {
    let server = Server::synced(&World::new());
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/web/assets");
    let page = server.send("GET /sessions/abc", &[("Authorization", "")], "");
    assert!(page.head.contains("default-src 'none'; script-src 'self';") && !page.head.contains("unsafe"));
    assert!(!page.body.contains(&server.token));
    for file in files_under(&folder).iter().filter(|file| file.extension().is_some_and(|it| it != "html" && it != "ts"))
    {
        let name = file.strip_prefix(&folder).unwrap().to_str().unwrap().replace('\\', "/");
        let reply = server.send(&format!("GET /assets/{name}"), &[], "");
        assert_eq!(reply.status, 200, "src/web/assets.rs does not list {name}");
        assert!(reply.head.contains("content-security-policy") && reply.head.contains("nosniff"));
    }
}

#[test]
fn no_route_gives_a_secret() {
    let (world, secret) = (World::new(), format!("ghp_{}", "a1B2c3".repeat(6)));
    let said = format!("deploy with {secret} today");
    let log = Log::claude(1, "/work/shop").prompt(&said).run(&said, &said, 1).todos(&[(&said, "pending")]);
    world.save(&log);
    let server = Server::synced(&world);
    let recorded = server.post("/events", &json!({"project": world.root, "kind": "todo", "text": said}));
    let message = &server.get(&format!("/sessions/{}/messages", log.native_id))["messages"][0]["id"];
    let target = format!("target={}", world.write("notes.txt", &said).display());
    let mut answers = vec![recorded.json(200)];
    for (route, operation) in server.routes() {
        let Some(path) = route.strip_prefix("GET /api/v1") else { continue };
        let path = path.replace("{session}", &log.native_id).replace("{message}", message.as_str().unwrap());
        let takes = field(&operation["parameters"], "name");
        let given =
            [("q", "q=deploy"), ("project", "project=/work/shop"), ("rendered", "rendered=true"), ("target", &target)];
        let query: Vec<_> = given.iter().filter(|(name, _)| takes.contains(name)).map(|(_, pair)| *pair).collect();
        answers.push(server.get(&format!("{path}?{}", query.join("&"))));
    }
    let all = json!(answers).to_string();
    assert!(all.contains("deploy with") && !all.contains("a1B2c3"), "{all}");
}

#[test]
fn a_project_excluded_while_serving_is_hidden_at_once() {
    let (world, log) = (World::new(), Log::claude(1, "/work/shop").prompt("Add a cart"));
    world.save(&log);
    let server = Server::synced(&world);
    let before = server.get("/revision");
    world.configure("exclude = ['/work/shop']");
    assert_ne!(server.get("/revision"), before);
    assert_eq!(server.get("/projects")["projects"], json!([]));
    server.send(&format!("GET /api/v1/sessions/{}/messages", log.native_id), &[], "").error(404);
    server.send("GET /api/v1/overview?project=/work/shop", &[], "").error(400);
}
