"""Runs commands as a user would in a scratch folder, apart from this machine's git and make."""
import os
import re

from harness import SOURCE, TRACES, run

LEGAL = TRACES / "magi" / "legal-tool-turn.jsonl"
FAULTY = TRACES / "magi" / "stale-approval-accepted.jsonl"

ENVIRONMENT = {
    **{name: value for name, value in os.environ.items()
       if not name.startswith(("GIT_", "MAKE", "MFLAGS", "PRE_COMMIT", "PYTHONPATH"))},
    "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull,
    "GIT_AUTHOR_NAME": "Test", "GIT_AUTHOR_EMAIL": "test@example.org",
    "GIT_COMMITTER_NAME": "Test", "GIT_COMMITTER_EMAIL": "test@example.org",
    # Only to build sooner. With Debian's own CPPFLAGS, the package could share no object file.
    "CFLAGS": "-O0", "CPPFLAGS": "", "MAKEFLAGS": f"-j{os.cpu_count()}",
}


def attempt(*command, cwd, env=None):
    """The finished command, with all that it printed as `output`."""
    done = run(*command, cwd=cwd, env={**ENVIRONMENT, **(env or {})}, timeout=1800)
    done.output = (done.stdout + done.stderr).decode(errors="replace")
    return done


def must(*command, cwd, env=None):
    done = attempt(*command, cwd=cwd, env=env)
    assert done.returncode == 0, done.output
    return done.stdout.decode()


def git(folder, *words):
    return must("git", *words, cwd=folder)


def commit_all(folder, env=None):
    git(folder, "add", "--all")
    return attempt("git", "commit", "--message", "Change", cwd=folder, env=env)


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def put_script(path, text):
    put(path, text).chmod(0o755)


def path_with(prefix):
    return {"PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def example_in(page, containing):
    """The one fenced block of a manual page that holds the given text."""
    blocks = re.findall(r"^```\w*\n(.*?)^```", (SOURCE / page).read_text(), re.M | re.S)
    block, = (block for block in blocks if containing in block)
    return block
