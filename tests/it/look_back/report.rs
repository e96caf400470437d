use serde_json::json;

use crate::mcp::client::{Client, assert_has, assert_lacks};
use crate::support::{Log, World, field};
use crate::web::server::Server;

/// On Monday 2 March, a finished piece of work in the shop and one that is left open. On Tuesday, work on the blog.
fn a_week() -> World {
    let world = World::new();
    let cart = Log::claude(1, "/work/shop").prompt("Add a <b>cart</b> page to the shop").edit("cart.py", "a", "b");
    let cart = cart.run("git commit -am x", "[main 1111111] Add the cart", 0);
    let mut cart =
        cart.run("git commit --amend", "[main 2222222] Add the cart", 0).reply("Done. The cart page is added.");
    let message = &mut cart.records.last_mut().unwrap()["message"];
    (message["model"], message["usage"]) = (json!("claude-sonnet-4-5"), json!({"output_tokens": 100_000}));
    world.save(&cart);
    let receipts = Log::codex(2, "/work/shop").prompt("Implement receipts for every order").edit("mail.py", "a", "b");
    world.save(&receipts.todos(&[("Attach the invoice", "pending")]));
    world.save(&Log::claude(25, "/work/blog").prompt("Add a feed of the latest posts").edit("feed.py", "a", "b"));
    world
}

#[test]
fn a_period_is_told_by_project_on_every_front_end() {
    let world = a_week();
    let markdown = world.run(&["report", "--since", "2026-03-02", "--until", "2026-03-02"]);
    let expected = "# Work on 2026-03-02\n\n## shop (2 sessions, $1.50)\n\n\
        Finished:\n- Add a \\<b>cart\\</b> page to the shop\n\n\
        Also asked:\n- Implement receipts for every order\n\n\
        Committed:\n- Add the cart (2222222)\n\n\
        Left open:\n- Attach the invoice\n\n\
        In all $1.50 at API prices.\n";
    assert_eq!(markdown, expected);

    let report = world.json(&["report", "--since", "2026-03-01"]);
    assert_eq!(field(&report["projects"], "name"), ["shop", "blog"]);
    assert!(report["projects"][1]["cost"].is_null());
    assert_eq!(Server::synced(&world).get("/report?since=2026-03-01"), report);
    let reply = Client::start(&world, &world.root).call("look_back", json!({"view": "report", "project": "shop"}));
    assert_has(&reply, &[expected]);
}

#[test]
fn with_no_dates_it_is_the_last_day_of_work_with_the_goals_that_were_carried_into_it() {
    let world = a_week();
    let idle = Log::claude(3, "/work/docs").prompt("Write the manual of the shop").edit("a.md", "a", "b");
    world.save(&idle.at("2026-03-04T09:00:00Z").edit("b.md", "a", "b"));
    let markdown = world.run(&["report"]);
    assert_has(&markdown, &["# Work on 2026-03-03", "## blog (1 session)", "Asked:\n- Add a feed"]);
    assert_lacks(&markdown, "shop");
    assert_has(&world.run(&["report", "--since", "2026-03-04"]), &["## docs", "Write the manual"]);
    assert_has(&world.run(&["report", "--since", "2026-04-01"]), &["No session was active."]);
}
