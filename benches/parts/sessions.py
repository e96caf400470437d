"""What an answer costs in a project with ten times the sessions."""

import json
import statistics
import subprocess
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

from harness import MB, Command, Figure, Sandbox, ratio, require, sandbox
from parts import Setup
from samples.sessions import Claude
from samples.text import Text

FEW, MANY = 5_000, 50_000
RUNS = 15
RULE = "Never store a card number in the database."


def fill(box: Sandbox, count: int) -> Path:
    """Syncs `count` small sessions of one repository, and returns its folder. The oldest session states a rule."""
    project, text, last = box.root / "shop", Text(), datetime(2026, 6, 1)
    box.execute(["git", "init", "--quiet", "--initial-branch=main", project])
    for number in range(count):
        session = Claude(text, str(project), last - timedelta(minutes=10 * (count - number)))
        session.append(box.home, session.piece_of_work() + (session.prompt(RULE) if number == 0 else ""))
    require(box.json("sync")["sessions_added"] == count, "not all sessions were imported")
    # The hook always catches up, so its cost without that shows only where no log is left to look at.
    (box.home / ".claude").rename(box.root / "logs")
    box.json("sync")
    return project


def commands(box: Sandbox, project: Path) -> dict[str, Command]:
    newest = box.json("list", "--limit", "1")["sessions"][0]["id"]
    hook = ["env", "-C", str(project), str(box.binary), "hook", "claude-code", "session-start"]
    require(RULE in box.execute(hook).decode(), "the hook does not give the oldest session's rule")
    return {
        "`list`": [box.binary, "list", "--no-sync"],
        "`show`": [box.binary, "show", "--no-sync", newest],
        "`resume`": [box.binary, "resume", "--no-sync", "--project", project],
        "`context`": [box.binary, "context", "--no-sync", "--project", project],
        "the start hook": hook,
        "`events`": [box.binary, "events", "--no-sync"],
        "`handoff`": [box.binary, "handoff", "--no-sync", "--project", project],
    }


class Overview:
    """Asks a running server for a project's overview."""

    def __init__(self, process: subprocess.Popen[bytes], project: Path) -> None:
        assert process.stdout
        address = urllib.parse.urlsplit(process.stdout.readline().decode().strip())
        token = urllib.parse.parse_qs(address.query or address.fragment)["token"][0]
        url = f"http://{address.netloc}/api/v1/overview?{urllib.parse.urlencode({'project': project})}"
        self.process, self.request = process, urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"})

    def seconds(self) -> float:
        start = time.perf_counter()
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.request) as response:
            body = response.read()
        seconds = time.perf_counter() - start
        require(bool(json.loads(body)["decisions"]), "the overview is empty")
        return seconds

    def peak(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024


@contextmanager
def overview(box: Sandbox, project: Path) -> Iterator[Overview]:
    with box.running("serve", "--no-sync", "--port", "0") as process:
        yield Overview(process, project)


def figures(name: str, times: list[tuple[float, float]], peak: int) -> Iterator[Figure]:
    few, many = (statistics.median(column) for column in zip(*times, strict=True))
    yield ratio(f"{name} at {MANY:,} sessions / at {FEW:,}", many, few, 2)
    yield Figure(f"Its peak memory at {MANY:,}, MB", peak / MB, 100)


def sessions(setup: Setup) -> Iterator[Figure]:
    """Answers at 50,000 small sessions of one project, beside those at 5,000."""
    with sandbox(setup.binary) as small, sandbox(setup.binary) as large, ExitStack() as servers:
        shops = fill(small, FEW), fill(large, MANY)
        for (name, on_few), on_many in zip(
            commands(small, shops[0]).items(), commands(large, shops[1]).values(), strict=True
        ):
            times = [(small.seconds(on_few), large.seconds(on_many)) for _ in range(RUNS)]
            yield from figures(name, times, large.seconds_and_peak(on_many)[1])
        few, many = (servers.enter_context(overview(*pair)) for pair in zip((small, large), shops, strict=True))
        yield from figures("The web overview", [(few.seconds(), many.seconds()) for _ in range(RUNS)], many.peak())
