//! What an earlier release archived is read as this one would read it, at the next sync.

use rusqlite::Connection;

use super::hits;
use super::rewinds::{assert_only_the_wrong_turn_is_rewound, claude_rewind};
use crate::support::World;

fn as_derived_by_an_earlier_release(world: &World) {
    let script =
        "UPDATE entries SET rewound = 0; DELETE FROM facts; UPDATE settings SET value = '1 0' WHERE key = 'rules'";
    Connection::open(world.data.join("archive.db")).unwrap().execute_batch(script).unwrap();
}

#[test]
fn a_rewind_is_found_though_its_log_is_gone() {
    let (world, log) = (World::new(), claude_rewind());
    world.save(&log);
    world.run(&["sync"]);
    as_derived_by_an_earlier_release(&world);
    world.lose_logs();
    assert_only_the_wrong_turn_is_rewound(&world, &log.native_id);
}

#[test]
fn a_database_that_seems_unchanged_is_read_again() {
    let world = World::with_fixtures();
    world.run(&["sync"]);
    // OpenCode's count of the session's writes stays, so this stands for what the earlier release did not keep.
    let edit = "UPDATE session_message SET data = replace(data, 'anything else', 'the heron')";
    Connection::open(world.home.join(".local/share/opencode/opencode.db")).unwrap().execute_batch(edit).unwrap();
    assert!(hits(&world, "heron").is_empty());
    as_derived_by_an_earlier_release(&world);
    assert_eq!(hits(&world, "heron"), ["user"]);
}
