//! Claude Code as a client.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::Home;
use crate::client::{
    Client, ConfigEntry, Headless, Invocation, Launch, Moment, Program, Purpose, Setup, Shell, StartHook, Step,
};

pub static CLIENT: Client = Client {
    program: Program {
        name: "claude",
        resume: Invocation { template: &["--resume", "{}"], help_shows: &["--resume"] },
        open: Some(Invocation { template: &["--", "{}"], help_shows: &["[prompt]"] }),
    },
    folders: |home| vec![folder(home)],
    setup,
    start_hook: Some(StartHook::COMMON),
    instructions: &[".claude/CLAUDE.md", "CLAUDE.md"],
};

const ID: &str = "claude-code";
const ALLOW: &str = "Claude Code asks before it first calls each of the tools. To allow them all, also with `-p`, \
    add `mcp__session-memory` under /permissions.";

fn folder(home: &Home) -> PathBuf {
    home.folder("CLAUDE_CONFIG_DIR", ".claude")
}

fn setup(home: &Home, launch: &Launch) -> Setup {
    let mut server = launch.server();
    server["type"] = "stdio".into();
    let mut entries =
        vec![ConfigEntry::server(home.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json"), "mcpServers", server)];
    let settings = folder(home).join("settings.json");
    // A turn's last reply can reach the log after `Stop` has run.
    let events = [("SessionStart", Moment::SessionStart), ("Stop", Moment::TurnEnd), ("SessionEnd", Moment::TurnEnd)];
    for (event, moment) in events {
        entries.push(ConfigEntry::in_group(&settings, ID, event, moment, hook(launch, moment, cfg!(windows))));
    }
    Setup { entries, steps: vec![Step { text: ALLOW, concerns: Purpose::Server, done: None }] }
}

/// `--bare` would turn more off, but also the login of a subscription.
pub fn headless() -> Headless {
    let mut run =
        Headless::of("--print --tools= --strict-mcp-config --disable-slash-commands --no-session-persistence");
    run.args.extend(["--settings", "settings.json", "--system-prompt", "Answer as the prompt asks."].map(String::from));
    Headless { files: vec![("settings.json", r#"{"disableAllHooks": true}"#)], ..run }
}

/// On Windows, hooks run in Git Bash or, without that, in PowerShell, and the two quote differently. So a command that
/// needs quotes there is given with `args`, which needs no shell. Any other command stays one line, because older
/// versions and the tools that borrow these hooks ignore `args`.
fn hook(launch: &Launch, moment: Moment, on_windows: bool) -> Value {
    if !on_windows {
        return json!({"type": "command", "command": launch.hook(ID, moment, Shell::Posix)});
    }
    let words = launch.hook_words(ID, moment);
    if words.iter().flat_map(|word| word.chars()).all(|c| c.is_ascii_alphanumeric() || r"-_./\:".contains(c)) {
        json!({"type": "command", "command": words.join(" ").replace('\\', "/")})
    } else {
        json!({"type": "command", "command": words[0], "args": words[1..]})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_on_windows_relies_on_no_shells_quoting() {
        let of = |program: &str| {
            hook(&Launch { program: program.into(), data: None, variables: [].into() }, Moment::TurnEnd, true)
        };
        assert_eq!(of(r"C:\bin\sm.exe")["command"], "C:/bin/sm.exe hook claude-code turn-end");
        let spaced = r"C:\Program Files\sm.exe";
        assert_eq!(of(spaced), json!({"type": "command", "command": spaced, "args": ["hook", ID, "turn-end"]}));
    }
}
