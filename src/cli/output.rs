//! Writes results to stdout and messages to stderr. Colour is dropped off a terminal and under `NO_COLOR`.

use std::fmt::Display;
use std::io::{IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::pager;
use crate::app::Feedback;
use crate::base::error::Result;
use crate::base::text;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ID: Style = AnsiColor::Yellow.on_default();
pub const NAME: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Styles text, and makes it safe for a terminal. All text from a log goes through here.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", text::printable(&text.to_string()))
}

/// Prints lines that `paint` has made.
pub fn print(lines: impl IntoIterator<Item = String>) -> Result<()> {
    let text: String = lines.into_iter().map(|line| line + "\n").collect();
    print_text(&if has_colour() { text } else { anstream::adapter::strip_str(&text).to_string() })
}

/// Prints text that is safe for a terminal, as it is.
pub fn print_text(text: &str) -> Result<()> {
    Ok(pager::write(text.as_bytes())?)
}

pub fn has_colour() -> bool {
    AutoStream::choice(&std::io::stdout()) != ColorChoice::Never
}

/// Whether a person is there to read and to answer.
pub fn is_interactive() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    let json = if std::io::stdout().is_terminal() {
        serde_json::to_string_pretty(value)
    } else {
        serde_json::to_string(value)
    }?;
    // JSON allows these control characters unescaped, but terminals act on them.
    let mut safe = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if matches!(c, '\u{7f}'..='\u{9f}') { safe.push_str(&format!("\\u{:04x}", u32::from(c))) } else { safe.push(c) }
    }
    safe.push('\n');
    print_text(&safe)
}

/// The terminal's width, or `None` where output goes to a file or a pipe, and is not cut.
pub fn width() -> Option<usize> {
    terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| usize::from(width.0))
}

fn tell(message: String) {
    // A message written past a running pager would garble its screen. If stderr is closed too, it is dropped.
    if !(pager::is_running() && std::io::stderr().is_terminal() && print([message.clone()]).is_ok()) {
        let _ = writeln!(anstream::stderr(), "{message}");
    }
}

pub fn note(message: &str) {
    tell(paint(PLAIN, message));
}

pub fn warning(message: &str) {
    tell(format!("{} {}", paint(ID.bold(), "warning:"), paint(PLAIN, message)));
}

pub fn error(message: &str) {
    tell(format!("{} {}", paint(BAD, "error:"), paint(PLAIN, message)));
}

/// A bar of bytes, which shows only on a terminal.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("Reading logs {wide_bar} {decimal_bytes} of {decimal_total_bytes}");
    ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Shows a sync's progress, and its messages as notes.
pub fn feedback() -> Feedback<'static> {
    Feedback { progress: progress_bar(), tell: &note }
}
