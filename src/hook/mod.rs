//! What runs when a client starts a session or ends a turn.
//!
//! The client waits, so all work is done on threads that are abandoned when their time is up. A sync may be cut off
//! at any moment without loss.

use std::io::{BufRead, IsTerminal, Read, stdin};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::app::{Alert, HookCall, HookSession};
use crate::base::error::{Result, failure};
use crate::base::git;

pub struct Answer {
    /// What to print for the client, if anything.
    pub reply: Option<Value>,
    /// What has stopped archiving, for a client that only logs its hooks' errors.
    pub alerts: Vec<Alert>,
}

pub fn answer(call: HookCall, time: Duration) -> Result<Answer> {
    let start = Instant::now();
    let answer = in_background(move || work(&call, time, start)).recv_timeout(time);
    answer.map_err(|_| failure!("gave up after {} ms", time.as_millis()))
}

fn work(call: &HookCall, time: Duration, start: Instant) -> Answer {
    // The input is read even where it is not needed, so that the client's write does not fail.
    let input = in_background(read_input);
    if !call.supplies_context() {
        let alerts = Vec::from_iter(call.catch_up(time / 2).err().as_ref().map(Alert::stopped));
        return Answer { reply: call.reply(None, &alerts), alerts };
    }
    // The second half of the time is for the context, however far the sync has come.
    let until_half = || (time / 2).saturating_sub(start.elapsed());
    let for_sync = call.clone();
    let synced = in_background(move || for_sync.catch_up(time / 3));
    let session = call.session(input.recv_timeout(until_half()).ok().flatten().as_ref());
    let Some(session) = session else { return Answer { reply: None, alerts: Vec::new() } };
    let failure = synced.recv_timeout(until_half()).ok().and_then(Result::err);
    // What git has not told by then is left out of the context.
    git::with_deadline(start + time * 4 / 5, || start_reply(call, &session, failure.as_ref().map(Alert::stopped)))
}

/// The reply at a session's start. After a failed sync, it still has the context from what is archived.
fn start_reply(call: &HookCall, session: &HookSession, failed_sync: Option<Alert>) -> Answer {
    let (context, mut alerts) = call.context(session).unwrap_or_else(|error| (None, vec![Alert::stopped(&error)]));
    alerts.splice(..0, failed_sync);
    alerts.dedup();
    Answer { reply: call.reply(context, &alerts), alerts }
}

/// The first JSON value, without waiting for the client to close its end.
fn read_input() -> Option<Value> {
    if stdin().is_terminal() {
        return None;
    }
    // PowerShell puts one or more byte order marks before what it pipes.
    let mut input = stdin().lock();
    input.skip_until(b'{').ok()?;
    serde_json::Deserializer::from_reader(b"{".chain(input)).into_iter().next()?.ok().filter(Value::is_object)
}

fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || drop(sender.send(work())));
    receiver
}
