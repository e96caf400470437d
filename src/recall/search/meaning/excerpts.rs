//! Finds the text of the passages that matched. It is cut from the archive anew and told by its hash, so a vector of
//! text that has since been masked or removed shows nothing.

use std::collections::{HashMap, HashSet};

use super::nearness::Near;
use crate::base::error::Result;
use crate::base::text;
use crate::recall::search::{Hit, SessionHits};
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::store::forks::ForkDedup;
use crate::store::messages::Messages;
use crate::store::passages;

pub struct Excerpts<'a> {
    archive: &'a Archive,
    catalog: &'a Catalog,
    dedup: ForkDedup<'a>,
}

impl<'a> Excerpts<'a> {
    /// Only sessions that pass the filter are `originals`, of which others can hold copies.
    pub fn new(archive: &'a Archive, catalog: &'a Catalog, originals: impl Fn(&Session) -> bool + 'a) -> Self {
        Self { archive, catalog, dedup: ForkDedup::new(archive, catalog, originals) }
    }

    /// `None` if all that matched is gone, or was copied from an earlier session, which is the result to show instead.
    pub fn describe(&self, near: &Near, hits_shown: usize) -> Result<Option<SessionHits>> {
        let Some(top) = self.catalog.load(self.archive, [near.session.number])?.pop() else { return Ok(None) };
        let (holders, mut texts): (HashSet<_>, _) =
            (near.passages.iter().map(|it| it.session).collect(), HashMap::new());
        for session in self.catalog.load(self.archive, holders)? {
            let copies = self.dedup.copies(session)?;
            for mut passage in passages::of(self.archive, session)? {
                passage.excerpts.retain(|(row_id, _)| !copies.contains(&row_id.position()));
                texts.insert((session.number, passage.hash), (session, passage.excerpts));
            }
        }
        let (mut messages, mut hits, mut matched) = (Messages::new(self.archive), Vec::new(), HashSet::new());
        for passage in &near.passages {
            let Some((session, excerpts)) = texts.remove(&(passage.session, passage.hash)) else { continue };
            for (row_id, excerpt) in excerpts {
                if matched.insert(row_id) && hits.len() < hits_shown {
                    let message = messages.read(row_id)?;
                    let dots = |is_whole: bool| if is_whole || !message.text.contains(&excerpt) { "" } else { "…" };
                    let (before, after) = (
                        dots(message.text.trim().starts_with(&excerpt)),
                        dots(message.text.trim().ends_with(&excerpt)),
                    );
                    hits.push(Hit {
                        snippet: format!("{before}{}{after}", text::one_line(&excerpt)),
                        marks: Vec::new(),
                        session: session.id.clone(),
                        kind: message.kind,
                        at: message.at,
                        rewound: message.rewound,
                        message: message.id,
                    });
                }
            }
        }
        let result = SessionHits { session: top.clone(), matches: matched.len(), matches_with_copies: None, hits };
        Ok(Some(result).filter(|result| result.matches > 0))
    }
}
