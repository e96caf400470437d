#!/usr/bin/env python3
"""Times `embed` beside ONNX Runtime, and `search --meaning` beside a search by words on ten times a home's logs.

Prints a Markdown table, and exits with 1 if a figure misses its bar. It downloads the default model twice, in two
formats, and needs GNU time and `pip install onnxruntime numpy 'tokenizers<1' huggingface_hub`. docs/evaluation.md has
the method.
"""

import argparse
import json
import math
import os
import random
import re
import shutil
import sqlite3
import statistics
import struct
import sys
import textwrap
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path

from harness import MB, RELEASE_BINARY, TABLE_HEAD, Figure, Sandbox, duration, ratio, require, sandbox, scratch_folder
from run import existing
from samples.homes import copy_logs

COPIES = 10
RUNS = 3
SAMPLE = 500
PASSAGE_BYTES = 600
MOST_TOKENS = 256
ONNX_BATCH = 16
ONNX_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
UUID_END = re.compile(rb"(?<=-[0-9a-f]{4}-[0-9a-f]{4}-)([0-9a-f]{12})")
QUERIES = [
    "made the program start faster",
    "tests that only fail some of the time",
    "why people were logged out after an upgrade",
    "stopped secrets from ending up in the output",
    "tidied up the instructions for new contributors",
    "the release went out with the wrong number",
    "memory kept growing until it crashed",
]


