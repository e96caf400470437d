"""That work follows the new bytes, and that many small syncs leave as good an archive as one large one."""

import statistics
from collections.abc import Iterator

from harness import MB, Figure, Sandbox, megabytes, ratio, require, sandbox, size_of
from parts import Setup
from parts.everyday import queries
from samples import homes
from samples.sessions import Claude, Session
from samples.text import Text

APPENDS = 25
SYNCS = 2000
SESSIONS = 100
# Sessions that grow by turns, as with several agents at work.
AT_ONCE = 4


def append(setup: Setup) -> Iterator[Figure]:
    """A sync of one new line in a 100 MB session, against the same in a 1 MB one."""
    with sandbox(setup.binary) as box:
        text = Text()
        long, short = (Claude(text, "/home/dev/projects/shop", homes.FIRST_DAY) for _ in range(2))
        long.append(box.home, long.lines(100 * MB))
        short.append(box.home, short.lines(MB))
        box.json("sync")
        pairs = [(sync_one_line(box, long), sync_one_line(box, short)) for _ in range(APPENDS)]
        in_long, in_short = (statistics.median(times) for times in zip(*pairs, strict=True))
        yield ratio("Sync of a line appended to a 100 MB session / to a 1 MB one", in_long, in_short, 2)


def sync_one_line(box: Sandbox, session: Session) -> float:
    line = session.prompt(session.text.sentence())
    session.append(box.home, line)
    seconds, report = box.timed_sync()
    require((report["bytes_read"], report["messages_added"]) == (len(line), 1), f"one new line gave {report}")
    return seconds


def small_syncs(setup: Setup) -> Iterator[Figure]:
    """Size and search time of an archive built by 2,000 syncs, against one built at once."""
    with sandbox(setup.binary) as stepwise, sandbox(setup.binary, stepwise.home) as at_once:
        for session, piece in pieces(list(homes.sessions(SESSIONS, 60 * MB))):
            session.append(stepwise.home, piece)
            stepwise.json("sync")
        sessions = at_once.json("list", "--limit", "0")["sessions"]
        require(stepwise.json("list", "--limit", "0")["sessions"] == sessions, "the two archives differ")
        label = f"Built by {SYNCS:,} syncs / built at once"
        sizes = size_of(stepwise.data), size_of(at_once.data)
        yield Figure(f"{label}: size", sizes[0] / sizes[1], 1.25, " / ".join(map(megabytes, sizes)))
        searches = [[str(setup.binary), "search", "--", query] for query in queries(sessions)]
        pairs = [(stepwise.median_seconds(search, 3), at_once.median_seconds(search, 3)) for search in searches]
        slower, faster = (statistics.mean(times) for times in zip(*pairs, strict=True))
        yield ratio(f"{label}: mean search time", slower, faster, 1.25)


def pieces(logs: list[tuple[Session, str]]) -> Iterator[tuple[Session, str]]:
    """Cuts the logs into `SYNCS` pieces, with no regard for the ends of lines."""
    cuts = SYNCS // SESSIONS
    for first in range(0, SESSIONS, AT_ONCE):
        for cut in range(cuts):
            for session, log in logs[first : first + AT_ONCE]:
                yield session, log[len(log) * cut // cuts : len(log) * (cut + 1) // cuts]
