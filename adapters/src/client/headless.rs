//! Asking a tool's model one question, with no terminal, no tools and no hooks.

/// The arguments and environment with which a tool's program reads a prompt from standard input and prints the reply.
#[derive(Default)]
pub struct Headless {
    pub args: Vec<String>,
    pub variables: Vec<(&'static str, &'static str)>,
    /// Files to create in its working directory first, by name.
    pub files: Vec<(&'static str, &'static str)>,
}

impl Headless {
    /// `line` is split at spaces.
    pub(crate) fn of(line: &str) -> Self {
        Self { args: line.split_whitespace().map(str::to_owned).collect(), ..Self::default() }
    }
}
