//! Command lines for a person to paste: for PowerShell on Windows, and for a POSIX shell elsewhere.

use adapters::client::Shell;

const SHELL: Shell = Shell::PowerShell.on_windows();

pub fn line(words: impl IntoIterator<Item = String>) -> String {
    let words: Vec<String> = words.into_iter().collect();
    SHELL.join(&words.iter().map(String::as_str).collect::<Vec<_>>())
}

pub fn change_folder(folder: &str) -> String {
    // Without `-LiteralPath`, PowerShell takes brackets for wildcards.
    format!("cd {}{}", if cfg!(windows) { "-LiteralPath " } else { "" }, SHELL.quote(folder))
}
