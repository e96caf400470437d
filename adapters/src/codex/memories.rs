//! With its `memories` feature on, Codex writes a summary of each session: `name: value` lines, then Markdown.

use std::io::Read;
use std::path::Path;

use schema::Time;

use crate::{Home, Summary};

/// A hook waits for the summaries, so only the start of the newest files is read.
const MOST_FILES: usize = 200;
const BYTES_READ: u64 = 8 * 1024;

pub fn summaries(home: &Home) -> Vec<Summary> {
    let roots = home.movable("CODEX_HOME", ".codex", "memories/rollout_summaries");
    let entries = roots.iter().flat_map(|root| root.path.read_dir().into_iter().flatten().flatten());
    let mut paths: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|it| it == "md")).collect();
    // A file's name starts with its time.
    paths.sort_by(|a, b| b.file_name().cmp(&a.file_name()));
    paths.iter().take(MOST_FILES).filter_map(|path| read(path)).collect()
}

fn read(path: &Path) -> Option<Summary> {
    let modified = path.metadata().ok().filter(|file| file.is_file())?.modified().ok()?;
    let mut start = Vec::new();
    crate::open_file(path).ok()?.take(BYTES_READ).read_to_end(&mut start).ok()?;
    if start.len() as u64 == BYTES_READ {
        start.truncate(memchr::memrchr(b'\n', &start)?);
    }
    let text = String::from_utf8_lossy(&start).replace("\r\n", "\n");
    let (header, markdown) = text.split_once("\n\n")?;
    let field = |name: &str| header.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).map(str::trim);
    Some(Summary {
        file: path.to_owned(),
        cwd: field("cwd")?.to_owned(),
        at: field("updated_at").and_then(Time::parse).unwrap_or(modified.into()),
        markdown: markdown.to_owned(),
    })
}
