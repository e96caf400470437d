"""Runs whole processes in a scratch folder with a cleared environment, and measures them."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MB = 1_000_000
RELEASE_BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "session-memory"

Command = Sequence[str | Path]


class BenchmarkError(Exception):
    """A program failed, or did not do the work that it was timed for."""


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise BenchmarkError(otherwise)


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    at_most: float | None = None
    detail: str = ""

    @property
    def holds(self) -> bool:
        return self.at_most is None or self.value <= self.at_most

    def __str__(self) -> str:
        """A row of a Markdown table."""
        bar = "" if self.at_most is None else f"{self.at_most:g}{'' if self.holds else ' MISSED'}"
        return f"| {self.name} | {self.value:.3g} | {bar} | {self.detail} |"


TABLE_HEAD = "| Figure | Measured | At most | From |\n|---|--:|--:|---|"


class Sandbox:
    """A home and a data folder, to which every program run here is confined."""

    def __init__(self, binary: Path, root: Path, home: Path | None = None) -> None:
        self.binary, self.root = binary, root
        self.home, self.data = home or root / "home", root / "data"
        self.home.mkdir(exist_ok=True)
        self.env = {
            "HOME": str(self.home),
            "SESSION_MEMORY_HOME": str(self.data),
            "PATH": os.environ["PATH"],
            "TZ": "UTC",
            "LANG": "C.UTF-8",
        }

    def execute(self, command: Command, output: int = subprocess.PIPE) -> bytes:
        done = subprocess.run(
            command, env=self.env, cwd=self.root, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE
        )
        said = done.stderr.decode(errors="replace").strip()
        require(done.returncode == 0, f"{' '.join(map(str, command))} exited with {done.returncode}: {said}")
        return done.stdout

    def json(self, subcommand: str, *arguments: str) -> Any:
        return json.loads(self.execute([self.binary, subcommand, "--json", *arguments]))

    def seconds(self, command: Command) -> float:
        start = time.perf_counter()
        self.execute(command, output=subprocess.DEVNULL)
        return time.perf_counter() - start

    def median_seconds(self, command: Command, runs: int = 7) -> float:
        return statistics.median(self.seconds(command) for _ in range(runs))

    def seconds_and_peak(self, command: Command) -> tuple[float, int]:
        """Peak memory is in bytes. GNU time measures it, as a child of ours would inherit this process's peak."""
        report = self.root / "peak"
        seconds = self.seconds(["time", "--format=%M", f"--output={report}", *command])
        return seconds, int(report.read_text()) * 1024

    def timed_sync(self) -> tuple[float, Any]:
        """The seconds that a sync takes, and its report."""
        start = time.perf_counter()
        report = self.json("sync")
        return time.perf_counter() - start, report

    def finds(self, word: str) -> bool:
        return bool(self.json("search", "--no-sync", word)["match"] == "all")

    def drop_archive(self) -> None:
        shutil.rmtree(self.data, ignore_errors=True)

    @contextmanager
    def running(self, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        """A subcommand that goes on until the block ends. What it prints can be read from its pipes."""
        with subprocess.Popen(
            [self.binary, *arguments],
            env=self.env,
            cwd=self.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as process:
            try:
                yield process
            finally:
                process.terminate()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="session-memory-bench-") as folder:
        yield Path(folder)


@contextmanager
def sandbox(binary: Path, home: Path | None = None) -> Iterator[Sandbox]:
    """With no `home`, an empty one."""
    with scratch_folder() as root:
        yield Sandbox(binary, root, home)


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[min(len(values) - 1, len(values) * percent // 100)]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def megabytes(size: int) -> str:
    return f"{size / MB:,.{0 if size >= 10 * MB else 2}f} MB"


def ratio(name: str, seconds: float, baseline: float, at_most: float | None) -> Figure:
    return Figure(name, seconds / baseline, at_most, f"{duration(seconds)} / {duration(baseline)}")
