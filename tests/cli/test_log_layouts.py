"""Layouts of a user's own, and what is said of a log that cannot be read."""
import gzip
import json

import pytest

from harness import MAGILINT, MAGITRACE, SHARED, SOURCE, lint, needs_shared, run, write_jsonl
from pages import check_page

PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}'
PONG = '{"jsonrpc":"2.0","id":1,"result":{}}'
SIDES = "client way >>\nbackend way <<\n"
ARROWS = SIDES + "line ^(?<way>>>|<<)\n  message <.>\n"


def complaint(*arguments, **options):
    done = run(MAGILINT, *arguments, **options)
    assert done.returncode == 2
    return done.stderr.decode()


def test_the_manual(tmp_path):
    check_page(SOURCE / "doc/logs.md", tmp_path)


def test_the_built_in_layouts_pass_the_checks_of_a_users(tmp_path):
    flags = [f"--layout={path}" for path in sorted((SOURCE / "layouts").iterdir())]
    assert lint(SOURCE / "tests/logs/zed-lsp.log", *flags)["status"] == 0


def test_a_config_names_layouts_relative_to_itself(tmp_path):
    (tmp_path / "ours").mkdir()
    (tmp_path / "ours/arrows.layout").write_text(ARROWS, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "ours/.magilint.json").write_text('{"layouts": "arrows.layout"}')
    (tmp_path / "ours/a.log").write_text(f">> {PING}\n<< {PONG}\n")
    assert b"1 file, 2 frames" in run(MAGILINT, tmp_path).stdout
    assert b"2 frames" in run(MAGITRACE, "show", tmp_path / "ours/a.log").stdout
    piped = run(MAGITRACE, "show", "-", cwd=tmp_path / "ours", stdin=f">> {PING}".encode())
    assert b"ping" in piped.stdout


def test_a_message_in_a_string_has_its_true_columns(tmp_path):
    (tmp_path / "a.layout").write_text("client .by a\nbackend .by b\nentry\nmessage <.json>")
    message = '{"jsonrpc":"2.0","method":"é😀\\n","params":777}'
    log = write_jsonl(tmp_path / "a.jsonl", [{"by": "a", "json": message}])
    finding, = lint(log, "--layout", tmp_path / "a.layout")["findings"]
    assert (finding["rule"], finding["column"]) == ("jsonrpc/params-type",
                                                    log.read_text().index("777") + 1)


@pytest.mark.parametrize("first, second, milliseconds", [
    ("2026-02-28T23:59:59.5+01:00", "2026-02-28T23:00:00Z", 500),
    ("2028-02-28 23:59:59,000", "2028-03-01 00:00:00,000", 86_401_000),
    ("11:59:59 AM", "12:00:01 PM", 2000), ("23:59:59.900", "00:00:00.100", 200),
    ("1772359201.25", "1772359202", 750), ("1772359201000", "1772359201040", 40),
])
def test_times(tmp_path, first, second, milliseconds):
    (tmp_path / "a.layout").write_text(ARROWS.replace("^", r"^\[(?<at>.*?)\] ") + "time at")
    (tmp_path / "a.log").write_text(f"[{first}] >> {PING}\n[{second}] << {PONG}\n")
    done = run(MAGITRACE, "export", "--layout", "a.layout", "a.log", cwd=tmp_path)
    assert [record["t"] for record in json.loads(done.stdout)["frames"]] == [0, milliseconds * 1000]


@pytest.mark.parametrize("layout, cause", [
    (ARROWS + "mesage <.>", "a.layout:5: unknown keyword 'mesage'; did you mean 'message'?"),
    (SIDES + "line ^(?<way>>>", "a.layout:3: in the pattern: missing closing parenthesis"),
    ("message <.>", "a.layout:1: 'message' belongs below a 'line' or an 'entry'"),
    (ARROWS + "stderr text", "a.layout:5: no pattern of this case has a group named 'text'"),
    (ARROWS + 'message {"id":<.id>', "a.layout:5: the message is not JSON"),
    (ARROWS + "entry", "a.layout:5: a layout has either 'line' cases or 'entry' cases"),
    (ARROWS + "start now", "a.layout:5: 'start' takes nothing more"),
    (ARROWS + "time", "a.layout:5: 'time' takes a field"),
    (ARROWS + "time at", "a.layout: no pattern has a group named 'at'"),
    ("line >>\nmessage <.>", "a.layout: the layout has no 'client' or 'backend'"),
    ("", "a.layout: the layout has no 'message'"),
    ("l\0i\0n\0e\0", "a.layout: the file is not UTF-8 text"),
])
def test_a_mistake_in_a_layout_is_named(tmp_path, layout, cause):
    (tmp_path / "a.layout").write_text(layout)
    assert cause in complaint("--layout", "a.layout", "-", cwd=tmp_path)


