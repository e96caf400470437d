"""What `watch` costs while nothing happens, and how soon it has a new line."""

import os
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from harness import MB, Figure, Sandbox, duration, require, sandbox
from parts import Setup
from samples import homes
from samples.sessions import Session

LOGS = 3000
# Long enough for two of the rescans that run on a timer.
IDLE_SECONDS = 62
APPENDS = 20
GIVE_UP_SECONDS = 60


def watch(setup: Setup) -> Iterator[Figure]:
    """Idle cost and delay of `watch` over 3,000 logs."""
    with sandbox(setup.binary) as box:
        sessions = homes.generate(box.home, LOGS, 60 * MB)
        box.json("sync")
        with box.running("watch") as watcher:
            started = any(b"Nothing new" in line for line in watcher.stderr or [])
            require(started, "watch ended before its first sync")
            before = cpu_seconds(watcher.pid)
            time.sleep(IDLE_SECONDS)
            used = cpu_seconds(watcher.pid) - before
            detail = f"{duration(used)} in {IDLE_SECONDS} s"
            yield Figure(f"Idle `watch` over {LOGS:,} logs, % of a core", 100 * used / IDLE_SECONDS, 1, detail)
            delays = [delay(box, session) for session in sessions[:: LOGS // APPENDS]]
        detail = f"median {duration(statistics.median(delays))}"
        yield Figure(f"Appended line to search hit under `watch`, worst of {APPENDS}, s", max(delays), 1, detail)


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user_ticks, system_ticks = int(fields[11]), int(fields[12])
    return (user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK")


def delay(box: Sandbox, session: Session) -> float:
    """Until a search that does not sync has found the line, so the search's own time is included."""
    word = f"new{session.text.token(6)}"
    # Appends then fall at every point of the watcher's cycle.
    time.sleep(session.text.random.random())
    start = time.perf_counter()
    session.append(box.home, session.prompt(word))
    while not box.finds(word):
        require(time.perf_counter() - start < GIVE_UP_SECONDS, "watch never imported an appended line")
        time.sleep(0.02)
    return time.perf_counter() - start
