//! The passages that are embedded together and committed together.

use std::collections::{HashMap, HashSet};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::base::encoder::Encoder;
use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::{self, Session};
use crate::store::model::Model;
use crate::store::passages::Passage;

use crate::store::vectors::Vectors;

/// About a second or two of work.
const PASSAGES_PER_THREAD: usize = 64;

/// Bounds a wave in which most passages have a vector already.
const MOST_ROWS: usize = 4096;

pub struct Wave<'a> {
    archive: &'a Archive,
    vectors: &'a Vectors,
    model: &'a Model,
    /// Opened when a passage first needs it.
    encoder: Option<Encoder>,
    pool: ThreadPool,
    passages: Vec<(&'a Session, Passage)>,
    /// By hash, the vectors that are known, and the texts that need one.
    known: HashMap<i64, Vec<u8>>,
    unknown: Vec<(i64, String)>,
    /// The sessions that end in this wave, each with its version and the hashes of its former passages.
    completed: Vec<(&'a Session, i64, HashSet<i64>)>,
    /// How many passages have gone through the model, in this wave and those before.
    pub embedded: u64,
}

impl<'a> Wave<'a> {
    pub fn new(archive: &'a Archive, vectors: &'a Vectors, model: &'a Model, threads: usize) -> Result<Self> {
        Ok(Self {
            archive,
            vectors,
            model,
            encoder: None,
            pool: ThreadPoolBuilder::new().num_threads(threads).build()?,
            passages: Vec::new(),
            known: HashMap::new(),
            unknown: Vec::new(),
            completed: Vec::new(),
            embedded: 0,
        })
    }

    pub fn add(&mut self, session: &'a Session, passage: Passage) -> Result<()> {
        match self.vectors.find(passage.hash)? {
            Some(vector) => drop(self.known.insert(passage.hash, vector)),
            None if self.unknown.iter().any(|(hash, _)| *hash == passage.hash) => {}
            None => self.unknown.push((passage.hash, passage.text())),
        }
        self.passages.push((session, passage));
        Ok(())
    }

    /// Call it after the session's last passage was added.
    pub fn complete(&mut self, session: &'a Session, version: i64, former: HashSet<i64>) {
        self.completed.push((session, version, former));
    }

    pub fn is_full(&self) -> bool {
        self.unknown.len() >= PASSAGES_PER_THREAD * self.pool.current_num_threads()
            || self.passages.len() + self.completed.len() >= MOST_ROWS
    }

    /// Embeds and stores what was added, and starts the next wave.
    pub fn commit(&mut self) -> Result<()> {
        self.embed()?;
        // Asked while the vectors are locked. A `forget` that comes too late to be seen here removes them afterwards.
        let is_kept = |session: &Session| catalog::number_of(&self.archive.db, &session.id).map(|it| it.is_some());
        self.vectors.writing(|| {
            for (session, passage) in self.passages.drain(..) {
                if is_kept(session)? {
                    self.vectors.insert(session, &passage, &self.known[&passage.hash])?;
                }
            }
            for (session, version, former) in self.completed.drain(..) {
                if is_kept(session)? {
                    self.vectors.complete(session, version, &former)?;
                }
            }
            Ok(())
        })?;
        self.known.clear();
        Ok(())
    }

    fn embed(&mut self) -> Result<()> {
        if self.unknown.is_empty() {
            return Ok(());
        }
        let data = &self.archive.settings.data;
        let encoder = match &mut self.encoder {
            Some(encoder) => encoder,
            // What a damaged model wrote would last, so all of it is verified.
            unopened => unopened.insert(self.model.verify(data).and_then(|()| self.model.open(data, None))?),
        };
        let texts: Vec<_> = self.unknown.iter().map(|(_, text)| text.as_str()).collect();
        let vectors = self.pool.install(|| encoder.embed(&texts)).map_err(|error| self.model.damaged(error))?;
        self.embedded += vectors.len() as u64;
        self.known.extend(self.unknown.drain(..).map(|(hash, _)| hash).zip(vectors));
        Ok(())
    }
}
