//! Where OpenCode and its forks keep their stores. The folder is the same on every platform.

use std::path::Path;

use super::files;
use crate::source::name_at;
use crate::{Home, Root, Source};

pub struct Layout {
    /// The name of the data folder, and of the database in it.
    pub name: &'static str,
    /// The variable that names another database.
    pub database_variable: &'static str,
}

impl Layout {
    /// A database that the variable names is a root of its own.
    pub fn roots(&self, home: &Home) -> Vec<Root> {
        let mut roots = home.movable("XDG_DATA_HOME", ".local/share", self.name);
        if let Some(name) = home.var(self.database_variable).filter(|name| *name != Path::new(":memory:")) {
            let path = roots[0].path.join(name);
            if !(self.is_database(&path) && roots.iter().any(|root| path.parent() == Some(&root.path))) {
                roots.push(Root { path, usual: format!("{}/{}.db", roots[0].usual, self.name) });
            }
        }
        roots
    }

    pub fn discover(&self, root: &Root) -> Vec<Source> {
        if let Some(database) = Source::file(root.path.clone()) {
            return vec![database.with_wal()];
        }
        let databases = Source::under(&root.path, 1, |path| self.is_database(path)).into_iter().map(Source::with_wal);
        databases.chain(files::discover(&root.path.join("storage"))).collect()
    }

    /// `<name>.db`, or a channel's `<name>-<channel>.db`. A fork goes on using a file that has OpenCode's name.
    fn is_database(&self, path: &Path) -> bool {
        let stem = name_at(path, 0).strip_suffix(".db").unwrap_or_default();
        [self.name, super::LAYOUT.name].contains(&stem.split_once('-').map_or(stem, |(name, _channel)| name))
    }
}
