//! Projects by their names: the last part of the root folder, with as many parts before it as make it unique.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::{Catalog, Filter, Tally};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::normalize;
use crate::store::archive::Archive;
use crate::store::project::Project;

/// How alike, from 0 to 1, a name must be to be suggested, and how many are.
const ALIKE: f64 = 0.75;
const SUGGESTIONS: usize = 5;

pub struct NamedProject {
    pub name: String,
    pub key: String,
    /// The root of its latest session.
    pub root: String,
    /// How many top-level sessions each tool has.
    pub tools: BTreeMap<String, usize>,
    /// The roots of its clones, latest first.
    pub roots: Vec<String>,
}

/// The endings of a path at its slashes, shortest first.
fn endings(root: &str) -> impl Iterator<Item = &str> {
    root.rmatch_indices('/').map(|(slash, _)| &root[slash + 1..]).filter(|ending| !ending.is_empty())
}

impl NamedProject {
    /// A table may have cut the name short.
    fn answers_to(&self, given: &str) -> bool {
        let fits = |ending: &str| match given.strip_suffix('…') {
            Some(start) => ending.to_lowercase().starts_with(start),
            None => ending.to_lowercase() == given,
        };
        fits(&self.name) || self.roots.iter().flat_map(|root| endings(root)).any(fits)
    }
}

impl Catalog {
    /// Most recently active first.
    pub fn named_projects(&self, archive: &Archive) -> Result<Vec<NamedProject>> {
        let (mut projects, mut index_of) = (Vec::new(), HashMap::new());
        for Tally { project_key: key, root, tool, sessions, .. } in self.tallies(archive)? {
            let Some(root) = root else { continue };
            let index = *index_of.entry(key.clone()).or_insert_with(|| {
                let (name, tools, roots) = Default::default();
                projects.push(NamedProject { name, key, root: root.clone(), tools, roots });
                projects.len() - 1
            });
            let NamedProject { tools, roots, .. } = &mut projects[index];
            *tools.entry(tool).or_default() += sessions;
            roots.extend((!roots.contains(&root)).then_some(root));
        }
        let mut roots_with = HashMap::<String, HashSet<String>>::new();
        for project in &projects {
            for ending in endings(&project.root) {
                roots_with.entry(ending.to_lowercase()).or_default().insert(project.root.clone());
            }
        }
        let mut repeats = HashMap::<String, usize>::new();
        for project in &mut projects {
            let name = endings(&project.root)
                .find(|ending| roots_with[&ending.to_lowercase()].len() == 1)
                .unwrap_or(&project.root);
            // Repositories that followed each other in one folder differ by no part of the path.
            let count = repeats.entry(name.to_owned()).and_modify(|count| *count += 1).or_insert(1);
            project.name = if *count == 1 { name.to_owned() } else { format!("{name}#{count}") };
        }
        Ok(projects)
    }

    /// The project that a person gave by its name or by any of its folders, with that folder or else its root.
    pub fn find_project(&self, archive: &Archive, given: &Path) -> Result<(PathBuf, Project)> {
        let (text, folder) = (given.to_string_lossy(), archive.settings.expand(&given.to_string_lossy()));
        let by_folder = || Ok((folder.clone(), self.projects.at(&folder)));
        let is_path = !matches!(folder.components().next(), Some(Component::Normal(_)))
            || text.starts_with('\\')
            || text.get(1..2) == Some(":");
        if is_path {
            return by_folder();
        }
        let (name, all) = (normalize::folder(text.trim()).to_lowercase(), self.named_projects(archive)?);
        let mut found: Vec<_> =
            all.iter().filter(|project| project.root == text || project.answers_to(&name)).collect();
        if found.iter().any(|project| project.name.to_lowercase() == name) {
            found.retain(|project| project.name.to_lowercase() == name);
        }
        // A subfolder of the working directory must not hide a project of the same name, but a project's root may.
        let is_root = || {
            folder.canonicalize().is_ok_and(|real| {
                self.projects.observer.observe(&real).is_some_and(|seen| Path::new(&seen.root) == real)
            })
        };
        if folder.is_dir() && (found.is_empty() || is_root()) {
            return by_folder();
        }
        match found[..] {
            [named] => {
                let root = named.roots.iter().find(|root| Path::new(root).is_dir()).unwrap_or(&named.root);
                let latest = self.newest(archive, &Filter::of_project(&named.key), 1)?.pop();
                let project = latest.and_then(|latest| latest.to_project());
                Ok((root.into(), project.unwrap_or_else(|| self.projects.at(root.as_ref()))))
            }
            [] => Err(Error::not_found("project", format!("{text:?} is not a folder, nor a project's name"))
                .with_hint(suggest(&name, &all))),
            _ => {
                let names: Vec<_> = found.iter().take(SUGGESTIONS).map(|project| project.name.as_str()).collect();
                let error = Error::new(ErrorKind::Ambiguous, format!("{text:?} fits {} projects", found.len()));
                Err(error.in_field("project").with_hint(format!("did you mean {}?", names.join(" or "))))
            }
        }
    }
}

fn suggest(given: &str, projects: &[NamedProject]) -> String {
    let likeness = |name: &str| {
        let last = name.rsplit('/').next().unwrap_or(name).to_lowercase();
        strsim::jaro_winkler(given, &last).max(if last.contains(given) { ALIKE } else { 0.0 })
    };
    let mut names: Vec<_> =
        projects.iter().map(|project| project.name.as_str()).filter(|name| likeness(name) >= ALIKE).collect();
    names.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
    names.truncate(SUGGESTIONS);
    if names.is_empty() {
        "`session-memory projects` lists the names".to_owned()
    } else {
        format!("did you mean {}?", names.join(" or "))
    }
}
