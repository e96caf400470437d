//! The overview that `--help` prints: the commands by task, and examples.

use clap::Command;

use super::output::{BOLD, paint};

const TASKS: [(&str, &[&str]); 7] = [
    ("Find", &["search", "list", "show", "blame", "events", "sql", "serve", "embed"]),
    ("Continue", &["resume", "context", "handoff"]),
    ("Look back", &["projects", "report", "usage"]),
    ("Record", &["record", "resolve", "curate", "checkpoint"]),
    ("Keep", &["sync", "watch", "restore", "push", "pull", "forget", "reindex"]),
    ("Set up", &["install", "uninstall", "init", "doctor", "status", "completions"]),
    ("For clients", &["mcp", "hook"]),
];

const EXAMPLES: [(&str, &str); 5] = [
    ("install", "Give every new agent session its project's context"),
    ("search", "Search as you type"),
    ("search token expired --since monday", "Find a session by its words"),
    ("show last --conversation", "Read the newest session"),
    ("resume --with codex", "Continue this project's work in another tool"),
];

/// Clap lists commands under one heading only, so the list is part of the template.
pub fn grouped(command: Command) -> Command {
    let heading = |text: &str| paint(BOLD.underline(), format!("{text}:"));
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (task, names) in TASKS {
        template += &format!("\n{}\n", heading(task));
        for listed in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = listed.get_about().map(ToString::to_string).unwrap_or_default();
            template += &format!("  {} {about}\n", paint(BOLD, format!("{:12}", listed.get_name())));
        }
    }
    template += &format!("\n{}\n{{options}}\n\n{}\n", heading("Options"), heading("Examples"));
    for (words, does) in EXAMPLES {
        template += &format!("  session-memory {words:37}{does}\n");
    }
    command.help_template(template + "\n`session-memory help COMMAND` explains a command.")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn every_command_is_under_a_task_and_every_example_parses() {
        for command in Cli::command().get_subcommands() {
            assert!(TASKS.iter().any(|(_, names)| names.contains(&command.get_name())), "{}", command.get_name());
        }
        for (words, _) in EXAMPLES {
            Cli::command().try_get_matches_from(["session-memory"].into_iter().chain(words.split(' '))).unwrap();
        }
    }
}
