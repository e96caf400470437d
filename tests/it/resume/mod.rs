//! `resume`, with scripts standing in for the tools.
#![cfg(unix)]

mod terminal;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::support::{BINARY, Log, World, field, stdout};

const AWKWARD: &str = r#"it's "a" $(touch pwned) `touch pwned`; & *"#;

struct Desk {
    world: World,
    top: String,
    /// All of `PATH`, so that no real tool can be found.
    bin: PathBuf,
}

impl Desk {
    fn new() -> Self {
        Self::in_world(World::new())
    }

    fn in_world(world: World) -> Self {
        let bin = world.root.join("bin");
        fs::create_dir(&bin).unwrap();
        symlink(BINARY, bin.join("session-memory")).unwrap();
        for name in ["git", "sh", "touch"] {
            adapters::client::on_path(name).take(1).for_each(|real| symlink(real, bin.join(name)).unwrap());
        }
        let desk = Self { top: world.repository(AWKWARD), world, bin };
        desk.install("claude", "Usage: claude [options] [prompt]\n  --resume");
        desk.install("codex", "Usage: codex [PROMPT]\n  resume  Resume a session");
        desk
    }

    /// A tool that notes its name, folder and arguments.
    fn install(&self, name: &str, help: &str) {
        let script = format!(
            "#!/bin/sh\n[ \"$1\" = --help ] && echo '{help}' && exit\nprintf '%s\\0' {name} \"$(pwd -P)\" \"$@\" > \"$HOME/launched\"\n"
        );
        // Written by another process: a file that a thread of ours has open for writing cannot be run.
        stdout(self.world.program("sh").args(["-c", "printf %s \"$1\" > \"$0\""]).arg(self.bin.join(name)).arg(script));
        fs::set_permissions(self.bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn program(&self, name: &str) -> Command {
        let mut command = self.world.program(self.bin.join(name));
        command.env("PATH", &self.bin).current_dir(&self.top);
        command
    }

    fn resume(&self, args: &[&str]) -> String {
        stdout(self.program("session-memory").arg("resume").args(args))
    }

    fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.resume(&[args, &["--json"]].concat())).unwrap()
    }

    fn refusal(&self, args: &[&str]) -> String {
        let done = self.program("session-memory").arg("resume").args(args).output().unwrap();
        assert_eq!((done.status.code(), &done.stdout[..]), (Some(1), &b""[..]));
        String::from_utf8(done.stderr).unwrap()
    }

    fn launched(&self) -> Vec<String> {
        let noted = fs::read_to_string(self.world.home.join("launched")).unwrap_or_default();
        noted.split_terminator('\0').map(str::to_owned).collect()
    }

    /// Runs what `--print` prints, in a shell and from another folder.
    fn paste(&self, args: &[&str]) -> Vec<String> {
        let command = self.resume(&[args, &["--print"]].concat());
        stdout(self.program("sh").args(["-c", &command]).current_dir(&self.world.root));
        assert!(!self.world.root.join("pwned").exists() && !PathBuf::from(&self.top).join("pwned").exists());
        self.launched()
    }

    fn work(&self, log: Log, request: &str) -> Log {
        let todo = format!("Document: {request}");
        let log =
            log.prompt(request).edit("src/cart.rs", "a", "b").todos(&[(&todo, "pending")]).reply("It is in place.");
        self.world.save(&log);
        log
    }
}

#[test]
fn it_recommends_real_work_on_this_branch_and_shows_no_other_repository() {
    let desk = Desk::new();
    desk.work(Log::codex(1, &desk.top), "Add carts");
    let best = desk.work(Log::claude(2, &desk.top), "Add coupons");
    desk.work(Log::claude(3, &desk.top).on_branch("tips"), "Add tips");
    desk.world.save(&Log::claude(4, &desk.top).prompt("hi").reply("Hello."));
    let stranger = desk.work(Log::claude(5, &desk.world.repository("other")), "Add strangers");

    assert_eq!(field(&desk.json(&[])["sessions"], "title"), ["Add coupons", "hi", "Add tips", "Add carts"]);
    let shown = desk.resume(&[]);
    let (card, others) = shown.split_once("Other recent sessions").unwrap();
    for part in
        ["1  Add coupons", &best.native_id, "2026-03-02 11:00, on main", "src/cart.rs", "in place", "in progress"]
    {
        assert!(card.contains(part), "{part}: {card}");
    }
    let row: Vec<_> = others.lines().find(|row| row.starts_with('3')).unwrap().split_whitespace().skip(2).collect();
    assert_eq!(row, ["claude-code", "2026-03-02", "12:00", "tips", "1", "Add", "tips"]);
    assert!(!shown.contains("strangers"));
    assert!(desk.refusal(&["1", &stranger.native_id]).contains("different projects"));
}

#[test]
fn a_session_is_picked_by_number_name_or_id_and_reopened_in_its_folder() {
    let desk = Desk::new();
    let below = format!("{}/web", desk.top);
    fs::create_dir(&below).unwrap();
    let codex = desk.work(Log::codex(1, &below), "Add carts");
    let claude = desk.work(Log::claude(2, &desk.top), "Add coupons");
    assert_eq!(desk.paste(&[]), ["claude", &desk.top, "--resume", &claude.native_id]);
    for name in ["2", "CARTS", &codex.native_id[..8], &field(&desk.json(&[])["sessions"], "id")[1][..8]] {
        assert_eq!(desk.paste(&[name]), ["codex", &below, "resume", &codex.native_id]);
    }
    assert!(desk.refusal(&["Add c"]).contains("fits 2 sessions"));
    assert!(desk.refusal(&["3"]).contains("this project has 2 sessions"));

    fs::remove_dir(&below).unwrap();
    assert_eq!(desk.paste(&["2"])[1], desk.top);
}

