//! How both a push and a pull begin: with the other machines' indexes, and the tombstones in them.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use rusqlite::{Connection, params};

use super::format::{Folder, Index, Kind, Object};
use super::link::Link;
use super::{ledger, tombstones};

/// Another machine's prefix.
pub struct Peer {
    pub origin: String,
    pub index: Option<Index>,
    /// Those that are there, in order.
    pub packs: Vec<Object>,
    /// What is wrong with its objects.
    pub faults: Vec<String>,
}

impl Peer {
    /// Its name, as people know it.
    pub fn machine(&self) -> &str {
        self.index.as_ref().map_or("the machine that wrote it", |index| &index.machine)
    }

    /// The packs that its index names and the target lacks.
    pub fn missing(&self) -> Vec<&String> {
        let present: HashSet<_> = self.packs.iter().map(|pack| &pack.name).collect();
        self.index.iter().flat_map(|index| &index.packs).filter(|name| !present.contains(name)).collect()
    }
}

pub fn run(link: &mut Link) -> Result<Vec<Peer>> {
    let known = known_indexes(&link.archive.db, &link.report.target)?;
    let mut peers = Vec::new();
    for (origin, objects) in link.listed.clone() {
        if origin != link.origin {
            peers.push(peer(link, known.get(&origin), origin, objects)?);
        }
    }
    let target = &link.report.target;
    let listed =
        link.listed.iter().flat_map(|(origin, all)| all.iter().map(move |one| format!("{origin}/{}", one.name)));
    ledger::write(link.archive, |db| {
        for gone in known.keys().filter(|origin| !link.listed.contains_key(*origin)) {
            drop_index(db, target, gone)?;
        }
        ledger::note_listing(db, target, &listed.collect::<Vec<_>>())
    })?;
    let indexes = peers.iter().filter_map(|peer| peer.index.as_ref());
    tombstones::honour(link, indexes.flat_map(|index| &index.tombstones))?;
    Ok(peers)
}

fn peer(link: &mut Link, known: Option<&(String, Index)>, origin: String, objects: Vec<Object>) -> Result<Peer> {
    let (packs, indexes): (Vec<_>, Vec<_>) = objects.into_iter().partition(|object| object.kind == Kind::Pack);
    let mut peer = Peer { origin, index: None, packs, faults: Vec::new() };
    match (indexes.last(), known) {
        (None, _) => {
            peer.faults.push(format!("{}: its index is missing", link.store.address(&link.prefix(&peer.origin))))
        }
        (Some(newest), Some((name, index))) if newest.name == *name => peer.index = Some(index.clone()),
        (Some(newest), _) => match link.read(&peer.origin, newest, |body| Ok(serde_json::from_slice(body)?))? {
            Ok(index) => {
                ledger::write(link.archive, |db| {
                    remember_index(db, &link.report.target, &peer.origin, &newest.name, &index)?;
                    replace_folders(db, &link.origin, &peer.origin, &index)
                })?;
                peer.index = Some(index);
            }
            Err(error) => peer.faults.push(format!("{error:#}")),
        },
    }
    Ok(peer)
}

/// By origin, with the name of its object.
pub fn known_indexes(db: &Connection, target: &str) -> Result<BTreeMap<String, (String, Index)>> {
    let mut query = db.prepare("SELECT origin, name, body FROM indexes WHERE target = ?")?;
    let rows = query.query_and_then([target], |row| {
        Ok((row.get(0)?, (row.get(1)?, serde_json::from_str(row.get_ref(2)?.as_str()?)?)))
    })?;
    rows.collect()
}

pub fn remember_index(db: &Connection, target: &str, origin: &str, name: &str, index: &Index) -> Result<()> {
    let row = (target, origin, name, serde_json::to_string(index)?);
    db.execute("INSERT OR REPLACE INTO indexes VALUES (?, ?, ?, ?)", row)?;
    Ok(())
}

pub fn drop_index(db: &Connection, target: &str, origin: &str) -> Result<()> {
    db.execute("DELETE FROM indexes WHERE target = ? AND origin = ?", [target, origin])?;
    Ok(())
}

fn replace_folders(db: &Connection, ours: &str, theirs: &str, index: &Index) -> Result<()> {
    db.execute("DELETE FROM pulled_folders WHERE origin = ?", [theirs])?;
    let mut insert = db.prepare("INSERT OR REPLACE INTO pulled_folders VALUES (?, ?, ?, ?, ?, ?)")?;
    for Folder { origin, machine, path, root, remote, certain } in &index.folders {
        if origin != ours {
            insert.execute(params![origin, machine, path, root, remote, certain])?;
        }
    }
    Ok(())
}
