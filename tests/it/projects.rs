//! Which sessions count as one project.

use std::fs;

use crate::support::{Log, World, field};

fn worked_in(world: &World, folders: &[&str]) {
    for (number, folder) in (1..).zip(folders) {
        world.save(&Log::claude(number, folder).prompt(&format!("task {number}")));
    }
}

fn tasks(world: &World, folder: &str) -> String {
    field(&world.json(&["list", "--project", folder])["sessions"], "title").join(", ")
}

#[test]
fn subfolders_worktrees_and_clones_are_one_project_and_namesakes_are_not() {
    let world = World::new();
    let [app, clone, stranger] = ["one/app", "copy", "two/app"].map(|name| world.repository(name));
    world.git(&app, &["remote", "add", "origin", "git@example.com:team/app.git"]);
    world.git(&clone, &["remote", "add", "origin", "https://example.com/team/app"]);
    let (inner, worktree) = (format!("{app}/src"), format!("{app}-review"));
    fs::create_dir(&inner).unwrap();
    world.git(&app, &["worktree", "add", "-q", &worktree]);
    worked_in(&world, &[&inner, &worktree, &clone, &stranger]);
    for folder in [&app, &inner, &worktree, &clone] {
        assert_eq!(tasks(&world, folder), "task 3, task 2, task 1", "{folder}");
    }
    assert_eq!(tasks(&world, &stranger), "task 4");
}

#[cfg(unix)]
#[test]
fn a_link_leads_to_its_repository() {
    let world = World::new();
    let (app, link) = (world.repository("app"), world.root.join("link"));
    std::os::unix::fs::symlink(&app, &link).unwrap();
    worked_in(&world, &[link.to_str().unwrap(), &app]);
    assert_eq!(tasks(&world, link.to_str().unwrap()), "task 2, task 1");
}

#[test]
fn a_project_survives_its_folder() {
    let world = World::new();
    let app = world.repository("app");
    fs::create_dir(format!("{app}/src")).unwrap();
    worked_in(&world, &[&format!("{app}/src")]);
    world.run(&["sync"]);
    fs::remove_dir_all(&app).unwrap();
    world.run(&["reindex"]);
    assert_eq!(tasks(&world, &app), "task 1");
}

#[test]
fn without_git_the_nearest_manifest_marks_the_project() {
    let world = World::new();
    let root = world.write("site/package.json", "{}").parent().unwrap().to_str().unwrap().to_owned();
    world.write("site/pages/index.html", "");
    worked_in(&world, &[&format!("{root}/pages")]);
    assert_eq!(world.sessions()[0]["project"], root);
}

#[test]
fn folders_whose_log_folder_has_one_name_stay_apart() {
    let world = World::new();
    worked_in(&world, &["/work/shop/src", "/work/shop-src"]);
    assert_eq!(tasks(&world, "/work/shop-src"), "task 2");
}

#[cfg(unix)]
#[test]
fn windows_and_wsl_spellings_are_one_folder() {
    let world = World::new();
    worked_in(&world, &[r"C:\Code\Shop", "/mnt/c/code/shop"]);
    assert_eq!([tasks(&world, "/mnt/c/Code/Shop"), tasks(&world, "C:/Code/Shop")], ["task 2, task 1"; 2]);
}

#[test]
fn a_repository_that_gains_a_remote_stays_one_project() {
    let world = World::new();
    let app = world.repository("app");
    fs::create_dir(format!("{app}/src")).unwrap();
    worked_in(&world, &[&format!("{app}/src")]);
    world.run(&["sync"]);
    world.git(&app, &["remote", "add", "origin", "git@example.com:team/app.git"]);
    world.save(&Log::claude(2, &app).prompt("task 2"));
    assert_eq!(tasks(&world, &app), "task 2, task 1");
}

#[test]
fn a_repository_that_moves_to_another_owner_stays_one_project_unlike_another_in_its_folder() {
    let world = World::new();
    for (number, remote) in [(1, "old/blog"), (2, "old/shop"), (3, "new/shop")] {
        let mut log = Log::codex(number, "/work/app").prompt(&format!("task {number}"));
        log.records[0]["payload"]["git"]["repository_url"] = format!("https://example.com/{remote}").into();
        world.save(&log);
    }
    assert_eq!(tasks(&world, "/work/app"), "task 3, task 2");
}
