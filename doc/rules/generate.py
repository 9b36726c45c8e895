#!/usr/bin/env python3
"""Writes a page for each built-in pack. Usage: generate.py MAGILINT FOLDER"""
import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import TypedDict


class Rule(TypedDict):
    id: str
    pack: str
    severity: str
    enabled: bool
    title: str
    why: str
    source: str | None


def as_markdown(text: str) -> str:
    """Rules are plain text, apart from `code`."""
    parts = re.split(r"(`[^`]*`)", text)
    parts[::2] = [re.sub(r"[\\*<$]|\b_|_\b", r"\\\g<0>", part) for part in parts[::2]]
    return "".join(parts)


def paragraph(text: str) -> str:
    return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)


def section(rule: Rule) -> str:
    state = rule["severity"] + ("" if rule["enabled"] else ", off by default")
    source = f" *Source: {as_markdown(rule['source'].rstrip('.'))}.*" if rule["source"] else ""
    text = f"**{as_markdown(rule['title'])}.** {as_markdown(rule['why'])}{source}"
    return f"### {rule['id']} ({state})\n\n{paragraph(text)}\n"


def page(pack: str, title: str, rules: list[Rule]) -> str:
    lead = paragraph(f"{as_markdown(title)}. Each rule has a faulty example in `traces/{pack}/`. "
                     f"`make rule-lists` writes this page from `rules/{pack}/`.")
    return "\n".join([f"# The `{pack}` rules\n\n{lead}\n", *map(section, rules)])


def main(magilint: str, folder: str) -> None:
    listing = json.loads(subprocess.check_output(
        [magilint, "--no-config", "--list-rules", "--format=json"]))
    for pack, title in listing["packs"].items():
        rules = [rule for rule in listing["rules"] if rule["pack"] == pack]
        Path(folder, f"{pack}.md").write_text(page(pack, title, rules), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
