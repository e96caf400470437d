//! Writes results to stdout and messages to stderr. Colour is dropped off a terminal and under `NO_COLOR`.

use std::fmt::Display;
use std::io::{BufWriter, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::text;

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
    let mut out = BufWriter::new(anstream::stdout().lock());
    lines.into_iter().try_for_each(|line| writeln!(out, "{line}"))?;
    Ok(out.flush()?)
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
    Ok(std::io::stdout().write_all(safe.as_bytes())?)
}

/// The terminal's width, or `None` where output goes to a file or a pipe, and is not cut.
pub fn width() -> Option<usize> {
    terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| usize::from(width.0))
}

fn tell(message: String) {
    // With stderr closed there is nobody to tell.
    let _ = writeln!(anstream::stderr(), "{message}");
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
