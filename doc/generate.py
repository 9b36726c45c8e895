#!/usr/bin/env python3
"""Refreshes the parts of the manual that come from the programs. Usage: generate.py BUILD DOC

Those are a page for each built-in pack; in a program's page, the table below each
`<!-- options -->` or `<!-- options: COMMAND -->`; and in its man page, SYNOPSIS and OPTIONS.
"""
import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple, TypedDict

from offers import offers

RULES = Path(__file__).resolve().parents[1] / "rules"


class Rule(TypedDict):
    id: str
    pack: str
    severity: str
    enabled: bool
    title: str
    why: str
    source: str | None


class Option(NamedTuple):
    """A row of a program's --option-table."""
    command: str
    letter: str
    name: str
    value: str
    choices: str
    help: str
    details: str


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
                     f"`make docs` writes this page from `rules/{pack}/`.")
    parts = [f"# The `{pack}` rules\n\n{lead}\n", *map(section, rules), offers(RULES / pack)]
    return "\n".join(filter(None, parts))


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, encoding="utf-8")


def sentences(phrase: str, details: str) -> str:
    """A phrase of the help as a sentence, followed by the details."""
    return f"{phrase[0].upper()}{phrase[1:]}. {details}".rstrip()


def explanation(option: Option) -> str:
    choices = "|".join(option.choices.split())
    literal = rf"--[a-z-]+|\b(?:{choices})\b(?!-)" if choices else r"--[a-z-]+"
    return sentences(re.sub(literal, r"`\g<0>`", option.help), option.details)


def option_table(options: list[Option]) -> str:
    lines = ["| Option | |", "|---|---|"]
    for option in options:
        short = f"`-{option.letter}`, " if option.letter else ""
        text = as_markdown(explanation(option)).replace("|", r"\|").removesuffix(".")
        lines.append(f"| {short}`--{f'{option.name} {option.value}'.strip()}` | {text} |")
    return "".join(f"{line}\n" for line in lines)


def refresh_manual(path: Path, rows: list[list[str]]) -> None:
    options = [Option(*fields) for kind, *fields in rows if kind == "option"]
    text = path.read_text(encoding="utf-8")
    for command in {option.command for option in options}:
        marker = f"<!-- options: {command} -->\n" if command else "<!-- options -->\n"
        before, found, after = text.partition(marker)
        if not found:
            sys.exit(f"{path} needs this line, where the table should go: {marker}")
        table = option_table([option for option in options if option.command == command])
        text = before + marker + table + re.sub(r"\A(\|.*\n)*", "", after)
    path.write_text(text, encoding="utf-8")


def as_mdoc(text: str) -> list[str]:
    """Each sentence starts a line, and no line may look like a macro."""
    text = re.sub(r"`([^`]*)`", r"\\fB\1\\fP", text.replace("\\", r"\e"))
    return [re.sub(r"^[.']", r"\\&\g<0>", line) for sentence in re.split(r"(?<=\.) ", text)
            for line in textwrap.wrap(sentence, 78, break_long_words=False, break_on_hyphens=False)]


def man_options(rows: list[list[str]]) -> list[str]:
    lines = []
    is_divided = sum(kind == "group" for kind, *_ in rows) > 1
    for (kind, *fields), following in zip(rows, [*rows[1:], ["group"]]):
        if kind == "group":
            command, title, details = fields
            lines += [f".Ss {command or title}"] if is_divided else []
            lines += as_mdoc(sentences(title, details)) if command else []
            lines += [".Bl -tag -width Ds"] if following[0] == "option" else []
            continue
        option = Option(*fields)
        short = f"{option.letter} , " if option.letter else ""
        value = f" Ar {option.value}" if option.value else ""
        lines += [f".It Fl {short}-{option.name}{value}", *as_mdoc(explanation(option))]
        lines += [".El"] if following[0] == "group" else []
    return lines


def refresh_man_page(path: Path, rows: list[list[str]], help_text: str) -> None:
    usages = help_text.removeprefix("Usage:").partition("\n\n")[0].split(f" {path.stem} ")[1:]
    synopsis = [line for usage in usages for line in (".Nm", " ".join(usage.split()))]
    text = path.read_text(encoding="utf-8")
    for name, lines in ("SYNOPSIS", synopsis), ("OPTIONS", man_options(rows)):
        start = text.index(f".Sh {name}\n")
        fresh = "\n".join([f".Sh {name}", r'.\" `make docs` writes this section.', *lines])
        text = text[:start] + fresh + text[text.index("\n.Sh ", start):]
    path.write_text(text, encoding="utf-8")


def main(build: Path, doc: Path) -> None:
    for name in "magitap", "magilint", "magitrace":
        rows = [line.split("\t") for line in output_of(build / name, "--option-table").splitlines()]
        refresh_manual(doc / f"{name}.md", rows)
        refresh_man_page(doc / f"{name}.1", rows, output_of(build / name, "--help"))
    listing = json.loads(
        output_of(build / "magilint", "--no-config", "--list-rules", "--format=json"))
    for pack, title in listing["packs"].items():
        rules = [rule for rule in listing["rules"] if rule["pack"] == pack]
        (doc / "rules" / f"{pack}.md").write_text(page(pack, title, rules), encoding="utf-8")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
