use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::output::{self, BOLD, paint};
use crate::archive::database;
use crate::settings::Settings;
use crate::watch::{self, News};
use crate::web::{Server, Site};

/// The program that opens a file as a double click would.
const OPENER: &str = if cfg!(target_os = "macos") {
    "open"
} else if cfg!(windows) {
    "explorer"
} else {
    "xdg-open"
};

/// Browse and search the archive in a browser
///
/// It listens on this machine only, and keeps syncing while it runs. The address that it prints holds a token, which
/// keeps other accounts out; scripts send it to the REST API as `Authorization: Bearer TOKEN`.
#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 7347)]
    port: u16,
    /// Open the address in the default browser
    #[arg(long)]
    open: bool,
    /// Serve the archive as it is, without following the logs
    #[arg(long)]
    no_sync: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let settings = Settings::from_environment()?;
    let server = Server::bind(&settings, args.port)?;
    let address = server.address()?;
    if !args.no_sync {
        server.site.changes.sync_started();
        let (settings, site) = (settings.clone(), server.site.clone());
        std::thread::spawn(move || keep_syncing(&settings, &site));
    }
    output::print([paint(BOLD, &address)])?;
    output::note("Open this address in a browser. Ctrl-C stops the server.");
    if args.open {
        // The opener may not return until the browser is closed.
        std::thread::spawn(move || {
            if let Err(error) = open_browser(&settings, &address) {
                output::warning(&format!("cannot open a browser, so open the address yourself: {error:#}"));
            }
        });
    }
    server.run()
}

/// A sync loses nothing by being cut off, so it simply ends with the process.
fn keep_syncing(settings: &Settings, site: &Site) {
    let failed = |error: &anyhow::Error| {
        output::warning(&format!("cannot catch up with the logs: {error:#}"));
        site.changes.sync_ended(Some(format!("{error:#}")));
    };
    let watched = watch::run(settings, Arc::default(), |news| match news {
        News::Synced(report) => {
            super::sync::warn(report);
            site.changes.sync_ended(None);
        }
        News::Polling(why) => output::note(why),
        News::Failed(error) => failed(error),
    });
    watched.unwrap_or_else(|error| failed(&error));
}

/// Other accounts can read a command's arguments, so the browser gets the token from a private page that leads on.
fn open_browser(settings: &Settings, address: &str) -> Result<()> {
    let path = settings.data.join("open.html");
    let mut page = database::private_file(&path).with_context(|| database::unwritable(&settings.data))?;
    page.set_len(0)?;
    write!(page, r#"<!doctype html><meta http-equiv="refresh" content="0; url={address}">"#)?;
    drop(page);
    let opened = Command::new(OPENER).arg(&path).stdin(Stdio::null()).stdout(Stdio::null()).status();
    // Explorer reports a failure even when it succeeds.
    ensure!(opened.with_context(|| format!("cannot run {OPENER}"))?.success() || cfg!(windows), "{OPENER} failed");
    Ok(())
}
