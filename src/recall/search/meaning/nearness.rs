//! Compares the query's vector with that of every passage.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use schema::SessionNumber;

use super::Coverage;
use crate::base::encoder;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::Outline;
use crate::store::model::Model;
use crate::store::passages::PassageKind;
use crate::store::vectors::{Searched, Vectors};

/// A session scores the mean cosine of this many of its best passages, so that a theme beats a passing remark.
const BEST_PASSAGES: usize = 3;

/// A passage with a lower cosine has nothing to do with the query.
const LEAST_COSINE: f32 = 0.2;

/// How far below a session's best passage another may be, and still be shown.
const MARGIN: f32 = 0.1;

/// A top-level session with a passage that is near the query.
pub struct Near {
    pub session: Outline,
    pub score: f64,
    /// Those worth showing, best first.
    pub passages: Vec<NearPassage>,
}

pub struct NearPassage {
    /// The top-level session or one of its subagents.
    pub session: SessionNumber,
    pub hash: i64,
    cosine: f32,
}

pub fn embed(data: &Path, model: &Model, query: &str) -> Result<Vec<u8>> {
    let encoder = model.open(data, Some(query))?;
    // One text is too little work to share among threads.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    Ok(pool.install(|| encoder.embed(&[query])).map_err(|error| model.damaged(error))?.concat())
}

/// Of `sessions`, the near top-level ones, newest first. `vector` is called as late as possible.
pub fn measure(
    archive: &Archive,
    sessions: Vec<Searched>,
    model: &Model,
    kind: Option<PassageKind>,
    vector: impl FnOnce() -> Result<Vec<u8>>,
) -> Result<(Vec<Near>, Coverage)> {
    let is_top_level = |session: &Outline| session.root == session.number;
    let top_level = sessions.iter().map(|session| &session.outline).filter(|session| is_top_level(session));
    let indexes: HashMap<_, usize> = top_level.map(|session| session.number).zip(0..).collect();
    let mut coverage = Coverage { model: model.name(), sessions: indexes.len(), ..Coverage::default() };
    let vectors = match Vectors::open(archive)? {
        Some(vectors) if vectors.are_of(model)? => vectors,
        _ => return Ok((Vec::new(), coverage)),
    };
    let versions = vectors.versions()?;
    let behind = sessions.iter().filter(|session| !session.is_embedded(&versions)).map(|session| session.outline.root);
    coverage.embedded = indexes.len().saturating_sub(behind.collect::<HashSet<_>>().len());

    let owner = |it: &Searched| Some((it.key, (*indexes.get(&it.outline.root)?, it.outline.number)));
    let owners: HashMap<_, _> = sessions.iter().filter_map(owner).collect();
    let mut passages: Vec<_> = indexes.iter().map(|_| Vec::new()).collect();
    let (query, mut current) = (vector()?, (None, None));
    vectors.scan(|stored| {
        if current.0 != Some(stored.session) {
            current = (Some(stored.session), owners.get(&stored.session));
        }
        if let Some(&(top, session)) = current.1.filter(|_| kind.is_none_or(|kind| kind as u8 == stored.kind)) {
            let cosine = encoder::similarity(&query, stored.vector);
            passages[top].extend(cosine.map(|cosine| NearPassage { session, hash: stored.hash, cosine }));
        }
    })?;
    let top_level = sessions.into_iter().map(|session| session.outline).filter(is_top_level);
    Ok((top_level.zip(passages).filter_map(|(session, all)| Near::new(session, all)).collect(), coverage))
}

impl Near {
    fn new(session: Outline, mut passages: Vec<NearPassage>) -> Option<Self> {
        let best =
            passages.iter().map(|passage| passage.cosine).reduce(f32::max).filter(|best| *best >= LEAST_COSINE)?;
        passages.sort_unstable_by(|a, b| b.cosine.total_cmp(&a.cosine).then(a.hash.cmp(&b.hash)));
        let counted = &passages[..passages.len().min(BEST_PASSAGES)];
        let score = counted.iter().map(|passage| f64::from(passage.cosine)).sum::<f64>() / counted.len() as f64;
        passages.retain(|passage| passage.cosine >= LEAST_COSINE.max(best - MARGIN));
        Some(Self { session, score, passages })
    }
}