REFUSED = {
    "nvim.log": ('[DEBUG][2026-03-01 10:00:00] .../lsp/rpc.lua:285\t"rpc.send"\t{  id = 1 }\n',
                 "Neovim's LSP log", "cmd = { 'magitap'"),
    "eglot-29.log": ('[client-request] (id:1) Sun Mar  1 10:00:00 2026:\n(:jsonrpc "2.0" :id 1)\n',
                     "Eglot's events buffer in its Lisp format", '("magitap" "-o"'),
    "eglot-30.log": ('[jsonrpc] e[10:00:00.000] --> shutdown[1] \n(:jsonrpc "2.0" :id 1)\n',
                     "Eglot's events buffer in its Lisp format", '("magitap" "-o"'),
    "helix.log": ('2026-03-01T10:00:00.000 helix_lsp::transport [ERROR] toy err <- "hi"\n',
                  "Helix's log, but it holds no whole message", "hx -v"),
    "numbered.log": (f"7 2026-03-01T10:00:00.000 helix_lsp::transport [INFO] toy -> {PING}\n",
                     "If line 1 is one that was cut or changed in copying", "hx -v"),
    "server.log": ("[Trace - 10:00:00 AM] Received request 'initialize - (0)'.\nParams: {}\n",
                   "from the server's point of view", "magitap"),
    "server-midway.log": ("[Trace - 10:00:00 AM] Received notification 'textDocument/didOpen'.\n",
                          "from the server's point of view", "magitap"),
    "prefixed.txt": (f">> {PING}\n<< {PONG}\n", "a layout that is not known", "--layout"),
    "wrapped.jsonl": (f'{{"by":"a","json":{json.dumps(PING)}}}\n{{"by":"b","json":{PONG}}}\n',
                      "a layout that is not known", "--layout"),
    "python.log": ("DEBUG sent {'jsonrpc': '2.0', 'id': 1}\n", "a layout that is not", "magitap"),
    "zed.txt": ('> [\n>   {\n>     "_direction": "outgoing",\n', "Zed's export", '">"'),
    "browser.json": ('{"log":{"version":"1.2","entries":[]}}', "HTTP archive", "known protocol"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_says_what_the_file_is_and_what_to_do(tmp_path, name):
    text, what, advice = REFUSED[name]
    (tmp_path / name).write_text(text)
    said = complaint(tmp_path / name)
    assert what in said and advice in said and "--protocol" not in said
    shown = run(MAGITRACE, "show", tmp_path / name)
    assert shown.returncode == 2 and what in shown.stderr.decode()


def test_only_a_recording_is_sent_to_the_wire_pack(tmp_path):
    recording = write_jsonl(tmp_path / "a.jsonl", [{"direction": "client", "frame": {"op": 1}}])
    assert "--protocol wire" in complaint(recording)
    assert lint(recording, "--protocol", "wire")["status"] == 0
    assert "--protocol" not in complaint(write_jsonl(tmp_path / "b.jsonl", [{"op": 1}] * 2))


def test_a_folder_names_the_logs_that_it_skips(tmp_path):
    for name, (text, *_) in REFUSED.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "good.jsonl").write_text(f"{PING}\n{PONG}\n")
    (tmp_path / "client.py").write_text(f"send({PING})\nexpect({PONG})\n")
    (tmp_path / "build.log").write_text("all done\n")
    (tmp_path / "zz.md").write_text((SOURCE / "tests/logs/helix.log").read_text())
    done = run(MAGILINT, tmp_path)
    assert done.returncode == 0
    assert f"2 files skipped; {len(REFUSED) + 1} likely logs left unchecked" in done.stdout.decode()
    assert [line.split(":")[2].rpartition("/")[2] for line in done.stderr.decode().splitlines()
            ] == [*sorted(REFUSED), "zz.md"]
    assert lint(tmp_path / "zz.md")["status"] == 1


def test_a_folder_names_the_logs_that_it_cannot_unpack(tmp_path):
    for name in "mcp.log.gz", "mcp.log.2.gz", "changelog.gz":
        (tmp_path / name).write_bytes(gzip.compress(b"text"))
    done = run(MAGILINT, "--skip-unknown", tmp_path)
    assert b"1 file skipped; 2 likely logs left unchecked" in done.stdout
    assert b"mcp.log.gz:1:1: gzip data" in done.stderr


@needs_shared
@pytest.mark.parametrize("name, layout, protocol", [
    ("tee-prefix.good.log", "client way 输入\nbackend way 输出\nline ^(?<way>..):\nmessage <.>", "mcp"),
    ("acp-inspector.good.jsonl", "client .direction fromClient\nbackend .direction fromAgent\n"
     "time .ts\nentry\nmessage <.json>", "acp"),
])
def test_home_made_logs_need_only_a_few_lines(tmp_path, name, layout, protocol):
    (tmp_path / "a.layout").write_text(layout)
    report = lint(SHARED / "cases/logs-refused" / name, "--layout", tmp_path / "a.layout")
    assert (report["protocol"], report["findings"]) == (protocol, [])
