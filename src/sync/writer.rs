//! Carries writes from the workers to the one thread that applies them.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Condvar, Mutex};

use anyhow::Result;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::locked;
use crate::archive::Write;

/// Bytes written in one transaction, which bounds the write-ahead log.
const TRANSACTION: usize = 32 << 20;

/// Bytes that may wait for the writer. Workers go on meanwhile when it stops to commit.
const BACKLOG: usize = 32 << 20;

/// What even an empty write takes of that.
const OVERHEAD: usize = 1024;

enum Order {
    Apply(Write, Room),
    /// The sender is told when that is done.
    Commit(Sender<()>),
}

#[derive(Default)]
struct Backlog {
    bytes: Mutex<usize>,
    shrunk: Condvar,
}

/// A share of the backlog, given back when dropped.
struct Room(Arc<Backlog>, usize);

impl Drop for Room {
    fn drop(&mut self) {
        *locked(&self.0.bytes) -= self.1;
        self.0.shrunk.notify_all();
    }
}

pub struct Queue {
    orders: Sender<Order>,
    backlog: Arc<Backlog>,
}

pub struct Writer(Receiver<Order>);

pub fn open() -> (Queue, Writer) {
    let (orders, receiver) = channel();
    (Queue { orders, backlog: Arc::default() }, Writer(receiver))
}

impl Queue {
    /// Waits for room. False if the writer has failed.
    pub fn send(&self, write: Write) -> bool {
        let size = write.weight + OVERHEAD;
        let is_full = |bytes: &mut usize| *bytes > 0 && *bytes + size > BACKLOG;
        let Ok(mut bytes) = self.backlog.shrunk.wait_while(locked(&self.backlog.bytes), is_full) else { return false };
        *bytes += size;
        drop(bytes);
        self.orders.send(Order::Apply(write, Room(self.backlog.clone(), size))).is_ok()
    }

    /// The receiver gets a message once all that was sent before is committed, or an error if the writer has failed.
    pub fn commit(&self) -> Receiver<()> {
        let (done, committed) = channel();
        let _ = self.orders.send(Order::Commit(done));
        committed
    }
}

impl Writer {
    /// Applies writes until the `Queue` is dropped.
    pub fn run(self, db: &Connection) -> Result<()> {
        let begin = || Transaction::new_unchecked(db, TransactionBehavior::Immediate);
        let (mut transaction, mut weight) = (begin()?, 0);
        for order in self.0 {
            let waiting = match order {
                Order::Apply(write, _room) => {
                    weight += write.weight;
                    (write.apply)(db)?;
                    None
                }
                Order::Commit(waiting) => Some(waiting),
            };
            if waiting.is_some() || weight > TRANSACTION {
                transaction.commit()?;
                (transaction, weight) = (begin()?, 0);
            }
            // Whoever asked may have run out of time since.
            let _ = waiting.map(|waiting| waiting.send(()));
        }
        Ok(transaction.commit()?)
    }
}
