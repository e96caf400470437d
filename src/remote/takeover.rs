//! Moves what a retired machine pushed under this machine's prefix, and then deletes the old prefix.

use super::connection::TargetConnection;
use super::format::Kind;
use super::push::Push;
use super::survey::Peer;
use super::{Report, manifest, pack, pull};
use crate::base::error::{Result, bail, ensure};
use crate::base::ids;
use crate::store::archive::pulled;

/// The fewest characters of an origin's id that are accepted as naming it.
const SHORTEST_ID: usize = 4;

pub fn run(mut connection: TargetConnection, machine: &str) -> Result<Report> {
    let peers = pull::merge_all(&mut connection)?;
    let origin = find(&connection, &peers, machine.trim())?;
    let retired = peers.iter().find(|peer| peer.origin == origin);
    adopt(&connection, &origin, retired)?;
    let mut push = Push::start(&mut connection)?;
    // Its packs may hold more than was merged here, such as a project that this machine excludes.
    for object in retired.iter().flat_map(|peer| &peer.packs) {
        push.connection.read(&origin, object, pack::parse)??.iter().try_for_each(|record| push.send(record))?;
    }
    push.finish()?;
    // The index goes last, so that a run that is cut short can be repeated by the machine's name.
    let mut objects = connection.listed.remove(&origin).unwrap_or_default();
    objects.sort_by_key(|object| object.kind == Kind::Index);
    connection.store.delete_stray_copies(&connection.prefix(&origin))?;
    objects.iter().try_for_each(|object| connection.delete(&origin, object))?;
    manifest::write(connection.archive, |db| manifest::drop_index(db, &connection.report.target, &origin))?;
    (connection.options.tell)(&format!("Took over what {machine} had pushed; this machine pushes it from now on."));
    Ok(connection.report)
}

fn find(connection: &TargetConnection, peers: &[Peer], name: &str) -> Result<String> {
    let fits = |origin: &str, machine: &str| {
        machine.eq_ignore_ascii_case(name) || (name.len() >= SHORTEST_ID && origin.starts_with(&name.to_lowercase()))
    };
    let mut known: Vec<_> = peers.iter().map(|peer| (peer.origin.clone(), peer.machine().to_owned())).collect();
    if !known.iter().any(|(origin, machine)| fits(origin, machine)) {
        // It may have pushed to another target, which is gone.
        let pulled = pulled::machines(&connection.archive.db)?;
        known.extend(pulled.into_iter().filter(|(origin, _)| peers.iter().all(|peer| peer.origin != *origin)));
    }
    let describe = |(origin, machine): &(String, String)| format!("{machine} ({})", ids::short(origin));
    let (fitting, others): (Vec<_>, Vec<_>) = known.into_iter().partition(|(origin, machine)| fits(origin, machine));
    let list = |machines: &[(String, String)]| machines.iter().map(describe).collect::<Vec<_>>().join(", ");
    match &fitting[..] {
        [(origin, _)] => Ok(origin.clone()),
        [] if others.is_empty() => bail!("no other machine has pushed to {}", connection.report.target),
        [] => bail!("no other machine is named {name:?}; there are {}", list(&others)),
        _ => bail!("{name:?} fits {}; name one by the id in brackets", list(&fitting)),
    }
}

/// Refuses a prefix that is not whole, unless an earlier run has begun to delete it.
fn adopt(connection: &TargetConnection, origin: &str, retired: Option<&Peer>) -> Result<()> {
    let has_begun = manifest::adopted(&connection.archive.db)?.iter().any(|adopted| adopted == origin);
    let faults = retired.iter().flat_map(|peer| &peer.faults).map(ToString::to_string).collect::<Vec<_>>().join("; ");
    ensure!(
        has_begun || faults.is_empty(),
        "{faults}. Nothing was taken over. To give up on what is damaged, delete {} and run this again",
        connection.store.address(&connection.prefix(origin))
    );
    let inherited = retired.iter().filter_map(|peer| peer.index.as_ref()).flat_map(|index| &index.adopted);
    manifest::write(connection.archive, |db| {
        for origin in inherited.map(String::as_str).chain([origin]).filter(|origin| *origin != connection.origin) {
            manifest::adopt(db, origin)?;
        }
        Ok(())
    })
}
