use std::process::{Command, Stdio};
use std::sync::Arc;

use super::output::{self, BOLD, paint};
use crate::app::{App, WatchEvent};
use crate::base::error::{Context, Result, ensure};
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

pub fn run(app: &App, args: &Args) -> Result<()> {
    let server = Server::bind(app, args.port)?;
    let address = server.address()?;
    if !args.no_sync {
        server.site.changes.sync_started();
        let (app, site) = (app.clone(), server.site.clone());
        std::thread::spawn(move || keep_syncing(&app, &site));
    }
    output::print([paint(BOLD, &address)])?;
    output::note("Open this address in a browser. Ctrl-C stops the server.");
    if args.open {
        let app = app.clone();
        // The opener may not return until the browser is closed.
        std::thread::spawn(move || {
            if let Err(error) = open_browser(&app, &address) {
                output::warning(&format!("cannot open a browser, so open the address yourself: {error}"));
            }
        });
    }
    server.run()
}

/// A sync loses nothing by being cut off, so it simply ends with the process.
fn keep_syncing(app: &App, site: &Site) {
    let failed = |error: &crate::base::error::Error| {
        output::warning(&format!("cannot catch up with the logs: {error}"));
        site.changes.sync_ended(Some(format!("{error}")));
    };
    let watched = app.watch(Arc::default(), output::warning, |event| match event {
        WatchEvent::Synced(report) => {
            super::sync::warn(report);
            site.changes.sync_ended(None);
        }
        WatchEvent::Polling(why) => output::note(why),
        WatchEvent::Failed(error) => failed(error),
    });
    watched.unwrap_or_else(|error| failed(&error));
}

/// Other accounts can read a command's arguments, so the browser gets the token from a private redirect page.
fn open_browser(app: &App, address: &str) -> Result<()> {
    let page = format!(r#"<!doctype html><meta http-equiv="refresh" content="0; url={address}">"#);
    let path = app.write_private_file("open.html", &page)?;
    let opened = Command::new(OPENER).arg(&path).stdin(Stdio::null()).stdout(Stdio::null()).status();
    // Explorer reports a failure even when it succeeds.
    ensure!(opened.with_context(|| format!("cannot run {OPENER}"))?.success() || cfg!(windows), "{OPENER} failed");
    Ok(())
}
