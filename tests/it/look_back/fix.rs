use serde_json::{Value, json};

use crate::mcp::client::{Client, assert_has};
use crate::support::{Log, World, field};

const ERROR: &str = "ModuleNotFoundError: No module named 'tax_tables'";

fn failing(number: u32) -> Log {
    Log::claude(number, "/work/shop").prompt("Get the cart going").run("pytest tests/cart.py 2>&1 | tail", ERROR, 1)
}

fn search(logs: &[Log]) -> (World, Value) {
    let world = World::new();
    logs.iter().for_each(|log| drop(world.save(log)));
    let found = world.json(&["search", &format!("File \"/other/app.py\", line 3\n{ERROR}")]);
    (world, found)
}

#[test]
fn the_session_in_which_it_went_away_comes_first_with_what_changed() {
    let fixed = failing(1).reply("The package was renamed.").run("cat cart.py", "import tax_tables", 0);
    let fixed = fixed.edit("cart.py", "import os\nimport tax_tables", "import os\nimport taxes").run(
        "pip install taxes",
        "ok",
        0,
    );
    let fixed = fixed.run("pytest", "3 passed in 0.1s", 0).edit("later.py", "a", "b");
    let (world, found) = search(&[fixed, failing(2).prompt(&format!("Why {ERROR}?")).reply(ERROR)]);
    assert!(found["results"][0]["session"]["native_id"].as_str().unwrap().starts_with("00000001"));
    assert_eq!(field(&found["fix"]["changes"], "text"), ["-import tax_tables\n+import taxes", "pip install taxes"]);
    assert_eq!(found["fix"]["passed"]["command"], "pytest");

    let parts = ["This error went away", "The package was renamed.", "edited", "+import taxes", "pip install taxes"];
    assert_has(&world.run(&["search", ERROR]), &parts);
    let query = json!({"query": ERROR, "all_projects": true});
    assert_has(&Client::start(&world, &world.root).call("search_history", query), &parts);
    assert!(world.json(&["search", "--tool", "codex", ERROR])["fix"].is_null());
}

#[test]
fn an_error_that_stayed_came_back_or_was_only_quoted_has_no_fix() {
    let edited = |number| failing(number).edit("cart.py", "a", "b");
    let logs = [
        edited(1).run("pytest tests/blog.py", "1 passed in 0.1s", 0).run("ruff check", "ok", 0),
        edited(2).run("pytest tests/cart.py | tail", "==== 1 failed, 2 passed in 0.10s ====", 0),
        edited(3).run("pytest tests/cart.py", "3 passed in 0.1s", 0).run("pytest tests/cart.py", ERROR, 1),
        Log::claude(4, "/work/shop")
            .prompt("Read the log")
            .run("cat log", ERROR, 0)
            .edit("a", "a", "b")
            .run("cat log", "", 0),
    ];
    let found = search(&logs).0.json(&["search", ERROR]);
    assert!(found["fix"].is_null() && found["results"][3].is_object(), "{}", found["fix"]);
}
