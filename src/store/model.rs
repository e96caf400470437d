//! The model for search by meaning, in the data folder. Search by meaning is on while `models/current.json` names one.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::encoder::{self, Encoder};
use crate::base::error::{Context, Error, Result, ensure};
use crate::base::{files, ids};

/// A model's files, named as sentence-transformers publishes them.
pub const FILES: [&str; 4] = ["model.safetensors", "tokenizer.json", "config.json", "1_Pooling/config.json"];

const FOLDER: &str = "models";
const CURRENT: &str = "current.json";

/// What a new model is tried on.
const TRIAL: &str = "A first text.";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// `OWNER/NAME` on the hub.
    Hub(String),
    Folder(PathBuf),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub source: Source,
    /// The BLAKE3 hash of each of `FILES`.
    checksums: Vec<String>,
}

impl Model {
    /// `None` while search by meaning is off.
    pub fn current(data: &Path) -> Result<Option<Self>> {
        let path = data.join(FOLDER).join(CURRENT);
        let parsed = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(Error::from).and_then(|json| Ok(serde_json::from_slice(&json)?)),
        };
        let hint = "`session-memory embed --model english`, or another model, writes it again";
        parsed.with_context(|| format!("cannot read {}", path.display())).map_err(|error| error.with_hint(hint))
    }

    /// The folder in which a model's files are gathered for `install`.
    pub fn staging_folder(data: &Path, name: &str) -> PathBuf {
        data.join(FOLDER).join(format!("incoming-{}", ids::hex(ids::hash(&[name]))))
    }

    /// Tries the staged model and makes it the current one. If it does not work, the one before stays.
    pub fn install(data: &Path, staged: &Path, source: Source) -> Result<Self> {
        let checksums = FILES.iter().map(|file| checksum(&staged.join(file))).collect::<Result<_>>()?;
        let model = Self { source, checksums };
        let try_out = |only| Encoder::open(staged, only)?.embed(&[TRIAL]).map(drop);
        let tried = try_out(None).and_then(|()| try_out(Some(TRIAL)));
        if let Err(error) = tried.with_context(|| format!("cannot use {} as a model", model.name())) {
            fs::remove_dir_all(staged)?;
            return Err(error.with_hint("nothing was changed"));
        }
        let folder = model.folder(data);
        remove_folder(&folder)?;
        fs::rename(staged, &folder)?;
        model.make_current(data)?;
        for entry in fs::read_dir(data.join(FOLDER))? {
            let other = entry?.path();
            if other.is_dir() && other != folder {
                remove_folder(&other)?;
            }
        }
        Ok(model)
    }

    /// Also records, by the time of the file that it writes, that the model's files are sound as of now.
    pub fn make_current(&self, data: &Path) -> Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(data.join(FOLDER))?;
        file.write_all(&serde_json::to_vec(self)?)?;
        file.as_file().sync_all()?;
        file.persist(data.join(FOLDER).join(CURRENT))?;
        Ok(())
    }

    /// Turns search by meaning off, which also ends a run that is embedding.
    pub fn turn_off(data: &Path) -> Result<()> {
        files::unless_missing(fs::remove_file(data.join(FOLDER).join(CURRENT)))
    }

    pub fn remove_all(data: &Path) -> Result<()> {
        remove_folder(&data.join(FOLDER))
    }

    pub fn name(&self) -> String {
        match &self.source {
            Source::Hub(name) => name.clone(),
            Source::Folder(folder) => folder.display().to_string(),
        }
    }

    /// Equal for models whose vectors can be compared.
    pub fn fingerprint(&self) -> String {
        ids::hex(ids::hash(&self.checksums.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    fn folder(&self, data: &Path) -> PathBuf {
        data.join(FOLDER).join(self.fingerprint())
    }

    /// Compares every file with its checksum.
    pub fn verify(&self, data: &Path) -> Result<()> {
        self.verify_files(data, |_| true)
    }

    /// Reading all files would take longer than a search, so only those written since the last check are verified.
    /// With `only`, the encoder is good for that text alone.
    pub fn open(&self, data: &Path, only: Option<&str>) -> Result<Encoder> {
        encoder::require()?;
        let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        let checked = modified(&data.join(FOLDER).join(CURRENT));
        self.verify_files(data, |path| modified(path).is_none_or(|modified| Some(modified) >= checked))?;
        Encoder::open(&self.folder(data), only).map_err(|error| self.damaged(error))
    }

    fn verify_files(&self, data: &Path, is_due: impl Fn(&Path) -> bool) -> Result<()> {
        let paths = FILES.map(|file| self.folder(data).join(file));
        let verified =
            paths.iter().zip(&self.checksums).filter(|(path, _)| is_due(path)).try_for_each(|(path, sum)| {
                ensure!(checksum(path)? == *sum, "{} does not match its checksum", path.display());
                Ok(())
            });
        verified.map_err(|error: Error| self.damaged(error))
    }

    /// Explains a failure of a model that worked when it was installed.
    pub fn damaged(&self, cause: impl Into<Error>) -> Error {
        let error = cause.into().context(format!("the model {} is damaged", self.name()));
        error.with_hint("`session-memory embed` gets it again and keeps the vectors")
    }
}

pub fn checksum(path: &Path) -> Result<String> {
    let hash = File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
    Ok(hash.with_context(|| format!("cannot read {}", path.display()))?.to_string())
}

fn remove_folder(folder: &Path) -> Result<()> {
    files::unless_missing(fs::remove_dir_all(folder))
}
