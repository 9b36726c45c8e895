"""bash and zsh complete every flag that --help names, and the values of some."""
import os
import re
import shlex
import shutil

import pytest

from harness import BUILD, SOURCE, flags_in_help, run

COMPLETIONS = SOURCE / "packaging" / "completion"
ENVIRONMENT = {**os.environ, "PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}"}

# zsh completes only on a terminal. Its compadd is wrapped, to print what would be offered.
ZSH_DRIVER = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -u -D; comppostfuncs=(finish)"
zpty -w shell 'finish() { print; print ENDS$((1 + 1)) }'
zpty -w shell 'compadd() {
  if ((${@[(I)-[ADO]]})); then builtin compadd "$@"; return; fi
  local -a found; builtin compadd -O found "$@"; print; print -l -- OFFER=${^found}
}'
zpty -wn shell "$2"$'\t'
zpty -r shell output '*ENDS2*'
print -r -- $output
zpty -d shell
"""


def bash_offers(line):
    words = line.split(" ")
    script = (f"source {shlex.quote(str(COMPLETIONS / 'magitap.bash'))}\n"
              f"COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}\n"
              f'_{words[0]}; printf "%s\\n" "${{COMPREPLY[@]}}"')
    return set(run("bash", "-c", script, env=ENVIRONMENT).stdout.decode().split())


def zsh_offers(line):
    if not shutil.which("zsh"):
        pytest.skip("needs zsh")
    done = run("zsh", "-f", "-c", ZSH_DRIVER, "zsh", COMPLETIONS, line, env=ENVIRONMENT, timeout=60)
    return set(re.findall(r"^OFFER=([\w/-]+)\r*$", done.stdout.decode(), re.M))


shells = pytest.mark.parametrize("offers", [bash_offers, zsh_offers])


@shells
@pytest.mark.parametrize("program", ["magitap", "magilint", "magitrace"])
def test_every_flag_is_offered(offers, program):
    commands = re.findall(r"^([a-z]+): ", run(BUILD / program, "--help").stdout.decode(), re.M)
    lines = [f"{program} {command} --" for command in commands] or [f"{program} --"]
    assert set().union(*map(offers, lines)) == flags_in_help(program)


@shells
@pytest.mark.parametrize("line, offered", [
    ("magilint --explain magi/seq-o", {"magi/seq-order"}),
    ("magilint --protocol m", {"magi", "mcp"}),
    ("magilint --format j", {"json", "junit"}),
    ("magitrace s", {"show", "stats"}),
    ("magitrace export --format f", {"fixture"}),
    ("magitrace stats --fo", {"--format"}),
    ("magitap --framing l", {"lines"}),
    ("magitap -- magitr", {"magitrace"}),
])
def test_values_are_offered(offers, line, offered):
    assert offers(line) == offered
