"""The manual agrees with the programs."""
import re
import shutil
import sys

import pytest

from harness import BUILD, SOURCE, flags_in_help, run
from pages import check_page

DOC = SOURCE / "doc"
PAGES = [SOURCE / "README.md", *sorted(DOC.glob("*.md"))]
programs = pytest.mark.parametrize("program", ["magitap", "magilint", "magitrace"])


@programs
def test_help_has_examples(program):
    done = run(BUILD / program, "--help")
    assert done.returncode == 0 and b"Examples:" in done.stdout and flags_in_help(program)


def test_the_generated_parts_are_current(tmp_path):
    fresh = shutil.copytree(DOC, tmp_path / "doc", copy_function=shutil.copyfile)
    (fresh / "rules").chmod(0o755)  # the source may be read-only
    for page in fresh.glob("rules/*.md"):
        page.unlink()
    done = run(sys.executable, DOC / "generate.py", BUILD, fresh)
    assert done.returncode == 0, done.stderr.decode()
    written, committed = ({page.relative_to(folder): page.read_text()
                           for kind in ("*.md", "*.1") for page in folder.rglob(kind)}
                          for folder in [fresh, DOC])
    assert written == committed, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_the_readme_leads_to_every_page():
    readme = (SOURCE / "README.md").read_text()
    assert not [page.name for page in DOC.glob("*.md") if f"(doc/{page.name}" not in readme]


def test_the_readme_shows_real_output(tmp_path):
    (tmp_path / "demo").symlink_to(SOURCE / "demo")
    check_page(SOURCE / "README.md", tmp_path)


def test_adding_a_protocol(tmp_path):
    check_page(DOC / "add-a-protocol.md", tmp_path)
