"""Fills a scratch home with logs: generated ones, or a copy of those in a person's home."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

from harness import require, sandbox
from samples.sessions import Claude, Codex, Session
from samples.text import Text

FIRST_DAY = datetime(2026, 1, 5, 9)
PROJECTS = 20


def sessions(count: int, size: int, seed: int = 1) -> Iterator[tuple[Session, str]]:
    """`count` sessions with their logs, of about `size` bytes together. A few are long and most are short."""
    text = Text(seed)
    shares = [text.random.lognormvariate(0, 1) for _ in range(count)]
    scale = size / sum(shares)
    for number, share in enumerate(shares):
        tool = Codex if number % 3 == 2 else Claude
        cwd = f"/home/dev/projects/project{text.random.randrange(PROJECTS)}"
        session = tool(text, cwd, FIRST_DAY + timedelta(hours=number))
        yield session, session.lines(int(share * scale))


def generate(home: Path, count: int, size: int, seed: int = 1) -> list[Session]:
    """Writes the logs of `sessions`, and returns the sessions so that more can be appended to them."""
    written = []
    for session, log in sessions(count, size, seed):
        session.append(home, log)
        written.append(session)
    return written


def copy_logs(binary: Path, source: Path, home: Path) -> None:
    """Copies the files that a sync of `source` reads, so that every program measured sees those and no others."""
    with sandbox(binary) as box:
        box.json("sync", "--from", str(source))
        with closing(sqlite3.connect(box.data / "archive.db")) as archive:
            logs = [Path(path) for (path,) in archive.execute("SELECT path FROM files")]
    require(bool(logs), f"{source} holds no logs; name a folder that has .claude, .codex or the like in it")
    for log in logs:
        for file in filter(Path.exists, [log, log.with_name(f"{log.name}-wal")]):
            target = home / file.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, target)
