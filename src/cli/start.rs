//! What the program does with no command.

use anyhow::Result;

use super::output::{self, BOLD, DIM, paint};
use super::{list, sync};
use crate::filter::Filters;
use crate::ids;
use crate::sync::Options;

const RECENT: usize = 10;

pub fn run() -> Result<()> {
    let archive = super::open()?;
    let report = sync::with_progress(&archive, Options { retry_now: true, ..Options::default() })?;
    sync::warn(&report);
    output::note(&sync::summary(&report));
    let catalog = archive.snapshot()?;
    let recent: Vec<_> = catalog.listed().take(RECENT).collect();
    let Some(latest) = recent.first() else {
        output::note(&list::why_empty(&catalog, &Filters::default()));
        return Ok(());
    };
    let show = format!("show {}", ids::short(&latest.id));
    let next = [
        ("search WORDS", "find a session by what was said or done in it"),
        (show.as_str(), "read the latest one"),
        ("context", "what the next agent in this project will be told"),
        ("install", "give every new agent session that context"),
        ("--help", "all commands"),
    ];
    let next = next.map(|(command, does)| {
        format!("  {} {}", paint(BOLD, format!("session-memory {command:<14}")), paint(DIM, does))
    });
    output::print([String::new()].into_iter().chain(list::table(&recent)).chain(["\nTry next:".to_owned()]).chain(next))
}
