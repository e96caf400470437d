//! The source keeps to the layers of `docs/internals/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

use crate::support::files_under;

/// Lowest first.
const LAYERS: &[&str] = &["base", "extract", "store", "ingest", "recall", "maintain", "remote", "workflow", "app"];
const FRONT_ENDS: &[&str] = &["hook", "mcp", "web", "cli"];

/// A module path below the crate's root, such as `["store", "archive", "logs"]`.
type ModulePath = Vec<String>;

struct SourceFile {
    module: ModulePath,
    /// Without comments and unit tests.
    code: String,
}

impl SourceFile {
    fn new(path: &str, text: &str) -> Self {
        let module = path.trim_end_matches(".rs").split(['/', '\\']).filter(|part| *part != "mod").map(str::to_owned);
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        let code = lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        Self { module: module.collect(), code }
    }

    /// Every path that starts with `crate::` or `super::`, made absolute.
    fn references(&self) -> Vec<ModulePath> {
        let path = Regex::new(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^}]*)\})?").unwrap();
        let mut references = Vec::new();
        for found in path.captures_iter(&self.code) {
            for last in found.get(2).map_or("", |group| group.as_str()).split(',') {
                let mut absolute = self.module.clone();
                for part in found[1].split("::").chain(last.split_whitespace().take(1)) {
                    match part {
                        "crate" => absolute.clear(),
                        "super" => drop(absolute.pop()),
                        _ => absolute.push(part.to_owned()),
                    }
                }
                references.push(absolute);
            }
        }
        references
    }

    fn is_front_end(&self) -> bool {
        FRONT_ENDS.contains(&&*self.module[0])
    }
}

fn source() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = files_under(&root);
    files.retain(|file| file.extension().is_some_and(|is| is == "rs") && file.parent() != Some(&root));
    files.retain(|file| !file.ends_with("tests.rs"));
    let read = |file: &Path| std::fs::read_to_string(file).unwrap();
    files.iter().map(|file| SourceFile::new(file.strip_prefix(&root).unwrap().to_str().unwrap(), &read(file))).collect()
}

fn may_import(from: &str, to: &str) -> bool {
    let rank = |layer| LAYERS.iter().position(|known| *known == layer);
    match (rank(from), rank(to)) {
        (Some(from), Some(to)) => to <= from,
        (Some(_), None) => false,
        // The command line starts the other front ends.
        (None, _) => [from, "app", "base"].contains(&to) || from == "cli" && FRONT_ENDS.contains(&to),
    }
}

fn forbidden_imports(files: &[SourceFile]) -> Vec<String> {
    let of_file = |file: &SourceFile| {
        let forbidden =
            file.references().into_iter().filter(|to| !to.is_empty() && !may_import(&file.module[0], &to[0]));
        forbidden.map(|to| format!("{} uses {}", file.module.join("::"), to.join("::"))).collect::<Vec<_>>()
    };
    files.iter().flat_map(of_file).collect()
}

/// The imports among a layer's modules that are part of a cycle.
fn cycles(files: &[SourceFile]) -> Vec<String> {
    let top = |path: &[String]| Some(path.get(..2)?.join("::"));
    let modules: BTreeSet<_> = files.iter().filter_map(|file| top(&file.module)).collect();
    let mut imports = BTreeMap::<String, BTreeSet<String>>::new();
    for file in files {
        let Some(from) = top(&file.module) else { continue };
        let used = file.references().into_iter().filter_map(|to| top(&to));
        imports.entry(from.clone()).or_default().extend(used.filter(|to| *to != from && modules.contains(to)));
    }
    let reaches = |start: &String, goal: &String| {
        let (mut seen, mut next) = (BTreeSet::new(), vec![start]);
        while let Some(module) = next.pop() {
            next.extend(imports[module].iter().filter(|to| seen.insert(*to)));
        }
        seen.contains(goal)
    };
    let pairs = imports.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to)));
    pairs.filter(|(from, to)| reaches(to, from)).map(|(from, to)| format!("{from} uses {to}")).collect()
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Where a pattern is found in the files that are `chosen`.
fn occurrences(pattern: &str, chosen: impl Fn(&SourceFile) -> bool) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let first = |file: SourceFile| Some(format!("{}: {}", file.module.join("::"), pattern.find(&file.code)?.as_str()));
    source().into_iter().filter(chosen).filter_map(first).collect()
}

#[test]
fn the_folders_are_the_documented_layers() {
    let files = source();
    let folders: BTreeSet<_> = files.iter().map(|file| file.module[0].as_str()).collect();
    assert_eq!(folders, LAYERS.iter().chain(FRONT_ENDS).copied().collect());
    let page = include_str!("../../docs/internals/architecture.md");
    assert!(folders.iter().all(|folder| page.contains(&format!("{folder}/"))));
}

#[test]
fn a_layer_imports_only_from_below() {
    assert_none(&forbidden_imports(&source()));
}

#[test]
fn no_modules_form_a_cycle() {
    assert_none(&cycles(&source()));
}

#[test]
fn an_upward_import_and_a_cycle_are_found() {
    let files = [
        SourceFile::new("store/a/mod.rs", "use crate::app::App;\nuse super::b;"),
        SourceFile::new("store/b.rs", "use crate::store::{a, c};"),
        SourceFile::new("store/c.rs", "// crate::cli"),
        SourceFile::new("web/page.rs", "fn f() { crate::store::c::open() }"),
    ];
    assert_eq!(forbidden_imports(&files), ["store::a uses app::App", "web::page uses store::c::open"]);
    assert_eq!(cycles(&files), ["store::a uses store::b", "store::b uses store::a"]);
}

#[test]
fn front_ends_know_neither_the_database_nor_the_adapters() {
    assert_none(&occurrences(r"\b(rusqlite|adapters)::|\.(db|recorded)\b[.,)]", SourceFile::is_front_end));
}

#[test]
fn sql_lives_with_its_tables() {
    // `verify` looks at every table, and the two of `recall` have databases of their own in memory.
    let owners =
        ["store", "remote::manifest", "remote::state", "maintain::verify", "recall::sql", "recall::search::highlight"];
    let has_tables = |file: &SourceFile| owners.iter().any(|owner| file.module.join("::").starts_with(owner));
    assert_none(&occurrences(r"\.(prepare|prepare_cached|execute|execute_batch|query_row)\(", |file| {
        !has_tables(file)
    }));
}

#[test]
fn only_one_module_runs_git() {
    assert_none(&occurrences(r#"Command::new\("git"\)"#, |file| !file.module.join("::").starts_with("base::git")));
}

#[test]
fn no_code_outside_the_adapters_singles_out_a_tool() {
    let ids: Vec<_> = adapters::ALL.iter().map(|adapter| adapter.id()).collect();
    assert_none(&occurrences(&format!(r#""({})""#, ids.join("|")), |file| !file.module.contains(&"words".to_owned())));
}
