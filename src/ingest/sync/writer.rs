//! Carries writes from the workers to the one thread that applies them.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Instant;

use rusqlite::{Transaction, TransactionBehavior};

use super::locked;
use crate::base::error::Result;
use crate::store::archive::{Archive, Write};
use crate::store::{catalog, catalog_due};

/// Bytes written in one transaction, which bounds the write-ahead log.
const TRANSACTION: usize = 32 << 20;

/// The most bytes that may be queued, so that workers can go on while the writer commits.
const BACKLOG: usize = 32 << 20;

/// Added to each write's size in the backlog, so that empty writes count too.
const OVERHEAD: usize = 1024;

/// Between two refreshes of the catalog, the writer spends this many times as long on other work.
const WORK_PER_REFRESH: u32 = 50;

enum Command {
    Apply(Write, Permit),
    /// Commits, and then signals the sender.
    Commit(Sender<()>),
}

#[derive(Default)]
struct Backlog {
    bytes: Mutex<usize>,
    shrunk: Condvar,
}

/// A share of the backlog, given back when dropped.
struct Permit(Arc<Backlog>, usize);

impl Drop for Permit {
    fn drop(&mut self) {
        *locked(&self.0.bytes) -= self.1;
        self.0.shrunk.notify_all();
    }
}

pub struct Queue {
    commands: Sender<Command>,
    backlog: Arc<Backlog>,
}

pub struct Writer(Receiver<Command>);

pub fn open() -> (Queue, Writer) {
    let (commands, receiver) = channel();
    (Queue { commands, backlog: Arc::default() }, Writer(receiver))
}

impl Queue {
    /// Queues a write, blocking while the backlog is full. Returns false if the writer has failed.
    pub fn send(&self, write: Write) -> bool {
        let size = write.weight + OVERHEAD;
        let is_full = |bytes: &mut usize| *bytes > 0 && *bytes + size > BACKLOG;
        let Ok(mut bytes) = self.backlog.shrunk.wait_while(locked(&self.backlog.bytes), is_full) else { return false };
        *bytes += size;
        drop(bytes);
        self.commands.send(Command::Apply(write, Permit(self.backlog.clone(), size))).is_ok()
    }

    /// The receiver gets a message once all that was sent before is committed, or an error if the writer has failed.
    pub fn commit(&self) -> Receiver<()> {
        let (done, committed) = channel();
        let _ = self.commands.send(Command::Commit(done));
        committed
    }
}

impl Writer {
    /// Applies writes until the `Queue` is dropped. The catalog is refreshed in the same transactions, so that a small
    /// sync never leaves it behind, wherever that is cut off.
    pub fn run(self, archive: &Archive) -> Result<()> {
        let (db, mut next_refresh) = (&archive.db, Instant::now());
        let begin = || Transaction::new_unchecked(db, TransactionBehavior::Immediate);
        let (mut transaction, mut weight) = (begin()?, 0);
        for command in self.0 {
            let waiting = match command {
                Command::Apply(write, _permit) => {
                    weight += write.weight;
                    (write.apply)(db)?;
                    None
                }
                Command::Commit(waiting) => Some(waiting),
            };
            if waiting.is_some() || weight > TRANSACTION {
                let start = Instant::now();
                if start >= next_refresh && catalog_due::any(db)? {
                    catalog::refresh(archive)?;
                    next_refresh = Instant::now() + start.elapsed() * WORK_PER_REFRESH;
                }
                transaction.commit()?;
                (transaction, weight) = (begin()?, 0);
            }
            // The receiver may have been dropped, as when the sync ran out of time.
            let _ = waiting.map(|waiting| waiting.send(()));
        }
        if catalog_due::any(db)? {
            catalog::refresh(archive)?;
        }
        Ok(transaction.commit()?)
    }
}
