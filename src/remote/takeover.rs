//! Moves what a retired machine pushed under this machine's prefix, and then deletes the old prefix.

use anyhow::{Result, bail, ensure};

use super::format::Kind;
use super::link::Link;
use super::push::Push;
use super::survey::{self, Peer};
use super::{Report, ledger, pack, pull};
use crate::ids;

/// How much of an origin's id names it.
const SHORTEST_ID: usize = 4;

pub fn run(mut link: Link, machine: &str) -> Result<Report> {
    let peers = pull::merge_all(&mut link)?;
    let origin = find(&link, &peers, machine.trim())?;
    let retired = peers.iter().find(|peer| peer.origin == origin);
    adopt(&link, &origin, retired)?;
    let mut push = Push::start(&mut link)?;
    // Its packs may hold more than was merged here, such as a project that this machine excludes.
    for object in retired.iter().flat_map(|peer| &peer.packs) {
        push.link.read(&origin, object, pack::parse)??.iter().try_for_each(|record| push.send(record))?;
    }
    push.finish()?;
    // The index goes last, so that a run that is cut short can be repeated by the machine's name.
    let mut objects = link.listed.remove(&origin).unwrap_or_default();
    objects.sort_by_key(|object| object.kind == Kind::Index);
    link.store.delete_unfinished(&link.prefix(&origin))?;
    objects.iter().try_for_each(|object| link.delete(&origin, object))?;
    ledger::write(link.archive, |db| survey::drop_index(db, &link.report.target, &origin))?;
    (link.options.tell)(&format!("Took over what {machine} had pushed; this machine pushes it from now on."));
    Ok(link.report)
}

fn find(link: &Link, peers: &[Peer], name: &str) -> Result<String> {
    let fits = |origin: &str, machine: &str| {
        machine.eq_ignore_ascii_case(name) || (name.len() >= SHORTEST_ID && origin.starts_with(&name.to_lowercase()))
    };
    let mut known: Vec<_> = peers.iter().map(|peer| (peer.origin.clone(), peer.machine().to_owned())).collect();
    if !known.iter().any(|(origin, machine)| fits(origin, machine)) {
        // It may have pushed to another target, which is gone.
        let mut query = link
            .archive
            .db
            .prepare("SELECT origin, max(machine) FROM generations WHERE origin NOT NULL GROUP BY origin")?;
        let pulled = query.query_map([], |row| row.try_into())?.collect::<Result<Vec<(String, String)>, _>>()?;
        known.extend(pulled.into_iter().filter(|(origin, _)| peers.iter().all(|peer| peer.origin != *origin)));
    }
    let describe = |(origin, machine): &(String, String)| format!("{machine} ({})", ids::short(origin));
    let (fitting, others): (Vec<_>, Vec<_>) = known.into_iter().partition(|(origin, machine)| fits(origin, machine));
    let list = |machines: &[(String, String)]| machines.iter().map(describe).collect::<Vec<_>>().join(", ");
    match &fitting[..] {
        [(origin, _)] => Ok(origin.clone()),
        [] if others.is_empty() => bail!("no other machine has pushed to {}", link.report.target),
        [] => bail!("no other machine is named {name:?}; there are {}", list(&others)),
        _ => bail!("{name:?} fits {}; name one by the id in brackets", list(&fitting)),
    }
}

/// Refuses a prefix that is not whole, unless an earlier run has begun to delete it.
fn adopt(link: &Link, origin: &str, retired: Option<&Peer>) -> Result<()> {
    let has_begun = link.archive.db.prepare("SELECT 1 FROM adopted WHERE origin = ?")?.exists([origin])?;
    let faults = retired.map(|peer| peer.faults.join("; ")).unwrap_or_default();
    ensure!(
        has_begun || faults.is_empty(),
        "{faults}. Nothing was taken over. To give up on what is damaged, delete {} and run this again",
        link.store.address(&link.prefix(origin))
    );
    let inherited = retired.iter().filter_map(|peer| peer.index.as_ref()).flat_map(|index| &index.adopted);
    ledger::write(link.archive, |db| {
        for origin in inherited.map(String::as_str).chain([origin]).filter(|origin| *origin != link.origin) {
            db.execute("INSERT OR IGNORE INTO adopted VALUES (?)", [origin])?;
        }
        Ok(())
    })
}
