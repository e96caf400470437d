#!/usr/bin/env python3
"""Measures session-memory and prints a Markdown table. Exits with 1 if a figure misses its bar.

Needs Linux, tar, zstd, GNU time and 5 GB free in the temporary folder. docs/evaluation.md has the method.
"""

import argparse
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import RELEASE_BINARY, TABLE_HEAD, BenchmarkError, Figure, scratch_folder
from parts import Setup, everyday, increments, large, peers, sessions, watching

PARTS: dict[str, Callable[[Setup], Iterator[Figure]]] = {
    "logs": everyday.logs,
    "tenfold": everyday.tenfold,
    "sessions": sessions.sessions,
    "append": increments.append,
    "small-syncs": increments.small_syncs,
    "watch": watching.watch,
    "cursor": large.cursor,
    "rollout": large.rollout,
    "rewrites": large.rewrites,
    "agentsview": peers.agentsview,
    "deja-vu": peers.deja_vu,
}
PEERS = ["agentsview", "deja-vu"]


def existing(given: str) -> Path:
    path = Path(given).expanduser().resolve()
    if not path.exists():
        raise argparse.ArgumentTypeError(f"{path} does not exist")
    return path


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:<13}{part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="the parts to run (default: all)")
    parser.add_argument("--binary", type=existing, default=RELEASE_BINARY, help="default: the release build")
    parser.add_argument("--home", type=existing, help="measure on a copy of this home directory's logs")
    for peer in PEERS:
        parser.add_argument(f"--{peer}", dest=peer, type=existing, metavar="PROGRAM", help=f"also measure this {peer}")
    arguments = parser.parse_args()
    arguments.peers = {peer: program for peer in PEERS if (program := getattr(arguments, peer))}
    runnable = [name for name in PARTS if name not in PEERS or name in arguments.peers]
    arguments.parts = arguments.parts or runnable
    if unknown := [name for name in arguments.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r}; the parts are {', '.join(PARTS)}")
    if lacking := [name for name in arguments.parts if name not in runnable]:
        parser.error(f"the part {lacking[0]} needs --{lacking[0]} PROGRAM")
    if not arguments.binary.exists():
        parser.error("run `cargo build --release` first, or give --binary")
    needed = ["tar", "zstd", "time", *(["unshare", "ip"] if arguments.peers else [])]
    if missing := [program for program in needed if not shutil.which(program)]:
        parser.error(f"install {' and '.join(missing)} first")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    all_hold = True
    print(TABLE_HEAD, flush=True)
    with scratch_folder() as scratch:
        setup = Setup(arguments.binary, scratch, arguments.home, arguments.peers)
        for name in arguments.parts:
            try:
                for figure in PARTS[name](setup):
                    print(figure, flush=True)
                    all_hold &= figure.holds
            except BenchmarkError as error:
                print(f"{name} failed: {error}", file=sys.stderr)
                all_hold = False
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
