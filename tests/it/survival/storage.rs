use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Output;

use fastrand::Rng;

use super::{assert_undisturbed, contents, noise, undisturbed};
use crate::forget::traces;
use crate::support::{BINARY, Log, World, field, files_under, rounds};
use crate::verify::assert_intact;

const WORD: &str = "zucchiniwhistle";

/// Runs the program with the data folder on a file system of its own that has `$1` KiB free, and copies the outcome
/// back.
const ON_SMALL_DISK: &str = r#"
    room=$1; shift; data=$SESSION_MEMORY_HOME; mkdir -p small
    mount -t tmpfs -o size=$(( $(du -sk --apparent-size "$data" | cut -f1) + room ))k none small || exit 99
    cp -a "$data/." small || exit 99
    SESSION_MEMORY_HOME=$PWD/small "$@"; status=$?
    rm -r "$data" && cp -a small "$data" && exit $status"#;

/// Where no file system can be mounted, no file may grow beyond `$1` KiB instead.
const WITH_SMALL_FILES: &str = r#"trap '' XFSZ; ulimit -f $(( $1 * 2 )); shift; exec "$@""#;

fn short_of_room(world: &World, room: u64, args: &[&str]) -> Output {
    let mounts = ["-rm", "mount", "-t", "tmpfs", "none", "."];
    let can_mount = world.program("unshare").args(mounts).output().is_ok_and(|done| done.status.success());
    let mut command = world.program(if can_mount { "unshare" } else { "sh" });
    command.args(if can_mount { &["-rm", "sh", "-c", ON_SMALL_DISK][..] } else { &["-c", WITH_SMALL_FILES] });
    command.args(["sh", &room.to_string(), BINARY]).args(args).output().unwrap()
}

fn bulky(number: u32, random: &mut Rng) -> Log {
    Log::claude(number, "/work/shop").prompt("Build the shelf").run("cat plans", &noise(random, 150_000), 0)
}

#[test]
fn a_full_disk_gives_a_clear_error_and_loses_nothing() {
    let mut random = Rng::with_seed(1);
    let mut refusals = 0;
    for round in 0..rounds(4) {
        let (world, old, doomed) = (World::new(), bulky(1, &mut random), Log::claude(2, "/work/shop").prompt(WORD));
        world.save(&old);
        world.save(&doomed);
        world.run(&["record", "decision", "Use oak"]);
        world.run(&["sync"]);
        undisturbed(&world, &["sync"]);
        world.lose_logs();
        let forget = ["forget", "--yes", &doomed.native_id];
        let args = [&["sync"][..], &["reindex"], &forget, &["sync"]][round as usize % 4];
        if args == ["sync"] {
            world.save(&bulky(3, &mut random));
        }

        let room = if round % 4 == 3 { random.u64(1..64) } else { random.u64(64..500) };
        let done = short_of_room(&world, room, args);
        let said = String::from_utf8_lossy(&done.stderr);
        if !done.status.success() {
            assert!(done.status.code() == Some(1) && said.contains("free some space"), "{args:?}, {room} KiB: {said}");
            refusals += 1;
        }

        if args == forget {
            world.run(args);
            undisturbed(&world, args);
            assert_eq!(traces::of(&world, WORD), [""; 0]);
        }
        world.run(&["sync"]);
        assert_undisturbed(&world, &format!("{args:?}, {room} KiB"));
        assert_eq!(field(&world.json(&["events", "--kind", "decision"])["events"], "text"), ["Use oak"]);
        assert_intact(&world);
    }
    println!("runs that ran out of room: {refusals}");
    assert!(refusals * 2 >= rounds(4));
}

/// File modes bind root only once it has given up the right to override them.
fn bound_by_modes(world: &World, args: &[&str]) -> Output {
    if world.root.metadata().unwrap().uid() != 0 {
        return world.output(args);
    }
    world
        .program("setpriv")
        .args(["--bounding-set=-dac_override", "--inh-caps=-all", BINARY])
        .args(args)
        .output()
        .unwrap()
}

fn set_modes(world: &World, of_folder: u32, of_files: u32) {
    for file in files_under(&world.data) {
        fs::set_permissions(file, Permissions::from_mode(of_files)).unwrap();
    }
    fs::set_permissions(&world.data, Permissions::from_mode(of_folder)).unwrap();
}

#[test]
fn a_read_only_data_folder_gives_a_clear_error_and_loses_nothing() {
    let (world, log) = (World::new(), Log::claude(1, "/work/shop").prompt("Build the shelf"));
    world.save(&log);
    world.run(&["sync"]);
    world.save(&log.clone().reply("Built."));
    let before = contents(&world.data);
    for (of_folder, of_files) in [(0o500, 0o400), (0o500, 0o600), (0o700, 0o400)] {
        for args in [&["sync"][..], &["reindex"], &["record", "todo", "Oil it"], &["forget", "--yes", &log.native_id]] {
            set_modes(&world, of_folder, of_files);
            let done = bound_by_modes(&world, args);
            set_modes(&world, 0o700, 0o600);
            let said = String::from_utf8_lossy(&done.stderr);
            assert!(done.status.code() == Some(1) && said.contains("writable"), "{args:?}, {of_folder:o}: {said}");
        }
        assert_eq!(contents(&world.data), before);
    }
    assert_eq!(world.json(&["sync"])["messages_added"], 1);
    assert_undisturbed(&world, "once writable");
}

#[test]
fn a_read_only_data_folder_still_answers() {
    let (world, log) = (World::new(), Log::claude(1, "/work/shop").prompt("Build the shelf"));
    world.save(&log);
    world.run(&["sync"]);
    world.save(&log.clone().reply("Built."));
    set_modes(&world, 0o500, 0o400);
    let query = ["sql", "SELECT title FROM sessions"];
    for args in [
        &["list"][..],
        &["search", "shelf"],
        &["show", &log.native_id],
        &["context", "--project", "/work/shop"],
        &query,
    ] {
        let done = bound_by_modes(&world, args);
        assert!(String::from_utf8_lossy(&done.stdout).contains("Build the"), "{args:?}: {done:?}");
    }
    let refused = bound_by_modes(&world, &["record", "todo", "Oil it"]);
    assert!(String::from_utf8_lossy(&refused.stderr).contains("MCP tool `append_event`"));
    set_modes(&world, 0o700, 0o600);
}

#[test]
fn another_programs_database_is_read_from_a_read_only_backup_with_its_write_ahead_log() {
    let (live, world) = (World::with_fixtures(), World::new());
    let db = rusqlite::Connection::open(live.home.join(".hermes/state.db")).unwrap();
    db.execute_batch("PRAGMA journal_mode = WAL; UPDATE messages SET content = 'Only in the log' WHERE role = 'user'")
        .unwrap();
    for name in [".hermes/state.db", ".hermes/state.db-wal"] {
        let copy = world.write(name, fs::read(live.home.join(name)).unwrap());
        fs::set_permissions(copy, Permissions::from_mode(0o400)).unwrap();
    }
    let backup = world.home.join(".hermes");
    fs::set_permissions(&backup, Permissions::from_mode(0o500)).unwrap();
    let found = bound_by_modes(&world, &["search", "Only in the log"]);
    fs::set_permissions(&backup, Permissions::from_mode(0o700)).unwrap();
    assert!(String::from_utf8_lossy(&found.stdout).contains("Only in the log"), "{found:?}");
    assert_eq!(files_under(&backup).len(), 2);
}
