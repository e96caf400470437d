//! A Markdown file that people and this program both write in. Only our own lines are ever replaced.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

use crate::base::error::{Context, Result};
use crate::base::files;
use crate::base::files::{Block, TextFile};
use crate::recall::notes::own;
use crate::recall::notes::sections::Section;

pub struct ManagedMarkdown {
    file: TextFile,
    text: String,
}

struct Heading {
    level: HeadingLevel,
    start: usize,
    section: Option<Section>,
}

impl ManagedMarkdown {
    /// `template` is the text of a file that does not exist yet.
    pub fn open(file: TextFile, template: &str) -> Result<Self> {
        let text = if file.exists() { file.text.clone() } else { template.to_owned() };
        // A file whose blocks cannot be parsed is refused before anything is written.
        let managed = Self { file, text };
        managed.blocks()?;
        Ok(managed)
    }

    pub fn file(&self) -> &TextFile {
        &self.file
    }

    pub fn blocks(&self) -> Result<Vec<Block<'_>>> {
        files::blocks(&self.text).with_context(|| format!("{} was left alone", self.file.path.display()))
    }

    pub fn has(&self, section: Section) -> bool {
        self.headings().iter().any(|heading| heading.section == Some(section))
    }

    /// Makes `body` the content of the block `name`. A new block goes at the end of `section`, which is added if need
    /// be, or of the file. Lines that a person wrote inside the block move to just below it.
    pub fn keep(&mut self, section: Option<Section>, name: &str, body: &str) -> Result<()> {
        let block = own::block(name, body);
        let blocks = self.blocks()?;
        if let Some(old) = blocks.iter().find(|old| old.name == name) {
            if own::says_the_same(old, body) {
                return Ok(());
            }
            let (theirs, span) = (own::persons_lines(old).join("\n"), old.span.clone());
            let gap = if theirs.is_empty() { "" } else { "\n\n" };
            self.text.replace_range(span, &format!("{block}{gap}{theirs}"));
        } else if !body.is_empty() {
            if let Some(missing) = section.filter(|section| !self.has(*section)) {
                self.add(missing);
            }
            self.insert(self.end_of(section), &block);
        }
        Ok(())
    }

    /// Returns whether the file changed.
    pub fn save(&self) -> Result<bool> {
        self.file.save(&self.text)
    }

    /// Adds a section's heading. The session log grows without end, so other sections go before it.
    fn add(&mut self, section: Section) {
        let log = self.headings().into_iter().find(|heading| heading.section == Some(Section::Log));
        let (at, level) = log.map_or((self.text.len(), HeadingLevel::H2), |log| (log.start, log.level));
        self.insert(at, &format!("{} {}", "#".repeat(level as usize), section.title()));
    }

    fn end_of(&self, section: Option<Section>) -> usize {
        let mut headings = self.headings().into_iter();
        let own = section.and_then(|section| headings.find(|heading| heading.section == Some(section)));
        // Within a log, a heading such as "Done" is part of a person's entry.
        let ends = |own: &Heading, next: &Heading| {
            next.level <= own.level || (next.section.is_some() && own.section != Some(Section::Log))
        };
        let next = own.and_then(|own| headings.find(|next| ends(&own, next)));
        next.map_or(self.text.len(), |next| next.start)
    }

    /// Inserts lines, with a blank line between them and their neighbours.
    fn insert(&mut self, at: usize, lines: &str) {
        let before = &self.text[..at];
        let newlines = if before.is_empty() { 2 } else { before.len() - before.trim_end_matches('\n').len() };
        let (above, below) =
            ("\n".repeat(2usize.saturating_sub(newlines)), if at < self.text.len() { "\n" } else { "" });
        self.text.insert_str(at, &format!("{above}{lines}\n{below}"));
    }

    /// The file's own headings: not those in a block of ours, a list or a quotation.
    fn headings(&self) -> Vec<Heading> {
        let blocks = self.blocks().unwrap_or_default();
        let heading = |(event, span): (Event, std::ops::Range<usize>)| {
            let Event::Start(Tag::Heading { level, .. }) = event else { return None };
            let start = self.text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
            let is_own = self.text[start..span.start].trim().is_empty()
                && !blocks.iter().any(|block| block.span.contains(&start));
            is_own.then(|| Heading { level, start, section: Section::headed(&self.text[span]) })
        };
        Parser::new(&self.text).into_offset_iter().filter_map(heading).collect()
    }
}
