//! Hermes's homes. Each profile under `profiles/` is a home of its own, with its own config.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::Home;
use crate::client::SERVER;
use crate::source::name_at;

pub const CONFIG: &str = "config.yaml";
const PROFILES: &str = "profiles";

/// The home that the environment names, which may be a profile, or else the usual one.
pub fn named(home: &Home) -> PathBuf {
    match home.var("HERMES_HOME") {
        Some(folder) => folder.to_owned(),
        None if cfg!(windows) => home.folder("LOCALAPPDATA", "AppData/Local").join("hermes"),
        None => home.dir.join(".hermes"),
    }
}

/// The home that `hermes` uses when it is started from this shell: the one last chosen with `hermes profile use`.
pub fn active(home: &Home) -> PathBuf {
    let root = named(home);
    let name = crate::read_text(root.join("active_profile")).unwrap_or_default().trim().to_lowercase();
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    Some(root.join(PROFILES).join(&name))
        .filter(|profile| is_name && name != "default" && profile.is_dir())
        .unwrap_or(root)
}

/// The active home, then each other one that has the server already, as a cloned or formerly active profile does. Those
/// must be kept up to date, and be cleaned by `uninstall`.
pub fn to_set_up(home: &Home) -> Vec<PathBuf> {
    let (root, active) = (named(home), active(home));
    if name_at(&root, 1) == PROFILES {
        return vec![root];
    }
    let mut others: Vec<_> =
        root.join(PROFILES).read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    others.push(root);
    others.retain(|other| *other != active && has_server(other));
    others.sort();
    [vec![active], others].concat()
}

fn has_server(folder: &Path) -> bool {
    static KEY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r#"(?m)^(?:[^#\n]*[{{,])? *["']?{SERVER}["']? *:"#)).unwrap());
    crate::read_text(folder.join(CONFIG)).is_ok_and(|config| KEY.is_match(&config))
}
