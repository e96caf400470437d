use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use serde_json::json;

use super::{Machine, set_mode};
use crate::support::stdout;

const CONFIGS: &[(&str, &str)] = &[
    (".claude.json", r#"{"numStartups":3,"mcpServers":{"other":{"command":"x"}},"projects":{}}"#),
    (".claude/settings.json", "{\n  \"hooks\": {\n    \"Stop\": [{\"hooks\": [{\"command\": \"say\"}]}]\n  }\n}\n"),
    (".codex/config.toml", "# mine\nmodel = 'a'\n\n[mcp_servers.other] # too\ncommand = 'x'\n"),
    (".codex/hooks.json", "{\"hooks\": {}}\n"),
    (".cursor/mcp.json", ""),
    (".cursor/hooks.json", "{}\n"),
    (".codeium/windsurf/mcp_config.json", "{\n\t\"mcpServers\": {\n\t}\n}"),
    (".codeium/windsurf/memories/global_rules.md", "Be brief.\n"),
    (".config/devin/config.json", "{\n  \"theme\": \"dark\"\n}\n"),
    (".config/opencode/opencode.jsonc", "// mine\n{\n  \"model\": \"a\", /* too */\n}\n"),
    (".copilot/mcp-config.json", "{\n    \"mcpServers\": {} // none\n}\n"),
    (".gemini/settings.json", "{\n  \"ui\": {} // mine\n}\n"),
    (".hermes/config.yaml", "# mine\nmodel: a\nhooks: {}\nmcp_servers:\n  other:\n    command: x\n\n# last\n"),
];

#[test]
fn uninstall_gives_back_every_config_byte_for_byte() {
    let forms: [fn(&str) -> String; 3] =
        [str::to_owned, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")), |text| text.trim_end().to_owned()];
    for form in forms {
        let machine = Machine::with_every_client();
        for (name, text) in CONFIGS {
            let target = machine.world.write(format!("dot files/{name}"), form(text));
            set_mode(&target, 0o640);
            let link = machine.world.home.join(name);
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            symlink(target, link).unwrap();
        }
        let before = machine.home();
        machine.run(&["install"]);
        let installed = machine.home();
        for (name, text) in CONFIGS {
            let (path, now) = (machine.world.home.join(name), machine.read(name));
            assert!(now.contains("session-memory"), "{name}");
            assert!(path.is_symlink() && path.metadata().unwrap().mode() & 0o777 == 0o640, "{name}");
            let is_crlf = |text: &str| text.contains('\r') && !text.replace("\r\n", "").contains('\n');
            assert!(!is_crlf(&form(text)) || is_crlf(&now), "{name}");
        }
        assert!(machine.run(&["install"]).contains("Nothing changed."));
        assert_eq!(machine.home(), installed);
        machine.run(&["uninstall"]);
        assert_eq!(machine.home(), before);
    }
}

#[test]
fn uninstall_removes_the_files_that_install_made_and_keeps_the_memory() {
    let machine = Machine::with_every_client();
    machine.with_history();
    let before = machine.home();
    let printed = machine.run(&["install"]);
    assert!(adapters::ALL.iter().all(|adapter| printed.contains(adapter.name())), "{printed}");
    assert!(printed.contains("Added 1 session") && printed.contains("trust the session-memory hooks"), "{printed}");
    assert!(printed.contains("only in folders that you trust"), "{printed}");
    assert!(!machine.read(".codex/config.toml").contains("trusted_hash"));
    assert_eq!(machine.world.home.join(".claude.json").metadata().unwrap().mode() & 0o777, 0o600);
    let cascade = machine.json(".codeium/windsurf/hooks.json");
    assert!(cascade["hooks"]["post_cascade_response_with_transcript"][0]["command"].is_string());
    assert!(machine.read(".codeium/windsurf/memories/global_rules.md").contains("get_context"));

    machine.run(&["uninstall"]);
    assert_eq!(machine.home(), before);
    assert!(machine.run(&["uninstall"]).contains("Nothing of session-memory is set up."));
    assert!(machine.run(&["list", "--no-sync"]).contains("Postgres"));
}

#[test]
fn what_was_added_after_install_stays_even_without_the_data_folder() {
    let machine = Machine::with(&[".cursor"]);
    machine.run(&["install"]);
    let mut hooks = machine.json(".cursor/hooks.json");
    hooks["hooks"]["stop"].as_array_mut().unwrap().push(json!({"command": "mine"}));
    machine.world.write(".cursor/hooks.json", hooks.to_string());
    machine.run(&["uninstall"]);
    assert_eq!(machine.json(".cursor/hooks.json"), json!({"version": 1, "hooks": {"stop": [{"command": "mine"}]}}));

    machine.run(&["install"]);
    fs::remove_dir_all(&machine.world.data).unwrap();
    machine.run(&["uninstall"]);
    assert_eq!(machine.json(".cursor/hooks.json")["hooks"]["stop"], json!([{"command": "mine"}]));
    assert_eq!(machine.json(".cursor/mcp.json"), json!({"mcpServers": {}}));
}

#[test]
fn a_file_that_cannot_be_parsed_is_named_and_left_alone() {
    let machine = Machine::with(&[".claude"]);
    let broken: [(&str, &[u8]); 3] = [
        (".codex/config.toml", b"a = 1\nb = "),
        (".gemini/settings.json", b"{\"a\": \xff}"),
        (".hermes/config.yaml", b"a: ["),
    ];
    let paths = broken.map(|(name, bytes)| machine.world.write(name, bytes));
    let printed = machine.fails(&["install"]);
    for (path, (name, bytes)) in paths.iter().zip(broken) {
        assert!(printed.lines().any(|line| line.contains(name) && line.contains("left alone")), "{printed}");
        assert_eq!(fs::read(path).unwrap(), bytes);
    }
    assert!(printed.contains("line 2 is not TOML"), "{printed}");
    assert_eq!(machine.json(".claude.json")["mcpServers"]["session-memory"]["args"], json!(["mcp"]));
}

#[test]
fn options_narrow_what_is_done() {
    let machine = Machine::with(&[".claude", ".codex"]);
    let before = machine.home();
    assert!(machine.run(&["install", "--dry-run"]).contains("would set up"));
    assert!(machine.home() == before && !machine.world.data.exists());

    assert!(!machine.run(&["install", "--client", "Codex,gemini", "--no-hooks"]).contains("until you trust it"));
    let added: Vec<_> = machine.home().into_keys().filter(|path| path.is_file()).collect();
    assert_eq!(added, [".codex/config.toml", ".gemini/settings.json"].map(|name| machine.world.home.join(name)));
    assert!(machine.json(".gemini/settings.json")["hooks"].is_null());

    machine.run(&["uninstall", "--client", "gemini"]);
    assert!(machine.run(&["uninstall", "--dry-run"]).contains("would remove"));
    assert!(added[0].exists() && !added[1].exists());
}

#[test]
fn a_client_is_detected_by_its_program_too() {
    let machine = Machine::with(&[]);
    assert!(machine.run(&["install"]).contains("No supported client was found"));
    machine.stand_in("gemini", "");
    machine.run(&["install"]);
    assert!(machine.read(".gemini/settings.json").contains("hook gemini session-start"));
}

#[test]
fn a_moved_client_is_set_up_where_it_looks_and_found_again_without_its_variable() {
    let machine = Machine::with(&["work"]);
    let (before, moved) = (machine.home(), machine.world.home.join("work"));
    stdout(machine.command(&["install"]).env("CLAUDE_CONFIG_DIR", &moved));
    let server = &machine.json("work/.claude.json")["mcpServers"]["session-memory"];
    assert_eq!(server["env"], json!({"CLAUDE_CONFIG_DIR": moved, "SESSION_MEMORY_HOME": machine.world.data}));
    machine.run(&["uninstall"]);
    assert_eq!(machine.home(), before);
}

#[test]
fn a_second_profile_is_removed_without_the_first() {
    let machine = Machine::with(&[".codex", "work"]);
    let in_work = |command| {
        stdout(machine.command(&[command, "--client", "codex"]).env("CODEX_HOME", machine.world.home.join("work")))
    };
    in_work("install");
    machine.run(&["install"]);
    in_work("uninstall");
    assert!(machine.read(".codex/hooks.json").contains("hook codex"));
    assert!(!machine.world.home.join("work/hooks.json").exists());
}

#[test]
fn the_link_on_path_is_registered_and_replaces_an_earlier_path_in_place() {
    let machine = Machine::with(&[".claude"]);
    machine.run(&["install"]);
    assert_eq!(machine.json(".claude.json")["mcpServers"]["session-memory"]["command"], json!(machine.program));
    let stable = machine.path.join("session-memory");
    symlink(&machine.program, &stable).unwrap();
    machine.run(&["install"]);
    assert_eq!(machine.json(".claude.json")["mcpServers"]["session-memory"]["command"], json!(stable));
    let groups = machine.json(".claude/settings.json")["hooks"]["SessionStart"].take();
    assert_eq!(groups.as_array().unwrap().len(), 1);
    assert!(groups[0]["hooks"][0]["command"].as_str().unwrap().starts_with(stable.to_str().unwrap()));
}

#[test]
fn a_path_with_a_line_break_is_refused() {
    let machine = Machine::with(&[".claude"]);
    let done = machine.command(&["install"]).env("CODEX_HOME", "/a\n* * * * * b").output().unwrap();
    assert!(!done.status.success() && String::from_utf8_lossy(&done.stderr).contains("control character"));
    assert!(!machine.world.home.join(".claude.json").exists());
}
