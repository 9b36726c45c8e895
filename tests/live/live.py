"""The real clients and servers, which `make check-live` installs, and how tests run them."""
import json
import re

from harness import BUILD, MAGITAP, MAGITRACE, run

PACKAGES = BUILD / "live-packages"
MODULES = PACKAGES / "node_modules"

EVERYTHING = ["node", MODULES / "@modelcontextprotocol/server-everything/dist/index.js", "stdio"]
ACP_AGENT = ["node", MODULES / "@agentclientprotocol/sdk/dist/examples/agent.js"]
CLANGD = ["clangd", "--log=error", "-j=1"]
DEBUGPY = ["/usr/bin/python3", "-m", "debugpy.adapter"]  # where Debian installs it


def script(name):
    """The command that runs a script of this folder, from its copy beside the packages."""
    return ["node", PACKAGES / name]


def tapped(trace, backend):
    """The command that runs a backend through the tap."""
    return [MAGITAP, "-o", trace, "--", *backend]


def succeed(*command, **options):
    """Run a command that has to succeed, and give its output as text."""
    done = run(*command, **options)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode()


def record(folder, client, scenario, backend):
    """Have a client script play its scenario in that folder, and give the trace."""
    trace = folder / "trace.zst"
    succeed(*script(client), scenario, *tapped(trace, backend), cwd=folder)
    return trace


def records_of(trace):
    return [json.loads(line) for line in succeed("zstd", "-dc", trace).splitlines()]


def methods_in(trace):
    """Read from the streams, since the tap records a frame in pieces when its sender pauses."""
    streams = (succeed(MAGITRACE, "cat", "--direction", side, trace)
               for side in ("client", "backend"))
    return set(re.findall(r'"method":"([^"]*)"', "".join(streams)))
