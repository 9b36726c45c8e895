"""Runs the examples of a Markdown page, so that the manual cannot drift from the programs.

The ```console blocks of a page are one shell session. A line that starts with "$ " is a command,
which goes on over the next line if it ends in a backslash. The lines up to the next command are
what it prints, stdout and stderr together. Among them "..." stands for any text, and alone on a
line for any number of lines. A command that fails must print something, or be followed by `$?`.

A comment on the line above a fenced block changes what is done with it:

    <!-- file: NAME -->    the block, in any language, is written to NAME at that point
    <!-- not run -->       the block is passed over
"""
import os
import re
import shlex
from dataclasses import dataclass, field

from harness import BUILD, run

BLOCK = re.compile(r"^(?:<!-- (?P<remark>[^\n]*) -->\n)?"
                   r"(?P<fence>```+)(?P<language>\S*)\n(?P<body>.*?)^(?P=fence)$", re.M | re.S)
SEPARATOR = "\x1e"
# Ends a command's output with its status, and leaves that in $? for the next command.
AFTER_EACH = f'page_status=$?; printf "{SEPARATOR}%d{SEPARATOR}" $page_status; (exit $page_status)'


@dataclass
class Step:
    line: int
    command: str
    shown: list = field(default_factory=list)


def steps_in_console(body, first_line):
    steps = []
    for number, line in enumerate(body.splitlines(), first_line):
        if steps and steps[-1].command.endswith("\\"):
            steps[-1].command += "\n" + line
        elif line.startswith("$ "):
            steps.append(Step(number, line[2:]))
        else:
            steps[-1].shown.append(line)
    return steps


def steps_in(text):
    steps = []
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start("body")) + 1
        remark = block["remark"] or ""
        if remark.startswith("file: "):
            name = shlex.quote(remark.removeprefix("file: "))
            steps.append(Step(line, f'mkdir -p "$(dirname {name})" && '
                                    f'printf %s {shlex.quote(block["body"])} >{name}'))
        elif block["language"] == "console" and remark != "not run":
            steps += steps_in_console(block["body"], line)
    return steps


def fits(shown, output):
    """Blank lines at the end and spaces at a line's end do not count."""
    pattern = "".join(r"(?:.*\n)*" if line.strip() == "..."
                      else ".*".join(map(re.escape, line.rstrip().split("..."))) + "\n"
                      for line in "\n".join(shown).rstrip().splitlines())
    return re.fullmatch(pattern, "".join(line.rstrip() + "\n"
                                         for line in output.rstrip().splitlines()))


def check_page(page, folder, **variables):
    """Run the page in `folder`, with our programs first in PATH. Returns the commands it ran."""
    steps = steps_in(page.read_text())
    assert steps, f"{page} has nothing to run"
    script = "exec 2>&1\n" + "".join(f"{step.command}\n{AFTER_EACH}\n" for step in steps)
    environment = {**os.environ, "PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}",
                   "COLUMNS": "100", **variables}
    parts = run("bash", "-c", script, cwd=folder, env=environment).stdout.decode().split(SEPARATOR)
    for index, step in enumerate(steps):
        place = f"{page}:{step.line}: $ {step.command}"
        assert len(parts) > 2 * index + 1, f"{place}\nended the shell:\n{parts[-1]}"
        output, status = parts[2 * index:2 * index + 2]
        assert fits(step.shown, output), f"{place}\nprinted:\n{output}"
        is_asked_for = any("$?" in later.command for later in steps[index + 1:index + 2])
        assert status == "0" or output or is_asked_for, f"{place}\nfailed with status {status}"
    return [step.command for step in steps]
