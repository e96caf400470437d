//! A home directory, and the variables that move a tool's folders out of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The variables that move the folders of all programs.
const SYSTEM_VARIABLES: &[&str] = &["APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

#[derive(Clone, Debug)]
pub struct Home {
    pub dir: PathBuf,
    vars: BTreeMap<String, PathBuf>,
}

/// A folder that may hold a tool's logs.
#[derive(Clone, Debug, PartialEq)]
pub struct Root {
    pub path: PathBuf,
    /// Where the folder is by default, relative to the home directory and with forward slashes.
    pub usual: String,
}

impl Home {
    /// The variables that any adapter looks at. A scheduled sync is given the same values.
    pub fn variables() -> impl Iterator<Item = &'static str> {
        let own = crate::ALL.iter().flat_map(|adapter| adapter.variables());
        SYSTEM_VARIABLES.iter().chain(own).copied()
    }

    /// A home with everything in its usual place, such as a backup.
    pub fn at(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), vars: BTreeMap::new() }
    }

    /// A home whose tools follow this process's environment.
    pub fn with_environment(dir: impl Into<PathBuf>) -> Self {
        let set = Self::variables().filter_map(|name| Some((name, std::env::var_os(name)?)));
        set.fold(Self::at(dir), |home, (name, value)| home.with(name, value))
    }

    pub fn with(mut self, variable: &str, value: impl Into<PathBuf>) -> Self {
        let value = value.into();
        if !value.as_os_str().is_empty() {
            self.vars.insert(variable.to_owned(), value);
        }
        self
    }

    pub fn var(&self, variable: &str) -> Option<&Path> {
        debug_assert!(Self::variables().any(|name| name == variable), "no `Adapter::variables` names {variable}");
        self.vars.get(variable).map(PathBuf::as_path)
    }

    pub fn root(&self, usual: &str) -> Root {
        Root { path: usual.split('/').fold(self.dir.clone(), |path, part| path.join(part)), usual: usual.to_owned() }
    }

    /// The folder that `variable` names, else the `usual` one: where a tool started from this shell looks.
    pub fn folder(&self, variable: &str, usual: &str) -> PathBuf {
        self.var(variable).map_or_else(|| self.root(usual).path, Path::to_owned)
    }

    /// This system's folder for applications' settings.
    pub fn native_application(&self) -> PathBuf {
        if cfg!(windows) {
            self.folder("APPDATA", "AppData/Roaming")
        } else if cfg!(target_os = "macos") {
            self.root("Library/Application Support").path
        } else {
            self.folder("XDG_CONFIG_HOME", ".config")
        }
    }

    /// `below` in the folder that `variable` names, then in that folder's `usual` place. Both count, because
    /// the variable may be set in one shell only.
    pub fn movable(&self, variable: &str, usual: &str, below: &str) -> Vec<Root> {
        let parts: Vec<&str> = [usual, below].into_iter().filter(|part| !part.is_empty()).collect();
        let default = self.root(&parts.join("/"));
        let moved = self.var(variable).map(|dir| if below.is_empty() { dir.to_owned() } else { dir.join(below) });
        let moved = moved.filter(|path| *path != default.path).map(|path| Root { path, usual: default.usual.clone() });
        moved.into_iter().chain([default]).collect()
    }

    /// Puts `below`, in the folder that `variable` names, before `roots`. It is for a variable that overrides the
    /// others.
    pub fn overridden(&self, variable: &str, below: &str, mut roots: Vec<Root>) -> Vec<Root> {
        if let (Some(dir), Some(first)) = (self.var(variable), roots.first()) {
            let path = if below.is_empty() { dir.to_owned() } else { dir.join(below) };
            roots.insert(0, Root { path, usual: first.usual.clone() });
        }
        roots
    }

    /// `below` in the application folders of Linux, macOS and Windows, where editors built on VS Code keep theirs.
    pub fn application(&self, below: &str) -> Vec<Root> {
        let mut roots = self.movable("XDG_CONFIG_HOME", ".config", below);
        roots.push(self.root(&format!("Library/Application Support/{below}")));
        roots.extend(self.movable("APPDATA", "AppData/Roaming", below));
        roots
    }
}
