//! Makes sure that the data folder has a sound copy of the model that a person wants.

use std::fs::File;
use std::path::Path;

use indicatif::ProgressBar;

#[cfg(feature = "meaning")]
use super::download::download;
use super::hub;
use crate::base::error::{Context, Error, Result};
use crate::base::files;
use crate::store::lock::Lock;
use crate::store::model::{FILES, Model, Source};

#[derive(Clone, Copy)]
pub enum Choice<'a> {
    /// The one that is in use, or else the default.
    Same,
    /// A short name, or `OWNER/NAME` on the hub.
    Named(&'a str),
    Folder(&'a Path),
}

/// This alone downloads. The model before stays in use until the new one has been tried.
pub fn fetch(data: &Path, _: &Lock, choice: Choice, progress: &ProgressBar, tell: &dyn Fn(&str)) -> Result<Model> {
    let current = Model::current(data);
    let source = match choice {
        Choice::Same => current.clone()?.map_or(Source::Hub(hub::repository(hub::DEFAULT)?), |model| model.source),
        Choice::Named(name) => Source::Hub(hub::repository(name)?),
        Choice::Folder(folder) => Source::Folder(std::path::absolute(folder)?),
    };
    // A folder that is named again may hold other files by now.
    if let Some(model) = current.ok().flatten().filter(|it| it.source == source && !matches!(choice, Choice::Folder(_)))
    {
        match model.verify(data) {
            Ok(()) => return model.make_current(data).map(|()| model),
            Err(error) => tell(&format!("Getting the model again, because {}.", error.message())),
        }
    }
    let staged = match &source {
        Source::Hub(repository) => {
            let staged = Model::staging_folder(data, repository);
            download(repository, &staged, progress, tell)?;
            staged
        }
        Source::Folder(folder) => {
            let staged = Model::staging_folder(data, "a folder");
            copy(folder, &staged)?;
            staged
        }
    };
    Model::install(data, &staged, source)
}

fn copy(folder: &Path, staged: &Path) -> Result<()> {
    if let Some(missing) = FILES.iter().find(|file| !folder.join(file).is_file()) {
        let (folder, all) = (folder.display(), FILES.join(", "));
        return Err(Error::invalid("from", format!("{folder} has no {missing}; --from takes a folder with {all}")));
    }
    FILES.iter().try_for_each(|file| {
        let (from, to) = (folder.join(file), staged.join(file));
        files::create_private_folder(to.parent().unwrap_or(staged))?;
        let mut copy = files::private_file(&to)?;
        copy.set_len(0)?;
        let copied = File::open(&from).and_then(|mut from| std::io::copy(&mut from, &mut copy));
        copied.with_context(|| format!("cannot copy {}", from.display()))?;
        Ok(copy.sync_all()?)
    })
}

#[cfg(not(feature = "meaning"))]
fn download(_: &str, _: &Path, _: &ProgressBar, _: &dyn Fn(&str)) -> Result<()> {
    crate::base::encoder::require()
}
