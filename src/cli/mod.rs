//! The command line. Each subcommand's file holds its arguments, their help and its code.

mod checkpoint;
mod completions;
mod context;
mod doctor;
mod events;
mod forget;
mod handoff;
mod hook;
mod init;
mod install;
mod list;
mod mcp;
mod output;
mod pull;
mod push;
mod record;
mod reindex;
mod resolve;
mod restore;
mod resume;
mod search;
mod serve;
mod show;
mod sql;
mod start;
mod status;
mod sync;
mod table;
mod uninstall;
mod watch;

use std::io::ErrorKind;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::archive::catalog::Catalog;
use crate::archive::{Archive, database};
use crate::settings::Settings;

/// One searchable archive of your coding agents' sessions, served back to them as context.
///
/// With no command, it imports what is new and shows your recent sessions.
#[derive(Parser)]
#[command(name = "session-memory", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Sync(sync::Args),
    Watch(watch::Args),

    List(list::Args),
    Show(show::Args),
    Search(search::Args),
    Events(events::Args),
    Sql(sql::Args),
    Serve(serve::Args),

    Context(context::Args),
    Resume(resume::Args),
    Handoff(handoff::Args),

    Record(record::Args),
    Resolve(resolve::Args),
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
    Push(push::Args),
    Pull(pull::Args),
}

/// Runs the program with this process's arguments.
pub fn run() -> ExitCode {
    let mut args: Vec<_> = std::env::args_os().collect();
    search::shield_exclusions(&mut args);
    let Err(error) = dispatch(Cli::parse_from(args).command) else { return ExitCode::SUCCESS };
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let remedy = database::remedy(&error).map(|remedy| format!(". {remedy}")).unwrap_or_default();
    output::error(&format!("{error:#}{remedy}"));
    ExitCode::FAILURE
}

fn dispatch(command: Option<Command>) -> Result<()> {
    let Some(command) = command else { return start::run() };
    match command {
        Command::Sync(args) => sync::run(&args),
        Command::Watch(args) => watch::run(&args),
        Command::List(args) => list::run(&args),
        Command::Show(args) => show::run(&args),
        Command::Search(args) => search::run(&args),
        Command::Events(args) => events::run(&args),
        Command::Sql(args) => sql::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Context(args) => context::run(&args),
        Command::Resume(args) => resume::run(&args),
        Command::Handoff(args) => handoff::run(&args),
        Command::Record(args) => record::run(&args),
        Command::Resolve(args) => resolve::run(&args),
        Command::Checkpoint(args) => checkpoint::run(&args),
        Command::Install(args) => install::run(&args),
        Command::Uninstall(args) => uninstall::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Status(args) => status::run(&args),
        Command::Completions(args) => completions::run(&args),
        Command::Mcp(args) => mcp::run(&args),
        Command::Hook(args) => hook::run(&args),
        Command::Restore(args) => restore::run(&args),
        Command::Reindex(args) => reindex::run(&args),
        Command::Forget(args) => forget::run(&args),
        Command::Push(args) => push::run(&args),
        Command::Pull(args) => pull::run(&args),
    }
}

fn open() -> Result<Archive> {
    Archive::open(&Settings::from_environment()?)
}

/// The options of every command that reads the archive.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct Reading {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Answer from the archive as it is, without first catching up with the logs
    #[arg(long)]
    no_sync: bool,
}

impl Reading {
    /// How long a reader waits for another process's sync before it answers from what there is.
    const PATIENCE: Duration = Duration::from_secs(2);

    /// Opens the archive, caught up, and holds it still so that all of an answer is from one moment.
    fn open(&self) -> Result<(Archive, Catalog)> {
        let archive = open()?;
        if !self.no_sync {
            let options = crate::sync::Options { progress: output::progress_bar(), ..Default::default() };
            let caught_up = crate::sync::catch_up(&archive, Self::PATIENCE, &options);
            options.progress.finish_and_clear();
            match caught_up {
                Ok(report) if report.behind => {
                    output::note("Another sync is running, so the newest messages may be missing.")
                }
                Ok(report) => sync::warn(&report),
                Err(error) => output::warning(&format!(
                    "cannot catch up with the logs, so the newest messages may be missing: {error:#}"
                )),
            }
        }
        let catalog = archive.snapshot()?;
        Ok((archive, catalog))
    }
}
