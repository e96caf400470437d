use std::fs;
use std::os::unix::fs::symlink;

use super::Machine;

#[test]
fn the_block_goes_where_the_clients_here_read_it_and_holds_no_history() {
    let machine = Machine::with(&[".trae"]);
    let shop = machine.with_history();
    machine.world.write(format!("{shop}/AGENTS.md"), "# Ours\r\n");
    machine.world.write(format!("{shop}/.hermes.md"), "");
    fs::create_dir(format!("{shop}/src")).unwrap();
    machine.run(&["init", "--project", &format!("{shop}/src")]);
    let status = machine.world.git(&shop, &["status", "--porcelain", "-uall"]);
    assert_eq!(status, "?? .hermes.md\n?? .trae/rules/session-memory.md\n?? AGENTS.md\n?? CLAUDE.md\n");
    let agents = machine.read(format!("{shop}/AGENTS.md"));
    assert!(agents.starts_with("# Ours\r\n\r\n<!-- session-memory:begin") && !agents.contains("Postgres"));
    assert!(["get_context", "append_event", "checkpoint_session"].iter().all(|tool| agents.contains(tool)));
    assert!(!machine.run(&["init", "--project", &shop]).contains("Wrote"));
    assert_eq!(machine.read(format!("{shop}/AGENTS.md")), agents);
}

#[test]
fn a_claude_md_is_neither_shadowed_nor_told_twice() {
    let machine = Machine::with(&[".claude"]);
    let (own, importing) = (machine.world.repository("own"), machine.world.repository("importing"));
    machine.world.write(format!("{own}/CLAUDE.md"), "Use tabs.\n");
    machine.run(&["init", "--project", &own]);
    assert!(machine.read(format!("{own}/AGENTS.md")).starts_with("Read CLAUDE.md too"));

    machine.world.write(format!("{importing}/AGENTS.md"), "Use tabs.\n");
    machine.world.write(format!("{importing}/CLAUDE.md"), "@AGENTS.md\n");
    machine.run(&["init", "--project", &importing]);
    assert_eq!(machine.read(format!("{importing}/CLAUDE.md")), "@AGENTS.md\n");
}

#[test]
fn a_new_claude_md_does_not_hide_agents_md_or_take_over_its_log() {
    let machine = Machine::with(&[]);
    let shop = machine.with_history();
    machine.world.write(format!("{shop}/AGENTS.md"), "Use tabs.\n");
    machine.run(&["init", "--project", &shop]);
    machine.run(&["handoff", "--write", "--project", &shop]);
    assert_eq!(machine.read(format!("{shop}/CLAUDE.md")), "@AGENTS.md\n");
    assert!(machine.read(format!("{shop}/AGENTS.md")).contains("## Session Log"));
}

#[test]
fn no_instruction_file_is_written_into_the_home_directory() {
    let machine = Machine::with(&[".claude"]);
    let before = machine.home();
    for command in [&["init"][..], &["handoff", "--write"]] {
        assert!(machine.fails(&[command, &["--project", "~"]].concat()).contains("this is the home directory"));
    }
    assert_eq!(machine.home(), before);
}

#[test]
fn a_worktree_gets_its_own_file() {
    let machine = Machine::with(&[]);
    let (shop, fix) = (machine.world.repository("shop"), machine.world.root.join("fix"));
    machine.world.git(&shop, &["worktree", "add", "-q", fix.to_str().unwrap()]);
    machine.run(&["init", "--project", fix.to_str().unwrap()]);
    assert!(fix.join("AGENTS.md").exists());
    assert_eq!(machine.world.git(&shop, &["status", "--porcelain"]), "");
}

#[test]
fn a_link_out_of_the_repository_is_not_followed() {
    let machine = Machine::with(&[]);
    let shop = machine.world.repository("shop");
    symlink(machine.world.write(".bashrc", "mine\n"), format!("{shop}/AGENTS.md")).unwrap();
    assert!(machine.fails(&["init", "--project", &shop]).contains("left alone"));
    assert!(machine.fails(&["handoff", "--write", "--project", &shop]).contains("left alone"));
    symlink("AGENTS.md", format!("{shop}/.session-checkpoints.md")).unwrap();
    let done = machine.world.command(&["checkpoint", "--write"]).current_dir(&shop).output().unwrap();
    assert!(String::from_utf8_lossy(&done.stderr).contains("left alone"), "{done:?}");
    assert_eq!(machine.read(".bashrc"), "mine\n");
}
