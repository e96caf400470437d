"""What everyday commands cost, beside standard tools that go over the same logs."""

import random
import statistics
from collections.abc import Iterator
from typing import Any

from harness import MB, Figure, Sandbox, megabytes, percentile, ratio, require, sandbox, size_of
from parts import LOG_BYTES, SESSIONS, Setup
from samples import homes

ZSTD = ["sh", "-c", 'tar -cf - -C "$HOME" . | zstd -3 --single-thread']
FIND = ["sh", "-c", 'exec find "$HOME" -type f -size +0']
# The word is in no log, so that grep reads every byte.
GREP = ["sh", "-c", 'grep -rlF absentfromeverylog "$HOME"; test $? = 1']

# Words in nearly every session are the most work to rank.
FREQUENT_QUERIES = ["the", "test", "error", "git commit", "the build failed", "why did the test fail after that change"]
TITLES_SEARCHED = 30

# A search's start-up cost is fixed, so its bars are set for logs of about this size and more.
LARGE = 1500 * MB


def logs(setup: Setup) -> Iterator[Figure]:
    """Import, idle sync, search and context on 180 MB of logs, or on those of --home."""
    with sandbox(setup.binary, setup.logs) as box:
        yield from measure(box)


def tenfold(setup: Setup) -> Iterator[Figure]:
    """The same on 1.8 GB of generated logs."""
    with sandbox(setup.binary) as box:
        homes.generate(box.home, SESSIONS * 10, LOG_BYTES * 10)
        yield from measure(box)


def queries(sessions: list[Any]) -> list[str]:
    """Frequent words, and for some sessions both their whole title and its two longest words."""
    titles = [session["title"] for session in random.Random(1).sample(sessions, min(TITLES_SEARCHED, len(sessions)))]
    return FREQUENT_QUERIES + titles + [" ".join(sorted(title.split(), key=len)[-2:]) for title in titles]


def measure(box: Sandbox) -> Iterator[Figure]:
    size = size_of(box.home)
    yield from first_sync(box, size)
    yield from reading(box, size)


def first_sync(box: Sandbox, size: int) -> Iterator[Figure]:
    label, compressions, syncs = megabytes(size), [], []
    for _ in range(1 if size >= LARGE else 3):
        box.drop_archive()
        compressions.append(box.seconds(ZSTD))
        syncs.append(box.seconds_and_peak([box.binary, "sync"]))
    sync, zstd = statistics.median(seconds for seconds, _ in syncs), statistics.median(compressions)
    yield ratio(f"{label}: first sync / `zstd -3`", sync, zstd, 3.5)
    yield Figure(f"{label}: peak memory of that sync, MB", max(peak for _, peak in syncs) / MB, 200)
    archive = size_of(box.data)
    yield Figure(f"{label}: archive / logs", archive / size, 0.35, megabytes(archive))


def reading(box: Sandbox, size: int) -> Iterator[Figure]:
    label, sessions = megabytes(size), box.json("list", "--limit", "0")["sessions"]
    require(bool(sessions), "the logs hold no session")

    def bar(value: float) -> float | None:
        return value if size >= LARGE else None

    idle = box.median_seconds([box.binary, "sync"])
    yield ratio(f"{label}: sync with nothing new / `find`", idle, box.median_seconds(FIND), bar(3))
    grep = box.median_seconds(GREP, runs=3)
    searches = [box.seconds([box.binary, "search", "--", query]) for query in queries(sessions)]
    yield ratio(f"{label}: median search / `grep -r`", statistics.median(searches), grep, bar(0.04))
    yield ratio(f"{label}: 95th percentile search / `grep -r`", percentile(searches, 95), grep, bar(0.25))
    projects = [session["project"] for session in sessions if session["project"]]
    if projects:
        context = box.median_seconds([box.binary, "context", "--project", statistics.mode(projects)])
        yield ratio(f"{label}: `context` of the busiest project / `grep -r`", context, grep, bar(0.025))
