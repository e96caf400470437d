use super::*;

/// As where a pipe hides the exit code.
fn read(command: &str, output: &str) -> Option<Detail> {
    super::read(command, output, None)
}

#[test]
fn commands_that_run_tests() {
    for command in [
        "pytest",
        "cd api && UV_CACHE_DIR=.cache uv run --with httpx pytest -q 2>&1 | tail -20",
        "python3.12 -m unittest discover",
        "python manage.py test shop",
        "python tests/test_cart.py",
        r".venv\Scripts\pytest.exe -x",
        "cargo +nightly test --workspace",
        "timeout 600 cargo nextest run",
        "env GOFLAGS=-mod=mod go test -run 'TestA|TestB' ./...",
        "mise exec -- go test ./...",
        "npm test",
        "npm --prefix web run test:unit",
        "pnpm -r --filter shop test",
        "npx --yes vitest@latest run",
        "yarn jest cart",
        "node --test",
        "bun test src/cart.test.ts",
        "make -j4 test",
        "just test-unit",
        "./gradlew :app:integrationTest",
        "./mvnw -q test",
        "bundle exec rspec",
        "php vendor/bin/phpunit",
        "dotnet test --no-build",
        "bash scripts/run-tests.sh",
        "bash -lc 'cd api && pytest'",
        "docker compose run --rm web pytest",
        "for n in 1 2; do go test ./...; done",
        "(cd web; npm test) > out.log 2>&1; tail out.log",
        "cat > a.py <<'EOF'\nit's\nEOF\npytest a.py",
        "cargo \\\n  test",
        "secrets run --profile dev -- pytest -x",
    ] {
        assert!(is_test_command(command), "{command}");
    }
}

#[test]
fn commands_that_only_speak_of_tests() {
    for command in [
        "",
        "cat pytest.log",
        "tail -50 test-output.txt | grep passed",
        "git log --grep pytest",
        "git commit -m 'Fix the cart; cargo test passes'",
        "git commit -m \"$(cat <<'EOF'\nFix the cart\n\ncargo test passes\nEOF\n)\"",
        "cat > run.sh << EOF\npytest\nEOF",
        "echo \"say \\\"done\\\"; pytest\"",
        "# pytest\nls",
        "rg 'go test' Makefile",
        "gh run view 7 --log",
        "docker logs jest",
        "uv pip install pytest",
        "npm i -D jest",
        "uv run ruff check tests/test_cart.py",
        "npm run lint:tests",
        "cargo run -- test",
        "cargo test --no-run",
        "go test -c ./cart",
        "pytest --collect-only",
        "./gradlew build -x test",
        "if test -f a; then ls; fi",
        "echo 'never closed; pytest",
    ] {
        assert!(!is_test_command(command), "{command}");
    }
}

/// `fixtures/runners` holds what each runner printed for one small suite, once with its three tests passing and once
/// with two of them failing. The dotnet and Pester samples were written from their documentation. Here are each sample's name, its command
/// and the names of the two tests.
const SAMPLES: &[(&str, &str, [&str; 2])] = &[
    (
        "pytest",
        "pytest",
        ["tests/test_cart.py::CartTest::test_discount", "tests/test_cart.py::CartTest::test_rounding"],
    ),
    (
        "unittest",
        "python -m unittest",
        [
            "test_discount (tests.test_cart.CartTest.test_discount)",
            "test_rounding (tests.test_cart.CartTest.test_rounding)",
        ],
    ),
    ("nextest", "cargo nextest run", ["cart::discount", "cart::rounding"]),
    ("cargo", "cargo test", ["cart::discount", "cart::rounding"]),
    ("go", "go test ./...", ["TestRounding", "TestDiscount"]),
    ("jest", "npx jest", ["cart › rounds half up", "cart › applies a discount"]),
    (
        "vitest",
        "pnpm test",
        ["vitest/cart.test.mjs > cart > rounds half up", "vitest/cart.test.mjs > cart > applies a discount"],
    ),
    ("mocha", "npm test", ["cart rounds half up", "cart applies a discount"]),
    ("node", "node --test", ["rounds half up", "applies a discount"]),
    ("node-tap", "node --test", ["rounds half up", "applies a discount"]),
    ("bun", "bun test", ["cart > rounds half up", "cart > applies a discount"]),
    ("deno", "deno test", ["rounds half up", "applies a discount"]),
    (
        "playwright",
        "npx playwright test",
        ["pw/cart.spec.js:4:1 › rounds half up", "pw/cart.spec.js:5:1 › applies a discount"],
    ),
    ("maven", "mvn verify", ["rounding(shop.CartTest)", "discount(shop.CartTest)"]),
    ("gradle", "./gradlew test", ["shop.CartTest > rounding", "shop.CartTest > discount"]),
    ("rspec", "bundle exec rspec", ["cart rounds half up", "cart applies a discount"]),
    ("minitest", "rake test", ["CartTest#test_discount", "CartTest#test_rounding"]),
    ("phpunit", "vendor/bin/phpunit", ["CartTest::testDiscount", "CartTest::testRounding"]),
    ("dotnet", "dotnet test", ["Shop.CartTest.Rounding", "Shop.CartTest.Discount"]),
    ("dotnet-summary", "dotnet test", ["Shop.CartTest.Rounding", "Shop.CartTest.Discount"]),
    ("dotnet-verbose", "dotnet test -v n", ["Shop.CartTest.Rounding", "Shop.CartTest.Discount"]),
    ("ctest", "ctest", ["rounding", "discount"]),
    ("bats", "bats --pretty test", ["rounds half up", "applies a discount"]),
    ("tap", "bats test", ["rounds half up", "applies a discount"]),
    ("pester", "pwsh -Command Invoke-Pester", ["cart.rounds half up", "cart.applies a discount"]),
];

