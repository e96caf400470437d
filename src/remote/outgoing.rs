//! Chooses what this machine pushes: what it read, recorded or took over, less what is forgotten or excluded.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::coverage::{Content, Coverage};
use super::format::Folder;
use super::pack::{Base, Piece, Record, block_around};
use super::rows::{self, Event, Resolution};
use super::{manifest, tombstones};
use crate::base::error::Result;
use crate::store::archive::packing::compress;
use crate::store::archive::pulled::{self, LocalCopy, SharedGeneration};
use crate::store::archive::raw::Raw;
use crate::store::archive::{Archive, groups};
use crate::store::catalog::Catalog;
use crate::store::project::Observed;
use crate::store::project::observations::{self, Observation};
use crate::store::seen;

pub struct Outgoing<'a> {
    archive: &'a Archive,
    origin: String,
    catalog: Catalog,
    /// The hashes of the log groups and recorded events that are not pushed, as they are forgotten or excluded.
    withheld: HashSet<i64>,
}

/// A generation that the target does not have in full.
pub struct Unsent {
    pub generation: SharedGeneration,
    /// The generation's number in this archive, which can differ from its number at its origin.
    number: u32,
    pub size: u64,
    /// The log's previous generation from the same origin: its number at that origin, and its number in this archive.
    previous: Option<(u32, u32)>,
}

impl<'a> Outgoing<'a> {
    pub fn load(archive: &'a Archive, origin: &str) -> Result<Self> {
        let (catalog, mut withheld) = (Catalog::fold(archive, false)?, tombstones::hashes(archive)?);
        if !archive.settings.config.exclude.is_empty() {
            // A log group that yielded no session could be of an excluded project, so it is withheld too.
            let shown: HashSet<_> = catalog.all(archive)?.iter().map(|session| session.group).collect();
            let excluded = catalog.excluded_groups(archive)?;
            let known = groups::all(&archive.db)?.into_iter().chain(seen::excluded(&archive.db)?);
            let hidden = known.filter(|group| !shown.contains(group) || excluded.contains(group));
            withheld.extend(hidden.map(|group| group.0));
            let events = Event::all(archive)?.into_iter().filter(|event| event.is_excluded(&catalog.projects));
            withheld.extend(events.map(|event| rows::item(&event.row.id)));
        }
        Ok(Self { archive, origin: origin.to_owned(), catalog, withheld })
    }

    pub fn rows(&self, coverage: &Coverage) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for event in Event::all(self.archive)? {
            records.extend(manifest::is_own_row(&self.archive.db, &event.row.id)?.then(|| Record::Event(event.into())));
        }
        for verdict in Resolution::all(self.archive)? {
            records.extend(
                manifest::is_own_row(&self.archive.db, &verdict.row.id)?.then(|| Record::Resolution(verdict.into())),
            );
        }
        records.retain(|record| self.is_due(&record.content(), coverage));
        Ok(records)
    }

    pub fn generations(&self, coverage: &Coverage) -> Result<Vec<Unsent>> {
        let sessions: HashMap<_, _> =
            self.catalog.all(self.archive)?.into_iter().map(|session| (session.group, session)).collect();
        let (db, mut unsent, mut last) = (&self.archive.db, Vec::new(), None);
        for (mut generation, LocalCopy { number, size }) in pulled::to_push(db, &self.origin, &manifest::adopted(db)?)?
        {
            let chain = (generation.log(), generation.origin.clone());
            let before = last.replace((chain.clone(), (generation.origin_generation, number)));
            let previous = before.filter(|(of, _)| *of == chain).map(|(_, previous)| previous);
            let (group, item, version) =
                (generation.group(), generation.item(generation.origin_generation), generation.version());
            if self.is_due(&Content { group: Some(group), item, end: size, version, ..Content::default() }, coverage) {
                if let Some(session) = sessions.get(&group) {
                    generation.remote = session.to_project().and_then(|project| project.remote);
                    generation.folder.clone_from(&session.cwd);
                }
                unsent.push(Unsent { generation, number, size, previous });
            }
        }
        Ok(unsent)
    }

    /// The repositories that pushed sessions ran in. No other is named, so that no path outlives its forgotten sessions.
    pub fn folders(&self) -> Result<Vec<Folder>> {
        let (adopted, own) =
            (manifest::adopted(&self.archive.db)?, (self.origin.clone(), self.archive.settings.machine()));
        let used: HashSet<_> =
            self.catalog.all(self.archive)?.into_iter().filter_map(|session| session.cwd.as_ref()).collect();
        let mut observed = observations::all(&self.archive.db)?;
        observed.retain(|one| {
            used.contains(&one.folder) && one.pulled_from.as_ref().is_none_or(|(origin, _)| adopted.contains(origin))
        });
        observed.retain(|one| one.group.is_none_or(|group| !self.withheld.contains(&group.0)));
        observed.sort_by_key(|one| one.at);
        let mut by_path = BTreeMap::<_, Vec<Folder>>::new();
        for Observation { pulled_from, group, folder: path, seen, at: since } in observed {
            let (origin, machine) = pulled_from.unwrap_or_else(|| own.clone());
            let (Observed { root, remote, certain, .. }, repository) =
                (seen.clone(), seen.repository.map(|id| id.to_string()));
            let held = by_path.entry((origin.clone(), path.clone())).or_default();
            let is_same = |folder: &&mut Folder| {
                (&folder.root, &folder.remote, &folder.repository) == (&root, &remote, &repository)
            };
            let sessions = Vec::from_iter(group.map(|group| group.to_string()));
            match held.iter_mut().find(is_same) {
                Some(folder) => folder.sessions.extend(sessions),
                None => held.push(Folder { origin, machine, path, root, remote, certain, repository, since, sessions }),
            }
        }
        by_path.values_mut().filter(|held| held.len() == 1).for_each(|held| held[0].sessions.clear());
        Ok(by_path.into_values().flatten().collect())
    }

    fn is_due(&self, content: &Content, coverage: &Coverage) -> bool {
        !content.is_among(&self.withheld) && !coverage.has(content)
    }
}

impl Unsent {
    /// How many of its bytes the target has.
    pub fn sent(&self, coverage: &Coverage) -> u64 {
        coverage.reach(self.generation.item(self.generation.origin_generation))
    }

    /// The next piece to send: from where the target's bytes end, to the end of that block.
    pub fn next_piece(&self, archive: &Archive, coverage: &Coverage) -> Result<Piece> {
        let (log, mut raw, start) = (self.generation.log(), Raw::new(&archive.db), self.sent(coverage));
        let block = block_around(start);
        let end = self.size.min(block.end);
        let bytes = raw.read(log, self.number, block.start..end)?;
        let (mut base, mut prefix) = (None, Vec::new());
        if let Some((origin_generation, number)) = self.previous.filter(|_| start == block.start) {
            let end = coverage.reach(self.generation.item(origin_generation)).min(block.end);
            // A damaged base must not stand in the way of sending good bytes.
            prefix = raw.read(log, number, block.start..end).unwrap_or_default();
            base = (!prefix.is_empty()).then_some(Base { origin_generation, end });
        }
        let data = compress(&bytes[(start - block.start) as usize..], &prefix)?;
        let hash = blake3::hash(&bytes).to_string();
        Ok(Piece { generation: self.generation.clone(), start, end, hash, base, length: data.len(), data })
    }
}
