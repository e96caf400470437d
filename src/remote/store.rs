//! Where a target is, and blocking access to it.

use std::fmt;
use std::path::{Path, PathBuf};

use object_store::local::LocalFileSystem;
use object_store::path::Path as Location;
use object_store::{ObjectStore, ObjectStoreExt};
use tokio::runtime::Runtime;

use super::format::Object;
use super::s3;
use crate::base::error::{Context, Result, bail, ensure, failure};
use crate::store::settings::Settings;

pub enum Target {
    Folder(PathBuf),
    S3 { bucket: String, below: String },
}

impl Target {
    /// The target that a person names, else the one in `config.toml`.
    pub fn chosen(settings: &Settings, given: Option<&str>) -> Result<Self> {
        let Some(given) = given else {
            return Self::configured(settings)?.ok_or_else(|| {
                let config = settings.data.join("config.toml");
                failure!("no target; name a folder or s3://BUCKET/PATH, or set `remote` in {}", config.display())
            });
        };
        match Self::parse(settings, given)? {
            Self::Folder(folder) => Ok(Self::Folder(std::path::absolute(folder)?)),
            bucket => Ok(bucket),
        }
    }

    pub fn configured(settings: &Settings) -> Result<Option<Self>> {
        let Some(given) = &settings.config.remote else { return Ok(None) };
        let target = Self::parse(settings, given).context("`remote` in config.toml")?;
        let is_relative = matches!(&target, Self::Folder(folder) if folder.is_relative());
        ensure!(
            !is_relative,
            "`remote` in config.toml: {given:?} is relative; give the whole path, or start it with ~"
        );
        Ok(Some(target))
    }

    fn parse(settings: &Settings, given: &str) -> Result<Self> {
        let given = given.trim();
        ensure!(!given.is_empty(), "the target is empty; name a folder or s3://BUCKET/PATH");
        let Some((scheme, rest)) = given.split_once("://") else {
            return Ok(Self::Folder(settings.expand(given).components().collect()));
        };
        // These messages leave the address out, as it may hold a password.
        ensure!(
            scheme.eq_ignore_ascii_case("s3"),
            "a target is a folder's path or s3://BUCKET/PATH; the address of an S3 service goes in AWS_ENDPOINT_URL"
        );
        let (bucket, below) = rest.split_once('/').unwrap_or((rest, ""));
        ensure!(
            s3::is_name(bucket),
            "the target names no bucket; write s3://BUCKET/PATH, and put credentials in the AWS variables"
        );
        Ok(Self::S3 { bucket: bucket.to_owned(), below: below.trim_matches('/').to_owned() })
    }

    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Folder(folder) if !folder.exists())
    }

    /// Makes a folder whose parent is there. A missing parent is more likely a disk that is not mounted.
    pub fn create(&self) -> Result<()> {
        match self {
            Self::Folder(folder) if !folder.exists() => std::fs::create_dir(folder)
                .with_context(|| format!("cannot create {self} (is the folder above it there, and its disk mounted?)")),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Folder(folder) => write!(f, "{}", folder.display()),
            Self::S3 { bucket, below } if below.is_empty() => write!(f, "s3://{bucket}"),
            Self::S3 { bucket, below } => write!(f, "s3://{bucket}/{below}"),
        }
    }
}

/// What is right below a path.
#[derive(Default)]
pub struct Listing {
    pub folders: Vec<String>,
    /// Names and sizes.
    pub files: Vec<(String, u64)>,
}

/// Paths are relative to the target, with forward slashes.
pub struct ObjectStorage<'a> {
    pub target: &'a Target,
    objects: Box<dyn ObjectStore>,
    runtime: Runtime,
}

impl<'a> ObjectStorage<'a> {
    pub fn open(target: &'a Target) -> Result<Self> {
        let objects: Box<dyn ObjectStore> = match target {
            Target::Folder(folder) if !folder.is_dir() => bail!("{target} is not a folder; is its disk mounted?"),
            Target::Folder(folder) => Box::new(
                LocalFileSystem::new_with_prefix(folder)
                    .map_err(|error| failure!(error))?
                    .with_fsync(true)
                    .with_automatic_cleanup(true),
            ),
            Target::S3 { bucket, below } => s3::open(bucket, below).with_context(|| format!("cannot use {target}"))?,
        };
        Ok(Self { target, objects, runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()? })
    }

