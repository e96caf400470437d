use std::fs;

use super::{HOSTILE, Machine};
use crate::support::{Log, stdout};

const CRONTAB: &str = r#"case $1 in
  -l) cat "$state" 2>/dev/null || { echo 'no crontab for dev' >&2; exit 1; } ;;
  -r) rm "$state" ;;
  -) cat > "$state" ;;
esac"#;
const SYSTEMCTL: &str =
    r#"case $2 in enable) touch "$state" ;; disable) rm "$state" ;; is-*) test -e "$state" ;; esac"#;
const LAUNCHCTL: &str = r#"case $1 in load) touch "$state" ;; remove) rm "$state" ;; list) test -e "$state" ;; esac"#;
const SCHTASKS: &str =
    r#"case $1 in /Create) cp "$6" "$state" ;; /Delete) rm "$state" ;; /Query) test -e "$state" ;; esac"#;

/// A machine with that scheduler, after an `install` with Codex's folder moved.
fn installed_with(program: &str, script: &str) -> Machine {
    let machine = Machine::with(&[]);
    machine.stand_in(program, script);
    install(&machine);
    machine
}

fn install(machine: &Machine) -> String {
    stdout(machine.command(&["install"]).env("CODEX_HOME", machine.world.root.join(HOSTILE).join("codex")))
}

#[test]
fn every_scheduler_is_set_up_once_started_again_and_removed() {
    for (program, script) in
        [("crontab", CRONTAB), ("systemctl", SYSTEMCTL), ("launchctl", LAUNCHCTL), ("schtasks", SCHTASKS)]
    {
        let machine = Machine::with(&[]);
        let state = machine.world.root.join("state");
        machine.stand_in(program, script);
        machine.run(&["install", "--dry-run"]);
        machine.run(&["install", "--no-schedule"]);
        assert!(!state.exists() && machine.home().is_empty(), "{program}");

        assert!(install(&machine).contains("set up ") && state.exists(), "{program}");
        assert!(install(&machine).contains("Nothing changed."), "{program}");
        assert!(machine.fails(&["doctor"]).contains("other folders than this shell"), "{program}");
        fs::remove_file(&state).unwrap();
        assert!(install(&machine).contains("set up ") && state.exists(), "{program}");

        assert!(machine.run(&["uninstall"]).contains("Schedule"), "{program}");
        assert!(!state.exists() && machine.home().is_empty(), "{program}");
    }
}

#[test]
fn cron_stands_in_for_a_systemd_that_is_not_running_and_reads_the_same_roots() {
    let machine = Machine::with(&[]);
    let theirs = "# mine\n0 3 * * * backup\n";
    let table = machine.world.write(machine.world.root.join("state"), theirs);
    machine.stand_in("systemctl", "exit 1");
    machine.stand_in("crontab", CRONTAB);
    install(&machine);
    let log = Log::codex(1, "/shop").prompt("Rename the basket.");
    machine.world.write(machine.world.root.join(HOSTILE).join(&log.path()[1..]), log.text());

    let ours = machine.read(&table).strip_prefix(&format!("{theirs}*/15 * * * * ")).unwrap().to_owned();
    assert!(!ours.replace(r"\\", "").replace(r"\%", "").contains('%'), "cron would cut {ours}");
    stdout(machine.bare_shell(&ours.replace(r"\%", "%")).env_remove("HOME"));
    assert!(machine.run(&["list", "--no-sync"]).contains("Rename the basket."));
    assert!(!machine.world.root.join("pwned").exists());

    machine.run(&["uninstall"]);
    assert_eq!(machine.read(&table), theirs);
}

#[test]
fn a_crontab_that_cannot_be_read_is_not_replaced() {
    let machine = Machine::with(&[]);
    machine.stand_in("crontab", "echo 'Permission denied' >&2; exit 1");
    assert!(machine.fails(&["install"]).contains("`crontab -l` failed: Permission denied"));
    assert!(machine.read(machine.world.root.join("calls")).lines().all(|call| call == "-l"));
}

#[test]
fn paths_stay_text_in_a_unit() {
    let machine = installed_with("systemctl", SYSTEMCTL);
    let (unit, root) = (machine.read(".config/systemd/user/session-memory.service"), machine.world.root.display());
    let variable = format!(r#"Environment="CODEX_HOME={root}/a b's \"c\" $(touch pwned) `d`; \\%% e&<f> #g: é/codex""#);
    let command =
        format!(r#" "{root}/a b's \"c\" $$(touch pwned) `d`; \\%% e&<f> #g: é/session-memory" "sync" "--quiet""#);
    assert!(unit.contains(&variable) && unit.contains(&command), "{unit}");
    assert!(machine.read(machine.world.root.join("calls")).contains("--user enable --now session-memory.timer"));
}

#[test]
fn paths_stay_text_in_a_launch_agent() {
    let machine = installed_with("launchctl", LAUNCHCTL);
    let plist = machine.read("Library/LaunchAgents/session-memory.sync.plist");
    let folder = format!(r#"{}/a b's "c" $(touch pwned) `d`; \% e&amp;&lt;f&gt; #g: é"#, machine.world.root.display());
    assert!(plist.contains(&format!("<string>{folder}/session-memory</string>")), "{plist}");
    assert!(plist.contains(&format!("<key>CODEX_HOME</key><string>{folder}/codex</string>")), "{plist}");
}

#[test]
fn paths_stay_text_in_a_task() {
    let machine = installed_with("schtasks", SCHTASKS);
    let script = machine.read(machine.world.data.join("sync.cmd"));
    let folder = format!("{}/{}", machine.world.root.display(), HOSTILE.replace('%', "%%"));
    assert!(script.contains(&format!("set \"CODEX_HOME={folder}/codex\"\r\n")), "{script}");
    assert!(script.ends_with(&format!("\"{folder}/session-memory\" sync --quiet\r\n")), "{script}");
    let task = fs::read(machine.world.root.join("state")).unwrap();
    let task: Vec<_> = task.chunks(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect();
    assert!(String::from_utf16(&task).unwrap().contains("e&amp;&lt;f&gt; #g: é/data</WorkingDirectory>"));
}

#[cfg(not(target_os = "macos"))]
#[test]
fn a_cron_table_without_a_daemon_is_no_schedule() {
    let machine = installed_with("crontab", CRONTAB);
    machine.stand_in("pgrep", "exit 1");
    let doctor =
        machine.command(&["doctor"]).env("CODEX_HOME", machine.world.root.join(HOSTILE).join("codex")).output();
    assert!(String::from_utf8(doctor.unwrap().stdout).unwrap().contains("No cron daemon is running"));
}

#[test]
fn a_schedule_that_is_overdue_is_told() {
    let machine = installed_with("crontab", CRONTAB);
    machine.run(&["sync", "--quiet"]);
    assert!(!machine.run(&["status"]).contains("has not run since"));
    let last_run = fs::File::options().write(true).open(machine.world.data.join("scheduled")).unwrap();
    last_run.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(86_400)).unwrap();
    assert!(machine.run(&["status"]).contains("has not run since"));
    assert!(machine.fails(&["doctor"]).contains("has not run since"));
}
