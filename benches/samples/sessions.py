"""Sessions as Claude Code and Codex log them, with the copies and bookkeeping that make up most of a real log."""

import json
from abc import ABC, abstractmethod
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from samples.text import Text


class Session(ABC):
    """Each method returns the lines that the tool would append."""

    def __init__(self, text: Text, cwd: str, start: datetime) -> None:
        self.text, self.cwd, self.start, self.clock = text, cwd, start, start
        self.id = text.uuid()

    @property
    @abstractmethod
    def path(self) -> Path:
        """Relative to the home directory."""

    def opening(self) -> str:
        return ""

    @abstractmethod
    def prompt(self, words: str) -> str: ...

    @abstractmethod
    def reply(self, words: str) -> str: ...

    @abstractmethod
    def command(self, command: str, output: str) -> str: ...

    @abstractmethod
    def edit(self, path: str, old: str, new: str) -> str: ...

    def step(self) -> str:
        text, draw = self.text, self.text.random.random()
        if draw < 0.08:
            return self.reply(text.paragraph(4)) + self.prompt(f"{text.sentence()} {text.paragraph(1)}")
        if draw < 0.3:
            return self.reply(text.paragraph(2))
        if draw < 0.45:
            return self.edit(text.path(), text.code(6), text.code(12))
        if draw < 0.6:
            return self.command("pytest -v", text.test_output())
        return self.command(f"cat {text.path()}", text.code(text.random.randint(10, 200)))

    def lines(self, size: int) -> str:
        """A whole log of at least `size` bytes."""
        parts = [self.opening() + self.prompt(self.text.sentence())]
        written = len(parts[0])
        while written < size:
            parts.append(self.step())
            written += len(parts[-1])
        return "".join(parts)

    def append(self, home: Path, lines: str) -> None:
        path = home / self.path
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as log:
            log.write(lines)

    def _line(self, record: dict[str, Any]) -> str:
        self.clock += timedelta(seconds=2)
        stamp = self.clock.isoformat(timespec="milliseconds") + "Z"
        return json.dumps({"timestamp": stamp, **record}, separators=(",", ":")) + "\n"


class Claude(Session):
    _last: str | None = None

    @property
    def path(self) -> Path:
        return Path(".claude/projects", self.cwd.replace("/", "-"), f"{self.id}.jsonl")

    def prompt(self, words: str) -> str:
        return self._record("user", message={"role": "user", "content": words})

    def reply(self, words: str) -> str:
        thought = {"type": "thinking", "thinking": self.text.paragraph(1), "signature": self.text.blob(1000)}
        return self._assistant(thought) + self._assistant({"type": "text", "text": words})

    def command(self, command: str, output: str) -> str:
        return self._call("Bash", {"command": command}, output, {"stdout": output, "stderr": "", "interrupted": False})

    def edit(self, path: str, old: str, new: str) -> str:
        arguments = {"file_path": f"{self.cwd}/{path}", "old_string": old, "new_string": new}
        return self._call("Edit", arguments, f"The file {path} has been updated.", arguments)

    def piece_of_work(self) -> str:
        """A request, a todo list, an edit, a test run and a reply with a decision, in about 10 kB."""

        def words(count: int) -> str:
            return " ".join(self.text.words(count))

        todos = [
            {"content": f"Write the {words(3)} parser", "status": "completed"},
            {"content": f"Document the {words(3)} option", "status": "pending"},
        ]
        decision = f"I chose to use {words(2)} instead of {words(2)}, because {words(4)} is faster. All tests pass."
        return (
            self.prompt(f"Add the {words(3)} feature to the {words(2)} module.")
            + self._call("TodoWrite", {"todos": todos}, "Updated.", {})
            + self.edit(self.text.path(), words(4), words(6))
            + self.command("pytest -q", "12 passed in 0.31s")
            + self._assistant({"type": "text", "text": decision})
        )

    def _call(self, tool: str, arguments: dict[str, Any], output: str, copy: dict[str, Any]) -> str:
        call = f"toolu_{self.text.token(12)}"
        result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call, "content": output}]}
        progress = {"type": "bash_progress", "output": output[-1500:], "elapsedTimeSeconds": 1}
        return (
            self._assistant({"type": "tool_use", "id": call, "name": tool, "input": arguments})
            + self._record("progress", data=progress, toolUseID=call)
            + self._record("user", message=result, toolUseResult=copy)
        )

    def _assistant(self, block: dict[str, Any]) -> str:
        usage = {
            "input_tokens": 4,
            "cache_creation_input_tokens": self.text.random.randrange(4000),
            "cache_read_input_tokens": self.text.random.randrange(90_000),
            "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 0},
            "output_tokens": self.text.random.randrange(900),
            "service_tier": "standard",
        }
        message = {"id": f"msg_{self.text.token(12)}", "role": "assistant", "content": [block], "usage": usage}
        return self._record("assistant", message={"model": "claude", "type": "message", **message})

    def _record(self, kind: str, **fields: Any) -> str:
        parent, self._last = self._last, self.text.uuid()
        envelope = {"parentUuid": parent, "isSidechain": False, "userType": "external", "cwd": self.cwd}
        session = {"sessionId": self.id, "version": "2.1.0", "gitBranch": "main", "uuid": self._last}
        return self._line({**envelope, **session, "type": kind, **fields})


