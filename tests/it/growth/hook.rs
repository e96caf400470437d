//! The start hook leaves out only what is slow.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Log, World, stdout};

/// The context that the hook gives while one git command never ends.
fn context_with_hanging(git_command: &str) -> String {
    let world = World::new();
    let shop = world.repository("shop");
    world.save(&Log::claude(1, &shop).prompt("Add a cart to the shop's front page").edit("cart.py", "a", "b"));
    world.run(&["sync"]);
    let path = std::env::var("PATH").unwrap();
    let script = format!(
        "#!/bin/sh\nPATH='{path}'\ncase \"$*\" in *' {git_command} '*) exec sleep 600;; esac\nexec git \"$@\"\n"
    );
    fs::set_permissions(world.write("bin/git", script), fs::Permissions::from_mode(0o755)).unwrap();
    let mut hook = world.command(&["hook", "claude-code", "session-start", "--within", "8000"]);
    stdout(hook.current_dir(&shop).env("PATH", format!("{}/bin:{path}", world.home.display())))
}

#[test]
fn a_slow_status_costs_only_the_uncommitted_files() {
    let context = context_with_hanging("status");
    assert!(context.contains("Add a cart") && context.contains("branch main, `git status` was too slow"), "{context}");
}

#[test]
fn a_slow_log_costs_only_the_commits() {
    let context = context_with_hanging("log");
    assert!(context.contains("Add a cart") && context.contains("branch main, nothing uncommitted"), "{context}");
}
