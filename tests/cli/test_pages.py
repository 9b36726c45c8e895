"""The helper that runs the manual's examples must fail when a page is untrue."""
import pytest

from pages import check_page


def check(folder, text):
    page = folder / "page.md"
    page.write_text(text)
    return check_page(page, folder)


def console(text):
    return f"```console\n{text}\n```\n"


def test_a_page_is_one_session_with_its_files(tmp_path):
    commands = check(tmp_path, "<!-- file: a/b.txt -->\n```text\nit's $1\n2\n3\n```\n"
                     + console("$ cd a\n$ false\n$ echo $?\n1")
                     + "<!-- not run -->\n" + console("$ no-such-program")
                     + console("$ cat \\\n  b.txt >&2\nit...1\n..."))
    assert commands[1:] == ["cd a", "false", "echo $?", "cat \\\n  b.txt >&2"]


@pytest.mark.parametrize("block", [
    "$ echo a\nb", "$ echo a", "$ true\na", "$ seq 2\n1...", "$ seq 3\n...\n2", "$ false",
    "$ exit\n$ true",
])
def test_an_untrue_page_fails_at_its_line(tmp_path, block):
    with pytest.raises(AssertionError, match=r"page\.md:2: "):
        check(tmp_path, console(block))