class Codex(Session):
    @property
    def path(self) -> Path:
        return Path(f".codex/sessions/{self.start:%Y/%m/%d}/rollout-{self.start:%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl")

    def opening(self) -> str:
        meta = {"id": self.id, "cwd": self.cwd, "cli_version": "0.120.0", "source": "cli", "git": {"branch": "main"}}
        instructions = {"base_instructions": {"text": self.text.paragraph(10) * 20}}
        return self._line({"type": "session_meta", "payload": meta | instructions})

    def prompt(self, words: str, image: str | None = None) -> str:
        content = [{"type": "input_text", "text": words}]
        if image:
            content.append({"type": "input_image", "image_url": f"data:image/png;base64,{image}"})
        return self._item("message", role="user", content=content) + self._event("user_message", message=words)

    def reply(self, words: str) -> str:
        return (
            self._item("reasoning", summary=[], encrypted_content=self.text.blob(1000))
            + self._event("agent_message", message=words)
            + self._item("message", role="assistant", content=[{"type": "output_text", "text": words}])
        )

    def command(self, command: str, output: str) -> str:
        call = f"call_{self.text.token(12)}"
        usage = {name: self.text.random.randrange(90_000) for name in ("input_tokens", "output_tokens", "total_tokens")}
        return (
            self._item("function_call", name="exec_command", arguments=json.dumps({"cmd": command}), call_id=call)
            + self._event("exec_command_end", call_id=call, cwd=self.cwd, aggregated_output=output, exit_code=0)
            + self._item("function_call_output", call_id=call, output=f"Process exited with code 0\nOutput:\n{output}")
            + self._event("token_count", info={"total_token_usage": usage, "last_token_usage": usage})
        )

    def edit(self, path: str, old: str, new: str) -> str:
        call = f"call_{self.text.token(12)}"
        changes = [*(f"-{line}" for line in old.splitlines()), *(f"+{line}" for line in new.splitlines())]
        patch = "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *changes, "*** End Patch"])
        request = self._item("custom_tool_call", name="apply_patch", input=patch, call_id=call)
        return request + self._item("custom_tool_call_output", call_id=call, output=f"Success. Updated {path}")

    def _item(self, kind: str, **fields: Any) -> str:
        return self._line({"type": "response_item", "payload": {"type": kind, **fields}})

    def _event(self, kind: str, **fields: Any) -> str:
        return self._line({"type": "event_msg", "payload": {"type": kind, **fields}})
