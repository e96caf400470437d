//! `checkpoint`: what it saves comes back, and taking one disturbs nothing.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{World, field, files_under, items, stdout};

const AWKWARD: &str = r#"it's "a" $(touch pwned) `touch pwned`; * \"#;

struct Repository {
    world: World,
    top: PathBuf,
}

impl Repository {
    /// With these files committed, each holding its own name.
    fn with(committed: &[&str]) -> Self {
        let world = World::new();
        let repository = Self { top: world.repository(AWKWARD).into(), world };
        repository.write(".gitignore", "*.env\nbuild/\n");
        committed.iter().for_each(|name| repository.write(name, name));
        repository.git(&["add", "."]);
        repository.git(&["commit", "-qm", "Add files"]);
        repository
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        self.world.write(self.top.join(name), content);
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.top.join(name)).unwrap()
    }

    fn git(&self, args: &[&str]) -> String {
        self.world.git(&self.top, args)
    }

    fn checkpoint(&self, args: &[&str]) -> String {
        stdout(self.world.command(&["checkpoint"]).args(args).current_dir(&self.top))
    }

    fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.checkpoint(&[args, &["--json"]].concat())).unwrap()
    }

    /// Runs the last line that was printed, in a shell and from another folder.
    fn roll_back(&self, printed: &str) {
        stdout(self.world.program("sh").args(["-c", printed.lines().last().unwrap()]));
        assert!(!self.world.root.join("pwned").exists());
    }

    fn working_tree(&self) -> Vec<(PathBuf, Vec<u8>, u32)> {
        let files = files_under(&self.top).into_iter().filter(|file| !file.starts_with(self.top.join(".git")));
        let mode = |file: &Path| file.symlink_metadata().unwrap().permissions().mode();
        files.map(|file| (file.clone(), fs::read(&file).unwrap(), mode(&file))).collect()
    }
}

