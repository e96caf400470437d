//! Reads the diff in the message of an edit.

/// The hunks for one file, as lines that start with `+`, `-` or a space. A call may change several files, each under a
/// line that is its path or ends in it.
pub fn of_file<'a>(message: &'a str, path: &str) -> Vec<Vec<&'a str>> {
    let is_diff = |line: &str| line.is_empty() || line.starts_with(['+', '-', ' ']);
    let lines: Vec<_> = message.lines().collect();
    let (mut hunks, mut is_wanted) = (Vec::new(), false);
    for run in lines.chunk_by(|a, b| is_diff(a) && is_diff(b)) {
        let names_file =
            run[0] == path || run[0].trim_end().strip_suffix(path).is_some_and(|heading| heading.ends_with(": "));
        match run[0] {
            line if is_diff(line) => hunks.extend(is_wanted.then(|| run.to_vec())),
            line if line.starts_with(['@', '\\']) || line.starts_with("*** Move to: ") => is_wanted |= names_file,
            _ => is_wanted = names_file,
        }
    }
    hunks
}

#[cfg(test)]
mod tests {
    use super::of_file;

    #[test]
    fn each_file_of_a_patch_has_its_own_hunks() {
        let patch = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n-x\n+y\n@@ def f\n z\n*** Add File: c/a.py\n+w\n*** End Patch";
        assert_eq!(of_file(patch, "a.py"), [vec!["-x", "+y"], vec![" z"]]);
        assert_eq!(of_file(patch, "b.py"), of_file(patch, "a.py"));
        assert_eq!(of_file(patch, "c/a.py"), [["+w"]]);
        assert_eq!(of_file("/app/a.py\n+x\n/app/b.py\n@@ -1 +1 @@\n+y", "/app/b.py"), [["+y"]]);
    }
}
