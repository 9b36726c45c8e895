"""The shapes that tools/shapes generates: that they are current, and what they report."""
import os
import shutil
import sys

import pytest

from harness import MAGILINT, SHARED, SOURCE, lint, needs_shared, run, write_jsonl
from rpc import backend, client

SCHEMAS = SHARED / "data/schemas"


@needs_shared
def test_the_committed_shapes_are_what_the_tool_writes(tmp_path):
    rules = shutil.copytree(SOURCE / "rules", tmp_path / "rules", copy_function=shutil.copyfile)
    done = run(sys.executable, "-B", "-m", "shapes", SCHEMAS, rules,
               env={**os.environ, "PYTHONPATH": str(SOURCE / "tools")})
    assert done.returncode == 0, done.stderr.decode()
    stale = [path.name for path in rules.glob("*/*.rules")
             if path.read_text() != (SOURCE / "rules" / path.relative_to(rules)).read_text()]
    assert not stale, "run `make shapes`"


@needs_shared
def test_valid_messages_pass_and_broken_ones_are_reported():
    pytest.importorskip("jsonschema")
    done = run(sys.executable, "-B", SOURCE / "tests/shapes/measure_shapes.py", MAGILINT, SCHEMAS,
               "--rounds=2", "--verbose")
    assert done.returncode == 0, done.stderr.decode()
    rows = [line.split(" | ") for line in done.stdout.decode().splitlines()[2:]]
    assert rows and all(float(row[2].rstrip(" %")) >= 97 for row in rows), done.stderr.decode()


def found(tmp_path, records):
    report = lint(write_jsonl(tmp_path / "trace.jsonl", records))
    return [(f["severity"], f["message"]) for f in report["findings"] if f["severity"] != "note"]


def mcp_results(revision, method, *results):
    info = {"name": "a", "version": "1"}
    greeting = {"protocolVersion": revision, "capabilities": {"tools": {}, "resources": {}}}
    records = [client(id=0, method="initialize", params={**greeting, "clientInfo": info}),
               backend(id=0, result={**greeting, "serverInfo": info}),
               client(method="notifications/initialized")]
    for number, result in enumerate(results, 1):
        records += [client(id=number, method=method), backend(id=number, result=result)]
    return records


def test_a_member_is_checked_from_the_revision_that_has_it(tmp_path):
    tools = {"tools": [{"name": "t", "inputSchema": {"type": "object"}, "title": 7}]}
    assert found(tmp_path, mcp_results("2025-03-26", "tools/list", tools)) == []
    assert found(tmp_path, mcp_results("2025-06-18", "tools/list", tools)) == [
        ("error", "tools[0].title must be a string, not 7")]


def test_what_peers_tolerate_is_one_warning_and_hides_no_error(tmp_path):
    loose = {"uri": "file:///a", "name": "a", "size": 1.5}
    lists = [{"resources": [loose]}] * 2 + [{"resources": [loose, {**loose, "size": "1"}]}]
    assert found(tmp_path, mcp_results("2025-11-25", "resources/list", *lists)) == [
        ("warning", "resources[0].size must be an integer, not 1.5"),
        ("error", 'resources[1].size must be an integer, not "1"')]


def lsp_results(method, *results):
    at = {"textDocument": {"uri": "file:///a"}, "position": {"line": 0, "character": 0}}
    features = {"definitionProvider": True, "documentSymbolProvider": True}
    records = [client(id=0, method="initialize", params={"processId": 1, "capabilities": {
                   "textDocument": {"definition": {"linkSupport": True}, "documentSymbol": {
                       "hierarchicalDocumentSymbolSupport": True}}}}),
               backend(id=0, result={"capabilities": features}),
               client(method="initialized", params={})]
    for number, result in enumerate(results, 1):
        records += [client(id=number, method=method, params=at), backend(id=number, result=result)]
    return records


RANGE = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 1}}
SYMBOL = {"name": "a", "kind": 1, "range": RANGE, "selectionRange": RANGE}


def test_null_for_an_optional_lsp_member_is_one_warning(tmp_path):
    symbols = [{**SYMBOL, "children": [{**SYMBOL, "detail": None}]}]
    assert found(tmp_path, lsp_results("textDocument/documentSymbol", symbols, symbols)) == [
        ("warning", "result[0].children[0].detail must be a string, not null")]


def test_a_union_of_arrays_is_explained_by_the_likelier_element(tmp_path):
    links = [{"targetUri": "file:///a", "targetRange": RANGE}]
    assert found(tmp_path, lsp_results("textDocument/definition", links)) == [
        ("error", "result[0].targetSelectionRange is missing")]


def acp_update(update):
    return [client(id=0, method="initialize", params={"protocolVersion": 1}),
            backend(id=0, result={"protocolVersion": 1}),
            client(id=1, method="session/new", params={"cwd": "/a", "mcpServers": []}),
            backend(id=1, result={"sessionId": "s"}),
            backend(method="session/update", params={"sessionId": "s", "update": update})]


def test_a_custom_acp_member_is_found_at_any_depth_but_not_in_free_data(tmp_path):
    content = [{"type": "content", "content": {"type": "text", "text": "a", "colour": 1}}]
    update = {"sessionUpdate": "tool_call", "toolCallId": "t", "title": "t", "content": content,
              "rawInput": {"free": 1}, "_meta": {"free": 1}}
    assert found(tmp_path, acp_update(update)) == [
        ("warning", "the custom member colour is outside _meta")]


def test_an_acp_option_of_an_unknown_type_has_members_of_its_own(tmp_path):
    slider = {"type": "slider", "id": "a", "name": "A", "step": 1}
    update = {"sessionUpdate": "config_option_update", "configOptions": [slider]}
    assert found(tmp_path, acp_update(update)) == []
