use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Log, World, files_under, stdout};

#[test]
fn a_pipe_in_place_of_any_log_or_side_file_blocks_nothing() {
    // Half at a time, so that logs which are read have pipes for side files.
    for half in 0..2 {
        let world = World::with_fixtures();
        let files = files_under(&world.home);
        let kept = Log::claude(1, "/work/shop").prompt("Add coupons");
        world.save(&kept);
        let pipes: Vec<_> = files.iter().skip(half).step_by(2).collect();
        pipes.iter().for_each(|file| fs::remove_file(file).unwrap());
        stdout(world.program("mkfifo").args(pipes));
        assert!(world.sessions().iter().any(|session| session["native_id"] == *kept.native_id));
        world.run(&["status"]);
    }
}

#[test]
fn no_project_file_is_written_through_a_linked_folder() {
    let world = World::new();
    let (shop, outside) = (world.repository("shop"), world.root.join("outside"));
    world.save(&Log::claude(1, &shop).prompt("Implement coupons"));
    fs::create_dir(&outside).unwrap();
    for folder in [".cursor", ".github", ".windsurf", ".claude", ".trae"] {
        fs::create_dir_all(world.home.join(folder)).unwrap();
        symlink(&outside, format!("{shop}/{folder}")).unwrap();
    }
    for args in [&["init"][..], &["handoff", "--dir", ".cursor"], &["handoff", "--dir", ".github/memory/new"]] {
        let done = world.command(args).current_dir(&shop).output().unwrap();
        assert_ne!(done.status.code(), Some(2), "{args:?} is a usage error");
        assert_eq!(fs::read_dir(&outside).unwrap().count(), 0, "{args:?}");
    }
}
