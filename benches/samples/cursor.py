"""A database as Cursor's editor writes it."""

import json
import sqlite3
from pathlib import Path
from typing import Any

from samples.text import Text

DATABASE = Path(".config/Cursor/User/globalStorage/state.vscdb")
BUBBLES_IN_A_CHAT = 150
PROMPT, ANSWER = 1, 2

# Every bubble has dozens of lists, nearly all of them empty.
EMPTY_LISTS: dict[str, list[str]] = {f"attachedContextOfKind{number}": [] for number in range(50)}


class Editor:
    def __init__(self, home: Path, text: Text) -> None:
        self.path, self.text = home / DATABASE, text
        self.path.parent.mkdir(parents=True)
        self.db = sqlite3.connect(self.path)
        self.db.executescript(
            """CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
               CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);"""
        )
        self.chats: list[dict[str, Any]] = []

    def fill(self, size: int) -> None:
        while self.path.stat().st_size < size:
            for _ in range(20):
                self._add_chat()
            self.db.commit()
        self.db.execute("PRAGMA journal_mode = WAL")

    def prompt(self, chat: dict[str, Any], words: str) -> None:
        self._add_bubble(chat, {"type": PROMPT, "text": words})
        self._put(f"composerData:{chat['composerId']}", chat)
        self.db.commit()

    def _add_chat(self) -> None:
        text = self.text
        chat = {
            "composerId": text.uuid(),
            "name": text.sentence(),
            "createdAt": 1_770_000_000_000 + len(self.chats) * 3_600_000,
            "status": "completed",
            "workspaceIdentifier": {"uri": {"fsPath": f"/home/dev/projects/project{len(self.chats) % 20}"}},
            "fullConversationHeadersOnly": [],
            "originalFileStates": {text.path(): {"content": text.code(200)} for _ in range(3)},
        }
        for number in range(BUBBLES_IN_A_CHAT):
            if number % 15 == 0:
                self._add_bubble(chat, {"type": PROMPT, "text": text.paragraph(2)})
            elif number % 3 == 0:
                self._add_bubble(chat, {"type": ANSWER, "text": text.paragraph(4)})
            else:
                self._add_bubble(chat, {"type": ANSWER, "toolFormerData": self._call()})
        # Much of a real database is the editor's own state, which is not archived.
        for _ in range(BUBBLES_IN_A_CHAT // 5):
            self._put(f"agentKv:blob:{text.token(32)}", {"content": text.code(300)})
        self._put(f"composerData:{chat['composerId']}", chat)
        self.chats.append(chat)

    def _call(self) -> dict[str, str]:
        result = {"contents": self.text.code(self.text.random.randint(10, 200))}
        arguments = {"targetFile": self.text.path()}
        return {
            "name": "read_file",
            "status": "completed",
            "params": json.dumps(arguments),
            "result": json.dumps(result),
        }

    def _add_bubble(self, chat: dict[str, Any], bubble: dict[str, Any]) -> None:
        header = {"bubbleId": self.text.uuid(), "type": bubble["type"]}
        chat["fullConversationHeadersOnly"].append(header)
        self._put(f"bubbleId:{chat['composerId']}:{header['bubbleId']}", header | bubble | EMPTY_LISTS)

    def _put(self, key: str, value: dict[str, Any]) -> None:
        self.db.execute("INSERT INTO cursorDiskKV VALUES (?, ?)", (key, json.dumps(value, separators=(",", ":"))))
