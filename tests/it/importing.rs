//! What keeps an import fast, checked by counting and not by the clock.

use rusqlite::Connection;

use crate::support::{Log, World};

#[test]
fn the_index_is_not_flushed_for_each_session() {
    let world = World::new();
    for number in 1..=6 {
        let log = Log::claude(number, "/work/shop").prompt("Fix the cart").todos(&[("Ship the cart", "pending")]);
        world.save(&log.edit("cart.py", "a", "b").run("pytest", "3 passed in 0.1s", 0).reply("We chose cents."));
    }
    world.run(&["sync"]);
    let db = Connection::open(world.data.join("archive.db")).unwrap();
    for index in ["prose_index", "tool_index"] {
        let sql = format!("SELECT count(DISTINCT segid) FROM {index}_idx");
        assert_eq!(db.query_row(&sql, [], |row| row.get(0)), Ok(1), "{index}: a statement opens a savepoint");
    }
}
