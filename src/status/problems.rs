//! Finds what one tool's logs held that could not be used.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use adapters::Root;
use anyhow::Result;
use indicatif::DecimalBytes;
use schemars::JsonSchema;
use serde::Serialize;

use crate::archive::Archive;
use crate::derive::Tally;

/// A session that was opened and left holds settings and instructions, but not this many bytes of them.
const LARGEST_BLANK_LOG: u64 = 256 << 10;

#[derive(Serialize, JsonSchema)]
pub struct Problem {
    pub path: String,
    pub message: String,
}

/// The roots, and the folders right below them, that cannot be listed. To a sync they look empty.
pub fn closed_folders(roots: &[Root]) -> Vec<Problem> {
    let below = roots.iter().flat_map(|root| root.path.read_dir().into_iter().flatten().flatten());
    let below = below.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path());
    let mut problems = Vec::new();
    for folder in roots.iter().map(|root| root.path.clone()).chain(below) {
        if let Err(error) = folder.read_dir()
            && !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        {
            let message = format!("the folder cannot be listed, so any logs in it are missed: {error}");
            problems.push(Problem { path: folder.display().to_string(), message });
        }
    }
    problems
}

/// The files that could not be read, and those that hold data but gave no message.
pub fn unreadable(archive: &Archive, tool: &str) -> Result<Vec<Problem>> {
    let mut failed = archive.db.prepare("SELECT path, problem FROM files WHERE tool = ? AND problem IS NOT NULL")?;
    let mut problems: BTreeMap<String, String> =
        failed.query_map([tool], |row| row.try_into())?.collect::<Result<_, _>>()?;
    for (path, size) in silent_files(archive, tool)? {
        let size = DecimalBytes(size);
        problems.entry(path).or_insert(format!(
            "it holds {size} but no message that this version can read. The bytes are archived, so an upgrade that \
             knows the format will read them"
        ));
    }
    Ok(problems.into_iter().map(|(path, message)| Problem { path, message }).collect())
}

/// Files that gave no message, with their sizes. A small one that parsed cleanly is only a blank session, provided
/// that the tool's other logs show that its format is understood.
fn silent_files(archive: &Archive, tool: &str) -> Result<Vec<(String, u64)>> {
    let mut query = archive.db.prepare(
        "WITH seen AS (
             SELECT sightings.path,
                    (SELECT max(size) FROM generations WHERE generations.log = sightings.log) AS size,
                    derived <> kept OR EXISTS (SELECT 1 FROM threads WHERE unit = units.id AND messages > 0) AS fine,
                    EXISTS (SELECT 1 FROM progress WHERE unit = units.id AND tally IS NOT NULL) AS odd
             FROM sightings JOIN units ON units.id = sightings.unit WHERE tool = ?1 AND whole
         )
         SELECT path, sum(size) FROM seen GROUP BY path
         HAVING NOT max(fine) AND sum(size) > 0
            AND (max(odd) OR sum(size) > ?2 OR NOT EXISTS (SELECT 1 FROM seen WHERE fine))",
    )?;
    Ok(query.query_map((tool, LARGEST_BLANK_LOG), |row| row.try_into())?.collect::<Result<_, _>>()?)
}

/// The records that could not be parsed, and how many there were of each unknown type.
pub fn tallied(archive: &Archive, tool: &str) -> Result<(Vec<Problem>, BTreeMap<String, u64>)> {
    let mut tallies = archive.db.prepare(
        "SELECT unit, tally FROM progress JOIN units ON units.id = unit WHERE tool = ? AND tally IS NOT NULL",
    )?;
    let mut seen_at = archive.db.prepare(
        "SELECT coalesce(max(sightings.path), ?2) FROM sightings JOIN logs ON logs.id = log
         WHERE sightings.unit = ?1 AND logs.path = ?2",
    )?;
    let (mut damaged, mut unknown) = (Vec::new(), BTreeMap::<String, u64>::new());
    for row in tallies.query_map([tool], |row| <(i64, String)>::try_from(row))? {
        let (unit, tally) = row?;
        let tally: Tally = serde_json::from_str(&tally).unwrap_or_default();
        for (name, count) in tally.unknown {
            *unknown.entry(name).or_default() += count;
        }
        for (usual_path, message) in tally.problems {
            damaged.push(Problem { path: seen_at.query_row((unit, usual_path), |row| row.get(0))?, message });
        }
    }
    damaged.sort_by(|a, b| a.path.cmp(&b.path));
    Ok((damaged, unknown))
}
