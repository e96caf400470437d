//! A context looks at the repository as it is now.

use super::{context, first_day, line, page};
use crate::events::{commit, pytest};
use crate::mcp::client::{assert_has, assert_lacks};
use crate::support::{Log, World, items};

#[test]
fn it_names_the_branch_new_commits_uncommitted_changes_and_files_that_are_gone() {
    let world = World::new();
    let shop = world.repository("shop");
    // Commits are dated by the real clock, and have to come later.
    let log = Log::claude(1, &shop).at("2020-01-01T00:00:00Z").prompt("Add login").edit("src/auth.py", "a", "b");
    let log = log.run("pytest", &pytest(17, &[]), 0).edit("README.md", "a", "b");
    world.save(&log.todos(&[("Split src/auth.py", "pending")]));
    world.git(&shop, &["commit", "--allow-empty", "-qm", "Later"]);
    world.write(format!("{shop}/notes.txt"), "");
    let page = page(&world, &shop);
    assert_has(line(&page, "Repository now"), &["branch main", "uncommitted: notes.txt"]);
    assert_has(line(&page, "2 commits since the last work"), &["\"Later\""]);
    assert_has(line(&page, "Files changed"), &["README.md, src/auth.py (gone)"]);
    assert_has(line(&page, "Split src/auth.py"), &["names a file that is gone"]);
    assert_has(line(&page, "17 passed"), &["files changed since"]);
}

#[test]
fn the_current_branch_comes_first_and_other_work_is_labelled() {
    let world = World::new();
    let shop = world.repository("shop");
    let tree = world.root.join("shop-theme").to_str().unwrap().to_owned();
    world.git(&shop, &["worktree", "add", "-qb", "theme", &tree]);
    let work = |log: Log, goal, todo| log.prompt(goal).edit("README.md", "a", "b").todos(&[(todo, "pending")]);
    world.save(&first_day(&shop).todos(&[("Add token rotation", "pending"), ("Write the guide", "pending")]));
    world.save(&work(Log::codex(2, &tree).on_branch("theme"), "Add a dark theme", "Darken the footer"));
    world.save(&work(Log::codex(3, &shop).on_branch("feed"), "Add a feed", "Escape the titles"));

    let here = page(&world, &shop);
    assert_has(line(&here, "- Goal"), &["OAuth login"]);
    assert_has(line(&here, "Darken the footer"), &["in worktree shop-theme on theme"]);
    assert_has(line(&here, "Escape the titles"), &["on branch feed"]);
    assert!(here.find("Write the guide").unwrap() < here.find("Escape the titles").unwrap(), "{here}");
    assert_eq!(context(&world, &tree)["next_action"]["text"], "Darken the footer");
}

#[test]
fn it_says_when_only_a_folder_identifies_the_project() {
    let world = World::new();
    let (shop, loose) = (world.repository("shop"), world.write("loose/a.txt", ""));
    let loose = loose.parent().unwrap().to_str().unwrap();
    world.save(&first_day(&shop));
    world.save(&Log::claude(2, loose).on_branch("").prompt("Sort the notes"));
    assert_has(&page(&world, loose), &["the folder alone identifies the project"]);
    assert_lacks(&page(&world, &shop), "folder alone");
}

/// A session on the branch `invoices`, whose work is committed there. `main` is checked out again.
fn work_on_a_branch(world: &World, shop: &str) {
    world.save(&Log::claude(1, shop).at("2020-01-01T00:00:00Z").prompt("Add an exporter").edit("README.md", "a", "b"));
    world.git(shop, &["switch", "-qc", "invoices"]);
    world.write(format!("{shop}/invoice.py"), "total");
    world.git(shop, &["add", "."]);
    world.git(shop, &["commit", "-qm", "Add the invoice page"]);
    let log = Log::claude(2, shop).on_branch("invoices").at("2020-02-01T00:00:00Z").prompt("Add invoices");
    world.save(&commit(log.edit("invoice.py", "a", "b"), "Add the invoice page").reply("Committed."));
    world.git(shop, &["switch", "-q", "main"]);
    world.git(shop, &["commit", "--allow-empty", "-qm", "Meanwhile"]);
}

#[test]
fn work_that_was_merged_in_any_way_is_this_branchs() {
    let squash: &[&[&str]] = &[&["merge", "-q", "--squash", "invoices"], &["commit", "-qm", "Billing"]];
    let rebase: &[&[&str]] = &[&["cherry-pick", "invoices"], &["branch", "-qD", "invoices"]];
    let merge: &[&[&str]] = &[&["merge", "-q", "--no-edit", "invoices"], &["branch", "-qd", "invoices"]];
    for (commands, goal) in
        [(&[][..], "Add an exporter"), (squash, "Add invoices"), (rebase, "Add invoices"), (merge, "Add invoices")]
    {
        let world = World::new();
        let shop = world.repository("shop");
        work_on_a_branch(&world, &shop);
        commands.iter().for_each(|command| drop(world.git(&shop, command)));
        let told = context(&world, &shop);
        assert_eq!((told["goal"]["text"].as_str(), told["goal"].get("elsewhere")), (Some(goal), None), "{commands:?}");
    }
}

#[test]
fn a_persons_commit_closes_or_dates_what_it_touches() {
    let world = World::new();
    let shop = world.repository("shop");
    let commit_file = |file: &str, content: &str, subject: &str| {
        world.write(format!("{shop}/{file}"), content);
        world.git(&shop, &["add", "."]);
        world.git(&shop, &["commit", "-qm", subject]);
    };
    commit_file("test_auth.py", "def test_expiry(): pass", "Start");
    let review = Log::codex(1, &shop).at("2020-01-01T00:00:00Z").prompt("Review it").run("ls", "", 0);
    world.save(&review.reply("High: `cart.py` drops the last line of an order."));
    let log = Log::claude(2, &shop).at("2020-01-02T00:00:00Z").prompt("Add login").edit("auth.py", "a", "b");
    let log = log.todos(&[("Rotate refresh tokens", "pending")]).run("pytest", &pytest(3, &["test_expiry"]), 1);
    world.save(&log.reply("Login is in."));
    world.save(&Log::codex(3, &shop).at(&jiff::Timestamp::now().to_string()).prompt("What is 2+2?").reply("4."));
    assert_has(&page(&world, &shop), &["Rotate refresh tokens", "Failing test"]);

    commit_file("test_auth.py", "", "Drop a flaky test");
    commit_file("cart.py", "", "Rotate the refresh tokens daily");
    let told = context(&world, &shop);
    assert_eq!((items(&told["todos"]).len(), items(&told["bugs"]).len()), (0, 1), "{told}");
    assert_eq!(told["bugs"][0]["caveats"], serde_json::json!(["its file changed since"]));
    assert_has(line(&page(&world, &shop), "since the last work"), &["Drop a flaky test", "tokens daily"]);
}