    /// What is right below `path`, from all pages of the listing.
    pub fn list(&self, path: &str) -> Result<Listing> {
        if let Target::Folder(top) = self.target {
            return list_folder(&top.join(path)).with_context(|| format!("cannot list {}", self.address(path)));
        }
        let listed = self.wait("list", path, self.objects.list_with_delimiter(Some(&Location::from(path))))?;
        let name = |location: &Location| location.filename().unwrap_or_default().to_owned();
        Ok(Listing {
            folders: listed.common_prefixes.iter().map(name).collect(),
            files: listed.objects.iter().map(|object| (name(&object.location), object.size)).collect(),
        })
    }

    pub fn get(&self, path: &str) -> Result<Vec<u8>> {
        self.wait("read", path, async { Ok(self.objects.get(&path.into()).await?.bytes().await?.into()) })
    }

    pub fn put(&self, path: &str, bytes: Vec<u8>) -> Result<()> {
        self.wait("write", path, self.objects.put(&path.into(), bytes.into())).map(drop)
    }

    pub fn delete(&self, path: &str) -> Result<()> {
        self.wait("delete", path, self.objects.delete(&path.into()))
    }

    /// Deletes the copies of objects that a syncing service or a killed write left under a prefix, or in a conflict
    /// copy of its folder. They would outlive a `forget`.
    pub fn delete_stray_copies(&self, prefix: &str) -> Result<()> {
        let Target::Folder(top) = self.target else { return Ok(()) };
        let (root, own) = prefix.split_once('/').context("a prefix has two parts")?;
        for root_name in self.list("")?.folders.into_iter().filter(|name| name.starts_with(root)) {
            for folder in self.list(&root_name)?.folders.into_iter().filter(|name| name.starts_with(own)) {
                let folder = format!("{root_name}/{folder}");
                // `session-memory-v10` is a later format, and no copy of `session-memory-v1`.
                let is_copy = folder != prefix && !root_name[root.len()..].starts_with(|c: char| c.is_ascii_digit());
                let is_stray =
                    |name: &str| Object::is_stray_copy(name) || (is_copy && Object::parse(name, 0).is_some());
                for (name, _) in self.list(&folder)?.files.iter().filter(|(name, _)| is_stray(name)) {
                    let file = top.join(&folder).join(name);
                    std::fs::remove_file(&file).with_context(|| format!("cannot delete {}", file.display()))?;
                }
            }
        }
        Ok(())
    }

    /// An object's full name, for messages.
    pub fn address(&self, path: &str) -> String {
        format!("{}/{path}", self.target)
    }

    fn wait<T>(&self, verb: &str, path: &str, request: impl Future<Output = object_store::Result<T>>) -> Result<T> {
        self.runtime.block_on(request).map_err(|error| {
            let cause = anyhow::Error::from(error).root_cause().to_string();
            let reason = match self.target {
                Target::Folder(_) => cause,
                Target::S3 { .. } => s3::explain(&cause),
            };
            failure!("cannot {verb} {}: {reason}", self.address(path))
        })
    }
}

/// `object_store` fails a whole listing over one name with a control character, such as the `Icon\r` of macOS.
fn list_folder(folder: &Path) -> std::io::Result<Listing> {
    let mut listing = Listing::default();
    if !folder.try_exists()? {
        return Ok(listing);
    }
    for entry in folder.read_dir()? {
        let entry = entry?;
        // Another machine may have deleted the entry since it was listed.
        let (Ok(name), Ok(found)) = (entry.file_name().into_string(), entry.path().metadata()) else { continue };
        if found.is_dir() {
            listing.folders.push(name);
        } else if found.is_file() {
            listing.files.push((name, found.len()));
        }
    }
    Ok(listing)
}
