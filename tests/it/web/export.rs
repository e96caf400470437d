use super::server::Server;
use crate::support::{Log, World};

#[test]
fn a_session_exports_as_markdown_from_both_front_ends() {
    let log = Log::claude(1, "/work/shop").prompt("Fix the <b>total</b>").run("pytest", "```\n1 failed", 1);
    let log =
        log.edit("cart.py", "return 1", "return 2").reply("It is **mended**:\n\n```python\nreturn 2").prompt("Thanks");
    let world = World::new();
    world.save(&log);
    let markdown = world.run(&["show", &log.native_id, "--format", "markdown"]);
    assert_eq!(Server::synced(&world).get(&format!("/sessions/{}/markdown", log.native_id))["markdown"], markdown);
    insta::assert_snapshot!(markdown);
}
