//! What the program does with no command.

use super::output::{self, BOLD, DIM, paint};
use super::{list, sync};
use crate::app::{App, FilterArgs, Freshness};
use crate::base::error::Result;
use crate::base::ids;

const RECENT: usize = 10;

pub fn run(app: &App) -> Result<()> {
    output::note(&sync::summary(&sync::now(app)?));
    let (snapshot, filters) = (app.open(Freshness::AsIs)?, FilterArgs::default());
    let (recent, _) = snapshot.session_rows(&filters, RECENT)?;
    let Some((latest, _)) = recent.first() else {
        output::note(&list::why_empty(&snapshot, &filters)?);
        return Ok(());
    };
    let show = format!("show {}", ids::short(&latest.id));
    let next = [
        ("search", "find a session by what was said or done in it"),
        (show.as_str(), "read the latest one"),
        ("context", "what the next agent in this project will be told"),
        if app.is_installed() {
            ("resume", "continue a session, in its own tool or another")
        } else {
            ("install", "give every new agent session that context")
        },
        ("--help", "all commands"),
    ];
    let next = next.map(|(command, does)| {
        format!("  {} {}", paint(BOLD, format!("session-memory {command:<14}")), paint(DIM, does))
    });
    output::print(
        [String::new()].into_iter().chain(list::folded_table(&recent)).chain(["\nTry next:".to_owned()]).chain(next),
    )
}
