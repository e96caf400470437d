"""The parts of the benchmark. Each takes the `Setup` and yields figures."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness import MB
from samples import homes

# About the size of a few months of one person's daily use.
SESSIONS = 300
LOG_BYTES = 180 * MB


@dataclass
class Setup:
    binary: Path
    scratch: Path
    named_home: Path | None
    # The programs of other tools, by the name of their part.
    peers: dict[str, Path]

    @cached_property
    def logs(self) -> Path:
        """A scratch home with the logs to measure on, made when first asked for."""
        home = self.scratch / "logs"
        if self.named_home:
            homes.copy_logs(self.binary, self.named_home, home)
        else:
            homes.generate(home, SESSIONS, LOG_BYTES)
        return home
