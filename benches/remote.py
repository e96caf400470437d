#!/usr/bin/env python3
"""Measures push and pull through a folder, and prints a Markdown table. Exits with 1 if a figure misses its bar.

It also checks that an empty home, after a pull, answers as the first does and restores the same bytes. Needs GNU time.
"""

import argparse
import hashlib
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import (
    MB,
    RELEASE_BINARY,
    TABLE_HEAD,
    BenchmarkError,
    Figure,
    Sandbox,
    megabytes,
    ratio,
    require,
    sandbox,
    scratch_folder,
    size_of,
)
from parts import LOG_BYTES, SESSIONS
from parts.everyday import queries
from run import existing
from samples import homes
from samples.sessions import Claude
from samples.text import Text

MOST_MEMORY_MB = 200


def measure(first: Sandbox, second: Sandbox, logs: Path, target: Path) -> Iterator[Figure]:
    live = Claude(Text(seed=SESSIONS), "/home/dev/projects/live", homes.FIRST_DAY)
    live.append(first.home, live.lines(MB))
    first.json("sync")
    importing = first.seconds([first.binary, "sync", "--from", logs])

    pushing, peak = first.seconds_and_peak([first.binary, "push", target])
    pushed, size = size_of(target), size_of(logs)
    yield Figure("Target's size / logs", pushed / size, None, f"{megabytes(pushed)} / {megabytes(size)}")
    yield ratio("First push / first sync", pushing, importing, None)
    yield Figure("First push: peak memory, MB", peak / MB, MOST_MEMORY_MB)

    second.data.mkdir()
    shutil.copy(first.data / "remote.key", second.data)
    pulling, peak = second.seconds_and_peak([second.binary, "pull", target])
    yield ratio("First pull / first sync", pulling, importing, None)
    yield Figure("First pull: peak memory, MB", peak / MB, MOST_MEMORY_MB)

    live.append(first.home, live.prompt(live.text.sentence()))
    sent = first.json("push", str(target))["bytes_sent"]
    yield Figure("Push of one new message, % of the first", 100 * sent / pushed, 1, f"{sent:,} bytes")
    require(second.json("pull", str(target))["messages_added"] == 1, "the new message did not arrive")
    yield Figure("Pull with nothing new: bytes downloaded", second.json("pull", str(target))["bytes_received"], 0)
    yield compare(first, second)


def compare(first: Sandbox, second: Sandbox) -> Figure:
    sessions = first.json("list", "--limit", "0")["sessions"]
    projects = sorted({session["project"] for session in sessions if session["project"]})
    questions = [["list", "--limit", "0"]]
    questions += [["search", "--", query] for query in queries(sessions)]
    questions += [["context", f"--project={project}"] for project in projects]
    differing = [asked for asked in questions if answer(first, asked) != answer(second, asked)]
    for asked in differing:
        print("differs:", *asked, file=sys.stderr)
    files, again = restored(first), restored(second)
    wrong = len(differing) + len(files.items() ^ again.items())
    return Figure("Answers and restored files that differ", wrong, 0, f"{len(questions)} answers, {len(files):,} files")


def answer(box: Sandbox, question: list[str]) -> Any:
    return without_presence(box.json(question[0], "--no-sync", *question[1:]))


def without_presence(value: Any) -> Any:
    """Only the first machine has the logs on its disk, and a session's `source` says so."""
    if isinstance(value, dict):
        is_session = "native_id" in value
        return {key: without_presence(item) for key, item in value.items() if not (is_session and key == "source")}
    return [without_presence(item) for item in value] if isinstance(value, list) else value


def restored(box: Sandbox) -> dict[Path, bytes]:
    with scratch_folder() as folder:
        box.json("restore", "--all", "--to", str(folder))
        files = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder): hashlib.sha256(path.read_bytes()).digest() for path in files}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=existing, default=RELEASE_BINARY, help="default: the release build")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--home", type=existing, help="a folder laid out as a home, with only logs in it; it is read")
    source.add_argument("--scale", type=int, default=1, help=f"generate this many times {LOG_BYTES // MB} MB of logs")
    arguments = parser.parse_args()
    if not arguments.binary.exists():
        parser.error("run `cargo build --release` first, or give --binary")
    all_hold = True
    print(TABLE_HEAD, flush=True)
    with scratch_folder() as scratch, sandbox(arguments.binary) as first, sandbox(arguments.binary) as second:
        logs = arguments.home or scratch / "logs"
        if not arguments.home:
            homes.generate(logs, SESSIONS * arguments.scale, LOG_BYTES * arguments.scale)
        try:
            for figure in measure(first, second, logs, scratch / "target"):
                print(figure, flush=True)
                all_hold &= figure.holds
        except BenchmarkError as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
