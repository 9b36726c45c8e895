"""Includes go only downward, as the table in doc/architecture.md says."""
import re

from harness import SOURCE

ROWS = re.findall(r"^\| `src/(\w+)` \|.*\|(.*)\|$", (SOURCE / "doc/architecture.md").read_text(),
                  re.MULTILINE)
FOLDERS = [folder for folder, _ in ROWS]
BUILDS_ON = {folder: FOLDERS[:i] if cell.strip() == "all" else re.findall(r"\w+", cell)
             for i, (folder, cell) in enumerate(ROWS)}


def reachable_from(folder):
    return {folder}.union(*map(reachable_from, BUILDS_ON[folder]))


def test_the_table_has_every_folder_below_those_that_it_builds_on():
    assert sorted(FOLDERS) == sorted(path.name for path in (SOURCE / "src").iterdir())
    assert [(folder, base) for i, folder in enumerate(FOLDERS) for base in BUILDS_ON[folder]
            if base not in FOLDERS[:i]] == []


def test_a_file_includes_only_what_its_folder_builds_on():
    assert [f"{path.relative_to(SOURCE)} includes {name}"
            for folder in FOLDERS for path in (SOURCE / "src" / folder).rglob("*.[ch]")
            for name in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
            if name.split("/")[0] not in reachable_from(folder)] == []
