//! Decides which logs stay out of the archive: those of forgotten sessions, of excluded projects and of curators.

use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use adapters::{Adapter, Document, Log, Parsed, SourceKind, jsonl};
use schema::{GroupId, Header, LogId, Role, Time};

use super::read;
use super::scan::Changed;
use crate::base::error::Result;
use crate::base::markers::SCRATCH_FOLDER;
use crate::base::{ids, normalize, text};
use crate::ingest::derive::LARGEST_RECORD;
use crate::store::archive::{Archive, logs};
use crate::store::project::{Location, Projects, SessionFolders};
use crate::store::{catalog, seen, sessions, tombstones};

/// How far before its archived end a transcript is scanned again, as its last line may have been half written.
const OVERLAP: u64 = 16 << 10;

pub struct ImportFilter {
    refused: HashSet<GroupId>,
    /// For a transcript whose session moved into an excluded folder, the offset of the line that says so.
    limits: HashMap<LogId, u64>,
    /// `None` if `exclude` is empty.
    projects: Option<Projects>,
}

impl ImportFilter {
    /// Scans the changed conversation logs up front, because a side file, such as an attachment, does not name its
    /// project.
    pub fn decide(archive: &Archive, changed: &[Changed]) -> Result<Self> {
        let mut filter = Self { refused: tombstones::groups(archive)?, limits: HashMap::new(), projects: None };
        // Some tools name a log's folder after the session's.
        for file in changed.iter().filter(|file| file.usual_path.contains(SCRATCH_FOLDER)) {
            if let Ok(Some(SourceKind::File(log))) = file.adapter.identify(&file.source.path) {
                filter.refused.insert(ids::group(file.adapter.id(), &log.session));
            }
        }
        if archive.settings.config.exclude.is_empty() {
            return Ok(filter);
        }
        let (projects, excluded_groups) = catalog::exclusions(archive)?;
        filter.refused.extend(excluded_groups);
        filter.projects = Some(projects);
        for file in changed {
            // A file that cannot be read is reported later, by its import.
            let Ok(Some(SourceKind::File(log))) = file.adapter.identify(&file.source.path) else { continue };
            let (group, id) =
                (ids::group(file.adapter.id(), &log.session), ids::log(file.adapter.id(), &log.session, &log.name));
            if filter.refused.contains(&group) || log.role == Role::Attachment {
                continue;
            }
            // If the file has only grown and its session's folder was checked before, only the new part is scanned.
            let was_checked = file.same_file && sessions::has_known_folder(&archive.db, group)?;
            let archived = logs::generations(&archive.db, id)?.pop().filter(|_| was_checked);
            if let Ok(Some(offset)) = filter.excluded_from(file, &log, archived.map(|generation| generation.size)) {
                seen::add_excluded(&archive.db, group)?;
                filter.limits.extend((offset > 0).then_some((id, offset)));
            }
        }
        filter.refused.extend(seen::excluded(&archive.db)?);
        Ok(filter)
    }

    pub fn admits(&self, group: GroupId) -> bool {
        !self.refused.contains(&group)
    }

    /// For a transcript that moved into an excluded folder, how many bytes precede the move. Those are still archived.
    pub fn limit(&self, log: LogId) -> Option<u64> {
        self.limits.get(&log).copied()
    }

    /// The offset from which a file belongs to an excluded project, if it does. Its first `archived` bytes are known
    /// not to.
    fn excluded_from(&self, file: &Changed, log: &Log, archived: Option<u64>) -> Result<Option<u64>> {
        let path = &file.source.path;
        if log.role != Role::Transcript {
            let mut bytes = Vec::new();
            read::open(path)?.read_to_end(&mut bytes)?;
            return Ok(self.excludes(file.adapter, log, &file.usual_path, &bytes).then_some(0));
        }
        match archived.filter(|_| !read::is_packed(path)) {
            Some(size) => {
                let mut rest = adapters::open_file(path)?;
                let start = rest.seek(SeekFrom::Start(size.saturating_sub(OVERLAP)))?;
                self.scan(file.adapter, log, BufReader::new(rest), Some(start))
            }
            None => self.scan(file.adapter, log, BufReader::new(read::open(path)?), None),
        }
    }

    /// Returns the offset from which a transcript is excluded. It is parsed until it names its folder, and after that
    /// only on lines that may change the folder. With `resumed_at`, `lines` start at that offset and the starting
    /// folder has already been checked.
    fn scan(
        &self,
        adapter: &dyn Adapter,
        log: &Log,
        mut lines: impl BufRead,
        resumed_at: Option<u64>,
    ) -> Result<Option<u64>> {
        let Some(mut parser) = adapter.parser(log, None) else { return Ok(None) };
        let (mut line, mut parsed) = (Vec::new(), Parsed::default());
        let (mut offset, mut has_folder) = (resumed_at.unwrap_or(0), resumed_at.is_some());
        while !has_folder || adapter.move_marker().is_some() {
            line.clear();
            if (&mut lines).take(LARGEST_RECORD).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            let may_move = |marker: &str| memchr::memmem::find(&line, marker.as_bytes()).is_some();
            if !has_folder || adapter.move_marker().is_some_and(may_move) {
                // Damage is reported when the log is derived.
                let _ = jsonl::records(&line, |record| parser.record(record, offset, &mut parsed));
                parsed.messages.clear();
                // The starting folder is checked only once. After that, only `later_folders` can exclude the session.
                parsed.header.cwd.take_if(|_| has_folder);
                if self.excludes_header(adapter, &parsed.header) {
                    return Ok(Some(if has_folder { offset } else { 0 }));
                }
                has_folder |= parsed.header.cwd.is_some();
            }
            offset += line.len() as u64;
        }
        Ok(None)
    }

    /// Whether a log with this content belongs to an excluded project.
    pub fn excludes(&self, adapter: &dyn Adapter, log: &Log, path: &str, bytes: &[u8]) -> bool {
        let may_be_curators = || memchr::memmem::find(bytes, SCRATCH_FOLDER.as_bytes()).is_some();
        if self.projects.is_none() && !may_be_curators() || log.role == Role::Attachment {
            return false;
        }
        if log.role == Role::Transcript {
            return matches!(self.scan(adapter, log, bytes, None), Ok(Some(_)));
        }
        let (mut parsed, bytes) = (Parsed::default(), text::bytes_without_bom(bytes));
        adapter.parse(&Document { log, path, bytes, modified_at: Time::now() }, &mut parsed);
        self.excludes_header(adapter, &parsed.header)
    }

    fn excludes_header(&self, adapter: &dyn Adapter, header: &Header) -> bool {
        if header.cwd.as_ref().is_some_and(|cwd| cwd.contains(SCRATCH_FOLDER)) {
            return true;
        }
        let Some(projects) = &self.projects else { return false };
        let excludes = |start| {
            let folders =
                SessionFolders { start, later: &header.later_folders, encoded: header.encoded_folder.as_deref() };
            projects.excludes_session(adapter.id(), &folders)
        };
        let Some(cwd) = header.cwd.as_deref() else { return excludes(None) };
        // Which repository the folder holds is not stored until the import, so check both the project that its log
        // names and the one on disk.
        let remote = header.remote.as_deref().and_then(normalize::remote);
        let logged = projects.of(&Location { remote: remote.as_deref(), ..Location::latest(cwd) });
        let on_disk = Path::new(cwd).is_absolute().then(|| projects.at(Path::new(cwd)));
        excludes(Some((cwd, &logged))) || on_disk.as_ref().is_some_and(|project| excludes(Some((cwd, project))))
    }
}