def allow_downloads(box: Sandbox) -> None:
    box.env |= {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_"))}


def multiply(logs: Path, home: Path) -> None:
    """The copies have other ids and the same text, so each is a session of its own, and is embedded only once."""
    for log in filter(Path.is_file, logs.rglob("*")):
        path, content = UUID_END.split(bytes(log.relative_to(logs))), UUID_END.split(log.read_bytes())
        for copy in range(COPIES if len(path) > 1 else 1):
            target = home / os.fsdecode(renumbered(path, copy))
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(renumbered(content, copy))


def renumbered(parts: list[bytes], copy: int) -> bytes:
    """Every second part is the end of a UUID."""
    return b"".join(b"%012x" % (int(part, 16) ^ copy) if n % 2 else part for n, part in enumerate(parts))


@contextmanager
def turned_off(box: Sandbox) -> Iterator[None]:
    """A search by words then adds no nearest sessions."""
    aside = (box.data / "models").rename(box.root / "models")
    try:
        yield
    finally:
        aside.rename(box.data / "models")


def searching(box: Sandbox, passages: int) -> Iterator[Figure]:
    def median(*options: str) -> float:
        return statistics.median(box.median_seconds([box.binary, "search", *options, query], 5) for query in QUERIES)

    found = box.json("search", "--meaning", QUERIES[0])
    sessions = found["meaning"]["sessions"]
    require(
        found["results"] and found["meaning"]["embedded"] == sessions, "search by meaning does not cover the archive"
    )
    for name, options, bar in (("a query", [], 5), ("the same without catching up", ["--no-sync"], None)):
        with turned_off(box):
            by_words = median(*options)
        yield ratio(f"x{COPIES}: {name}, by meaning / by words", median("--meaning", *options), by_words, bar)
    peak = max(box.seconds_and_peak([box.binary, "search", "--meaning", query])[1] for query in QUERIES)
    yield Figure(
        f"x{COPIES}: peak memory of a query in MB", peak / MB, 300, f"{sessions} sessions, {passages} passages"
    )


def sample_passages(box: Sandbox) -> list[str]:
    query = "SELECT DISTINCT text FROM messages WHERE kind IN ('user', 'assistant')"
    texts = sorted(text for (text,) in box.json("sql", "--limit", "0", query)["rows"])
    pieces = {piece.strip() for text in texts for piece in textwrap.wrap(text, PASSAGE_BYTES)}
    # A prompt with markup may be taken for injected text.
    usable = sorted(piece for piece in pieces if piece[0].isalpha() and "<" not in piece and piece.isascii())
    return random.Random(1).sample(usable, min(SAMPLE, len(usable)))


def onnx_runtime(texts: list[str]) -> tuple[float, dict[str, list[float]]]:
    """The seconds that it takes on all cores, in batches of similar length, and each text's vector."""
    numpy, runtime, hub = map(import_module, ("numpy", "onnxruntime", "huggingface_hub"))
    model, vocabulary = (hub.hf_hub_download(ONNX_REPOSITORY, name) for name in ("onnx/model.onnx", "tokenizer.json"))
    options = runtime.SessionOptions()
    options.intra_op_num_threads = os.cpu_count()
    start = time.perf_counter()
    session = runtime.InferenceSession(model, options)
    tokenizer = import_module("tokenizers").Tokenizer.from_file(vocabulary)
    tokenizer.enable_truncation(MOST_TOKENS)
    tokenizer.enable_padding()
    ordered = sorted(texts, key=lambda text: len(tokenizer.encode(text).ids))
    vectors: dict[str, list[float]] = {}
    for batch in (ordered[n : n + ONNX_BATCH] for n in range(0, len(ordered), ONNX_BATCH)):
        encoded = tokenizer.encode_batch(batch)
        ids, mask = numpy.array([one.ids for one in encoded]), numpy.array([one.attention_mask for one in encoded])
        tokens = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
        vectors |= dict(zip(batch, (tokens * mask[:, :, None]).sum(axis=1).tolist(), strict=True))
    return time.perf_counter() - start, vectors


def embedding(source: Sandbox) -> Iterator[Figure]:
    """Each text is a prompt without a reply, and so one passage."""
    texts = sample_passages(source)
    with sandbox(source.binary) as box:
        model = next(folder for folder in (source.data / "models").iterdir() if folder.is_dir())
        box.json("embed", "--from", str(model))
        log = box.home / ".claude/projects/sample/sample.jsonl"
        log.parent.mkdir(parents=True)
        prompts = ({"type": "user", "uuid": str(n), "message": {"content": text}} for n, text in enumerate(texts))
        log.write_text("".join(json.dumps(prompt) + "\n" for prompt in prompts))
        box.json("sync")
        runs, baselines = [], []
        for _ in range(RUNS):
            (box.data / "vectors.db").unlink()
            runs.append(box.seconds_and_peak([box.binary, "embed"]))
            baselines.append(onnx_runtime(texts))
        with closing(sqlite3.connect(box.data / "vectors.db")) as db:
            stored = [vector for (vector,) in db.execute("SELECT vector FROM passages ORDER BY rowid")]
    require(len(stored) == len(texts), f"{len(texts)} texts gave {len(stored)} passages")
    (ours, peak), (theirs, expected) = sorted(runs)[RUNS // 2], sorted(baselines, key=lambda run: run[0])[RUNS // 2]
    yield ratio(f"embedding {len(texts)} passages / ONNX Runtime", ours, theirs, 2)
    yield Figure("peak memory of embedding in MB", peak / MB, None, f"{duration(ours / len(texts))} a passage")
    least = min(cosine(vector, expected[text]) for text, vector in zip(texts, stored, strict=True))
    yield Figure("largest distance from ONNX Runtime's vector, as 1 - cosine", 1 - least, 0.001)


def cosine(stored: bytes, other: list[float]) -> float:
    *values, scale = struct.unpack(f"<{len(other)}bf", stored)
    return float(scale * sum(a * b for a, b in zip(values, other, strict=True)) / math.hypot(*other))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=existing, default=RELEASE_BINARY, help="default: the release build")
    parser.add_argument("--home", type=existing, required=True, help="measure on copies of this home directory's logs")
    parser.add_argument("--keep", type=existing, metavar="DIR", help="keep the copies and vectors here for another run")
    parser.add_argument("--only", choices=["searching", "embedding"])
    arguments = parser.parse_args()
    with scratch_folder() as scratch:
        box = Sandbox(arguments.binary, arguments.keep or scratch)
        allow_downloads(box)
        if not any(box.home.iterdir()):
            copy_logs(box.binary, arguments.home, scratch / "logs")
            multiply(scratch / "logs", box.home)
            shutil.rmtree(scratch / "logs")
        passages = box.json("embed", "--model", "english")["passages"]
        parts = {"searching": searching(box, passages), "embedding": embedding(box)}
        figures = [figure for name, part in parts.items() if arguments.only in (None, name) for figure in part]
    print(TABLE_HEAD, *figures, sep="\n")
    return 0 if all(figure.holds for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
