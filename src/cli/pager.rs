//! Sends long output through the person's pager, by git's conventions.

use std::io::{ErrorKind, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::base::interrupt;

/// A `PAGER` with any of these is a command line for the shell.
const SHELL_SYNTAX: &str = "|&;<>()$`\"'*?[~";

enum Pager {
    /// By `--no-pager`, or because the output is no terminal.
    Forbidden,
    Off,
    /// The pager starts only with the first result, so that progress and early messages show as usual.
    Wanted,
    Running(Child),
}

fn pager() -> MutexGuard<'static, Pager> {
    static PAGER: Mutex<Pager> = Mutex::new(Pager::Off);
    PAGER.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn forbid() {
    *pager() = Pager::Forbidden;
}

/// Says whether the results that follow are to be paged.
pub fn want(is_wanted: bool) {
    let mut pager = pager();
    if matches!(*pager, Pager::Off | Pager::Wanted) {
        *pager = if is_wanted { Pager::Wanted } else { Pager::Off };
    }
}

pub fn is_running() -> bool {
    matches!(*pager(), Pager::Running(_))
}

/// Writes to the pager, or to stdout where there is none.
pub fn write(bytes: &[u8]) -> std::io::Result<()> {
    let mut pager = pager();
    if matches!(*pager, Pager::Wanted) {
        *pager = start().map_or(Pager::Off, Pager::Running);
    }
    match &mut *pager {
        Pager::Running(Child { stdin: Some(input), .. }) => input.write_all(bytes),
        _ => {
            // Colour is already stripped where it is unwanted. This stream also turns it on in Windows' console.
            let mut out = anstream::AutoStream::always(std::io::stdout().lock());
            out.write_all(bytes).and_then(|()| out.flush())
        }
    }
}

/// Waits until the person has left the pager.
pub fn finish() {
    let pager = std::mem::replace(&mut *pager(), Pager::Off);
    if let Pager::Running(mut child) = pager {
        drop(child.wait());
    }
}

fn start() -> Option<Child> {
    let chosen = std::env::var("PAGER").ok();
    let line = chosen.as_deref().unwrap_or("less").trim();
    let words: Vec<_> = match line.contains(|c| SHELL_SYNTAX.contains(c)) && cfg!(unix) {
        true => vec!["sh", "-c", line],
        false => line.split_whitespace().collect(),
    };
    let (program, args) = words.split_first().filter(|_| line != "cat")?;
    let mut command = Command::new(program);
    // With these options `less` shows colour, ends at once if all fits one screen, and leaves the text there.
    command.args(args).env("LESS", std::env::var_os("LESS").unwrap_or_else(|| "FRX".into())).stdin(Stdio::piped());
    match command.spawn() {
        Ok(child) => {
            // Ctrl-C is left to the pager. Exiting here would leave the pager and the shell fighting over the terminal.
            interrupt::on_interrupt(|| {});
            Some(child)
        }
        Err(error) if error.kind() == ErrorKind::NotFound && chosen.is_none() => None,
        Err(error) => {
            eprintln!("warning: cannot run PAGER ({line}): {error}");
            None
        }
    }
}
