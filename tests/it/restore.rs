use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::forget::family::codex_family;
use crate::support::{Log, World, field, files_under, items, stdout};

const BOOKSHELF: &str = "b00c5e1f-6a2d-4c3b-9d41-7f0e2a9c5d10";

fn talk(log: Log) -> Log {
    log.prompt("Sort the shelves by author").reply("Sorted.")
}

/// A world whose one session exists in the archive alone.
fn with_deleted(log: &Log) -> World {
    let world = World::new();
    world.save(log);
    world.run(&["sync"]);
    world.lose_logs();
    world
}

fn contents(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let name = |file: &Path| file.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
    files_under(folder).iter().map(|file| (name(file), fs::read(file).unwrap())).collect()
}

#[test]
fn a_session_comes_back_with_its_subagents_and_side_files_and_a_fresh_time() {
    let world = World::with_fixtures();
    let mut before = contents(&world.home);
    before.retain(|(name, _)| name.contains(BOOKSHELF));
    let long_ago = SystemTime::now() - Duration::from_secs(40 * 24 * 3600);
    for (name, _) in &before {
        fs::File::options().write(true).open(world.home.join(name)).unwrap().set_modified(long_ago).unwrap();
    }
    let shown = world.json(&["show", BOOKSHELF]);
    world.lose_logs();

    world.run(&["restore", BOOKSHELF]);
    assert!(before.len() >= 4);
    assert_eq!(contents(&world.home), before);
    for file in files_under(&world.home) {
        assert!(file.metadata().unwrap().modified().unwrap() > long_ago + Duration::from_secs(39 * 24 * 3600));
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077, 0);
    }
    assert_eq!(world.json(&["sync"])["bytes_read"], 0);
    assert_eq!(world.json(&["show", BOOKSHELF]), shown);
    assert!(field(&world.json(&["restore", BOOKSHELF])["files"], "outcome").iter().all(|it| *it == "present"));
}

#[test]
fn all_files_of_every_tool_come_back_and_no_database_is_made() {
    let world = World::with_fixtures();
    let (before, back) = (contents(&world.home), world.root.join("back"));
    let report = world.json(&["restore", "--all", "--to", back.to_str().unwrap()]);
    let restored = contents(&back);
    assert!(restored.iter().all(|file| before.contains(file)));
    for tool in [".claude", ".codex", ".copilot", ".cursor", ".gemini", ".trae", ".windsurf"] {
        assert!(restored.iter().any(|(name, _)| name.starts_with(tool)), "{tool}");
    }
    assert!(!restored.iter().any(|(name, _)| name.ends_with("db") || name.ends_with("history.jsonl")));
    assert!(field(&report["skipped"], "reason").iter().any(|reason| reason.contains("Hermes keeps")));
}

#[test]
fn damaged_lines_secrets_and_a_half_written_end_come_back_as_they_were() {
    let (world, log) = (World::new(), talk(Log::claude(1, "/work/shop")).prompt("DB_PASSWORD=hunter2hunter2"));
    let bytes = [b"\xef\xbb\xbf", log.text().replace('\n', "\r\n").as_bytes(), b"\0\xff\n{\"type\":\"us"].concat();
    let path = world.write(log.path(), &bytes);
    world.run(&["sync"]);
    world.lose_logs();
    world.run(&["restore", &log.native_id]);
    assert_eq!(fs::read(path).unwrap(), bytes);
}

#[test]
fn of_a_rewritten_log_the_fullest_generation_is_written_unless_one_is_named() {
    let full = talk(talk(Log::claude(1, "/work/shop")));
    let (world, stub) = (with_deleted(&full), Log::claude(1, "/work/shop").prompt("Start over"));
    let path = world.save(&stub);

    let refusal = world.fails(1, &["restore", &full.native_id]);
    assert!(refusal.contains("differs") && refusal.contains("--to"), "{refusal}");
    assert_eq!(fs::read_to_string(&path).unwrap(), stub.text());

    world.lose_logs();
    let listing = world.run(&["restore", &full.native_id]);
    assert!(listing.contains("generation 0") && listing.contains("generation 1"), "{listing}");
    assert_eq!(fs::read_to_string(&path).unwrap(), full.text());

    world.lose_logs();
    assert!(world.fails(1, &["restore", &full.native_id, "--generation", "2"]).contains("its last is 1"));
    world.run(&["restore", &full.native_id, "--generation", "1"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), stub.text());
}

