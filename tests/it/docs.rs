use std::fs;
use std::path::Path;

use regex::Regex;

use crate::support::files_under;

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).collect()
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let (root, link) = (Path::new(env!("CARGO_MANIFEST_DIR")), Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap());
    let mut pages = files_under(&root.join("docs"));
    pages.retain(|page| page.extension().is_some_and(|is| is == "md"));
    pages.extend(["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(|name| root.join(name)));
    let mut broken = Vec::new();
    for page in &pages {
        for found in link.captures_iter(&fs::read_to_string(page).unwrap()) {
            let target = if found[1].is_empty() { page.clone() } else { page.parent().unwrap().join(&found[1]) };
            let has_heading = |wanted: &str| {
                fs::read_to_string(&target).unwrap().lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            if !target.exists() || found.get(2).is_some_and(|wanted| !has_heading(wanted.as_str())) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
