use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;

use super::output::{self, PLAIN, paint};
use super::{list, sync};
use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::forget::{self, Plan};
use crate::sync::Options;
use crate::text::count;
use crate::{ids, remote};

/// How many of the tools' files that still hold the sessions are named. `--json` has them all.
const LOGS_SHOWN: usize = 10;

/// Remove sessions from the archive for good; the tools' own logs are not touched
#[derive(clap::Args)]
pub struct Args {
    /// Sessions, each by its id, its native id, or a unique start of either
    #[arg(value_name = "ID", required_unless_present = "project")]
    ids: Vec<String>,
    /// All sessions and recorded events of the project that this folder belongs to
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Only show what would go
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let archive = super::open()?;
    // A fork that has not been read yet would lose its history.
    sync::warn(&sync::with_progress(&archive, Options::default())?);
    let catalog = Catalog::load_with_excluded(&archive)?;
    let mut named = find(&archive, &catalog, &args.ids)?;
    let folder = args.project.as_ref().map(|folder| archive.settings.expand(&folder.to_string_lossy()));
    let project = folder.map(|folder| catalog.projects.at(&folder));
    let mut plan = Plan::new(&archive, &catalog, &named, project.as_ref())?;
    let asks = !args.yes && !args.dry_run && !plan.is_empty();
    if !args.json {
        output::print(describe(&catalog, &plan))?;
    } else if asks {
        describe(&catalog, &plan).iter().for_each(|line| output::note(line));
    }
    while asks && !plan.copies.is_empty() && ask("Forget the sessions that hold copies too?")? {
        named.extend(&plan.copies);
        plan = Plan::new(&archive, &catalog, &named, project.as_ref())?;
        describe(&catalog, &plan).iter().for_each(|line| output::note(line));
    }
    let forgets = !args.dry_run && !plan.is_empty() && (args.yes || ask("Forget for good? This cannot be undone.")?);
    if forgets {
        plan.carry_out(&archive, &sync::lock(&archive)?)?;
    }
    if args.json {
        let mut report = json!(plan);
        report["forgotten"] = json!(forgets);
        return output::print_json(&report);
    }
    output::print(if forgets { what_remains(&archive, &plan)? } else { vec!["Nothing was forgotten.".to_owned()] })
}

fn find<'a>(archive: &Archive, catalog: &'a Catalog, names: &[String]) -> Result<Vec<&'a Session>> {
    let mut sessions = Vec::new();
    for name in names.iter().map(|name| name.trim()) {
        let fits = |session: &Session| session.id.starts_with(name) || session.native_id.starts_with(name);
        if !catalog.sessions.iter().any(fits) && forget::is_forgotten(archive, name)? {
            output::note(&format!("Session {name} is already forgotten."));
        } else {
            sessions.push(catalog.find(name)?);
        }
    }
    Ok(sessions)
}

fn describe(catalog: &Catalog, plan: &Plan) -> Vec<String> {
    if plan.is_empty() {
        return vec!["The archive holds nothing of that.".to_owned()];
    }
    let goes = |id: &str| plan.sessions.iter().any(|session| session.id == id);
    let is_under_another =
        |session: &&Session| session.is_delegated() && catalog.lineage(session).skip(1).any(|above| goes(&above.id));
    let (subagents, sessions): (Vec<_>, Vec<_>) = plan.sessions.iter().copied().partition(is_under_another);
    let mut lines = vec![format!(
        "To be removed from the archive: {}, {} and {}.",
        count(sessions.len(), "session"),
        count(subagents.len(), "subagent"),
        count(plan.recorded_events, "recorded event")
    )];
    if !sessions.is_empty() {
        lines.extend(list::table(&sessions));
    }
    if !plan.copies.is_empty() {
        lines.push(
            "\nThese sessions stay, and hold copies of some of it (a fork's history, a supplied context):".into(),
        );
        lines.extend(list::table(&plan.copies));
    }
    lines
}

fn what_remains(archive: &Archive, plan: &Plan) -> Result<Vec<String>> {
    let mut lines = vec!["\nForgotten. No sync will bring it back.".to_owned()];
    if !plan.copies.is_empty() {
        let copies: Vec<_> = plan.copies.iter().map(|session| ids::short(&session.id)).collect();
        lines.push(format!("To forget the copies too: session-memory forget {}", copies.join(" ")));
    }
    if !plan.logs.is_empty() {
        lines.push("The tool's own log still exists, and was not changed:".to_owned());
        lines.extend(plan.logs.iter().take(LOGS_SHOWN).map(|path| format!("  {}", paint(PLAIN, path))));
        lines.extend((plan.logs.len() > LOGS_SHOWN).then(|| format!("  and {} more", plan.logs.len() - LOGS_SHOWN)));
    }
    for path in &plan.saved_archives {
        lines.push(paint(PLAIN, format!("The damaged archive saved as {path} may hold it too; delete that yourself.")));
    }
    if let Some(remote) = remote::state(archive)? {
        let until = "until you and the machine that pushed it have run `pull` and `push`";
        lines.push(paint(PLAIN, format!("If it was pushed, {} holds it {until}.", remote.target)));
    }
    Ok(lines)
}

fn ask(question: &str) -> Result<bool> {
    anstream::eprint!("\n{question} [y/N] ");
    let mut answer = String::new();
    let answered = std::io::stdin().read_line(&mut answer)? > 0;
    ensure!(answered, "there was no answer, so nothing was forgotten; --yes forgets without asking");
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
