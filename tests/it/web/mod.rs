//! The server, over HTTP. `tests/browser` tests the page.

mod api;
mod export;
mod safety;
pub mod server;

use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;

use server::Server;

use crate::support::{BINARY, Log, World, field};

#[test]
#[ignore = "skipped: the browser tests need Chromium and Node; .ci/browser installs and runs them"]
fn in_a_browser() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser");
    assert!(Command::new("npm").arg("test").env("BIN", BINARY).current_dir(folder).status().unwrap().success());
}

#[test]
fn it_keeps_syncing_and_its_revision_tells() {
    let world = World::new();
    let server = Server::start(world.command(&["serve", "--port", "0"]));
    server.wait_for("/revision", |revision| revision["syncing"] == false);
    let before = server.get("/revision");
    world.save(&Log::claude(1, "/work/shop").prompt("Add a cart"));
    server.wait_for("/sessions", |list| field(&list["sessions"], "title") == ["Add a cart"]);
    assert_ne!(server.get("/revision")["revision"], before["revision"]);
}

#[test]
fn a_failing_sync_is_told_until_it_works_again() {
    let world = World::new();
    let server = Server::start(world.command(&["serve", "--port", "0"]));
    server.wait_for("/revision", |revision| revision["syncing"] == false);
    world.configure("exclude = [");
    server
        .wait_for("/revision", |revision| revision["problem"].as_str().is_some_and(|why| why.contains("config.toml")));
    assert!(server.send("GET /api/v1/sessions", &[], "").error(500).contains("config.toml"));
    world.configure("");
    server.wait_for("/revision", |revision| revision["problem"].is_null());
}

#[test]
fn a_port_in_use_is_named_with_the_way_out() {
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let error = World::new().fails(1, &["serve", "--port", &port]);
    assert!(error.contains(&port) && error.contains("--port 0"), "{error}");
}

#[cfg(unix)]
#[test]
fn the_browser_gets_the_token_from_a_private_file_and_not_from_its_arguments() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let world = World::new();
    for opener in ["xdg-open", "open"] {
        let script = world.write(format!("bin/{opener}"), "#!/bin/sh\necho \"$@\" > \"$HOME/opened\"\n");
        fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut command = world.command(&["serve", "--port", "0", "--no-sync", "--open"]);
    command.env("PATH", world.home.join("bin"));
    let server = Server::start(command);
    let page = world.data.join("open.html");
    let expected = format!("{}\n", page.display());
    server::wait_until(|| fs::read_to_string(world.home.join("opened")).is_ok_and(|opened| opened == expected));
    assert!(fs::read_to_string(&page).unwrap().contains(&server.token));
    assert_eq!(page.metadata().unwrap().permissions().mode() & 0o077, 0);
}
