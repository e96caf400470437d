//! Walks a person through items, one key for each: `curate --review` and `init --rules`.

use std::path::Path;

use schema::{Author, Event, EventKind, Origin};

use super::keys;
use super::output::{self, BOLD, DIM, ID, PLAIN, paint};
use crate::app::{Actor, Snapshot, Verdict};
use crate::base::error::{Result, ensure};
use crate::base::text::{self, count};
use crate::base::{dates, ids};

/// Each verdict is stored at once, so that quitting loses none.
pub fn items(snapshot: &Snapshot, folder: &Path) -> Result<()> {
    ensure!(keys::is_available(), "--review needs a terminal; elsewhere, use `events` and `resolve`");
    let (items, mut closed) = (snapshot.standing_items(folder)?, Vec::new());
    for (number, item) in (1..).zip(&items) {
        show(item, number, items.len())?;
        let key = match item.kind.is_work() || item.kind == EventKind::Goal {
            true => keys::choose("[k]eep, [d]one, [x] dismiss, [q]uit", "kdx")?,
            false => keys::choose("[k]eep, [x] dismiss, [q]uit", "kx")?,
        };
        let verdict = match key {
            None => break,
            Some('d') => Verdict::Done,
            Some('x') => Verdict::Dismissed,
            Some(_) => continue,
        };
        snapshot.recorder(Actor::Person).resolve(&item.id, None, verdict, None)?;
        closed.push(ids::short(&item.id));
    }
    let summary = format!("\nClosed {} of {}.", closed.len(), count(items.len(), "standing item"));
    let undo =
        (!closed.is_empty()).then(|| format!("To reopen them: session-memory resolve --reopen {}", closed.join(" ")));
    output::print([summary].into_iter().chain(undo))
}

pub fn rules(snapshot: &Snapshot, folder: &Path) -> Result<()> {
    let ((rules, file), mut written) = (snapshot.unwritten_rules(folder)?, 0);
    if rules.is_empty() {
        return output::print([paint(PLAIN, format!("No rule of yours is known that {} lacks.", file.display()))]);
    }
    ensure!(keys::is_available(), "--rules asks about each rule, so it needs a terminal");
    for (number, rule) in (1..).zip(&rules) {
        show(rule, number, rules.len())?;
        let Some(key) = keys::choose("Write it for the team? [y]es, [n]o, [q]uit", "yn")? else { break };
        if key == 'y' {
            snapshot.write_rule(folder, &rule.text)?;
            written += 1;
        }
    }
    output::print([paint(PLAIN, format!("\nWrote {} to {}.", count(written, "rule"), file.display()))])
}

/// The item, who said it when, and the command that shows it in its session.
fn show(item: &Event, number: usize, total: usize) -> Result<()> {
    let speaker = match item.author {
        Author::Person => "you",
        Author::Agent => "the agent",
        Author::Tool => "a tool",
    };
    let about = [
        Some(format!("{} by {speaker}", if item.origin == Origin::Recorded { "recorded" } else { "said" })),
        Some(dates::day(item.at)),
        item.tool.clone(),
        item.detail.times.map(|times| format!("in {times} sessions")),
        item.detail.curated.then(|| "curated".to_owned()),
    ];
    let about = about.into_iter().flatten().chain(item.detail.caveats.iter().cloned()).collect::<Vec<_>>().join(", ");
    let source = item.session.as_deref().zip(item.message.as_deref()).map(|(session, message)| {
        paint(DIM, format!("  session-memory show {} --around {}", ids::short(session), ids::short(message)))
    });
    let heading = format!("\n{number}/{total} {} {}", paint(BOLD, item.kind), paint(ID, ids::short(&item.id)));
    let words = format!("  {}", paint(PLAIN, text::one_line(&item.text)));
    output::print([heading, words, paint(DIM, format!("  {about}"))].into_iter().chain(source))
}
