//! Tells from a command line whether it runs tests, whatever it is wrapped in.

use super::shell;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// Any summary in its output is an old one, as with `cat`, `grep` or `git log`.
    Other,
    /// A task, a script or an unknown program, which may run tests among other things.
    Task,
    Tests,
}

/// Programs, and Python modules, that do nothing but run tests.
const RUNNERS: &[&str] = &[
    "pytest",
    "py.test",
    "unittest",
    "nose2",
    "jest",
    "vitest",
    "mocha",
    "ava",
    "rspec",
    "phpunit",
    "paratest",
    "pest",
    "ctest",
    "gotestsum",
    "cargo-nextest",
    "bats",
    "prove",
    "Invoke-Pester",
];

/// Programs with a subcommand or a flag that runs tests.
const TOOLCHAINS: &[&str] = &[
    "cargo",
    "cross",
    "go",
    "dotnet",
    "mix",
    "swift",
    "xcodebuild",
    "playwright",
    "rails",
    "artisan",
    "manage.py",
    "django",
    "django-admin",
    "ng",
    "react-scripts",
    "flutter",
    "dart",
    "zig",
    "bazel",
    "node",
    "tsx",
];
const TEST_SUBCOMMANDS: &[&str] = &["test", "nextest", "llvm-cov", "--test"];

/// Programs that run the tasks that they are given by name.
const TASK_RUNNERS: &[&str] = &[
    "npm", "pnpm", "yarn", "bun", "deno", "make", "gmake", "just", "task", "mise", "rake", "composer", "turbo", "nx",
    "lerna", "mvn", "mvnw", "gradle", "gradlew", "sbt", "tox", "nox", "poe", "hatch", "pdm", "pixi", "act",
];

/// Programs, and words of the shell, that run the command that follows their own arguments.
const WRAPPERS: &[&str] = &[
    "env",
    "time",
    "timeout",
    "gtimeout",
    "nice",
    "nohup",
    "sudo",
    "exec",
    "stdbuf",
    "xargs",
    "xvfb-run",
    "uv",
    "uvx",
    "poetry",
    "pipenv",
    "pipx",
    "conda",
    "mamba",
    "micromamba",
    "npx",
    "pnpx",
    "bunx",
    "bundle",
    "python",
    "py",
    "php",
    "ruby",
    "coverage",
    "c8",
    "nyc",
    "cross-env",
    "dotenv",
    "direnv",
    "rustup",
    "nix",
    "docker",
    "docker-compose",
    "podman",
    "kubectl",
    "ssh",
    "rtk",
    "bash",
    "sh",
    "zsh",
    "pwsh",
    "powershell",
    "cmd",
    "if",
    "then",
    "else",
    "do",
    "while",
    "until",
    "!",
    "{",
];

/// After one of these words, a runner's name is that of a package, a container or something to look for.
const NOT_RUNNING: &[&str] = &[
    "install",
    "add",
    "i",
    "remove",
    "uninstall",
    "update",
    "pip",
    "info",
    "view",
    "why",
    "show",
    "logs",
    "log",
    "capture",
    "search",
    "ls",
    "list",
    "cat",
    "head",
    "tail",
    "grep",
    "rg",
    "sed",
    "echo",
    "which",
    "git",
    "gh",
    "test",
    "[",
    "[[",
];

/// Programs that only show or move what is there already, and so never run tests.
#[rustfmt::skip]
const READERS: &[&str] = &[
    "awk", "bat", "cd", "chmod", "cp", "curl", "cut", "date", "diff", "done", "egrep", "export", "fi", "find", "for",
    "Get-Content", "glab", "jq", "journalctl", "kill", "less", "man", "mkdir", "more", "mv", "nl", "pgrep", "pkill",
    "printf", "ps", "pwd", "rm", "Select-String", "set", "sleep", "sort", "source", "sqlite3", "tee", "tmux", "touch",
    "tr", "true", "type", "uniq", "wc", "wget",
];

/// With one of these, tests are listed, built or skipped.
const NO_RUN_FLAGS: &[&str] = &[
    "--help",
    "--version",
    "--collect-only",
    "--co",
    "--no-run",
    "--list",
    "-list",
    "--listTests",
    "--list-tests",
    "--dry-run",
    "-DskipTests",
    "-Dmaven.test.skip=true",
];

/// Limits on how far a wrapped command is looked for, so that a huge script costs little.
const MOST_WORDS: usize = 32;
const DEEPEST: usize = 3;

pub fn purpose(script: &str) -> Purpose {
    of_script(script, 0)
}

fn of_script(script: &str, depth: usize) -> Purpose {
    let commands = shell::commands(script);
    commands.iter().map(|words| of_command(words, depth)).max().unwrap_or(Purpose::Other)
}

