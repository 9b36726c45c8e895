"""A small protocol for the tests of magilint itself, so that they do not rest on a real pack."""
import json

import jsonschema

from harness import MAGILINT, SOURCE, run, write_jsonl

PACK = """
pack jobs "A job queue"
detect .jobs == 1

rule finished-twice error "A job finishes once"
  why "The client would count its result twice." source "The queue's manual, section 2"
rule complaint error "Nobody complains"
  why "It quotes whatever the frame says."
rule slow warning "A job is quick"
  why "Someone waits."
rule chatty note "Nobody chats"
  why "It wastes time."
rule pedantic error "A job has a name"
  why "Numbers are hard to remember." off

table finished

on describe { mark label(.label ?? .event) }

on backend .event == "done" {
  expect not finished[.job] else finished-twice "job {.job} had already finished" at .job
    see finished[.job] "first finish"
  finished[.job] = true
  expect has .name else pedantic
}
on .event == "complain" { report complaint "said {.text}" at .text }
on .event == "slow" { report slow }
on .event == "chat" { report chatty }
"""

CONFIG_SCHEMA = jsonschema.Draft7Validator(
    json.loads((SOURCE / "doc/config.schema.json").read_text()))

HEADER = {"magitap": 1, "started": "2026-01-01T00:00:00Z", "program": "queue"}
EXIT = {"event": "exit", "code": 0}


def record(event, side="backend", **members):
    return {"direction": side, "frame": {"jobs": 1, "event": event, **members}}


def marked(one_record, *rules):
    return {**one_record, "expect": list(rules)}


DONE = record("done", job=7)
CLEAN = [record("start", "client", job=7), DONE]
TWICE = CLEAN + [DONE]
MIXED = [record("chat"), record("slow", "client"), DONE, DONE]


class Project:
    """A working folder, with the pack kept outside it."""

    def __init__(self, tmp_path):
        self.root = tmp_path / "project"
        self.root.mkdir()
        self.pack = tmp_path / "jobs.rules"
        self.pack.write_text(PACK)

    def write(self, name, content):
        """A list becomes JSON Lines, and a dict one document. A config that is given as a dict
        must fit the schema that we ship."""
        if str(name).endswith(".magilint.json") and isinstance(content, dict):
            CONFIG_SCHEMA.validate(content)
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            return write_jsonl(path, content)
        content = json.dumps(content, indent=1) if isinstance(content, dict) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def command(self, *words):
        return [MAGILINT, "--rules", str(self.pack), *words]

    def run(self, *words, **options):
        """The finished process, with its output decoded as `out` and `err`."""
        done = run(*self.command(*words), **{"cwd": self.root, **options})
        done.out, done.err = done.stdout.decode(), done.stderr.decode()
        return done

    def report(self, *words, **options):
        """The JSON report, with the exit status added as "status"."""
        done = self.run("--format", "json", *words, **options)
        assert done.out, done.err
        return {**json.loads(done.out), "status": done.returncode}

    def rules(self, *words):
        """The names of the rules that were broken, by path."""
        return {file["path"]: [finding["rule"].split("/")[1] for finding in file["findings"]]
                for file in self.report(*words)["files"]}
