use serde_json::json;

use crate::mcp::client::{Client, assert_has};
use crate::support::{Log, World, field, items, stdout};
use crate::web::server::Server;

/// A shop on this disk, and two projects named `api` that are not.
fn three_projects() -> (World, String) {
    let world = World::new();
    let shop = world.repository("shop");
    world.save(&Log::claude(1, "/work/acme/api").prompt("Add a health check"));
    world.save(&Log::codex(2, "/work/hobby/api").prompt("Add a login"));
    world.save(&Log::claude(3, &shop).prompt("Add a cart").todos(&[("Send the receipt", "pending")]));
    world.save(&Log::codex(30, &shop).prompt("Explain the cart"));
    (world, shop)
}

#[test]
fn each_has_its_name_activity_sessions_open_work_and_size_on_every_front_end() {
    let (world, shop) = three_projects();
    let list = world.json(&["projects"]);
    assert_eq!(field(&list["projects"], "name"), ["shop", "hobby/api", "acme/api"]);
    let first = &list["projects"][0];
    assert_eq!((&first["project"], &first["sessions"], &first["open"]), (&json!(shop), &json!(2), &json!(1)));
    assert!(first["updated_at"].as_str().unwrap().starts_with("2026-03-03"));
    assert!(first["bytes"].as_u64() > list["projects"][2]["bytes"].as_u64());
    assert_has(&world.run(&["projects"]), &["hobby/api", "2026-03-03 15:00"]);
    assert_has(&Client::start(&world, &shop).call("look_back", json!({"view": "projects"})), &["sessions 2, open 1"]);
    assert_eq!(Server::synced(&world).get("/projects?totals=true")["projects"], list["projects"]);
}

#[test]
fn a_name_works_wherever_a_project_is_asked_for() {
    let (world, shop) = three_projects();
    let elsewhere = world.repository("blog");
    world.write(format!("{elsewhere}/shop/page.html"), "");
    let run = |args: &[&str]| stdout(world.command(args).args(["--project", "Shop"]).current_dir(&elsewhere));
    for args in [&["list"][..], &["search", "cart"], &["context"], &["handoff"], &["resume"], &["forget", "--dry-run"]]
    {
        assert_has(&run(args), &[" cart"]);
    }
    assert_has(&run(&["record", "todo", "Ship it"]), &[&shop]);
    assert_has(&run(&["events"]), &["PROJECT", "shop", "Ship it"]);
    assert_has(&run(&["sql", "SELECT count(*) FROM sessions"]), &["2"]);
    assert_has(&run(&["init"]), &[&shop]);
    assert_has(&world.run(&["list", "--project", "acme/api"]), &["health check"]);
    assert_has(&Client::start(&world, &elsewhere).call("get_context", json!({"project": "shop"})), &["Ship it"]);
    assert_eq!(field(&world.json(&["events", "--kind", "todo"])["events"], "project"), [&shop, &shop]);
}

#[test]
fn an_unknown_or_ambiguous_name_is_an_error_with_suggestions() {
    let (world, _) = three_projects();
    for command in ["list", "events", "context", "forget"] {
        assert_has(&world.fails(1, &[command, "--project", "shpo"]), &["did you mean shop?"]);
    }
    assert_has(&world.fails(1, &["list", "--project", "api"]), &["hobby/api or acme/api"]);
    assert_has(&world.fails(1, &["list", "--project", "zzz"]), &["`session-memory projects`"]);
}

#[test]
fn forget_until_takes_only_sessions_that_had_ended() {
    let (world, _) = three_projects();
    world.save(&Log::claude(4, "/work/acme/api").prompt("Begin early").at("2026-03-05T09:00:00Z").reply("End late"));
    let plan = world.json(&["forget", "--until", "2026-03-02", "--project", "shop", "--dry-run"]);
    assert_eq!(field(&plan["sessions"], "title"), ["Add a cart"]);
    assert_eq!(items(&world.json(&["forget", "--until", "2026-03-02", "--yes"])["sessions"]).len(), 3);
    assert_eq!(field(&world.sessions().into(), "title"), ["Begin early", "Explain the cart"]);
    assert_has(&world.fails(2, &["forget", "--until", "soon"]), &["not a date"]);
}
