"""Seeded editing sessions: the lsp pack keeps the same text as a plain model of an editor."""
import random
import re

import pytest

from harness import lint, rules_of, write_jsonl
from rpc import backend, client

WORDS = ["a", "word ", "é", "茶", "😀", "\n", "\r", "\r\n"]
UNIT_BYTES = {"utf-8": 1, "utf-16": 2, "utf-32": 4}
DOCUMENT = {"uri": "file:///a"}
each_encoding = pytest.mark.parametrize("encoding", UNIT_BYTES)


class Editor:
    def __init__(self, encoding, seed=1):
        self.encoding, self.rng, self.version = encoding, random.Random(seed), 1
        self.text = self.words(3000)
        wishes = {"general": {"positionEncodings": [encoding]}}
        offers = {"positionEncoding": encoding, "textDocumentSync": 2, "hoverProvider": True}
        self.records = [
            client(id=0, method="initialize", params={"processId": 1, "capabilities": wishes}),
            backend(id=0, result={"capabilities": offers}),
            client(method="initialized", params={})]
        self.tell("didOpen", {"languageId": "c", "version": 1, "text": self.text})

    def words(self, most):
        return "".join(self.rng.choices(WORDS, k=self.rng.randint(most // 2, most)))

    def tell(self, name, document, **params):
        self.records.append(client(method=f"textDocument/{name}",
                                   params={"textDocument": {**DOCUMENT, **document}, **params}))

    def units(self, text):
        codec = self.encoding if self.encoding == "utf-8" else self.encoding + "-le"
        return len(text.encode(codec)) // UNIT_BYTES[self.encoding]

    def index_near(self, index):
        """No position lies within a line break."""
        index = min(index, len(self.text))
        return index - (self.text[index - 1:index + 1] == "\r\n")

    def position(self, index):
        lines = re.split("\r\n|\r|\n", self.text[:index])
        return {"line": len(lines) - 1, "character": self.units(lines[-1])}

    def next_change(self):
        start = self.index_near(self.rng.randint(0, len(self.text)))
        end = self.index_near(start + self.rng.choice([0, 1, 2, 40]))
        change = {"range": {"start": self.position(start), "end": self.position(end)},
                  "rangeLength": self.units(self.text[start:end]),
                  "text": self.words(self.rng.choice([1, 2, 40]))}
        if self.text[end:end + 1] in "\r\n":
            change["range"]["end"]["character"] += self.rng.choice([0, 5])
        self.text = self.text[:start] + change["text"] + self.text[end:]
        return change

    def type(self, turns):
        for _ in range(turns):
            self.version += 1
            self.tell("didChange", {"version": self.version},
                      contentChanges=[self.next_change() for _ in range(self.rng.randint(1, 3))])

    def hover(self, position, meanwhile=0):
        number = len(self.records)
        self.records.append(client(id=number, method="textDocument/hover", params={
            "textDocument": DOCUMENT, "position": self.position(0)}))
        self.type(meanwhile)
        self.records.append(backend(id=number, result={
            "contents": "", "range": {"start": position, "end": position}}))

    def past_the_end(self):
        return {"line": self.position(len(self.text))["line"] + 1, "character": 1}


@pytest.fixture(name="rules")
def rules_fixture(tmp_path):
    return lambda editor: rules_of(lint(write_jsonl(tmp_path / "t.jsonl", editor.records)))


@each_encoding
def test_the_text_is_known_exactly_after_many_changes(rules, encoding):
    editor = Editor(encoding)
    for _ in range(20):
        editor.type(10)
        editor.hover(editor.position(len(editor.text)))
        editor.tell("didSave", {}, text=editor.text)
    assert rules(editor) == []
    editor.hover(editor.past_the_end())
    editor.tell("didSave", {}, text=editor.text + "a")
    assert rules(editor) == ["lsp/position-outside", "lsp/text-mismatch"]


@each_encoding
@pytest.mark.parametrize("character", "é😀")
def test_only_a_character_of_several_units_can_be_split(rules, encoding, character):
    editor = Editor(encoding)
    editor.type(50)
    position = editor.position(editor.text.rindex(character))
    editor.hover({**position, "character": position["character"] + 1})
    assert rules(editor) == ["lsp/split-character"] * (editor.units(character) > 1)


def test_a_result_that_a_change_has_crossed_is_not_held_against_the_new_text(rules):
    editor = Editor("utf-16")
    editor.hover({"line": 99999, "character": 1}, meanwhile=1)
    assert rules(editor) == []


def test_a_lost_change_suspends_the_checks_until_the_whole_text_comes_again(rules):
    editor = Editor("utf-16")
    editor.type(1)
    editor.records[-1] = {"direction": "client", "text": '{"jsonrpc":"2.0","method":oops}\n'}
    editor.type(50)
    editor.hover(editor.past_the_end())
    lost = rules(editor)
    assert len(lost) == 1 and lost[0].startswith("wire/")
    editor.tell("didChange", {"version": 99}, contentChanges=[{"text": editor.text}])
    editor.hover(editor.past_the_end())
    assert rules(editor) == [*lost, "lsp/position-outside"]


@pytest.mark.parametrize("offers", [{"textDocumentSync": {"openClose": True}},
                                    {"positionEncoding": "utf-7"}], ids=str)
def test_a_text_that_the_server_does_not_follow_or_counts_otherwise_is_not_used(rules, offers):
    editor = Editor("utf-16")
    wishes = editor.records[0]["frame"]["params"]["capabilities"]
    wishes["general"]["positionEncodings"].append("utf-7")
    editor.records[1]["frame"]["result"]["capabilities"].update(offers)
    editor.hover(editor.past_the_end())
    assert rules(editor) == []


def test_clangds_own_way_to_agree_on_an_encoding_is_followed(rules):
    editor = Editor("utf-8")
    result = editor.records[1]["frame"]["result"]
    result["offsetEncoding"] = result["capabilities"].pop("positionEncoding")
    editor.type(50)
    editor.hover(editor.past_the_end())
    assert rules(editor) == ["lsp/position-outside"]


def test_a_text_with_a_masked_secret_is_not_used(rules):
    editor = Editor("utf-16")
    editor.tell("didChange", {"version": 2}, contentChanges=[{"text": "key=REDACTEDxxxxxx27q4v"}])
    editor.tell("didSave", {}, text="another")
    assert rules(editor) == []
