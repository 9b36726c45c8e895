"""The manual agrees with the programs."""
import re
import sys

import pytest

from harness import BUILD, MAGILINT, SOURCE, flags_in_help, run
from pages import check_page

DOC = SOURCE / "doc"
PAGES = [SOURCE / "README.md", *sorted(DOC.glob("*.md"))]
programs = pytest.mark.parametrize("program", ["magitap", "magilint", "magitrace"])


@programs
def test_help_has_examples(program):
    done = run(BUILD / program, "--help")
    assert done.returncode == 0 and b"Examples:" in done.stdout and flags_in_help(program)


@programs
@pytest.mark.parametrize("suffix", [".md", ".1"])
def test_every_flag_is_described(program, suffix):
    text = (DOC / f"{program}{suffix}").read_text()
    if suffix == ".1":
        text = re.sub(r"(?<=\s)-(?=[a-z])", "--", text)  # mdoc supplies one of the dashes
    assert not {flag for flag in flags_in_help(program) if flag not in text}


def test_the_rule_lists_are_current(tmp_path):
    assert run(sys.executable, DOC / "rules" / "generate.py", MAGILINT, tmp_path).returncode == 0
    fresh, committed = ({page.name: page.read_text() for page in folder.glob("*.md")}
                        for folder in [tmp_path, DOC / "rules"])
    assert fresh and fresh == committed, "run `make rule-lists`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_the_readme_leads_to_every_page():
    readme = (SOURCE / "README.md").read_text()
    assert not [page.name for page in DOC.glob("*.md") if f"(doc/{page.name}" not in readme]


def test_the_readme_shows_real_output():
    check_page(SOURCE / "README.md", SOURCE)


def test_adding_a_protocol(tmp_path):
    check_page(DOC / "add-a-protocol.md", tmp_path)
