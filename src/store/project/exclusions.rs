//! Whether `exclude` in `config.toml` covers a folder or a session.

use std::path::Path;

use adapters::FolderMatch;

use super::{Project, Projects};
use crate::base::markers::SCRATCH_FOLDER;
use crate::base::normalize::{ancestors, folder_key};
use crate::store::settings::Settings;

#[derive(Default, Hash)]
pub struct Exclusions {
    /// The excluded folders, each both as `config.toml` spells it and with symlinks resolved.
    folders: Vec<String>,
    /// The `folder_key` of each.
    folder_keys: Vec<String>,
    /// The keys of the projects whose root is excluded. That excludes their worktrees and clones too.
    projects: Vec<String>,
}

/// Every folder that a session's log names as its own.
pub struct SessionFolders<'a> {
    /// The folder in which the session started, and that folder's project.
    pub start: Option<(&'a str, &'a Project)>,
    pub later: &'a [String],
    /// The tool's slug or hash of the folder.
    pub encoded: Option<&'a str>,
}

impl Exclusions {
    pub fn new(settings: &Settings, projects: &Projects) -> Self {
        let mut exclusions = Self::default();
        for folder in settings.config.exclude.iter().map(|folder| settings.expand(folder)) {
            let spellings = [folder.canonicalize().unwrap_or_else(|_| folder.clone()), folder.components().collect()];
            let spellings = spellings.map(|folder| folder.to_string_lossy().into_owned());
            let keys = spellings.each_ref().map(|folder| folder_key(folder));
            let project = projects.at(&folder);
            exclusions.projects.extend(keys.contains(&folder_key(&project.root)).then_some(project.key));
            exclusions.folders.extend(spellings);
            exclusions.folder_keys.extend(keys);
        }
        exclusions
    }
}

impl Projects {
    /// Whether a folder, or the project that it belongs to, is excluded.
    pub fn excludes(&self, folder: &str, project: &Project) -> bool {
        let Exclusions { folder_keys, projects, .. } = &self.exclusions;
        let is_within = |excluded: &String| {
            [folder, &project.root].iter().any(|path| ancestors(&folder_key(path)).any(|above| above == excluded))
        };
        projects.contains(&project.key) || folder_keys.iter().any(is_within)
    }

    pub fn excludes_session(&self, tool: &str, folders: &SessionFolders) -> bool {
        if folders.start.is_some_and(|(folder, _)| folder.contains(SCRATCH_FOLDER)) {
            return true;
        }
        if self.exclusions.folders.is_empty() {
            return false;
        }
        // A slug can be ambiguous. If the log names no starting folder and the slug may be below an excluded one, the
        // session is excluded.
        let is_encoded = |excluded: &String| match folders
            .encoded
            .zip(adapters::by_id(tool))
            .map(|(encoded, adapter)| adapter.encodes_folder(encoded, excluded))
        {
            Some(FolderMatch::Same) => true,
            Some(FolderMatch::PerhapsBelow) => folders.start.is_none(),
            Some(FolderMatch::No) | None => false,
        };
        folders.start.is_some_and(|(folder, project)| self.excludes(folder, project))
            || folders.later.iter().any(|folder| self.excludes(folder, &self.at(Path::new(folder))))
            || self.exclusions.folders.iter().any(is_encoded)
    }
}
