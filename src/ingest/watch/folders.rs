//! Subscribes to file system notifications for the folders that may hold logs.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, sync_channel};

use adapters::{Adapter, Root};
use notify::{Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::store::settings::Settings;

/// On Linux each folder uses up one of a limited number of inotify watches. Other systems watch a whole tree with one
/// watch, but allow only a few trees.
const PAYS_BY_FOLDER: bool = cfg!(target_os = "linux");

/// A tree with more folders than this and no log, such as a tool's installation, is not watched. The periodic rescan
/// covers it.
const LARGE_TREE: usize = 200;

pub struct Folders {
    watcher: RecommendedWatcher,
    signals: Receiver<notify::Result<()>>,
    passed_over: HashSet<PathBuf>,
}

impl Folders {
    pub fn new(data: &Path) -> notify::Result<Self> {
        // Signals that do not fit are dropped: one pending signal is enough to start a sync.
        let (sender, signals) = sync_channel(16);
        let data = data.to_owned();
        let handler = move |event: notify::Result<Event>| {
            if !event.as_ref().is_ok_and(|event| is_our_doing(event, &data)) {
                let _ = sender.try_send(event.map(drop));
            }
        };
        // The default kinds include opening a file, which every sync does.
        let watcher = RecommendedWatcher::new(handler, Config::default().with_event_kinds(EventKindMask::CORE))?;
        Ok(Self { watcher, signals, passed_over: HashSet::new() })
    }

    /// Whether anything has changed since this was last asked.
    pub fn take_change(&self) -> notify::Result<bool> {
        let mut changed = false;
        for signal in self.signals.try_iter() {
            signal.or_else(excuse_one_folder)?;
            changed = true;
        }
        Ok(changed)
    }

    /// Watches the folders that are not watched yet, and returns whether there were any. The system drops the watch of
    /// a removed folder, so a recreated one counts as new.
    pub fn cover(&mut self, settings: &Settings) -> notify::Result<bool> {
        let watched = self.watcher.watched_paths()?;
        let mut known: HashSet<PathBuf> = watched.into_iter().map(|watched| watched.path).collect();
        let mut any = false;
        for adapter in settings.adapters() {
            for root in settings.homes().iter().flat_map(|home| adapter.roots(home)) {
                for (folder, mode) in parts(&root.path) {
                    if !self.passed_over.contains(&folder) && known.insert(folder.clone()) {
                        self.watch(adapter, &root, folder, mode)?;
                        any = true;
                    }
                }
            }
        }
        Ok(any)
    }

    fn watch(
        &mut self,
        adapter: &dyn Adapter,
        root: &Root,
        folder: PathBuf,
        mode: RecursiveMode,
    ) -> notify::Result<()> {
        let holds_logs = || adapter.discover(root).iter().any(|source| source.path.starts_with(&folder));
        if folder.parent() == Some(&root.path) && is_large(&folder) && !holds_logs() {
            self.passed_over.insert(folder);
        } else if let Err(error) = self.watcher.watch(&folder, mode) {
            excuse_one_folder(error)?;
            self.passed_over.extend(folder.exists().then_some(folder));
        }
        Ok(())
    }
}

/// Why notifications failed, and what a person can do about it.
pub fn explain(error: &notify::Error) -> String {
    match error.kind {
        ErrorKind::MaxFilesWatch => {
            "the system's limit on watched folders is reached; on Linux, raise fs.inotify.max_user_watches".to_owned()
        }
        _ => error.to_string(),
    }
}

/// Ignores an error about one missing or unreadable folder, so that the others stay watched.
fn excuse_one_folder(error: notify::Error) -> notify::Result<()> {
    match &error.kind {
        ErrorKind::PathNotFound => Ok(()),
        ErrorKind::Io(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied) => {
            Ok(())
        }
        _ => Err(error),
    }
}

/// Whether a sync itself could have caused the event. That includes `-shm` files, which even a reader of a SQLite
/// database writes to.
fn is_our_doing(event: &Event, data: &Path) -> bool {
    let is_ours = |path: &PathBuf| path.starts_with(data) || path.as_os_str().as_encoded_bytes().ends_with(b"-shm");
    !event.paths.is_empty() && event.paths.iter().all(is_ours)
}

/// The watches that cover a root.
fn parts(root: &Path) -> Vec<(PathBuf, RecursiveMode)> {
    match root.metadata() {
        Err(_) => Vec::new(),
        // A database changes through the write-ahead log beside it.
        Ok(found) if found.is_file() => {
            root.parent().map(|folder| (folder.to_owned(), RecursiveMode::NonRecursive)).into_iter().collect()
        }
        Ok(_) if PAYS_BY_FOLDER => {
            let below = subfolders(root).map(|folder| (folder, RecursiveMode::Recursive));
            [(root.to_owned(), RecursiveMode::NonRecursive)].into_iter().chain(below).collect()
        }
        Ok(_) => vec![(root.to_owned(), RecursiveMode::Recursive)],
    }
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_folder = |entry: &std::fs::DirEntry| {
        entry.file_type().is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()))
    };
    folder.read_dir().into_iter().flatten().flatten().filter(is_folder).map(|entry| entry.path())
}

fn is_large(tree: &Path) -> bool {
    let mut unseen = vec![tree.to_owned()];
    for _ in 0..LARGE_TREE {
        let Some(folder) = unseen.pop() else { break };
        unseen.extend(subfolders(&folder));
    }
    !unseen.is_empty()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use adapters::Home;

    use super::*;

    #[test]
    fn a_write_is_noticed_in_a_folder_that_was_created_later() {
        let home = tempfile::tempdir().unwrap();
        let settings = Settings::load(home.path().join("data"), Home::at(home.path())).unwrap();
        let mut folders = Folders::new(&settings.data).unwrap();
        assert!(!folders.cover(&settings).unwrap());
        let project = home.path().join(".claude/projects/shop");
        std::fs::create_dir_all(&project).unwrap();
        assert!(folders.cover(&settings).unwrap());
        std::fs::write(project.join("one.jsonl"), "{}").unwrap();
        folders.signals.recv_timeout(Duration::from_secs(120)).unwrap().unwrap();
    }

    #[test]
    fn what_a_sync_itself_touches_is_no_change() {
        let touched = |path: &str| is_our_doing(&Event::default().add_path(path.into()), Path::new("/data"));
        assert!(touched("/data/archive.db") && touched("/logs/state.db-shm"));
        assert!(!touched("/logs/state.db-wal"));
        // An event without a path means that other events were lost.
        assert!(!is_our_doing(&Event::default(), Path::new("/data")));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_large_tree_is_watched_only_if_it_holds_logs() {
        let home = tempfile::tempdir().unwrap();
        let claude = home.path().join(".claude");
        for (tree, n) in ["plugins", "projects"].into_iter().flat_map(|tree| (0..LARGE_TREE).map(move |n| (tree, n))) {
            std::fs::create_dir_all(claude.join(tree).join(n.to_string())).unwrap();
        }
        std::fs::write(claude.join("projects/7/one.jsonl"), "").unwrap();
        let settings = Settings::load(home.path().join("data"), Home::at(home.path())).unwrap();
        let mut folders = Folders::new(&settings.data).unwrap();
        assert!(folders.cover(&settings).unwrap());
        assert!(!folders.cover(&settings).unwrap());
        assert_eq!(folders.passed_over, HashSet::from([claude.join("plugins")]));
    }
}
