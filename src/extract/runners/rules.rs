//! What each test runner prints. Every rule has samples in `fixtures/runners`, which `tests.rs` reads.

/// Patterns match from the start of a line.
pub struct Runner {
    pub name: &'static str,
    /// The patterns are tried only on output that holds one of these.
    pub markers: &'static [&'static str],
    /// Each match is one summary. Its groups are the numbers `passed`, `failed`, `errors`, `skipped` and `total`, or
    /// the verdicts `good` and `bad`; `one_passed` and `one_failed` are lines of single tests, and `package` is a
    /// closing line without numbers, which passes unless it has a `bad_package`. A group's name can be used only once.
    /// A line that only a failed test prints is `bad`, so that a failure shows even where the output's end was cut off.
    pub summaries: &'static [&'static str],
    /// The group `name` is a failed test.
    pub failing: &'static [&'static str],
    /// A later runner whose output this one repeats.
    pub repeats: Option<&'static str>,
    /// Whether a run without tests prints the same, so that it counts only where the command asks for tests.
    pub needs_test_command: bool,
}

const RULE: Runner =
    Runner { name: "", markers: &[], summaries: &[], failing: &[], repeats: None, needs_test_command: false };

pub const RUNNERS: &[Runner] = &[
    Runner {
        name: "pytest",
        markers: &[" passed", " failed", " error", "FAILED"],
        summaries: &[
            r"(?:=+ )?(?:(?:(?<failed>\d+) failed|(?<passed>\d+) passed|(?<errors>\d+) errors?|\d+ [a-z ]+)(?:, )?)+ in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$",
            r"(?<bad>FAILED \S+\.py::|\S+\.py::.* FAILED)",
        ],
        failing: &[
            r"(?:FAILED|ERROR) (?<name>\S+\.py(?:::.*?)?)(?: - .*)?$",
            r"(?<name>\S+\.py::.*) (?:FAILED|ERROR)",
            r"_{3,} (?<name>[^_ ].*) _{3,}$",
        ],
        ..RULE
    },
    Runner {
        name: "unittest",
        markers: &["Ran "],
        summaries: &[
            r"Ran (?<total>\d+) tests? in [\d.]+s\n+(?:OK|(?<bad>FAILED))(?: \((?:(?:failures=(?<failed>\d+)|errors=(?<errors>\d+)|skipped=(?<skipped>\d+)|[a-z ]+=\d+)(?:, )?)+\))?$",
        ],
        failing: &[r"(?:FAIL|ERROR): (?<name>\S+ \(\S+\))"],
        ..RULE
    },
    Runner {
        name: "nextest",
        markers: &["Summary [", "FAIL ["],
        summaries: &[
            r" *Summary \[.*\] [\d/]+ tests? run: (?<passed>\d+) passed(?: \(.*?\))?(?:, (?<failed>\d+) failed)?(?:, (?<errors>\d+) (?:timed out|exec failed))?",
            r"(?<bad> +FAIL \[ *[\d.]+s\])",
        ],
        failing: &[r" +(?:TRY \d+ )?(?:FAIL|TIMEOUT|SIG[A-Z]+|ABORT) \[.*?\] +(?:\(.*?\) )?\S+ (?<name>\S+)"],
        repeats: Some("cargo"),
        ..RULE
    },
    Runner {
        name: "cargo",
        markers: &["test result: ", "FAILED", "error: test failed"],
        summaries: &[
            r"test result: (?:ok|FAILED)\. (?<passed>\d+) passed; (?<failed>\d+) failed",
            r"(?<bad>test .+ \.\.\. FAILED$|error: test failed)",
        ],
        failing: &[
            r"test (?<name>.+?)(?: - should panic)? \.\.\. FAILED$",
            r"---- (?<name>.+) stdout ----$",
            r"    (?<name>[^\s:]+(?:::[^\s:]+)+)$",
        ],
        ..RULE
    },
    Runner {
        name: "go",
        markers: &["ok  ", "FAIL", "--- PASS"],
        summaries: &[
            r"(?<package>ok  \s*\S+\s+(?:[\d.]+s|\(cached\))(?:\s+coverage: .*)?$|(?<bad_package>FAIL)\s+\S+\s+(?:[\d.]+s|\[(?:build|setup) failed\])$)",
            r"(?<good>--- PASS: )",
            r"(?<bad> *--- FAIL: |FAIL$)",
        ],
        failing: &[r" *--- FAIL: (?<name>\S+)"],
        ..RULE
    },
    Runner {
        name: "jest",
        markers: &["Tests: "],
        summaries: &[
            r"Tests: +(?:(?<failed>\d+) failed, )?(?:\d+ (?:skipped|todo), )*(?:(?<passed>\d+) passed, )?\d+ total",
            r"(?<bad>Test Suites: [1-9]\d* failed)",
        ],
        failing: &[r"  ● (?:Console$|Test suite failed to run$|(?<name>.+))"],
        ..RULE
    },
    Runner {
        name: "vitest",
        markers: &["Tests  "],
        summaries: &[
            r" +Tests  (?:(?:(?<failed>\d+) failed|(?<passed>\d+) passed|\d+ [a-z ]+)(?: \| )?)+ \(\d+\)",
            r"(?<bad> +Test Files  \d+ failed| +Errors  \d+ error)",
        ],
        failing: &[r" FAIL  (?<name>.+?)(?: \[ .* \])?$"],
        ..RULE
    },
    Runner {
        name: "mocha",
        markers: &[" passing ("],
        summaries: &[r" +(?<passed>\d+) passing \(\d+[a-z]+\)(?:\n +\d+ pending)?(?:\n +(?<failed>\d+) failing)?"],
        failing: &[r"  \d+\) (?<name>.+(?:\n {7,}.+)*?):$"],
        ..RULE
    },
    Runner {
        name: "node",
        markers: &["# pass ", "ℹ pass "],
        summaries: &[r"[#ℹ] pass +(?<passed>\d+)(?:\n[#ℹ] fail +(?<failed>\d+))?(?:\n[#ℹ] cancelled (?<errors>\d+))?"],
        failing: &[
            r"test at .*\n✖ (?<name>.+) \([\d.]+ms\)$",
            r" *not ok \d+ - (?<name>.+)\n(?:.*\n){1,4}? +failureType: 'test",
            r" *(?:✖|not ok \d+ -) (?:failing tests:|(?<name>.+?)(?: \([\d.]+ms\))?)$",
        ],
        repeats: Some("tap"),
        ..RULE
    },
    Runner {
        name: "bun",
        markers: &[" pass\n", "(fail) "],
        summaries: &[
            r" *(?<passed>\d+) pass\n(?: *\d+ (?:skip|todo|filtered out)\n)* *(?<failed>\d+) fail$",
            r"(?<bad>\(fail\) )",
        ],
        failing: &[r"(?:\(fail\)|✗) (?<name>.+?)(?: \[[\d.]+m?s\])?$"],
        ..RULE
    },
    Runner {
        name: "deno",
        markers: &[" passed "],
        summaries: &[r"(?:ok|FAILED) \| (?<passed>\d+) passed (?:\(.*?\) )?\| (?<failed>\d+) failed"],
        failing: &[r"(?<name>\S.*) => \S+:\d+:\d+$"],
        ..RULE
    },
    Runner {
        name: "playwright",
        markers: &[" › ", " passed ("],
        summaries: &[r"  (?<failed>\d+) failed$", r"  (?<passed>\d+) passed \([\d.]+[a-z]+\)$"],
        failing: &[r"  \d+\) (?<name>.+ › .+?)[ ─]*$", r"    (?<name>\S.+ › .+?)[ ─]*$"],
        ..RULE
    },
    Runner {
        name: "maven",
        markers: &["Tests run: "],
        // The line for each class goes on with its time, and is left out.
        summaries: &[
            r"Tests run: (?<total>\d+), Failures: (?<failed>\d+), Errors: (?<errors>\d+), Skipped: (?<skipped>\d+)(?:, Flakes: \d+)?$",
            r"(?<bad>Tests run: .* <<< (?:FAILURE|ERROR)!)",
        ],
        failing: &[
            r"(?<name>\S+) +(?:-- )?Time elapsed: .* <<< (?:FAILURE|ERROR)!$",
            r"  (?<name>[A-Z][^\s.]*\.[^\s:]+)(?::\d+)?[ :]",
        ],
        ..RULE
    },
    Runner {
        name: "gradle",
        markers: &[" completed, ", " FAILED"],
        summaries: &[
            r"(?<total>\d+) tests? completed, (?<failed>\d+) failed(?:, (?<skipped>\d+) skipped)?",
            r"(?<bad>(?:> Task )?\S*:(?:test[A-Za-z]*|[a-z]+Test) FAILED$)",
        ],
        failing: &[r"(?<name>\S.* > .+) FAILED$"],
        ..RULE
    },
    // Gradle counts tests only when some fail.
    Runner {
        name: "gradle-build",
        markers: &["BUILD SUCCESSFUL"],
        summaries: &[r"(?<good>BUILD SUCCESSFUL)"],
        needs_test_command: true,
        ..RULE
    },
    Runner {
        name: "rspec",
        markers: &[" example"],
        summaries: &[
            r"(?<total>\d+) examples?, (?<failed>\d+) failures?(?:, (?<skipped>\d+) pending)?(?<bad>, \d+ errors? occurred)?",
        ],
        failing: &[r"rspec \S+ # (?<name>.+)"],
        ..RULE
    },
    Runner {
        name: "minitest",
        markers: &[" assertions, "],
        summaries: &[
            r"(?<total>\d+) runs, \d+ assertions, (?<failed>\d+) failures, (?<errors>\d+) errors, (?<skipped>\d+) skips",
        ],
        failing: &[r"(?: +\d+\) )?(?:Failure|Error):\n(?<name>\S.*?)(?: \[.*\])?:$"],
        ..RULE
    },
    Runner {
        name: "phpunit",
        markers: &["OK (", "Assertions: "],
        summaries: &[
            r"OK \((?<passed>\d+) tests?, \d+ assertions?\)",
            r"Tests: (?<total>\d+), Assertions: \d+(?:, (?:Errors: (?<errors>\d+)|Failures: (?<failed>\d+)|Skipped: (?<skipped>\d+)|[A-Za-z ]+: \d+))*\.",
        ],
        failing: &[r"\d+\) (?<name>\S+::\S+)"],
        ..RULE
    },
    Runner {
        name: "dotnet",
        markers: &[" - Failed: "],
        summaries: &[r"(?:Passed|Failed)! +- Failed: +(?<failed>\d+), Passed: +(?<passed>\d+)"],
        failing: DOTNET_FAILING,
        ..RULE
    },
    // The terminal logger writes one line, and the Microsoft Testing Platform a line for each number.
    Runner {
        name: "dotnet-summary",
        markers: &["Test summary: ", "Test run summary: "],
        summaries: &[
            r"Test (?:run )?summary:(?:.*\n)*? +total: \d+[,;]?\s+failed: (?<failed>\d+)[,;]?\s+succeeded: (?<passed>\d+)",
        ],
        failing: DOTNET_FAILING,
        ..RULE
    },
    Runner {
        name: "dotnet-verbose",
        markers: &["Total tests: "],
        summaries: &[r"Total tests: \d+(?:\n +Passed: (?<passed>\d+))?(?:\n +Failed: (?<failed>\d+))?"],
        failing: DOTNET_FAILING,
        ..RULE
    },
    Runner {
        name: "ctest",
        markers: &["% tests passed"],
        summaries: &[r"\d+% tests passed(?:, (?<failed>\d+) tests failed)? out of (?<total>\d+)"],
        failing: &[r"\s+\d+ - (?<name>.+) \((?:Failed|Timeout|SEGFAULT|Not Run|Subprocess aborted)\)"],
        ..RULE
    },
    Runner {
        name: "bats",
        markers: &[" failure"],
        summaries: &[r"(?<total>\d+) tests?, (?<failed>\d+) failures?(?:, (?<skipped>\d+) skipped)?(?:$|, | in )"],
        failing: &[r".* ✗ (?<name>.+)", r"not ok \d+ (?<name>.+)"],
        repeats: Some("tap"),
        ..RULE
    },
    // The Test Anything Protocol, which Bats also speaks where its output is no terminal.
    Runner {
        name: "tap",
        markers: &["ok "],
        summaries: &[
            r"(?:not )?ok \d+ .*# (?i:skip|todo)",
            r"(?<one_passed>ok) \d+(?: |$)",
            r"(?<one_failed>not ok) \d+(?: |$)",
            r"(?<bad>Bail out!|Result: FAIL$)",
            r"(?<good>Result: PASS$)",
        ],
        failing: &[r"not ok \d+ (?:- )?(?<name>[^#\n]*[^#\s])$"],
        ..RULE
    },
    Runner {
        name: "pester",
        markers: &["Tests Passed: "],
        summaries: &[r"Tests Passed: (?<passed>\d+), +Failed: (?<failed>\d+)"],
        failing: &[r" *\[-\] (?<name>.+?) [\d.]+m?s(?: \(.*\))?$"],
        ..RULE
    },
    // A run that fails before or after its tests, whose exit code a pipe may hide.
    Runner {
        name: "broken-run",
        markers: &["conftest", "could not compile", "overage", "threshold"],
        summaries: &[
            r"(?<bad>ImportError while loading conftest|error: could not compile .* test|.*Required test coverage of .* not reached|.*[Cc]overage.* (?:not met|does not meet .*threshold))",
        ],
        needs_test_command: true,
        ..RULE
    },
];

/// With one of these in its output and no summary, a command had no tests to run, or could not start its runner.
pub const NO_RUN: &[&str] = &[
    "no tests ran",
    "deselected",
    "no tests to run",
    "No tests found",
    "No test files found",
    "command not found",
    "No module named pytest",
    "Missing script",
    "unrecognized arguments",
    "unexpected argument",
    "peration not permitted",
];

const DOTNET_FAILING: &[&str] =
    &[r"  Failed (?<name>.+) \[[^\[\]]+\]$", r"failed (?<name>.+) \([^()]+\)$", r".*error TESTERROR:\s+(?<name>\S+)"];