fn sample(name: &str, outcome: Outcome) -> String {
    std::fs::read_to_string(format!("{}/fixtures/runners/{name}-{outcome}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn counts(command: &str, output: &str) -> Option<(Outcome, Option<u32>, Option<u32>)> {
    read(command, output).map(|result| (result.outcome.unwrap(), result.passed, result.failed))
}

#[test]
fn every_runner_is_read() {
    for &(name, command, mut failing) in SAMPLES {
        let passes = if matches!(name, "go" | "gradle") { (None, None) } else { (Some(3), Some(0)) };
        let fails = if name == "go" { (None, None) } else { (Some(1), Some(2)) };
        assert_eq!(counts(command, &sample(name, Outcome::Pass)), Some((Outcome::Pass, passes.0, passes.1)), "{name}");
        assert_eq!(counts(command, &sample(name, Outcome::Fail)), Some((Outcome::Fail, fails.0, fails.1)), "{name}");
        let mut named = read(command, &sample(name, Outcome::Fail)).unwrap().failing;
        named.sort();
        failing.sort();
        assert_eq!(named, failing, "{name}");
    }
    for runner in RUNNERS.iter().filter(|runner| !runner.needs_test_command) {
        assert!(SAMPLES.iter().any(|(name, ..)| *name == runner.name), "{} has no sample", runner.name);
    }
}

#[test]
fn colour_line_endings_and_labels_change_nothing() {
    for (name, command, _) in SAMPLES.iter().filter(|(name, ..)| *name != "maven") {
        let output = sample(name, Outcome::Fail);
        for (before, after) in [
            ("\x1b[1;31m", "\x1b[0m\r"),
            ("10%\r", ""),
            ("@shop/web test: ", ""),
            ("shop:test: ", ""),
            ("[test] ", ""),
            ("[CI/test-1]   | ", ""),
            ("web-1  | ", ""),
        ] {
            let dressed = output.lines().map(|line| format!("{before}{line}{after}\n"));
            let dressed: String = dressed.map(|line| line.replace("10%\r\n", "\n")).collect();
            assert_eq!(read(command, &dressed), read(command, &output), "{name} after {before:?}");
        }
    }
}

#[test]
fn an_old_log_is_no_run() {
    for (name, ..) in SAMPLES {
        for command in ["cat test.log", "grep -A9 pytest ci.log", "git log -3", "gh run view --log", "tail out.txt"] {
            assert_eq!(read(command, &sample(name, Outcome::Fail)), None, "{name}: {command}");
        }
    }
}

#[test]
fn summaries_add_up_and_any_failure_fails_the_whole() {
    let output = sample("pytest", Outcome::Fail) + &sample("jest", Outcome::Pass) + &sample("jest", Outcome::Pass);
    assert_eq!(counts("make check", &output), Some((Outcome::Fail, Some(7), Some(2))));
    let output = sample("go", Outcome::Fail) + &sample("jest", Outcome::Pass);
    assert_eq!(counts("just ci", &output), Some((Outcome::Fail, None, None)));
}

#[test]
fn what_is_left_of_cut_output_tells() {
    for (command, output, outcome) in [
        ("pytest -q | tail -1", "1 failed, 17 passed, 2 warnings in 61.02s (0:01:01)", Outcome::Fail),
        ("pytest | tail -1", "==== 1 error in 0.12s ====", Outcome::Fail),
        ("pytest -v | head", "tests/a.py::test_b[1 2] FAILED   [ 50%]", Outcome::Fail),
        ("cargo test | tail -1", "error: test failed, to rerun pass `--lib`", Outcome::Fail),
        ("go test ./...", "ok  \tshop/a\t(cached)\nFAIL\tshop/b [build failed]", Outcome::Fail),
        ("go test -v | grep PASS", "--- PASS: TestTotal (0.00s)", Outcome::Pass),
        ("npx jest", "Test Suites: 1 failed, 1 passed, 2 total\nTests:       3 passed, 3 total", Outcome::Fail),
        ("rspec", "0 examples, 0 failures, 1 error occurred outside of examples", Outcome::Fail),
    ] {
        assert_eq!(read(command, output).and_then(|result| result.outcome), Some(outcome), "{output}");
    }
}

#[test]
fn output_in_which_no_test_ran_is_no_result() {
    for (command, output) in [
        ("pytest", "bash: pytest: command not found"),
        ("pytest", "==== no tests ran in 0.01s ===="),
        ("pytest -m slow", "==== 205 deselected in 0.58s ===="),
        ("cargo test nothing", "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 4 filtered out"),
        ("go test -run '^$' .", "ok  \tshop\t0.2s [no tests to run]"),
        ("./gradlew assemble", "BUILD SUCCESSFUL in 3s"),
        ("npm run lint", "✖ 3 problems (3 errors, 0 warnings)\n  1) src/a.js:"),
    ] {
        assert_eq!(read(command, output), None, "{output}");
    }
}

#[test]
fn a_flood_of_failures_is_counted_but_few_are_named() {
    let lines: String = (0..500).map(|n| format!("FAILED a.py::test_{n}[{}] - no\n", "é".repeat(300))).collect();
    let result = read("pytest", &(lines + "500 failed in 1.00s")).unwrap();
    assert_eq!((result.failed, result.failing.len()), (Some(500), MOST_NAMES));
    assert!(result.failing.iter().all(|name| name.chars().count() <= LONGEST_NAME));
}

#[test]
fn a_summary_counts_behind_any_program() {
    for command in ["devbox run check", "bin/ci", "node scripts/check.mjs", "uv run invoke ci"] {
        assert_eq!(
            counts(command, &sample("pytest", Outcome::Fail)),
            Some((Outcome::Fail, Some(1), Some(2))),
            "{command}"
        );
    }
}

#[test]
fn of_two_runs_of_the_same_tests_the_last_counts() {
    for &(name, command, _) in SAMPLES.iter().filter(|(name, ..)| ["pytest", "cargo", "go", "jest"].contains(name)) {
        let script = format!("git stash; {command}; git stash pop; {command}");
        for (first, last) in [(Outcome::Fail, Outcome::Pass), (Outcome::Pass, Outcome::Fail)] {
            let both = sample(name, first) + &sample(name, last);
            assert_eq!(read(&script, &both), read(command, &sample(name, last)), "{name} {last}");
        }
    }
    let both = sample("pytest", Outcome::Fail) + &sample("pytest", Outcome::Pass);
    assert_eq!(counts("pytest api; pytest web", &both), Some((Outcome::Fail, Some(4), Some(2))));
}

#[test]
fn a_run_that_dies_or_misses_a_threshold_fails() {
    let uncovered = "FAIL Required test coverage of 90% not reached. Total coverage: 50.00%\n1 passed in 0.02s";
    for (command, output, code, outcome) in [
        ("cd api && pytest", "SyntaxError: invalid syntax", 4, Some(Outcome::Fail)),
        ("cargo test 2>&1 | tail", "error: could not compile `shop` (lib test) due to 1 error", 0, Some(Outcome::Fail)),
        ("pytest --cov | tail", uncovered, 0, Some(Outcome::Fail)),
        ("npm test", "Tests:       3 passed, 3 total", 1, Some(Outcome::Fail)),
        ("pytest -qq", "...   [100%]", 0, Some(Outcome::Pass)),
        ("pytest; ruff check", "3 passed in 0.02s\nFound 1 error.", 1, Some(Outcome::Pass)),
        ("ruff check && pytest", "Found 1 error.", 1, None),
        ("pytest | grep FAILED", "", 1, None),
        ("pytest -k nothing", "3 deselected in 0.01s", 5, None),
        ("pytest", "", 130, None),
    ] {
        assert_eq!(super::read(command, output, Some(code)).and_then(|run| run.outcome), outcome, "{command}");
    }
}
