//! Finds the calls that wrote to a file, in any clone or worktree of its project, and reads what they wrote.

use std::collections::HashSet;
use std::path::Path;

use schema::Time;

use super::matching::Hunk;
use crate::base::normalize::{folder_key, is_absolute};
use crate::extract::shell_commands;
use crate::recall::diff;
use crate::store::actions::ActionRow;
use crate::store::archive::row_id::MessageRowId;
use crate::store::catalog::{Catalog, Session};

/// Programs that can write text from their command line or a here-document, each with the start of the option or
/// redirection that makes it write. Where that is empty, every run of the program counts.
const WRITERS: &[(&str, &str)] = &[
    ("cat", ">"),
    ("echo", ">"),
    ("printf", ">"),
    ("tee", ""),
    ("sed", "-i"),
    ("perl", "-"),
    ("python", ""),
    ("python3", ""),
    ("node", ""),
    ("ruby", ""),
];

pub struct Edit<'a> {
    pub session: &'a Session,
    pub message: MessageRowId,
    pub at: Time,
    /// The path as the call gave it, or `None` for a shell command.
    path: Option<&'a str>,
}

/// Where a file is, and has been.
pub struct Place<'a> {
    /// The top of the working tree.
    pub top: &'a Path,
    /// The keys of the projects that are this repository.
    pub projects: &'a HashSet<&'a str>,
    /// The file's present and former paths, relative to `top`.
    pub paths: Vec<String>,
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl Place<'_> {
    /// The edits of the file among `actions`.
    pub fn edits<'a>(&self, catalog: &'a Catalog, actions: &'a [ActionRow]) -> Vec<Edit<'a>> {
        let edit = |action: &'a ActionRow| {
            self.paths.iter().find(|path| action.text.contains(file_name(path)))?;
            let session = catalog.by_number(action.message.session())?;
            let is_edit = match action.is_command {
                true => self.is_in_project(catalog, session) && writes(&action.text),
                false => self.is_named_by(catalog, session, &action.text),
            };
            let path = (!action.is_command).then_some(&*action.text);
            is_edit.then_some(Edit { session, message: action.message, at: action.at, path })
        };
        actions.iter().filter_map(edit).collect()
    }

    /// The paths from which a session's `mv` moved the file. Git knows nothing of those if they were never committed.
    pub fn moved_from(&self, catalog: &Catalog, actions: &[ActionRow]) -> Vec<String> {
        let is_move_in_project = |action: &&ActionRow| {
            let session = catalog.by_number(action.message.session());
            action.is_command
                && action.text.contains("mv ")
                && session.is_some_and(|session| self.is_in_project(catalog, session))
        };
        let source = |words: Vec<String>| match &words[..] {
            [.., program, from, to] if program == "mv" => {
                let is_target = self.paths.iter().any(|path| path == to.trim_start_matches("./"));
                is_target.then(|| from.trim_start_matches("./").to_owned())
            }
            _ => None,
        };
        actions
            .iter()
            .filter(is_move_in_project)
            .flat_map(|action| shell_commands(&action.text))
            .filter_map(source)
            .collect()
    }

    fn is_in_project(&self, catalog: &Catalog, session: &Session) -> bool {
        catalog.lineage(session).filter_map(|one| one.project_key.as_deref()).any(|key| self.projects.contains(key))
    }

    /// The folder of a gone worktree or of another machine's clone is unknown, so only the end of the path is compared.
    fn is_named_by(&self, catalog: &Catalog, session: &Session, given: &str) -> bool {
        let given = folder_key(given.trim_start_matches("./"));
        let full = if is_absolute(&given) {
            given
        } else {
            folder_key(&format!("{}/{given}", session.cwd.as_deref().unwrap_or_default()))
        };
        self.paths.iter().any(|path| {
            let ending = full.len().checked_sub(path.len() + 1).and_then(|start| full.split_at_checked(start));
            let Some((folder, _)) = ending.filter(|(_, end)| end.eq_ignore_ascii_case(&format!("/{path}"))) else {
                return false;
            };
            // `docs/README.md` ends like `README.md`, but is another file.
            let is_other_file = folder.match_indices('/').any(|(slash, _)| self.top.join(&full[slash + 1..]).is_file());
            folder == folder_key(&self.top.to_string_lossy()) || self.is_in_project(catalog, session) && !is_other_file
        })
    }
}

fn writes(script: &str) -> bool {
    shell_commands(script).iter().any(|words| {
        let has = |start: &str| words[1..].iter().any(|word| word.starts_with(start)) || start.is_empty();
        WRITERS.iter().any(|(program, start)| file_name(&words[0]) == *program && has(start))
    })
}

impl Edit<'_> {
    /// What the call, whose message is `text`, wrote to the file.
    pub fn hunks<'t>(&self, text: &'t str) -> Vec<Hunk<'t>> {
        match self.path {
            Some(path) => diff::of_file(text, path).iter().map(|lines| Hunk::of_diff(lines)).collect(),
            None => vec![Hunk::of_text(text)],
        }
    }
}
