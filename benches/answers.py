#!/usr/bin/env python3
"""Times `usage` beside ccusage and `blame` beside git's, and compares the usage of each session with ccusage's.

Prints Markdown tables, and exits with 1 if a time misses its bar. docs/evaluation.md has the method.
"""

import argparse
import json
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from harness import RELEASE_BINARY, TABLE_HEAD, Figure, Sandbox, duration, ratio, require, sandbox
from run import existing

# Our fields, with ccusage's names for them.
FIELDS = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_read": "cacheReadTokens",
    "cache_write": "cacheCreationTokens",
    "cost": "totalCost",
}
TOLERANCE = 0.01
UUID_LENGTH = 36
BLAME_ALLOWANCE_SECONDS = 0.1

Totals = dict[str, defaultdict[str, float]]


def usage_times(box: Sandbox, ccusage: Path, first_sync: float) -> Iterator[Figure]:
    theirs = box.median_seconds([ccusage, "daily", "--json", "--offline"])
    yield ratio("usage / ccusage", box.median_seconds([box.binary, "usage", "--json"]), theirs, 1)
    yield ratio("first sync, which usage needs once / ccusage", first_sync, theirs, None)


def blame_time(box: Sandbox, file: Path) -> Figure:
    spans = box.json("blame", str(file))["spans"]
    require(any(span["session"] for span in spans), f"no session wrote to {file}; see --config")
    ours = box.median_seconds([box.binary, "blame", "--json", file])
    git = box.median_seconds(["git", "-C", file.parent, "blame", file.name])
    name = f"blame of {spans[-1]['to']} lines / (twice git blame + 100 ms)"
    return Figure(name, ours / (2 * git + BLAME_ALLOWANCE_SECONDS), 1, f"{duration(ours)}, git {duration(git)}")


def differences(box: Sandbox, ccusage: Path) -> Iterator[str]:
    """The rows of a table of the sessions that differ by more than the tolerance. Subagents count for their parents."""
    sessions = box.json("sql", "--limit", "0", "SELECT id, native_id, parent, relation FROM sessions")["rows"]
    native = {id: native_id for id, native_id, *_ in sessions}
    parents = {own: native[parent] for _, own, parent, how in sessions if parent in native and how != "fork"}

    def top(session: str) -> str:
        return top(parents[session]) if session in parents else session

    ours: Totals = defaultdict(lambda: defaultdict(float))
    theirs: Totals = defaultdict(lambda: defaultdict(float))
    for row in box.json("usage", "--by", "session")["rows"]:
        for field in FIELDS:
            ours[top(native[row["session"]])][field] += row[field] or 0
    for row in json.loads(box.execute([ccusage, "session", "--json", "--offline"]))["session"]:
        for field, name in FIELDS.items():
            theirs[top(row["period"][-UUID_LENGTH:])][field] += row[name]
    verdicts = Counter[str]()
    for session in sorted(ours.keys() | theirs.keys()):
        pairs = {field: (ours[session][field], theirs[session][field]) for field in FIELDS}
        apart = {field: pair for field, pair in pairs.items() if max(pair) - min(pair) > TOLERANCE * max(pair)}
        verdicts[
            "agree" if not apart else "differ in cost alone" if len(apart) == 1 and "cost" in apart else "differ"
        ] += 1
        if apart:
            yield f"| {session} | {', '.join(f'{field} {a:.7g} / {b:.7g}' for field, (a, b) in apart.items())} |"
    yield f"| All | {', '.join(f'{count} {verdict}' for verdict, count in verdicts.items())} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=existing, default=RELEASE_BINARY, help="default: the release build")
    parser.add_argument("--home", type=existing, required=True, help="measure on a copy of this home directory")
    parser.add_argument("--ccusage", type=existing, metavar="PROGRAM", help="ccusage's own binary, not its wrapper")
    parser.add_argument("--blame", type=existing, action="append", default=[], metavar="FILE", help="in a clone")
    parser.add_argument("--config", type=existing, help="a config.toml, whose same_project ties the clone to the logs")
    arguments = parser.parse_args()
    with sandbox(arguments.binary) as box:
        shutil.copytree(arguments.home, box.home, dirs_exist_ok=True)
        if arguments.config:
            box.data.mkdir(mode=0o700)
            shutil.copyfile(arguments.config, box.data / "config.toml")
        first_sync, _ = box.timed_sync()
        figures = [blame_time(box, file) for file in arguments.blame]
        if arguments.ccusage:
            figures += usage_times(box, arguments.ccusage, first_sync)
            print("| Session | Ours / ccusage's |\n|---|---|", *differences(box, arguments.ccusage), "", sep="\n")
    print(TABLE_HEAD, *figures, sep="\n")
    return 0 if all(figure.holds for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
