//! Hermes as a client.

use serde_json::{Value, json};

use super::{gateway, profiles};
use crate::Home;
use crate::client::{
    Client, ConfigEntry, GATEWAY_VARIABLE, Invocation, Launch, Moment, Program, Purpose, Setup, Shell, Start,
    StartHook, Step,
};

pub static CLIENT: Client = Client {
    program: Program {
        name: "hermes",
        resume: Invocation { template: &["--resume", "{}"], help_shows: &["--resume"] },
        // Given a prompt, it answers and exits.
        open: None,
    },
    folders: |home| vec![profiles::named(home)],
    setup,
    start_hook: Some(StartHook { read, user_message: None, reply: |text| json!({"context": text}) }),
    instructions: &[".hermes.md", "HERMES.md", "AGENTS.md"],
};

/// The platforms on which only the owner talks to Hermes. Any other counts as a chat service, and so do
/// `subagent` and `cron`, which a chat can start.
const LOCAL_PLATFORMS: &[&str] = &["", "cli", "tui", "desktop", "acp"];

const ID: &str = "hermes";
/// The output of `on_session_start` is ignored.
const HOOKS: [(&str, Moment); 2] = [("pre_llm_call", Moment::SessionStart), ("on_session_end", Moment::TurnEnd)];
const APPROVE: &str = "Hermes skips a new or changed hook until you approve it. Start `hermes`, and approve the \
    session-memory hooks when it asks.";
const CHAT_PLATFORMS: &str = "Hermes's chat platforms, such as Telegram, get neither the context nor the MCP tools \
    unless `chat_platforms` in config.toml names them. If its gateway is running, run `hermes gateway restart`.";

fn setup(home: &Home, launch: &Launch) -> Setup {
    let mut server = launch.server();
    server["env"][GATEWAY_VARIABLE] = gateway::TEMPLATE.into();
    let mut entries = Vec::new();
    for folder in profiles::to_set_up(home) {
        let config = folder.join(profiles::CONFIG);
        entries.push(ConfigEntry::server(config.clone(), "mcp_servers", server.clone()));
        for (event, moment) in HOOKS {
            entries.push(ConfigEntry::hook(&config, ID, event, moment, json!({"command": command(launch, moment)})));
        }
    }
    let done = Some(is_approved(home, launch));
    let steps = vec![
        Step { text: APPROVE, concerns: Purpose::Hook(Moment::SessionStart), done },
        Step { text: CHAT_PLATFORMS, concerns: Purpose::Server, done: None },
    ];
    Setup { entries, steps }
}

/// Hermes splits the command itself, as a POSIX shell would.
fn command(launch: &Launch, moment: Moment) -> String {
    launch.hook(ID, moment, Shell::Posix)
}

/// An approval holds for one exact command, and so lapses when the program moves.
fn is_approved(home: &Home, launch: &Launch) -> bool {
    let text = |name| crate::read_text(profiles::active(home).join(name)).unwrap_or_default();
    let allowlist: Value = serde_json::from_str(&text("shell-hooks-allowlist.json")).unwrap_or_default();
    let is_listed = |&(_, moment): &(&str, Moment)| {
        allowlist["approvals"]
            .as_array()
            .into_iter()
            .flatten()
            .any(|approval| approval["command"] == command(launch, moment))
    };
    let accepts_all = |line: &str| {
        let value = line.strip_prefix("hooks_auto_accept:").and_then(|rest| rest.split_whitespace().next());
        value.is_some_and(|value| matches!(value.to_lowercase().trim_matches(['"', '\'']), "true" | "yes" | "on"))
    };
    HOOKS.iter().all(is_listed) || text(profiles::CONFIG).lines().any(accepts_all)
}

/// The hook runs before every turn, and what it adds to the first stays in the conversation.
fn read(input: &Value) -> Option<Start> {
    let start = Start::of(&input["cwd"], &input["session_id"]).filter(|_| input["extra"]["is_first_turn"] != false)?;
    let platform = input["extra"]["platform"].as_str().filter(|platform| !LOCAL_PLATFORMS.contains(platform));
    Some(Start { chat_platform: platform.map(str::to_owned), ..start })
}
