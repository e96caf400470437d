//! Downloads a model's files from the Hugging Face hub. The `hf-hub` crate would bring a second TLS library and some
//! sixty more crates, for four requests.

use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use indicatif::{DecimalBytes, ProgressBar};
use reqwest::{Client, StatusCode, header};

use super::hub;
use crate::base::error::{Context, Error, Result, ensure, failure};
use crate::base::{files, tls};
use crate::store::model::{self, FILES};

const HUB: &str = "https://huggingface.co";

/// How long a connection may stay silent.
const PATIENCE: Duration = Duration::from_secs(60);

/// Says what it will download, and does. Of a pinned model, it keeps what an earlier try left in `folder`.
pub fn download(repository: &str, folder: &Path, progress: &ProgressBar, tell: &dyn Fn(&str)) -> Result<()> {
    let endpoint = std::env::var("HF_ENDPOINT").ok().filter(|set| !set.is_empty()).unwrap_or(HUB.into());
    let endpoint = endpoint.trim_end_matches('/');
    let host = url::Url::parse(endpoint).ok().and_then(|url| url.host_str().map(str::to_owned));
    let (host, pinned) = (host.context("HF_ENDPOINT is not an address such as https://HOST")?, hub::pinned(repository));
    let facts =
        pinned.map(|it| format!(" ({}, {})", DecimalBytes(it.files.iter().map(|file| file.0).sum()), it.licence));
    tell(&format!("Downloading {repository}{} from {host}. None of your text is sent.", facts.unwrap_or_default()));

    tls::install_provider();
    let client = Client::builder().connect_timeout(PATIENCE).read_timeout(PATIENCE).user_agent("session-memory");
    let client = client.build().map_err(network_failure)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    for (n, file) in FILES.iter().enumerate() {
        let (path, expected) = (folder.join(file), pinned.map(|pinned| pinned.files[n]));
        let url = format!("{endpoint}/{repository}/resolve/{}/{file}", pinned.map_or("main", |pinned| pinned.revision));
        files::create_private_folder(path.parent().unwrap_or(folder))?;
        // Only a checksum could tell that two parts are of one version.
        let kept = expected.and(path.metadata().ok()).map_or(0, |kept| kept.len());
        let got = match expected {
            Some((size, _)) if kept >= size => Ok(()),
            _ => runtime.block_on(get(&client, &url, &path, kept, progress)),
        };
        let got = got.and_then(|()| expected.map_or(Ok(()), |(_, checksum)| verify(&path, checksum)));
        got.with_context(|| format!("cannot download {file} of {repository} from {host}"))?;
    }
    Ok(())
}

async fn get(client: &Client, url: &str, path: &Path, kept: u64, progress: &ProgressBar) -> Result<()> {
    let request =
        if kept > 0 { client.get(url).header(header::RANGE, format!("bytes={kept}-")) } else { client.get(url) };
    let mut response = request.send().await.map_err(network_failure)?;
    let status = response.status();
    if status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS {
        let hint = "the model must be public and in the format of sentence-transformers, with safetensors weights";
        return Err(failure!("it answered {status}").with_hint(hint));
    }
    ensure!(status.is_success(), "it answered {status}; run `session-memory embed` again later");
    let (mut file, start) = (files::private_file(path)?, if status == StatusCode::PARTIAL_CONTENT { kept } else { 0 });
    file.set_len(start)?;
    file.seek(SeekFrom::End(0))?;
    progress.set_length(start + response.content_length().unwrap_or_default());
    progress.set_position(start);
    while let Some(bytes) = response.chunk().await.map_err(network_failure)? {
        file.write_all(&bytes)?;
        progress.inc(bytes.len() as u64);
    }
    Ok(file.sync_all()?)
}

fn verify(path: &Path, checksum: &str) -> Result<()> {
    if model::checksum(path)? == checksum {
        return Ok(());
    }
    std::fs::remove_file(path)?;
    Err(failure!("what arrived does not match its checksum").with_hint("it was discarded; run the command again"))
}

/// The innermost cause is the one that says what happened.
fn network_failure(error: reqwest::Error) -> Error {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    failure!("{}", causes.last().unwrap_or(&error))
        .with_hint("check the network and run the command again, or give a folder with the model's files to --from")
}
