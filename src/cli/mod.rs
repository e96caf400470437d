//! The command line. Each subcommand's file holds its arguments, their help and its code.

mod blame;
mod checkpoint;
mod completions;
mod context;
mod curate;
mod doctor;
mod embed;
mod events;
mod fix;
mod forget;
mod handoff;
mod help;
mod hook;
mod init;
mod install;
mod keys;
mod list;
mod mcp;
mod output;
mod pager;
mod picker;
mod projects;
mod prose;
#[cfg(feature = "remote")]
mod pull;
#[cfg(feature = "remote")]
mod push;
mod record;
mod reindex;
mod report;
mod resolve;
mod restore;
mod resume;
mod review;
mod search;
mod serve;
mod show;
mod sql;
mod start;
mod status;
mod sync;
mod table;
mod uninstall;
mod usage;
mod watch;

use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::app::{App, CatchUp, Freshness, Snapshot};
use crate::base::error::{ErrorKind, Result};

/// One searchable archive of your coding agents' sessions, served back to them as context.
///
/// With no command, it imports what is new and shows your recent sessions.
#[derive(Parser)]
#[command(name = "session-memory", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value_t, ignore_case = true, display_order = 900)]
    color: ColorChoice,
    /// Do not send long output through $PAGER
    #[arg(long, global = true, display_order = 900)]
    no_pager: bool,
}

#[derive(Subcommand)]
enum Command {
    Sync(sync::Args),
    Watch(watch::Args),

    List(list::Args),
    Show(show::Args),
    Search(search::Args),
    Blame(blame::Args),
    Events(events::Args),
    Sql(sql::Args),
    Serve(serve::Args),
    Embed(embed::Args),

    Projects(projects::Args),
    Report(report::Args),
    Usage(usage::Args),

    Context(context::Args),
    Resume(resume::Args),
    Handoff(handoff::Args),

    Record(record::Args),
    Resolve(resolve::Args),
    Curate(curate::Args),
    Checkpoint(checkpoint::Args),

    Install(install::Args),
    Uninstall(uninstall::Args),
    Init(init::Args),
    Doctor(doctor::Args),
    Status(status::Args),
    Completions(completions::Args),
    Mcp(mcp::Args),
    Hook(hook::Args),

    Restore(restore::Args),
    Reindex(reindex::Args),
    Forget(forget::Args),
    #[cfg(feature = "remote")]
    Push(push::Args),
    #[cfg(feature = "remote")]
    Pull(pull::Args),
}

impl Command {
    /// Whether it prints a result that may be long, and asks nothing.
    fn is_paged(&self) -> bool {
        use Command::*;
        matches!(
            self,
            List(_)
                | Show(_)
                | Search(_)
                | Blame(_)
                | Projects(_)
                | Report(_)
                | Usage(_)
                | Events(_)
                | Sql(_)
                | Context(_)
                | Handoff(_)
        )
    }
}

/// Runs the program with this process's arguments.
pub fn run() -> ExitCode {
    let mut args: Vec<_> = std::env::args_os().collect();
    search::shield_exclusions(&mut args);
    let matches = help::grouped(Cli::command()).get_matches_from(args);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match cli.color {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    if cli.no_pager || !std::io::stdout().is_terminal() {
        pager::forbid();
    }
    pager::want(cli.command.as_ref().is_some_and(Command::is_paged));
    let outcome = dispatch(cli.command);
    pager::finish();
    match outcome {
        Err(error) if error.kind() != ErrorKind::ClosedOutput => {
            output::error(&error.to_string());
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Exits as clap does for a mistake that only shows once the command runs.
fn usage_error(command: &str, message: &str) -> ! {
    let mut cli = Cli::command();
    cli.build();
    let mut command = cli.find_subcommand(command).unwrap_or(&cli).clone();
    command.error(clap::error::ErrorKind::MissingRequiredArgument, message).exit()
}

fn dispatch(command: Option<Command>) -> Result<()> {
    let app = App::from_environment;
    let Some(command) = command else { return start::run(&app()?) };
    match command {
        Command::Sync(args) => sync::run(&app()?, &args),
        Command::Watch(args) => watch::run(&app()?, &args),
        Command::List(args) => list::run(&app()?, &args),
        Command::Show(args) => show::run(&app()?, &args),
        Command::Search(args) => search::run(&app()?, &args),
        Command::Blame(args) => blame::run(&app()?, &args),
        Command::Events(args) => events::run(&app()?, &args),
        Command::Sql(args) => sql::run(&app()?, &args),
        Command::Serve(args) => serve::run(&app()?, &args),
        Command::Embed(args) => embed::run(&app()?, &args),
        Command::Projects(args) => projects::run(&app()?, &args),
        Command::Report(args) => report::run(&app()?, &args),
        Command::Usage(args) => usage::run(&app()?, &args),
        Command::Context(args) => context::run(&app()?, &args),
        Command::Resume(args) => resume::run(&app()?, &args),
        Command::Handoff(args) => handoff::run(&app()?, &args),
        Command::Record(args) => record::run(&app()?, &args),
        Command::Resolve(args) => resolve::run(&app()?, &args),
        Command::Curate(args) => curate::run(&app()?, &args),
        Command::Checkpoint(args) => checkpoint::run(&app()?, &args),
        Command::Install(args) => install::run(&app()?, &args),
        Command::Uninstall(args) => uninstall::run(&app()?, &args),
        Command::Init(args) => init::run(&app()?, &args),
        Command::Doctor(args) => doctor::run(&app()?, &args),
        Command::Status(args) => status::run(&app()?, &args),
        Command::Completions(args) => completions::run(&args),
        Command::Mcp(args) => mcp::run(&app()?, &args),
        Command::Hook(args) => hook::run(&args),
        Command::Restore(args) => restore::run(&app()?, &args),
        Command::Reindex(args) => reindex::run(&app()?, &args),
        Command::Forget(args) => forget::run(&app()?, &args),
        #[cfg(feature = "remote")]
        Command::Push(args) => push::run(&app()?, &args),
        #[cfg(feature = "remote")]
        Command::Pull(args) => pull::run(&app()?, &args),
    }
}

/// The options of every command that reads the archive.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct ReadOptions {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Answer from the archive as it is, without first catching up with the logs
    #[arg(long)]
    no_sync: bool,
}

impl ReadOptions {
    fn open(&self, app: &App) -> Result<Snapshot> {
        open(app, if self.no_sync { Freshness::AsIs } else { Freshness::CaughtUp(output::progress_bar()) })
    }
}

/// A flag that Ctrl-C or a request to terminate sets, in place of ending the process.
fn stop_on_interrupt() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    let asked_to_stop = stop.clone();
    ctrlc::set_handler(move || asked_to_stop.store(true, Ordering::Relaxed))?;
    Ok(stop)
}

/// Opens the archive, and says if it is behind or has lost a file.
fn open(app: &App, freshness: Freshness) -> Result<Snapshot> {
    let snapshot = app.open(freshness)?;
    match &snapshot.catch_up {
        CatchUp::Skipped => {}
        CatchUp::Done(report) => sync::warn(report),
        CatchUp::Behind => output::note("Another sync is running, so the newest messages may be missing."),
        CatchUp::ReadOnly => output::note("The data folder is read-only here, so the newest messages may be missing."),
        CatchUp::Failed(error) => {
            output::warning(&format!("cannot catch up with the logs, so the newest messages may be missing: {error}"))
        }
    }
    snapshot.losses()?.iter().for_each(|loss| output::warning(&loss.to_string()));
    Ok(snapshot)
}