fn of_command(words: &[String], depth: usize) -> Purpose {
    let words: Vec<_> = words.iter().map(String::as_str).skip_while(|word| is_assignment(word)).collect();
    let Some(first) = words.first().filter(|_| !words.iter().any(|word| NO_RUN_FLAGS.contains(word))) else {
        return Purpose::Other;
    };
    if !WRAPPERS.contains(&program(first)) && !TASK_RUNNERS.contains(&program(first)) {
        return of_program(&words).max(of_unknown(&words, depth));
    }
    // Each wrapper has options of its own, so any later word could be the program.
    let mut purpose = Purpose::Other;
    for (n, word) in words.iter().enumerate().take(MOST_WORDS) {
        if NOT_RUNNING.contains(word) || READERS.contains(word) {
            return purpose;
        }
        if word.contains(' ') && depth < DEEPEST && runs_scripts(&words[..n]) {
            purpose = purpose.max(of_script(word, depth + 1));
        } else if !is_script_file(word) || words[..n].last().is_none_or(|before| WRAPPERS.contains(&program(before))) {
            purpose = purpose.max(of_program(&words[n..]));
        }
    }
    // An inline program, as after `python -c`, is more likely to print a log than to run tests.
    if words.iter().any(|word| matches!(*word, "-c" | "-")) { purpose } else { purpose.max(Purpose::Task) }
}

/// An unknown program may be a wrapper, whose command follows `--`.
fn of_unknown(words: &[&str], depth: usize) -> Purpose {
    let (own, wrapped) = words.split_at(words.iter().position(|word| *word == "--").unwrap_or(words.len()));
    let is_known = [READERS, TOOLCHAINS].iter().any(|programs| programs.contains(&program(words[0])));
    if is_known || own.iter().any(|word| NOT_RUNNING.contains(word)) {
        Purpose::Other
    } else if wrapped.len() > 1 && depth < DEEPEST {
        of_command(&wrapped[1..].iter().map(|word| word.to_string()).collect::<Vec<_>>(), depth + 1)
    } else {
        Purpose::Task
    }
}

fn of_program(words: &[&str]) -> Purpose {
    let name = program(words[0]);
    let arguments = || words[1..].iter().copied().take_while(|word| !NOT_RUNNING.contains(word) || *word == "test");
    if RUNNERS.contains(&name) {
        Purpose::Tests
    } else if TOOLCHAINS.contains(&name) {
        let mut own = arguments().take_while(|word| !matches!(*word, "run" | "build" | "--"));
        let runs = own.any(|word| TEST_SUBCOMMANDS.contains(&word)) && !words.contains(&"list");
        let runs_script = matches!(name, "node" | "tsx") && !words.iter().any(|word| matches!(*word, "-e" | "-"));
        match runs && !(name == "go" && words.contains(&"-c")) {
            true => Purpose::Tests,
            false if runs_script || words.contains(&"xtask") => Purpose::Task,
            false => Purpose::Other,
        }
    } else if TASK_RUNNERS.contains(&name) {
        let is_task = |word: &&str| !word.contains(['/', '.', ' ', '=']) && !word.starts_with('-');
        let excluded = words.windows(2).any(|pair| pair == ["-x", "test"]);
        if arguments().filter(is_task).any(names_tests) && !excluded { Purpose::Tests } else { Purpose::Task }
    } else if is_script_file(words[0]) {
        if names_tests(name) { Purpose::Tests } else { Purpose::Task }
    } else {
        Purpose::Other
    }
}

/// Whether a word that is no known program names a file that can be run. Such a file could also be just a linter's
/// argument.
fn is_script_file(word: &str) -> bool {
    let is_known = [RUNNERS, TOOLCHAINS, TASK_RUNNERS].iter().any(|programs| programs.contains(&program(word)));
    !is_known && (word.starts_with("./") || [".sh", ".ps1", ".py", ".rb"].iter().any(|ending| word.ends_with(ending)))
}

/// `test`, `test:unit`, `run-tests.sh` and `integrationTest`, but not `latest` or `lint:tests`.
fn names_tests(task: &str) -> bool {
    let words = task.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.flat_map(|word| [word].into_iter().chain(crate::base::words::parts(word))).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted)));
    has(&["test", "tests", "spec", "e2e"]) && !has(&["lint", "build", "compile", "typecheck", "classes", "setup"])
}

/// Whether a quoted argument after these words is a shell script, and not Python or a message.
fn runs_scripts(words: &[&str]) -> bool {
    words.iter().any(|word| matches!(program(word), "bash" | "sh" | "zsh" | "pwsh" | "powershell" | "cmd" | "ssh"))
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

/// The name of a program, without its folder, its version and the ending that it has on Windows.
fn program(word: &str) -> &str {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|ending| file.strip_suffix(ending)).unwrap_or(file);
    let name = name.split('@').next().unwrap_or(name);
    if name.starts_with("python") { "python" } else { name }
}
