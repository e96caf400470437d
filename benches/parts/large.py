"""Stores that are very large, or rewritten whole."""

import json
import statistics
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from harness import MB, Figure, duration, megabytes, ratio, require, sandbox, size_of
from parts import Setup
from samples.cursor import Editor
from samples.homes import FIRST_DAY
from samples.sessions import Codex
from samples.text import Text

REWRITES = 200
LONG_LINE = 20 * MB


def cursor(setup: Setup) -> Iterator[Figure]:
    """One new message in a 1 GB Cursor database."""
    with sandbox(setup.binary) as box:
        editor = Editor(box.home, Text())
        # The database stays open, as in a running editor, so that the new rows are in its write-ahead log.
        with closing(editor.db):
            editor.fill(1000 * MB)
            first, report = box.timed_sync()
            require(report["sessions_added"] == len(editor.chats), f"not every chat was imported: {report}")
            later = []
            for chat in editor.text.random.sample(editor.chats, 5):
                editor.prompt(chat, editor.text.sentence())
                seconds, report = box.timed_sync()
                require(report["messages_added"] == 1, f"one new message gave {report}")
                later.append(seconds)
        yield ratio("One new message in a 1 GB Cursor database / first import", statistics.median(later), first, 0.05)


def rollout(setup: Setup) -> Iterator[Figure]:
    """Memory for a 2 GB Codex rollout with 20 MB lines."""
    with sandbox(setup.binary) as box:
        text = Text()
        session, image = Codex(text, "/home/dev/projects/gallery", FIRST_DAY), text.blob(LONG_LINE)
        session.append(box.home, session.lines(MB))
        while (box.home / session.path).stat().st_size < 2000 * MB:
            session.append(box.home, session.prompt(text.sentence(), image) + session.step())
        session.append(box.home, session.prompt("besidetheimage", image))
        seconds, peak = box.seconds_and_peak([box.binary, "sync"])
        require(box.finds("besidetheimage"), "the rollout's last prompt was not imported")
        yield Figure("Peak memory for a 2 GB rollout with 20 MB lines, MB", peak / MB, 200, duration(seconds))


def rewrites(setup: Setup) -> Iterator[Figure]:
    """Room taken by 200 versions of a Gemini CLI chat, which is rewritten whole at each turn."""
    with sandbox(setup.binary) as box:
        text = Text()
        file = box.home / ".gemini/tmp/shop/chats/session-2026-01-05T09-00-rewritten.json"
        file.parent.mkdir(parents=True)
        messages: list[dict[str, Any]] = []
        chat = {"sessionId": text.uuid(), "lastUpdated": "", "messages": messages}
        for turn in range(REWRITES):
            chat["lastUpdated"] = now = f"2026-01-05T{9 + turn // 60:02}:{turn % 60:02}:00.000Z"
            messages.extend({"id": text.uuid(), "timestamp": now, **message} for message in gemini_turn(text))
            file.write_text(json.dumps(chat, indent=2))
            require(box.json("sync")["messages_added"] == 4, "a rewrite did not add its four messages")
        archive, final = size_of(box.data), file.stat().st_size
        detail = f"{megabytes(archive)} / {megabytes(final)}"
        yield Figure(
            f"Archive after {REWRITES} rewrites of a growing file / its final size", archive / final, 2, detail
        )


def gemini_turn(text: Text) -> list[dict[str, Any]]:
    """A prompt, and a reply that reads a file."""
    result = [{"functionResponse": {"response": {"output": text.code(200)}}}]
    call = {
        "id": "read",
        "name": "read_file",
        "args": {"file_path": text.path()},
        "status": "success",
        "result": result,
    }
    return [
        {"type": "user", "content": text.paragraph(2)},
        {"type": "gemini", "content": text.paragraph(10), "toolCalls": [call]},
    ]
