//! Tells from a command line whether it runs tests, whatever it is wrapped in.

use super::shell;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// Any summary in its output is an old one, as with `cat`, `grep` or `git log`.
    Other,
    /// A task or a script, which may run tests among other things.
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
        return of_program(&words);
    }
    // Each wrapper has options of its own, so any later word may be the program.
    let mut purpose = Purpose::Other;
    for (n, word) in words.iter().enumerate().take(MOST_WORDS) {
        if NOT_RUNNING.contains(word) {
            break;
        }
        if word.contains(' ') && depth < DEEPEST && runs_scripts(&words[..n]) {
            purpose = purpose.max(of_script(word, depth + 1));
        } else if !is_script_file(word) || words[..n].last().is_none_or(|before| WRAPPERS.contains(&program(before))) {
            purpose = purpose.max(of_program(&words[n..]));
        }
    }
    purpose
}

fn of_program(words: &[&str]) -> Purpose {
    let name = program(words[0]);
    let arguments = || words[1..].iter().copied().take_while(|word| !NOT_RUNNING.contains(word) || *word == "test");
    if RUNNERS.contains(&name) {
        Purpose::Tests
    } else if TOOLCHAINS.contains(&name) {
        let mut own = arguments().take_while(|word| !matches!(*word, "run" | "build" | "--"));
        let runs = own.any(|word| TEST_SUBCOMMANDS.contains(&word)) && !words.contains(&"list");
        if runs && !(name == "go" && words.contains(&"-c")) { Purpose::Tests } else { Purpose::Other }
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

/// Whether a word that is no known program names a file that can be run. It may as well be given to a linter.
fn is_script_file(word: &str) -> bool {
    let is_known = [RUNNERS, TOOLCHAINS, TASK_RUNNERS].iter().any(|programs| programs.contains(&program(word)));
    !is_known && (word.starts_with("./") || [".sh", ".ps1", ".py", ".rb"].iter().any(|ending| word.ends_with(ending)))
}

/// `test`, `test:unit`, `run-tests.sh` and `integrationTest`, but not `latest` or `lint:tests`.
fn names_tests(task: &str) -> bool {
    let words = task.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.flat_map(|word| [word].into_iter().chain(crate::search::words::parts(word))).collect();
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
