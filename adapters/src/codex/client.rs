//! Codex as a client.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Home;
use crate::client::{
    Client, ConfigEntry, Headless, Invocation, Launch, Moment, Program, Purpose, Setup, Shell, StartHook, Step,
};
use crate::json::Lenient;

pub static CLIENT: Client = Client {
    program: Program {
        name: "codex",
        resume: Invocation { template: &["resume", "{}"], help_shows: &["  resume "] },
        open: Some(Invocation { template: &["--", "{}"], help_shows: &["[PROMPT]"] }),
    },
    folders: |home| vec![folder(home)],
    setup,
    start_hook: Some(StartHook::COMMON),
    instructions: &["AGENTS.override.md", "AGENTS.md"],
};

const ID: &str = "codex";
/// Each hook's event, the name under which Codex files its trust in that hook, and when it runs.
const HOOKS: [(&str, &str, Moment); 2] =
    [("SessionStart", "session_start", Moment::SessionStart), ("Stop", "stop", Moment::TurnEnd)];
const TRUST: &str = "Codex skips a new or changed hook until you trust it. Start `codex`, and trust the \
    session-memory hooks when it asks.";

fn folder(home: &Home) -> PathBuf {
    home.folder("CODEX_HOME", ".codex")
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let (config, hooks) = (folder(home).join("config.toml"), folder(home).join("hooks.json"));
    let done = Some(is_trusted(&config, &hooks).unwrap_or(false));
    let mut entries = vec![ConfigEntry::server(config, "mcp_servers", launch.server())];
    for (event, _, moment) in HOOKS {
        let command = launch.hook(ID, moment, Shell::PowerShell.on_windows());
        entries.push(ConfigEntry::grouped_hook(&hooks, ID, event, moment, command));
    }
    Setup { entries, steps: vec![Step { text: TRUST, concerns: Purpose::Hook(Moment::SessionStart), done }] }
}

/// Trust is filed under a hook's position, as `[hooks.state."<file>:<event>:<group>:<hook>"]`.
fn is_trusted(config: &Path, hooks: &Path) -> Option<bool> {
    let config = crate::read_text(config).ok()?;
    let hooks: Value = serde_json::from_slice(&crate::source::read_file(hooks).ok()?).ok()?;
    let is_filed = |(event, name, moment): (&str, &str, Moment)| {
        let is_ours = |hook: &Value| hook["command"].string().contains(&moment.mark(ID));
        let mut groups = hooks["hooks"][event].as_array().into_iter().flatten().enumerate();
        let position =
            groups.find_map(|(number, group)| Some((number, group["hooks"].as_array()?.iter().position(is_ours)?)));
        position.is_some_and(|(group, hook)| config.contains(&format!("hooks.json:{name}:{group}:{hook}")))
    };
    Some(HOOKS.into_iter().all(is_filed))
}

/// No flag turns all tools off, so each is named, and the sandbox refuses a patch.
pub fn headless(home: &Home) -> Headless {
    const FEATURES: &str = "hooks shell_tool code_mode_host view_image image_generation apps plugins";
    let mut run = Headless::of("exec --ephemeral --skip-git-repo-check --sandbox read-only --color never");
    let config = crate::read_text(folder(home).join("config.toml")).unwrap_or_default();
    let config = config.trim_start_matches('\u{feff}').parse::<toml::Table>().unwrap_or_default();
    let servers = config.get("mcp_servers").and_then(toml::Value::as_table).into_iter().flat_map(toml::Table::keys);
    let servers: Vec<_> = servers.map(|name| format!("{}={{enabled=false}}", Value::from(name.as_str()))).collect();
    let settings =
        ["web_search=disabled", "agents.enabled=false", "approval_policy=never", "notify=[]"].map(String::from);
    let features = FEATURES.split(' ').map(|feature| format!("features.{feature}=false"));
    for setting in settings.into_iter().chain(features).chain([format!("mcp_servers={{{}}}", servers.join(","))]) {
        run.args.extend(["-c".to_owned(), setting]);
    }
    run
}
