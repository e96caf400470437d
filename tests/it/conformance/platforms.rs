//! Each platform's folders, and the variables that move them. The fixtures are laid out as on Linux; a tool that a
//! table does not name is checked against its own `roots`, and has its other platforms' paths in its module's tests.

use std::fs;
use std::process::Command;

use adapters::Home;
use serde_json::Value;

use super::fixtures;
use crate::support::{World, items, stdout};

/// From the place on Linux to the other one.
type Moves<'a> = &'a [(&'a str, &'a str)];

const MACOS: Moves = &[(".config/Cursor", "Library/Application Support/Cursor")];

const WINDOWS: Moves = &[
    (".config/Cursor", "AppData/Roaming/Cursor"),
    (".local/share/devin", "AppData/Roaming/devin"),
    (".hermes", "AppData/Local/hermes"),
];

const EARLIER_VERSIONS: Moves = &[
    (".cursor/chats", ".config/cursor/chats"),
    (".local/share/devin", ".local/share/cognition"),
    (".trae/cli/sessions", ".trae/sessions"),
];

/// Each variable, set to `elsewhere`, and what that moves.
const VARIABLES: &[(&str, Moves)] = &[
    ("CLAUDE_CONFIG_DIR", &[(".claude", "elsewhere")]),
    ("CODEX_HOME", &[(".codex", "elsewhere")]),
    ("COPILOT_HOME", &[(".copilot", "elsewhere")]),
    ("CURSOR_CONFIG_DIR", &[(".cursor/chats", "elsewhere/chats")]),
    ("CURSOR_DATA_DIR", &[(".cursor/projects", "elsewhere/projects")]),
    ("GEMINI_CLI_HOME", &[(".gemini/tmp", "elsewhere/.gemini/tmp")]),
    ("HERMES_HOME", &[(".hermes", "elsewhere")]),
    ("XDG_CONFIG_HOME", &[(".config", "elsewhere"), (".cursor/chats", "elsewhere/cursor/chats")]),
    ("XDG_DATA_HOME", &[(".local/share", "elsewhere")]),
    ("APPDATA", &[(".config/Cursor", "elsewhere/Cursor"), (".local/share/devin", "elsewhere/devin")]),
    ("LOCALAPPDATA", &[(".hermes", "elsewhere/hermes")]),
];

fn moved(moves: Moves) -> World {
    let world = fixtures();
    for (from, to) in moves {
        let to = world.home.join(to);
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::rename(world.home.join(from), to).unwrap();
    }
    world
}

fn list(world: &World) -> Command {
    world.command(&["list", "--json", "--limit", "0"])
}

fn sessions(list: &mut Command) -> Vec<Value> {
    items(&serde_json::from_str::<Value>(&stdout(list)).unwrap()["sessions"]).to_vec()
}

#[test]
fn every_platforms_layout_gives_the_same_sessions() {
    let on_linux = fixtures().sessions();
    for moves in [MACOS, WINDOWS, EARLIER_VERSIONS] {
        assert_eq!(moved(moves).sessions(), on_linux, "{moves:?}");
    }
}

#[test]
fn every_tools_own_variable_moves_its_logs() {
    let usual = fixtures().sessions();
    for (variable, moves) in VARIABLES {
        let world = moved(moves);
        assert_eq!(sessions(list(&world).env(variable, world.home.join("elsewhere"))), usual, "{variable}");
    }
    let world = moved(&[(".local/share/opencode/opencode.db", "elsewhere/chats.sqlite")]);
    assert_eq!(sessions(list(&world).env("OPENCODE_DB", world.home.join("elsewhere/chats.sqlite"))), usual);
}

#[test]
fn logs_follow_every_variable_that_moves_their_root() {
    let usual = fixtures().sessions();
    for variable in Home::variables() {
        let world = fixtures();
        let (plain, elsewhere) = (Home::at(&world.home), world.home.join("elsewhere"));
        let home = plain.clone().with(variable, &elsewhere);
        for root in adapters::ALL.iter().flat_map(|adapter| adapter.roots(&home)) {
            let from = plain.root(&root.usual).path;
            if root.path.starts_with(&elsewhere) && from.exists() && !root.path.exists() {
                fs::create_dir_all(root.path.parent().unwrap()).unwrap();
                fs::rename(from, root.path).unwrap();
            }
        }
        assert_eq!(sessions(list(&world).env(variable, elsewhere)), usual, "{variable}");
    }
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_loops_end() {
    let world = moved(&[(".cursor", "dotfiles/cursor"), (".codex/sessions", "disk/sessions")]);
    let links = [(".cursor", "dotfiles/cursor"), (".codex/sessions", "disk/sessions"), ("disk/sessions/loop", "disk")];
    for (link, target) in links {
        std::os::unix::fs::symlink(world.home.join(target), world.home.join(link)).unwrap();
    }
    assert_eq!(world.sessions(), fixtures().sessions());
}
