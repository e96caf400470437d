//! A context looks at the repository as it is now.

use super::{context, first_day, line, page};
use crate::events::pytest;
use crate::mcp::client::{assert_has, assert_lacks};
use crate::support::{Log, World};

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
    assert_has(line(&page, "Repository now"), &["branch main", "2 commits since", "uncommitted: notes.txt"]);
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
