//! What runs when a client starts a session or ends a turn.
//!
//! The client waits, so all work is done on threads that are abandoned when their time is up. A sync may be cut off
//! at any moment without loss.

use std::io::{IsTerminal, stdin};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use adapters::Adapter;
use adapters::client::{Moment, Start};
use anyhow::{Result, anyhow};
use serde_json::Value;

use super::launch;
use super::receipt::Receipt;
use crate::archive::Archive;
use crate::archive::catalog::Catalog;
use crate::context;
use crate::project::Project;
use crate::settings::Settings;
use crate::sync::{self, Options};

pub struct Call {
    pub adapter: &'static dyn Adapter,
    pub moment: Moment,
    /// In place of the data folder that the environment names.
    pub data: Option<PathBuf>,
    pub time: Duration,
}

/// What to print for the client, if anything.
pub fn answer(call: Call) -> Result<Option<Value>> {
    let (start, time) = (Instant::now(), call.time);
    let answer = in_background(move || work(&call, start)).recv_timeout(time);
    answer.unwrap_or_else(|_| Err(anyhow!("gave up after {} ms", time.as_millis())))
}

fn work(call: &Call, start: Instant) -> Result<Option<Value>> {
    // It is read even where it is not needed, so that the client's write does not fail.
    let input = in_background(read_input);
    let settings = settings(call)?;
    let Some(hook) = call.adapter.client().start_hook.as_ref().filter(|_| call.moment == Moment::SessionStart) else {
        return catch_up(&settings, call.time / 2).map(|()| None);
    };
    // The second half of the time is for the context, however far the sync has come.
    let until_half = || (call.time / 2).saturating_sub(start.elapsed());
    let (for_sync, sync_time) = (settings.clone(), call.time / 3);
    let synced = in_background(move || catch_up(&for_sync, sync_time));
    let session = match input.recv_timeout(until_half()).ok().flatten() {
        Some(input) => (hook.read)(&input),
        None => Some(Start { folder: std::env::current_dir()?, native_id: None }),
    };
    let Some(session) = session else { return Ok(None) };
    // After a sync that failed, what is archived still serves.
    let _ = synced.recv_timeout(until_half());
    Ok(context_for(&settings, call.adapter, &session)?.map(|text| (hook.reply)(&text)))
}

/// A client started from a desktop has none of the shell's variables, so those from `install` fill in.
fn settings(call: &Call) -> Result<Settings> {
    let places = Settings::unconfigured()?;
    let data = call.data.clone().unwrap_or(places.data);
    let home = Receipt::read(&data).launch.iter().fold(places.home, launch::completed);
    Settings::load(data, home)
}

/// The first JSON value, without waiting for the client to close its end.
fn read_input() -> Option<Value> {
    if stdin().is_terminal() {
        return None;
    }
    serde_json::Deserializer::from_reader(stdin().lock()).into_iter().next()?.ok().filter(Value::is_object)
}

fn catch_up(settings: &Settings, time: Duration) -> Result<()> {
    let options = Options::within(time);
    sync::catch_up(&Archive::open(settings)?, time / 2, &options).map(drop)
}

fn context_for(settings: &Settings, adapter: &dyn Adapter, start: &Start) -> Result<Option<String>> {
    let archive = Archive::open(settings)?;
    let catalog = archive.snapshot()?;
    let Some(budget) = budget(settings, &catalog, &catalog.projects.at(&start.folder)) else { return Ok(None) };
    let mut sessions = catalog.sessions.iter();
    let own = sessions.find(|it| it.tool == adapter.id() && Some(&it.native_id) == start.native_id.as_ref());
    let request = context::Request { folder: &start.folder, sessions: &[], without: own.map(|own| own.id.as_str()) };
    let context = context::build(&archive, &catalog, &request)?;
    Ok((!context.is_empty()).then(|| context.markdown(budget)))
}

/// How many bytes a session in this project is given. `None` where injection is turned off.
pub(super) fn budget(settings: &Settings, catalog: &Catalog, project: &Project) -> Option<usize> {
    let is_here = |folder: &String| catalog.projects.at(&settings.expand(folder)).key == project.key;
    let fitting = || settings.config.inject.iter().rev().filter(|entry| entry.project.as_ref().is_none_or(is_here));
    let budget = fitting().find_map(|entry| entry.budget).unwrap_or(context::BUDGET);
    (fitting().find_map(|entry| entry.enabled).unwrap_or(true) && budget > 0).then_some(budget)
}

fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || drop(sender.send(work())));
    receiver
}
