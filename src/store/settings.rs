//! Where things are, resolved once from the environment and `config.toml`.

use std::path::{Path, PathBuf};

use adapters::{Adapter, Home};

use crate::base::error::{Context, Result};
use crate::store::config::Config;

#[derive(Clone)]
pub struct Settings {
    /// The data folder.
    pub data: PathBuf,
    pub home: Home,
    pub config: Config,
}

impl Settings {
    /// The paths without the configuration, for commands that must work while `config.toml` is broken.
    pub fn unconfigured() -> Result<Self> {
        let home = std::env::home_dir().context("cannot tell the home directory; set HOME")?;
        let chosen = std::env::var_os("SESSION_MEMORY_HOME").filter(|data| !data.is_empty());
        let data = std::path::absolute(chosen.map_or_else(|| home.join(".session-memory"), PathBuf::from))?;
        Ok(Self { data, home: Home::with_environment(home), config: Config::default() })
    }

    pub fn load(data: PathBuf, home: Home) -> Result<Self> {
        let config = Config::read(&data.join("config.toml"))?;
        Ok(Self { data, home, config })
    }

    /// The same paths, with `config.toml` read again. For long-running processes.
    pub fn reloaded(&self) -> Result<Self> {
        Self::load(self.data.clone(), self.home.clone())
    }

    /// A path from `config.toml`, where `~` is the home directory.
    pub fn expand(&self, path: &str) -> PathBuf {
        Path::new(path).strip_prefix("~").map_or_else(|_| path.into(), |rest| self.home.dir.join(rest))
    }

    /// The user's home, then those that `config.toml` adds.
    pub fn homes(&self) -> Vec<Home> {
        let more = self.config.homes.iter().map(|home| Home::at(self.expand(home)));
        [self.home.clone()].into_iter().chain(more).collect()
    }

    /// The tools that are not turned off.
    pub fn adapters(&self) -> impl Iterator<Item = &'static dyn Adapter> {
        let off = |adapter: &&dyn Adapter| self.config.disabled_tools.iter().any(|tool| tool.0 == adapter.id());
        adapters::ALL.iter().copied().filter(move |adapter| !off(adapter))
    }

    pub fn machine(&self) -> String {
        let named = self.config.machine.clone().filter(|name| !name.trim().is_empty());
        named.unwrap_or_else(|| gethostname::gethostname().to_string_lossy().into_owned())
    }
}
