//! Setting up clients and repositories, and checking the result.

use std::path::{Path, PathBuf};

use schema::Event;

use super::{App, ContextQuery, Freshness, Snapshot, ToolId};
use crate::base::error::{Context, Result};
use crate::base::files::TextFile;
use crate::store::checkout;
use crate::workflow::doctor::{self, DoctorReport};
use crate::workflow::health::Occasion;
use crate::workflow::setup::install::{self, InstallReport, InstallRequest};
use crate::workflow::setup::receipt::Receipt;
use crate::workflow::setup::{instructions, rules};
use crate::workflow::status::{self, Status};

/// The id and the name of every supported tool.
pub fn tool_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    adapters::ALL.iter().map(|adapter| (adapter.id(), adapter.name()))
}

/// One file that `init` wanted its block in.
pub struct InstructionFile {
    pub path: PathBuf,
    /// Whether it changed.
    pub outcome: Result<bool>,
}

impl App {
    pub fn install(&self, request: &InstallRequest) -> Result<InstallReport> {
        // Clients are not pointed at an archive that cannot be opened.
        if !request.dry_run {
            self.writable_archive()?;
        }
        install::install(&self.places.reloaded()?, request)
    }

    /// This works while `config.toml` is broken.
    pub fn uninstall(&self, clients: &[ToolId], dry_run: bool) -> Result<InstallReport> {
        install::uninstall(&self.places, clients, dry_run)
    }

    /// Writes the instructions for agents into the repository that `folder` is in.
    pub fn init(&self, folder: &Path) -> Result<Vec<InstructionFile>> {
        let settings = self.places.reloaded()?;
        let mut folder = settings.expand(&folder.to_string_lossy());
        // Only a project's name needs a look at the archive, which may not exist yet.
        if folder.is_relative() && !folder.is_dir() {
            folder = self.open(Freshness::AsIs)?.project_folder(&folder)?;
        }
        let checkout = checkout::to_write_in(&folder, &settings.home.dir)?;
        let write = |path: PathBuf| InstructionFile { outcome: instructions::write(&checkout, &path), path };
        Ok(instructions::files_needed(&checkout, &settings).into_iter().map(write).collect())
    }

    /// Whether `install` has run, and `uninstall` has not undone it.
    pub fn is_installed(&self) -> bool {
        Receipt::read(&self.places.data).launch.is_some()
    }

    pub fn doctor(&self, deep: bool) -> Result<DoctorReport> {
        doctor::examine(&self.places, deep)
    }

    /// Stops the warnings about a database that was lost.
    pub fn accept_losses(&self) -> Result<()> {
        self.writable_archive()?.accept_losses()
    }
}

impl Snapshot {
    /// The person's rules that the instruction file of the repository around `folder` lacks, and that file.
    pub fn unwritten_rules(&self, folder: &Path) -> Result<(Vec<Event>, PathBuf)> {
        let (file, context) = (self.rules_file(folder)?, self.context(folder, &ContextQuery::default())?);
        Ok((rules::unwritten(context.rules, &file), file.path))
    }

    pub fn write_rule(&self, folder: &Path, rule: &str) -> Result<()> {
        let file = self.rules_file(folder)?;
        file.save(&rules::with_rule(&file.text, rule)?).map(drop)
    }

    fn rules_file(&self, folder: &Path) -> Result<TextFile> {
        rules::file(&checkout::to_write_in(&self.expand(folder), &self.archive.settings.home.dir)?)
    }

    pub fn status(&self) -> Result<Status> {
        let folder = std::env::current_dir().context("the working directory is gone")?;
        status::gather(&self.archive, &self.catalog, &folder, self.alerts_on(Occasion::Asked)?)
    }
}