#[test]
fn without_a_terminal_it_prints_the_command_and_launches_nothing() {
    let desk = Desk::new();
    assert_eq!(desk.resume(&[]), "");
    desk.work(Log::claude(1, &desk.top), "Add coupons");
    assert_eq!(desk.resume(&["1"]), desk.resume(&["1", "--print"]));
    assert!(desk.launched().is_empty());
}

#[test]
fn another_tool_opens_with_the_named_sessions_in_time_order() {
    let desk = Desk::new();
    desk.work(Log::claude(1, &desk.top), &format!("Add carts {AWKWARD}"));
    desk.work(Log::claude(2, &desk.top), "Add tips");
    desk.work(Log::claude(3, &desk.top), "Add coupons");
    let launched = desk.paste(&["coupons", "carts", "--with", "codex"]);
    assert_eq!(launched[..3], ["codex", &desk.top, "--"]);
    let [prompt] = &launched[3..] else { panic!("{launched:?}") };
    assert!(prompt.find("Add carts").unwrap() < prompt.find("Add coupons").unwrap(), "{prompt}");
    assert!(prompt.contains(AWKWARD) && prompt.matches("Document: Add coupons").count() == 1, "{prompt}");

    // The new session logs the prompt as the person's, and nothing may be derived from it.
    let before = desk.world.json(&["events"]);
    desk.world.save(&Log::codex(4, &desk.top).prompt(prompt));
    assert_eq!(desk.world.json(&["events"]), before);
}

#[test]
fn only_what_the_installed_tools_help_confirms_is_offered() {
    let desk = Desk::new();
    desk.work(Log::claude(1, &desk.top), "Add coupons");
    desk.install("claude", "Usage: claude [prompt]");
    assert!(desk.paste(&[])[3].contains("Add coupons"));
    desk.install("claude", "Usage: claude");
    assert!(desk.refusal(&["1"]).contains("confirms no way to open this session or its context. Give --with codex,"));
    fs::remove_file(desk.bin.join("claude")).unwrap();
    desk.install("codex", "Usage: codex");
    assert!(desk.refusal(&["1"]).contains("`claude` is not on PATH. Paste what `session-memory context --session"));
}

#[test]
fn a_log_that_is_gone_is_restored_first() {
    let desk = Desk::new();
    let log = desk.work(Log::claude(1, &desk.top), "Add coupons");
    desk.world.run(&["sync"]);
    desk.world.lose_logs();
    assert!(desk.resume(&[]).contains("archive only"));
    assert_eq!(desk.paste(&[])[2..], ["--resume", &log.native_id]);
    assert_eq!(fs::read_to_string(desk.world.home.join(log.path())).unwrap(), log.text());
}

#[test]
fn an_editors_chat_and_a_session_gone_from_a_database_continue_from_their_context() {
    let desk = Desk::in_world(World::with_fixtures());
    desk.install("opencode", "--session --prompt");
    desk.install("cursor-agent", "[prompt...] --resume");
    let sessions = desk.world.sessions();
    let arguments = |session: &Value| {
        let (id, project) = (session["id"].as_str().unwrap(), session["project"].as_str().unwrap());
        desk.world.configure(&format!("same_project = [[{:?}, {project:?}]]", desk.top));
        desk.paste(&[id]).split_off(2)
    };
    let of = |tool: &'static str| {
        sessions.iter().filter(move |session| session["tool"] == tool && session["project"].is_string())
    };
    for chat in of("cursor") {
        assert_eq!(arguments(chat)[0], if chat["native_id"] == "cli-metres" { "--resume" } else { "--" });
    }
    let stored = of("opencode").next().unwrap();
    assert_eq!(arguments(stored), ["--session", stored["native_id"].as_str().unwrap()]);
    desk.world.lose_logs();
    assert!(arguments(stored)[0].starts_with("--prompt=<!-- session-memory:begin"));
}

#[test]
fn a_project_that_moved_is_continued_in_its_present_checkout_from_anywhere() {
    let desk = Desk::new();
    let (old, new) = (desk.world.repository("old"), desk.world.root.join("new"));
    let before = desk.work(Log::claude(1, &old), "Add coupons");
    desk.world.run(&["sync"]);
    fs::rename(&old, &new).unwrap();
    assert_eq!(desk.resume(&[&before.native_id]), format!("claude --resume {}\n", before.native_id));

    desk.work(Log::claude(2, new.to_str().unwrap()), "Add tips");
    assert_eq!(desk.paste(&[&before.native_id]), ["claude", new.to_str().unwrap(), "--resume", &before.native_id]);
    fs::remove_file(desk.bin.join("claude")).unwrap();
    assert!(desk.refusal(&[&before.native_id]).contains(&format!("`claude --resume {}`", before.native_id)));
}

#[test]
fn another_tool_gets_the_projects_work_after_a_bare_continue_and_gets_it_once() {
    let desk = Desk::new();
    desk.work(Log::claude(1, &desk.top), "Add coupons to the cart");
    desk.world.run(&["record", "rule", "Prices are whole cents", "--project", &desk.top]);
    desk.world.save(&Log::codex(2, &desk.top).prompt("Continue").reply("Nothing has changed."));
    let prompt = desk.paste(&["last", "--with", "claude-code"]).pop().unwrap();
    for part in ["): Add coupons to the cart", "Prices are whole cents", "Document: Add coupons"] {
        assert_eq!(prompt.matches(part).count(), 1, "{part}: {prompt}");
    }
    let start = || stdout(desk.program("session-memory").args(["hook", "claude-code", "session-start"]));
    let (first, second) = (start(), start());
    assert!(first.contains("in the first prompt") && !first.contains("whole cents") && second.contains("whole cents"));
}
