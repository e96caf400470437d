"""agentsview beside session-memory, on the same logs.

Both run in new network and process namespaces: there is only loopback, and no daemon outlives the measurement.
"""

import dataclasses
import json
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import MB, Figure, Sandbox, megabytes, percentile, ratio, require, sandbox, size_of
from parts import Setup
from parts.everyday import queries

UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
# By default it leaves some kinds of session out of a search.
SEARCH_EVERY_SESSION = ["session", "search", "--include-one-shot", "--include-automated", "--include-children"]


def agentsview(setup: Setup) -> Iterator[Figure]:
    """Import and search beside the program that --agentsview names."""
    with sandbox(setup.binary, setup.logs) as box:
        box.env["PYTHONPATH"] = str(Path(__file__).resolve().parent.parent)
        inner = [sys.executable, "-m", "parts.peer", str(setup.binary), str(setup.agentsview), str(setup.logs)]
        yield from (Figure(**fields) for fields in json.loads(box.execute([*UNSHARE, *inner])))


def compare(ours: Sandbox, theirs: Sandbox) -> Iterator[Figure]:
    theirs.env["AGENTSVIEW_DATA_DIR"] = str(theirs.data)
    name = " ".join(theirs.execute([theirs.binary, "--version"]).decode().split()[:2])
    label = f"session-memory / {name}"
    their_sync = ["env", "AGENTSVIEW_NO_DAEMON=1", str(theirs.binary), "sync"]
    our_seconds, our_peak = ours.seconds_and_peak([ours.binary, "sync"])
    their_seconds, their_peak = theirs.seconds_and_peak(their_sync)
    yield ratio(f"{label}: first sync of {megabytes(size_of(ours.home))}", our_seconds, their_seconds, None)
    yield sizes(f"{label}: peak memory", our_peak, their_peak)
    yield sizes(f"{label}: archive", size_of(ours.data), size_of(theirs.data))
    idle = ours.median_seconds([ours.binary, "sync"], 3), theirs.median_seconds(their_sync, 3)
    yield ratio(f"{label}: sync with nothing new", *idle, None)

    # It answers searches from a daemon, whose start is not counted.
    theirs.execute([theirs.binary, "daemon", "start"])
    found = json.loads(theirs.execute([theirs.binary, *SEARCH_EVERY_SESSION, "--json", "--fts", "test"]))
    require(bool(found["matches"]), "agentsview finds nothing in these logs")
    searched = queries(ours.json("list", "--limit", "0")["sessions"])
    our_times = [ours.seconds([ours.binary, "search", "--", query]) for query in searched]
    for mode, flags in ("prose only", ["--fts"]), ("all text", []):
        times = [theirs.seconds([theirs.binary, *SEARCH_EVERY_SESSION, *flags, "--", query]) for query in searched]
        medians = statistics.median(our_times), statistics.median(times)
        yield ratio(f"{label}: median search, theirs of {mode}", *medians, None)
        slowest = percentile(our_times, 95), percentile(times, 95)
        yield ratio(f"{label}: 95th percentile search, theirs of {mode}", *slowest, None)


def sizes(name: str, ours: int, theirs: int) -> Figure:
    return Figure(name, ours / theirs, detail=f"{ours / MB:.0f} MB / {theirs / MB:.0f} MB")


def main(binary: Path, peer: Path, home: Path) -> None:
    with sandbox(binary, home) as ours, sandbox(peer, home) as theirs:
        ours.execute(["ip", "link", "set", "lo", "up"])
        print(json.dumps([dataclasses.asdict(figure) for figure in compare(ours, theirs)]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