#[test]
fn a_relocated_folder_is_used_at_home_and_not_under_another_folder() {
    for (log, variable) in [(Log::claude(1, "/work/a"), "CLAUDE_CONFIG_DIR"), (Log::codex(1, "/work/a"), "CODEX_HOME")]
    {
        let log = talk(log);
        let world = with_deleted(&log);
        let (moved, back) = (world.root.join("moved"), world.root.join("back"));
        stdout(world.command(&["restore", &log.native_id, "--to", "back"]).env(variable, &moved));
        assert!(back.join(log.path()).exists() && !moved.exists());
        stdout(world.command(&["restore", &log.native_id]).env(variable, &moved));
        assert!(moved.join(log.path().split_once('/').unwrap().1).exists() && contents(&world.home).is_empty());
    }
}

#[test]
fn a_compressed_log_counts_as_present() {
    let log = talk(Log::codex(1, "/work/shop"));
    let world = World::new();
    world.write(log.path() + ".zst", zstd::encode_all(log.text().as_bytes(), 1).unwrap());
    assert_eq!(field(&world.json(&["restore", &log.native_id])["files"], "outcome"), ["present"]);
    world.lose_logs();
    world.run(&["restore", &log.native_id]);
    assert_eq!(contents(&world.home), [(log.path(), log.text().into_bytes())]);
}

#[test]
fn a_fork_by_reference_brings_its_parents_log() {
    let (parent, fork) = codex_family();
    let world = with_deleted(&parent);
    world.save(&fork);
    world.run(&["sync"]);
    world.lose_logs();
    world.run(&["restore", &fork.native_id]);
    assert_eq!(contents(&world.home), [parent, fork].map(|log| (log.path(), log.text().into_bytes())));
}

#[test]
fn a_session_without_a_file_is_refused_with_the_way_to_its_context() {
    let world = World::with_fixtures();
    let line = json!({"display": "Paint the shed", "sessionId": "gone", "project": "/work/shed", "timestamp": 1});
    world.write(".claude/history.jsonl", format!("{line}\n"));
    let hermes = world.json(&["list", "--tool", "hermes"]);
    for (id, reason) in [(field(&hermes["sessions"], "id")[0], "database"), ("gone", "only its prompts")] {
        let refusal = world.fails(1, &["restore", id, "--to", "back"]);
        assert!(refusal.contains(reason) && refusal.contains("context --session"), "{refusal}");
    }
    assert!(!world.root.join("back").exists());
}

#[test]
fn a_path_from_another_machine_cannot_lead_anywhere_but_to_a_log() {
    let log = talk(Log::claude(1, "/work/shop"));
    let world = with_deleted(&log);
    let absolute = world.root.join("projects/p/x.jsonl");
    let paths = [
        "../projects/p/x.jsonl",
        ".claude/../../projects/p/x.jsonl",
        ".claude//projects/p/x.jsonl",
        ".claude-other/projects/p/x.jsonl",
        ".claude/settings.json",
        ".profile",
        "",
        absolute.to_str().unwrap(),
    ];
    for path in paths {
        let db = rusqlite::Connection::open(world.data.join("archive.db")).unwrap();
        db.execute("UPDATE logs SET path = ?", [path]).unwrap();
        assert!(world.fails(1, &["restore", "--all"]).contains("keeps no log at such a path"), "{path}");
        assert!(files_under(&world.root).iter().all(|file| file.starts_with(&world.data)), "{path}");
    }
}

#[cfg(unix)]
#[test]
fn no_link_leads_a_write_out_of_the_target() {
    let log = talk(Log::claude(1, "/work/shop"));
    for link in [".claude", ".claude/projects", ".claude/projects/-work-shop", &log.path()] {
        for exists in [true, false] {
            let world = with_deleted(&log);
            let (link, outside) = (world.root.join("back").join(link), world.root.join("outside"));
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            fs::create_dir(&outside).unwrap();
            std::os::unix::fs::symlink(if exists { outside.clone() } else { outside.join("new") }, &link).unwrap();
            world.fails(1, &["restore", &log.native_id, "--to", "back"]);
            assert_eq!(outside.read_dir().unwrap().count(), 0, "{link:?}");
        }
    }
}

#[test]
fn excluded_projects_are_not_restored() {
    let world = with_deleted(&talk(Log::claude(1, "/work/private")));
    world.configure("exclude = ['/work/private']");
    assert!(items(&world.json(&["restore", "--all"])["files"]).is_empty());
}