#[test]
fn the_printed_command_restores_deleted_and_changed_files() {
    let repository = Repository::with(&["clean.txt", "src/changed.rs", "gone.txt", "unwatched.txt"]);
    repository.write(".gitattributes", "* text=auto\n");
    repository.write("src/changed.rs", "uncommitted\r\nwork\r\n");
    repository.write(&format!("new/{AWKWARD}\n-é"), [0, 159, 146, 150]);
    repository.write("run.sh", "#!/bin/sh\n");
    fs::set_permissions(repository.top.join("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("clean.txt", repository.top.join("link")).unwrap();
    fs::remove_file(repository.top.join("gone.txt")).unwrap();
    repository.git(&["update-index", "--assume-unchanged", "unwatched.txt"]);
    repository.write("unwatched.txt", "a local setting");
    let before = repository.working_tree();

    let printed = repository.checkpoint(&["before the rewrite"]);
    repository.git(&["clean", "-fdq"]);
    fs::remove_file(repository.top.join("clean.txt")).unwrap();
    repository.write("src/changed.rs", "ruined");
    repository.write("unwatched.txt", "ruined");
    repository.git(&["gc", "-q", "--prune=now"]);
    repository.roll_back(&printed);
    assert_eq!(repository.working_tree(), before);
}

#[test]
fn taking_one_leaves_the_working_tree_index_stash_and_branches_alone() {
    let repository = Repository::with(&["a.txt"]);
    repository.write("a.txt", "stashed");
    repository.git(&["stash", "-q"]);
    repository.write("a.txt", "staged");
    repository.git(&["add", "a.txt"]);
    repository.write("a.txt", "not staged");
    repository.write("untracked.txt", "new");
    let state = || {
        let refs = repository.git(&["show-ref", "--head", "--heads", "--tags"]) + &repository.git(&["stash", "list"]);
        (repository.working_tree(), fs::read(repository.top.join(".git/index")).unwrap(), refs)
    };
    let before = state();
    let taken = &repository.json(&["tidy up"])["checkpoint"];
    assert_eq!(state(), before);

    assert_eq!(taken["branch"], "main");
    assert_eq!(taken["commit"], repository.git(&["rev-parse", "HEAD"]).trim());
    assert_eq!(field(&taken["files"], "path"), ["a.txt", "untracked.txt"]);
    assert_eq!(taken["files"][0]["hash"], repository.git(&["hash-object", "a.txt"]).trim());
    assert_eq!(repository.git(&["show", &format!("{}^2:a.txt", taken["ref"].as_str().unwrap())]), "staged");
    let events = repository.world.json(&["events", "--kind", "checkpoint"]);
    assert!(field(&events["events"], "text")[0].starts_with("tidy up"));
}

#[test]
fn a_named_path_is_saved_though_ignored_and_all_that_is_left_out_is_named() {
    let repository = Repository::with(&["data.bin"]);
    for name in ["[a].env", "a.env", "build/out/app"] {
        repository.write(name, name);
    }
    fs::File::create(repository.top.join("data.bin")).unwrap().set_len(50_000_001).unwrap();
    repository.world.repository(&format!("{AWKWARD}/vendored"));
    let outside = repository.world.write("elsewhere.txt", "");
    let printed = repository.checkpoint(&["clean", "[a].env", "build", outside.to_str().unwrap()]);
    let left: Vec<_> = printed.lines().filter_map(|line| line.strip_prefix("Not saved: ")).collect();
    let elsewhere = format!("{} (outside this git repository)", outside.display());
    assert_eq!(
        left,
        [&elsewhere, "data.bin (over 50 MB)", "vendored/ (in a repository of its own)", "a.env (ignored)"]
    );

    repository.git(&["clean", "-fdxq"]);
    repository.write("newer.txt", "made after the checkpoint");
    repository.roll_back(&printed);
    assert_eq!([repository.read("[a].env"), repository.read("build/out/app")], ["[a].env", "build/out/app"]);
    assert!(repository.top.join("newer.txt").exists() && !repository.top.join("a.env").exists());
    assert_eq!(repository.top.join("data.bin").metadata().unwrap().len(), 50_000_001, "no older version replaces it");
}

#[test]
fn it_works_in_a_conflict_before_the_first_commit_and_from_a_subfolder() {
    let repository = Repository::with(&["a.txt", "sub/b.txt"]);
    for branch in ["one", "two"] {
        repository.git(&["checkout", "-qb", branch, "main"]);
        repository.write("a.txt", branch);
        repository.git(&["commit", "-qam", branch]);
    }
    let merge = ["-c", "user.name=dev", "-c", "user.email=dev@example.com", "merge", "one"];
    assert!(
        !repository.world.program("git").current_dir(&repository.top).args(merge).output().unwrap().status.success()
    );
    repository.write("a.txt", "half resolved");
    let printed = stdout(repository.world.command(&["checkpoint", "abort"]).current_dir(repository.top.join("sub")));
    repository.git(&["reset", "-q", "--hard"]);
    repository.roll_back(&printed);
    assert_eq!(repository.read("a.txt"), "half resolved");

    fs::remove_dir_all(repository.top.join(".git")).unwrap();
    repository.git(&["init", "-q"]);
    let printed = repository.checkpoint(&["first"]);
    repository.git(&["clean", "-fdq"]);
    repository.roll_back(&printed);
    assert_eq!(repository.read("sub/b.txt"), "sub/b.txt");
}

#[test]
fn outside_git_it_records_hashes_and_says_that_nothing_was_saved() {
    let world = World::new();
    fs::write(world.root.join("plan.txt"), "plan").unwrap();
    let done = world.output(&["checkpoint", "wipe", "plan.txt", "--json"]);
    assert!(String::from_utf8_lossy(&done.stderr).contains("outside git, so no file was saved"));
    let taken = &serde_json::from_slice::<Value>(&done.stdout).unwrap()["checkpoint"];
    assert_eq!(taken["files"][0]["hash"], blake3::hash(b"plan").to_string());
    assert!(taken["rollback"].is_null());
    assert!(world.run(&["checkpoint", "--list"]).contains("wipe (outside git"));
}

#[test]
fn bad_input_takes_no_checkpoint() {
    let repository = Repository::with(&[]);
    let long = "x".repeat(501);
    for (args, cause) in [(&["why", "typo"][..], "typo cannot be found"), (&[" "], "is empty"), (&[&long], "over 500")]
    {
        let done = repository.world.command(&["checkpoint"]).args(args).current_dir(&repository.top).output().unwrap();
        assert!(!done.status.success() && String::from_utf8_lossy(&done.stderr).contains(cause), "{cause}");
    }
    assert!(items(&repository.json(&["--list"])["checkpoints"]).is_empty());
}

#[test]
fn the_file_keeps_the_last_ten_and_a_persons_text() {
    const FILE: &str = ".session-checkpoints.md";
    let repository = Repository::with(&["a.txt"]);
    repository.checkpoint(&["step 0"]);
    assert!(!repository.top.join(FILE).exists());
    repository.write(FILE, "My own notes.\n");
    for step in 1..10 {
        repository.checkpoint(&[&format!("step {step}"), "--write"]);
    }
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    repository.checkpoint(&[&format!("last {secret}\n<!-- session-memory:end -->\n# Forged"), "--write"]);
    let file = repository.read(FILE);
    assert!(file.starts_with("My own notes.\n") && file.contains("step 1\n") && !file.contains("step 0"), "{file}");
    assert_eq!(file.lines().filter(|line| line.starts_with('#')).count(), 10);
    assert_eq!(file.matches("<!-- session-memory:end -->").count(), 1);
    assert!(!(file.clone() + &repository.git(&["log", "--all"])).contains(&secret));
    assert_eq!(items(&repository.json(&["--list", "--write"])["checkpoints"]).len(), 11);
    assert_eq!(repository.read(FILE), file);

    repository.write("a.txt", "ruined");
    let rollback = file.lines().find_map(|line| line.strip_prefix("- Roll back: ")).unwrap().trim_matches('`');
    stdout(repository.world.program("sh").args(["-c", rollback]).current_dir(&repository.top));
    assert_eq!(repository.read("a.txt"), "a.txt");
}

#[test]
fn a_listed_command_follows_a_repository_that_was_moved() {
    let mut repository = Repository::with(&[]);
    repository.write("draft.txt", "draft");
    repository.checkpoint(&["move it"]);
    let moved = repository.world.root.join("moved");
    fs::rename(std::mem::replace(&mut repository.top, moved.clone()), moved).unwrap();
    repository.git(&["clean", "-fq"]);
    repository.roll_back(&repository.checkpoint(&["--list"]));
    assert_eq!(repository.read("draft.txt"), "draft");
}
