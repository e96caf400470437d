use crate::support::{Log, World, field};

#[test]
fn both_tools_logs_give_the_same_conversation() {
    for log in [Log::claude(1, "/work/shop"), Log::codex(1, "/work/shop")] {
        let world = World::new();
        let log = log
            .prompt("Fix the cart")
            .run("make", "no rule", 2)
            .edit("cart.py", "a", "b")
            .todos(&[("Ship", "pending")]);
        world.save(&log.clone().reply("Done."));
        let messages = &world.json(&["show", &log.native_id])["messages"];
        assert_eq!(field(messages, "action"), ["", "command", "", "edit", "", "todos", "", ""]);
        assert_eq!(messages[2]["exit_code"], 2);
    }
}
