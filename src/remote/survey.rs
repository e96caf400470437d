//! How both a push and a pull begin: with the other machines' indexes, and the tombstones in them.

use std::collections::HashSet;

use rusqlite::Connection;

use super::connection::TargetConnection;
use super::format::{Folder, Index, Kind, Object};
use super::{manifest, tombstones};
use crate::base::error::{Error, Result, failure};
use crate::store::project::observations;

/// Another machine's prefix.
pub struct Peer {
    pub origin: String,
    pub index: Option<Index>,
    /// The packs that are on the target, in order.
    pub packs: Vec<Object>,
    /// What is wrong with its objects.
    pub faults: Vec<Error>,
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

pub fn run(connection: &mut TargetConnection) -> Result<Vec<Peer>> {
    let known = manifest::known_indexes(&connection.archive.db, &connection.report.target)?;
    let mut peers = Vec::new();
    for (origin, objects) in connection.listed.clone() {
        if origin != connection.origin {
            peers.push(peer(connection, known.get(&origin), origin, objects)?);
        }
    }
    let target = &connection.report.target;
    let listed =
        connection.listed.iter().flat_map(|(origin, all)| all.iter().map(move |one| format!("{origin}/{}", one.name)));
    manifest::write(connection.archive, |db| {
        for gone in known.keys().filter(|origin| !connection.listed.contains_key(*origin)) {
            manifest::drop_index(db, target, gone)?;
        }
        manifest::note_listing(db, target, &listed.collect::<Vec<_>>())
    })?;
    // Our own last index counts too, as the databases may have been replaced by older copies since.
    let own = known.get(&connection.origin).map(|(_, index)| index);
    let indexes = peers.iter().filter_map(|peer| peer.index.as_ref()).chain(own);
    tombstones::honour(connection, indexes.flat_map(|index| &index.tombstones))?;
    Ok(peers)
}

fn peer(
    connection: &mut TargetConnection,
    known: Option<&(String, Index)>,
    origin: String,
    objects: Vec<Object>,
) -> Result<Peer> {
    let (packs, indexes): (Vec<_>, Vec<_>) = objects.into_iter().partition(|object| object.kind == Kind::Pack);
    let mut peer = Peer { origin, index: None, packs, faults: Vec::new() };
    match (indexes.last(), known) {
        (None, _) => peer
            .faults
            .push(failure!("{}: its index is missing", connection.store.address(&connection.prefix(&peer.origin)))),
        (Some(newest), Some((name, index))) if newest.name == *name => peer.index = Some(index.clone()),
        (Some(newest), _) => match connection.read(&peer.origin, newest, |body| Ok(serde_json::from_slice(body)?))? {
            Ok(index) => {
                manifest::write(connection.archive, |db| {
                    manifest::remember_index(db, &connection.report.target, &peer.origin, &newest.name, &index)?;
                    replace_folders(db, &connection.origin, &peer.origin, &index)
                })?;
                peer.index = Some(index);
            }
            Err(error) => peer.faults.push(error),
        },
    }
    Ok(peer)
}

fn replace_folders(db: &Connection, ours: &str, theirs: &str, index: &Index) -> Result<()> {
    observations::remove_origin(db, theirs)?;
    let of_others = index.folders.iter().filter(|folder| folder.origin != ours);
    of_others.flat_map(Folder::observations).try_for_each(|observation| observations::save(db, &observation))
}
