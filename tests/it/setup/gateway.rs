//! Hermes's profiles, and its gateway to chat platforms.

use serde_json::json;

use super::Machine;
use crate::mcp::client::{Client, assert_has};

const INSTALL: &[&str] = &["install", "--no-schedule", "--client", "hermes"];
const CONFIG: &str = ".hermes/config.yaml";

/// A server with the variable as Hermes fills it in, in a process that is or is not its gateway.
fn server(machine: &Machine, project: &str, in_gateway: bool) -> Client {
    let config = machine.read(CONFIG);
    let (name, value) = config.lines().find(|line| line.contains("_GATEWAY")).unwrap().split_once(": ").unwrap();
    let value =
        value.trim_matches('"').replace("${_HERMES_GATEWAY}", if in_gateway { "1" } else { "${_HERMES_GATEWAY}" });
    let mut client = Client::spawn(machine.command(&["mcp"]).current_dir(project).env(name.trim(), value));
    client.initialize("2025-06-18", "mcp");
    client
}

fn connect(machine: &Machine, platforms: &[&str]) {
    let mut state = json!({"platforms": {"slack": {"state": "disconnected"}}});
    platforms.iter().for_each(|name| state["platforms"][name] = json!({"state": "connected"}));
    machine.world.write(".hermes/gateway_state.json", state.to_string());
}

#[test]
fn a_gateway_is_served_only_while_all_of_its_platforms_are_allowed() {
    let machine = Machine::with(&[".hermes"]);
    let shop = machine.with_history();
    machine.run(INSTALL);
    machine.run(&["sync"]);
    let tools = |client: &mut Client| client.ask("tools/list", json!({}))["result"]["tools"].as_array().unwrap().len();
    assert_has(&server(&machine, &shop, false).call("get_context", json!({})), &["Postgres"]);

    connect(&machine, &["telegram"]);
    let mut closed = server(&machine, &shop, true);
    assert_eq!(tools(&mut closed), 0);
    assert_has(&closed.refused("get_context", json!({})), &["telegram", "chat_platforms"]);

    machine.world.configure("chat_platforms = ['Telegram']");
    let mut open = server(&machine, &shop, true);
    assert!(tools(&mut open) > 0);
    assert_has(&open.call("get_context", json!({})), &["Postgres"]);
    connect(&machine, &["telegram", "discord"]);
    assert_has(&open.refused("append_event", json!({"kind": "todo", "text": "x"})), &["discord"]);
    machine.world.write(".hermes/gateway_state.json", "{");
    assert_has(&open.refused("get_context", json!({})), &["not known"]);
}

#[test]
fn an_entry_without_the_check_is_a_fault_until_install_mends_it_in_every_profile() {
    let machine = Machine::with(&[".hermes"]);
    let own = "model: acme\n";
    machine.world.write(CONFIG, own);
    machine.run(INSTALL);
    let current = machine.read(CONFIG);
    let earlier: String = current.split_inclusive('\n').filter(|line| !line.contains("_GATEWAY")).collect();
    let (clone, untouched) = (".hermes/profiles/bot/config.yaml", ".hermes/profiles/plain/config.yaml");
    for (path, text) in [(CONFIG, &*earlier), (clone, &earlier), (untouched, own)] {
        machine.world.write(path, text);
    }
    assert_eq!(machine.fails(&["doctor"]).matches("open to everyone").count(), 2);
    machine.run(INSTALL);
    assert!(machine.read(CONFIG).contains("_GATEWAY") && machine.read(clone).contains("_GATEWAY"));
    machine.run(&["uninstall", "--client", "hermes"]);
    assert_eq!([CONFIG, untouched].map(|path| machine.read(path)), [own, own]);
    assert!(!machine.read(clone).contains("session-memory"));
}

#[test]
fn the_active_profile_is_set_up_and_is_cleaned_after_a_switch() {
    let machine = Machine::with(&[".hermes"]);
    let profile = ".hermes/profiles/work/config.yaml";
    machine.world.write(profile, "model: acme\n");
    machine.world.write(".hermes/active_profile", "work\n");
    machine.run(INSTALL);
    assert!(machine.read(profile).contains("session-memory") && !machine.world.home.join(CONFIG).exists());
    machine.world.write(".hermes/active_profile", "default\n");
    machine.run(&["uninstall", "--client", "hermes"]);
    assert_eq!(machine.read(profile), "model: acme\n");
}
