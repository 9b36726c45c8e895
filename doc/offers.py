"""Lists what a pack offers to `use`, from its `export` lines and the comments on them."""
import re
from pathlib import Path

# The comment above, the declaration as far as its parameters, and the rest of the line.
EXPORT = re.compile(r"((?:^#.*\n)*)^export ((?:lasting )?\w+ \w+(?:\(.*?\))?)(.*)\n", re.MULTILINE)
TRAILING_COMMENT = re.compile(r" # (.*)")


def cell(text: str) -> str:
    return " ".join(text.split()).removesuffix(".").replace("|", r"\|")


def field_rows(name: str, body: str) -> list[str]:
    """A row for each line of a record."""
    rows = []
    for line in body.splitlines():
        fields, _, comment = line.partition("#")
        names = re.findall(r"(?:^|,)\s*(\w+)", fields)
        if names:
            rows.append(f"| {', '.join(f'`{name}.{each}`' for each in names)} | {cell(comment)} |")
    return rows


def offers(folder: Path) -> str:
    """A section of the pack's page; empty when the pack exports nothing."""
    rows = []
    others = []
    for file in sorted(folder.glob("*.rules"), key=lambda path: (path.stem != "pack", path)):
        text = file.read_text(encoding="utf-8")
        for found in EXPORT.finditer(text):
            above, declaration, rest = found.groups()
            beside = TRAILING_COMMENT.search(rest)
            comment = beside[1] if beside else re.sub(r"(?m)^#( ----.*)?", "", above)
            is_record = declaration.startswith(("record ", "extend "))
            if comment.strip() or declaration.startswith("record "):
                rows.append(f"| `{declaration}` | {cell(comment)} |")
            elif not is_record:
                others.append(f"`{declaration}`")
            if is_record:
                body = text[found.start(3):].partition("{")[2].partition("}")[0]
                rows += field_rows(declaration.split()[1], body)
    parts = ["\n".join(["| Name | |", "|---|---|", *rows])] if rows else []
    parts += [f"It also exports {', '.join(others)}."] if others else []
    return "\n\n".join([f"## What `use {folder.name}` offers", *parts]) + "\n" if parts else ""
