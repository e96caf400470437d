#!/usr/bin/env python3
"""Renews the built-in price table from the latest release of Pydantic's genai-prices. Needs cargo."""

import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SOURCE = "genai-prices"
TABLE = Path(__file__).resolve().parent.parent / "src" / "recall" / "usage" / "prices.jsonl"

# The makers of models, and then a reseller for the names that only it uses. The first entry that fits a name counts.
PROVIDERS = [
    *("anthropic", "openai", "google", "x-ai", "deepseek", "mistral", "moonshotai", "minimax", "zai", "meta"),
    "github-copilot",
]
TOKEN_PRICES = ["input", "output", "cache_read", "cache_write", "cache_write_1h"]
FAST_MODES = [{"speed": "fast"}, {"service_tier": "priority"}]

Json = dict[str, Any]


def fetch(folder: Path) -> Json:
    """Has cargo download the crate, and returns its metadata."""

    def cargo(*arguments: str) -> bytes:
        return subprocess.run(["cargo", *arguments], cwd=folder, check=True, stdout=subprocess.PIPE).stdout

    cargo("init", "--quiet", "--name", "prices", "--vcs", "none")
    cargo("add", "--quiet", SOURCE)
    packages: list[Json] = json.loads(cargo("metadata", "--format-version", "1"))["packages"]
    return next(package for package in packages if package["name"] == SOURCE)


def minute(time: str) -> int:
    return int(time[:2]) * 60 + int(time[3:5])


def price_above(price: float | Json, start: int) -> float:
    if not isinstance(price, dict):
        return price
    return float([price["base"], *(tier["price"] for tier in price["tiers"] if tier["start"] <= start)][-1])


def tiers(prices: Json, condition: Json) -> Iterator[Json]:
    """One rate for short prompts, and one for each length from which a prompt costs more."""
    given = {name: prices[f"{name}_mtok"] for name in TOKEN_PRICES if f"{name}_mtok" in prices}
    if "input" not in given or "output" not in given:
        return
    starts = {tier["start"] for price in given.values() if isinstance(price, dict) for tier in price["tiers"]}
    for start in sorted({0, *starts}):
        rate = condition | ({"above": start} if start else {})
        rate |= {name: price_above(price, start) for name, price in given.items()}
        if "web_searches_kcount" in prices:
            rate["web_search"] = price_above(prices["web_searches_kcount"], start) / 1000
        yield rate


def rates(model: Json) -> Iterator[Json]:
    """Of those that apply to a call, the last counts."""
    periods = model["prices"] if isinstance(model["prices"], list) else [{"prices": model["prices"]}]
    for place, period in enumerate(periods):
        constraint, condition = period.get("constraint", {}), Json()
        # The first period also stands for the time before it.
        if "start_date" in constraint and place > 0:
            condition["since"] = constraint["start_date"]
        if "start_time" in constraint and place > 0:
            condition["minutes"] = [minute(constraint["start_time"]), minute(constraint["end_time"])]
        yield from tiers(period["prices"], condition)
    # A fast mode's date says when its price was first checked, not when it began.
    for variant in model.get("price_variants", []):
        if variant["when"] in FAST_MODES:
            yield from tiers(periods[-1]["prices"] | variant["prices"], {"fast": True})
            break


def condition_on(names: Json) -> Json:
    """A model's `match`, in the form that `prices.rs` reads."""
    ((test, operand),) = names.items()
    if isinstance(operand, list):
        return {test: [condition_on(part) for part in operand]}
    if test != "regex":
        return {test: operand.lower()}
    # Rust's regex has no look-ahead. It only rules out speech models, which no coding agent runs on.
    if operand.startswith("^(?!"):
        return {"starts_with": ""}
    # Most names fail at the literal start, which saves compiling the pattern.
    start = re.match(r"\^((?:[a-z0-9/-]|\\\.)+)(?![?*{])", operand) if "|" not in operand else None
    return {"and": [{"starts_with": start[1].replace("\\", "")}, names]} if start else names


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        package = fetch(Path(folder))
    crate = Path(package["manifest_path"]).parent
    data = json.loads((crate / "data" / "prices.json").read_text())
    providers = {provider["id"]: provider for provider in (data if isinstance(data, list) else data["providers"])}
    lines: list[Json] = [
        {"source": package["repository"], "version": package["version"], "licence": package["license"]}
    ]
    for model in (model for provider in PROVIDERS for model in providers[provider]["models"]):
        if found := list(rates(model)):
            lines.append({"names": condition_on(model["match"]), "rates": found})
    TABLE.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))
    shutil.copyfile(crate / "LICENSE", TABLE.with_suffix(".LICENSE"))
    print(f"{len(lines) - 1} models from {SOURCE} {package['version']}")


if __name__ == "__main__":
    main()
