//! Reads the commits and pull requests that a command made.

use memchr::memmem;
use schema::Detail;

use super::runners::shell;

/// The subject, hash and branch of each commit. A quiet commit prints none, so its command has to have `succeeded`.
pub fn made(command: &str, output: &str, succeeded: bool) -> Vec<(String, Detail)> {
    let Some(arguments) = arguments_of(command, "git", "commit") else { return Vec::new() };
    let announced: Vec<_> = output.lines().filter_map(announcement).collect();
    let refused = ["nothing to commit", "no changes added", "nothing added", "fatal:", "error:", "failed", "Failed"];
    let is_quiet = arguments.iter().any(|word| word == "--quiet" || is_short_flag(word, 'q'));
    if !announced.is_empty() || !succeeded || !is_quiet || refused.iter().any(|feature| output.contains(feature)) {
        return announced;
    }
    vec![(subject(command, &arguments).unwrap_or_else(|| command.to_owned()), Detail::default())]
}

/// The address that `gh pr create` or `glab mr create` printed.
pub fn pull_request(command: &str, output: &str) -> Option<String> {
    let ways = [("gh", "pr", "/pull/"), ("glab", "mr", "/merge_requests/")];
    // A quick test for both `pr create` and `mr create`, which saves parsing most commands.
    memmem::find(command.as_bytes(), b"r create")?;
    let (.., marker) = ways.iter().find(|(program, noun, _)| {
        arguments_of(command, program, noun)
            .is_some_and(|arguments| arguments.first().is_some_and(|verb| verb == "create"))
    })?;
    let is_address = |word: &&str| word.starts_with("https://") && word.contains(marker) && !word.contains("/new/");
    output.split_whitespace().rfind(is_address).map(str::to_owned)
}

/// What follows the subcommand, where the script runs it and does not just name it.
fn arguments_of(script: &str, program: &str, subcommand: &str) -> Option<Vec<String>> {
    memmem::find(script.as_bytes(), subcommand.as_bytes())?;
    shell::commands(script).into_iter().find_map(|words| {
        let start = words.iter().position(|word| word.rsplit('/').next() == Some(program))?;
        let mut rest = &words[start + 1..];
        while let [option, _, after @ ..] = rest
            && matches!(option.as_str(), "-C" | "-c")
        {
            rest = after;
        }
        let is_run =
            !matches!(words[0].as_str(), "echo" | "grep" | "rg") && !rest.iter().any(|word| word == "--dry-run");
        (is_run && rest.first()? == subcommand).then(|| rest[1..].to_vec())
    })
}

/// Reads `[main (root-commit) 60126d0] Subject`.
fn announcement(line: &str) -> Option<(String, Detail)> {
    let (head, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (branch, hash) = (head.split_once(' ')?.0, head.rsplit_once(' ')?.1);
    let is_hash = hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    let branch = (branch != "detached").then(|| branch.to_owned());
    is_hash.then(|| (subject.trim().to_owned(), Detail { commit: Some(hash.to_owned()), branch, ..Detail::default() }))
}

/// The first line of the message, which agents often pass as a here-document.
fn subject(command: &str, arguments: &[String]) -> Option<String> {
    let after_flag = arguments.windows(2).find(|pair| pair[0] == "--message" || is_short_flag(&pair[0], 'm'));
    let message = match after_flag {
        Some(pair) => pair[1].as_str(),
        None => command.split_once("commit")?.1.split_once("<<")?.1.split_once('\n')?.1,
    };
    message.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("$(")).map(str::to_owned)
}

fn is_short_flag(word: &str, letter: char) -> bool {
    word.strip_prefix('-').is_some_and(|flags| flags.len() <= 3 && !flags.starts_with('-') && flags.contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn subjects(command: &str, output: &str, succeeded: bool) -> Vec<String> {
        made(command, output, succeeded).into_iter().map(|(subject, _)| subject).collect()
    }

    #[test]
    fn a_commit_is_read_from_what_git_prints() {
        let commits =
            made("git -C app commit -am x && git push", "[fix/cart (root-commit) 60126d0] Round totals\n", false);
        assert_eq!(commits[0].0, "Round totals");
        assert_eq!(
            (commits[0].1.commit.as_deref(), commits[0].1.branch.as_deref()),
            (Some("60126d0"), Some("fix/cart"))
        );
    }

    #[test]
    fn a_quiet_commit_is_read_from_its_command() {
        assert_eq!(subjects("git commit -qm 'Round totals'", "", true), ["Round totals"]);
        assert_eq!(
            subjects("git commit -q -m \"$(cat <<'E'\nRound totals\n\nWhy.\nE\n)\"", "", true),
            ["Round totals"]
        );
        assert_eq!(subjects("git commit -q -F - <<'E'\nRound totals\nE", "", true), ["Round totals"]);
    }

    #[test]
    fn failed_and_quoted_commits_are_none() {
        assert!(subjects("git commit -qm x", "", false).is_empty());
        assert!(subjects("git commit -qm x | tail", "nothing to commit", true).is_empty());
        assert!(subjects("cat commit.log", "[main 60126d0] Old", true).is_empty());
        assert!(subjects("git log --grep commit", "[main 60126d0] Old", true).is_empty());
    }

    #[test]
    fn only_a_new_pull_request_has_its_address_taken() {
        let address = "https://example.com/acme/shop/pull/7";
        assert_eq!(pull_request("git push && gh pr create --fill", address).as_deref(), Some(address));
        assert_eq!(pull_request("gh pr view 7", address), None);
    }
}
