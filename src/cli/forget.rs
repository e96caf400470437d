use std::path::PathBuf;

use serde_json::json;

use super::output::{self, PLAIN, paint};
use super::{list, sync};
use crate::app::{App, ForgetPlan, Forgetting, checked};
use crate::base::error::{Result, ensure};
use crate::base::text::count;
use crate::base::{dates, ids};

/// How many of the tools' files that still hold the sessions are named. `--json` has them all.
const LOGS_SHOWN: usize = 10;

/// Remove sessions from the archive for good; the tools' own logs are not touched
#[derive(clap::Args)]
pub struct Args {
    /// Sessions, each by its id, its native id, or a unique start of either
    #[arg(value_name = "ID", required_unless_present_any = ["project", "until"])]
    ids: Vec<String>,
    /// All sessions and recorded events of this project, by its name or any of its folders
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// All sessions that had ended by this time, such as 2025-12-31 or 1y; with --project, only that project's
    #[arg(long, value_name = "WHEN", conflicts_with = "ids", value_parser = checked(dates::end_of))]
    until: Option<String>,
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

pub fn run(app: &App, args: &Args) -> Result<()> {
    sync::now(app)?;
    let (archive, mut project) = (app.forgetting()?, args.project.as_deref());
    let mut named = Vec::new();
    for name in args.ids.iter().map(|name| name.trim()) {
        match archive.find(name)? {
            Some(session) => named.push(session),
            None => output::note(&format!("Session {name} is already forgotten.")),
        }
    }
    if let Some(until) = &args.until {
        named = archive.ended_by(until, project.take())?;
    }
    let mut plan = archive.plan(&named, project)?;
    let asks = !args.yes && !args.dry_run && !plan.is_empty();
    if !args.json {
        output::print(describe(&archive, &plan))?;
    } else if asks {
        describe(&archive, &plan).iter().for_each(|line| output::note(line));
    }
    while asks && !plan.copies.is_empty() && ask("Forget the sessions that hold copies too?")? {
        named.extend(&plan.copies);
        plan = archive.plan(&named, project)?;
        describe(&archive, &plan).iter().for_each(|line| output::note(line));
    }
    let forgets = !args.dry_run && !plan.is_empty() && (args.yes || ask("Forget for good? This cannot be undone.")?);
    if forgets {
        archive.carry_out(&plan, &output::feedback())?;
    }
    if args.json {
        let mut report = json!(plan);
        report["forgotten"] = json!(forgets);
        return output::print_json(&report);
    }
    output::print(if forgets { what_remains(&archive, &plan)? } else { vec!["Nothing was forgotten.".to_owned()] })
}

fn describe(archive: &Forgetting, plan: &ForgetPlan) -> Vec<String> {
    if plan.is_empty() {
        return vec!["The archive holds nothing of that.".to_owned()];
    }
    let (subagents, sessions): (Vec<_>, Vec<_>) =
        plan.sessions.iter().copied().partition(|session| archive.goes_with_its_parent(plan, session));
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

fn what_remains(archive: &Forgetting, plan: &ForgetPlan) -> Result<Vec<String>> {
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
    if let Some(target) = archive.target()? {
        let until = "until you and the machine that pushed it have run `pull` and `push`";
        lines.push(paint(PLAIN, format!("If it was pushed, {target} holds it {until}.")));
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
