//! Logs that grow, shrink, move and vanish at random.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use fastrand::Rng;
use serde_json::json;

use super::noise;
use crate::support::{Log, World};

const MOST_LOGS: usize = 5;

struct Live {
    log: Log,
    path: PathBuf,
    /// Changes since the last whole sync. A log only loses bytes that a sync has had the chance to keep, or no
    /// archive could equal another.
    grew: bool,
    shrank: bool,
}

pub struct Restless<'a> {
    world: &'a World,
    random: Rng,
    logs: Vec<Live>,
    made: u32,
}

/// A word that only this session holds.
pub fn own_word(native_id: &str) -> String {
    format!("own{}qz", blake3::hash(native_id.as_bytes()).to_hex().split_at(14).0)
}

impl<'a> Restless<'a> {
    pub fn new(world: &'a World, seed: u64) -> Self {
        let mut restless = Self { world, random: Rng::with_seed(seed), logs: Vec::new(), made: 0 };
        (0..3).for_each(|_| restless.begin());
        restless
    }

    pub fn synced(&mut self) {
        self.logs.iter_mut().for_each(|live| (live.grew, live.shrank) = (false, false));
    }

    pub fn change(&mut self) {
        let n = self.random.usize(..self.logs.len());
        let (is_kept, shrank) = (!self.logs[n].grew && !self.logs[n].shrank, self.logs[n].shrank);
        match self.random.u8(..10) {
            0 if self.logs.len() < MOST_LOGS => self.begin(),
            1 if is_kept && self.logs.len() > 2 => fs::remove_file(self.logs.swap_remove(n).path).unwrap(),
            2 | 3 if is_kept => self.shrink(n),
            4 => self.relocate(n),
            _ if !shrank => self.grow(n),
            _ => {}
        }
    }

    fn begin(&mut self) {
        self.made += 1;
        let log =
            if self.random.bool() { Log::claude(self.made, "/work/shop") } else { Log::codex(self.made, "/work/shop") };
        let log = log.clone().prompt(&format!("Build the shelf {}", own_word(&log.native_id)));
        self.logs.push(Live { path: self.world.save(&log), log, grew: true, shrank: false });
    }

    fn grow(&mut self, n: usize) {
        let (random, live) = (&mut self.random, &mut self.logs[n]);
        let (before, word) = (live.log.text().len(), own_word(&live.log.native_id));
        // Now and then a log crosses into another block.
        let padding = json!({"type": "progress", "data": "-".repeat(if random.u8(..12) == 0 { 300_000 } else { 9 })});
        let log = live.log.clone().prompt(&format!("Let's paint shelf {}", noise(random, 20)));
        live.log =
            log.run("make shelf", &format!("{word} {}", noise(random, 900)), 1).record(padding).reply("Painted.");
        // In two writes, so that a sync can meet half a line.
        let (added, mut file) =
            (live.log.text().split_off(before), fs::File::options().append(true).open(&live.path).unwrap());
        let (start, end) = added.split_at(random.usize(..added.len()));
        [start, end].iter().for_each(|part| file.write_all(part.as_bytes()).unwrap());
        live.grew = true;
    }

    fn shrink(&mut self, n: usize) {
        let live = &mut self.logs[n];
        live.log.records.truncate(self.random.usize(2..8));
        fs::File::options().write(true).open(&live.path).unwrap().set_len(live.log.text().len() as u64).unwrap();
        live.shrank = true;
    }

    fn relocate(&mut self, n: usize) {
        let live = &mut self.logs[n];
        let folder = live.path.parent().unwrap().with_file_name(self.random.u8(10..14).to_string());
        let path = folder.join(live.path.file_name().unwrap());
        fs::create_dir_all(folder).unwrap();
        fs::rename(&live.path, &path).unwrap();
        (live.path, live.grew) = (path, true);
    }
}
