"""Other tools of this kind beside session-memory, on the same logs.

Both run in new network and process namespaces: there is only loopback, and no daemon outlives the measurement.
"""

import dataclasses
import json
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import MB, Command, Figure, Sandbox, megabytes, percentile, ratio, require, sandbox, size_of
from parts import Setup
from parts.everyday import queries

UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
# By default it leaves some kinds of session out of a search.
SEARCH_EVERY_SESSION = ["session", "search", "--include-one-shot", "--include-automated", "--include-children"]


def agentsview(setup: Setup) -> Iterator[Figure]:
    """Import and search beside the program that --agentsview names."""
    return isolated(setup, "agentsview")


def deja_vu(setup: Setup) -> Iterator[Figure]:
    """The same beside the program that --deja-vu names."""
    return isolated(setup, "deja-vu")


def isolated(setup: Setup, peer: str) -> Iterator[Figure]:
    with sandbox(setup.binary, setup.logs) as box:
        box.env["PYTHONPATH"] = str(Path(__file__).resolve().parent.parent)
        paths = setup.binary, setup.peers[peer], setup.logs
        inner = [sys.executable, "-m", "parts.peers", peer, *map(str, paths)]
        yield from (Figure(**fields) for fields in json.loads(box.execute([*UNSHARE, *inner])))


def beside_agentsview(ours: Sandbox, theirs: Sandbox) -> Iterator[Figure]:
    theirs.env["AGENTSVIEW_DATA_DIR"] = str(theirs.data)
    yield from syncs(ours, theirs, ["env", "AGENTSVIEW_NO_DAEMON=1", theirs.binary, "sync"])
    # It answers searches from a daemon, whose start is not counted.
    theirs.execute([theirs.binary, "daemon", "start"])
    found = json.loads(theirs.execute([theirs.binary, *SEARCH_EVERY_SESSION, "--json", "--fts", "test"]))
    require(bool(found["matches"]), "agentsview finds nothing in these logs")
    modes = {"prose only": [*SEARCH_EVERY_SESSION, "--fts"], "all text": SEARCH_EVERY_SESSION}
    yield from searches(ours, theirs, modes)


def beside_deja_vu(ours: Sandbox, theirs: Sandbox) -> Iterator[Figure]:
    theirs.env["DEJA_INDEX_DIR"] = str(theirs.data)
    yield from syncs(ours, theirs, [theirs.binary, "index"])
    require(bool(theirs.json("search", "test")["hits"]), "deja-vu finds nothing in these logs")
    yield from searches(ours, theirs, {"all text": ["search"]})


def syncs(ours: Sandbox, theirs: Sandbox, their_sync: Command) -> Iterator[Figure]:
    our_seconds, our_peak = ours.seconds_and_peak([ours.binary, "sync"])
    their_seconds, their_peak = theirs.seconds_and_peak(their_sync)
    yield ratio(f"first sync of {megabytes(size_of(ours.home))}", our_seconds, their_seconds, None)
    yield sizes("peak memory", our_peak, their_peak)
    yield sizes("archive", size_of(ours.data), size_of(theirs.data))
    idle = ours.median_seconds([ours.binary, "sync"], 3), theirs.median_seconds(their_sync, 3)
    yield ratio("sync with nothing new", *idle, None)


def searches(ours: Sandbox, theirs: Sandbox, modes: dict[str, list[str]]) -> Iterator[Figure]:
    """`modes` are the arguments of their searches, by what each looks through."""
    searched = queries(ours.json("list", "--limit", "0")["sessions"])
    our_times = [ours.seconds([ours.binary, "search", "--", query]) for query in searched]
    for mode, arguments in modes.items():
        times = [theirs.seconds([theirs.binary, *arguments, "--", query]) for query in searched]
        medians = statistics.median(our_times), statistics.median(times)
        yield ratio(f"median search, theirs of {mode}", *medians, None)
        slowest = percentile(our_times, 95), percentile(times, 95)
        yield ratio(f"95th percentile search, theirs of {mode}", *slowest, None)


def sizes(name: str, ours: int, theirs: int) -> Figure:
    return Figure(name, ours / theirs, detail=f"{ours / MB:.0f} MB / {theirs / MB:.0f} MB")


def main(peer: str, binary: Path, program: Path, home: Path) -> None:
    compare = {"agentsview": beside_agentsview, "deja-vu": beside_deja_vu}[peer]
    with sandbox(binary, home) as ours, sandbox(program, home) as theirs:
        ours.execute(["ip", "link", "set", "lo", "up"])
        named = (dataclasses.replace(it, name=f"session-memory / {peer}: {it.name}") for it in compare(ours, theirs))
        print(json.dumps([dataclasses.asdict(figure) for figure in named]))


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
