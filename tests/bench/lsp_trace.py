"""A legal LSP conversation of someone typing in an editor, and looking things up."""

import re
from typing import BinaryIO

from rpc_trace import WHO, Json, RpcTrace

FEATURES = ["hover", "definition", "documentHighlight", "documentSymbol", "documentFormatting",
            "inlayHint"]
SERVER_OFFERS: Json = {
    **{f"{feature}Provider": True for feature in FEATURES},
    "textDocumentSync": {"openClose": True, "change": 2, "save": {}},
    "completionProvider": {"triggerCharacters": ["."]},
    "semanticTokensProvider": {
        "full": True, "legend": {"tokenTypes": ["type", "function"], "tokenModifiers": []}},
}
CLIENT_OFFERS: Json = {
    "window": {"workDoneProgress": True}, "workspace": {"configuration": True},
    "textDocument": {"completion": {"contextSupport": True, "completionItemKind": {}},
                     "documentSymbol": {"hierarchicalDocumentSymbolSupport": True}},
}
LINES = 200
REQUEST_CANCELLED = -32800


def span(line: int, start: int, end: int) -> Json:
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


class LspTrace(RpcTrace):
    framing = '"framing":"content-length",'
    uri = ""
    version = 0

    def arrange(self, side: str, members: Json) -> Json:
        """Neovim's members come in the order of a hash table, which varies."""
        items = list(super().arrange(side, members).items())
        return dict(reversed(items) if side == "client" and self.chance(0.5) else items)

    def begin(self) -> None:
        self.call("client", "initialize",
                  {"processId": 1, "rootUri": None, "capabilities": CLIENT_OFFERS},
                  {"capabilities": SERVER_OFFERS, "serverInfo": WHO})
        self.notify("client", "initialized", {})
        self.open_file()

    def end(self) -> None:
        self.call("client", "shutdown", None, None)
        self.notify("client", "exit")
        super().end()

    def document(self) -> Json:
        return {"textDocument": {"uri": self.uri}}

    def cursor(self) -> Json:
        return {**self.document(), "position": {"character": self.rng.randrange(9),
                                                "line": self.rng.randrange(LINES)}}

    def some_range(self) -> Json:
        start = self.rng.randrange(8)
        return span(self.rng.randrange(LINES), start, start + self.rng.randrange(4))

    def several(self, most: int) -> range:
        return range(self.rng.randint(0, most))

    def open_file(self, source: str = "") -> None:
        if self.uri:
            self.notify("client", "textDocument/didClose", self.document())
        self.uri, self.version = f"file://{self.text.path()}", 0
        # Without surrogate pairs, every column is a legal place for the cursor.
        source = source or re.sub("[\U00010000-\U0010FFFF]", "?",
                                  "\n".join(self.rng.choices(self.text.phrases, k=LINES)))
        self.notify("client", "textDocument/didOpen", {"textDocument": {
            "uri": self.uri, "languageId": "go", "version": 0, "text": source}})
        self.call("backend", "workspace/configuration", {"items": [{"section": "go"}]}, [None])

    def change(self, place: Json, text: str) -> None:
        self.version += 1
        change = {"range": place, "text": text}
        self.notify("client", "textDocument/didChange", {
            "textDocument": {"uri": self.uri, "version": self.version}, "contentChanges": [change]})

    def type_key(self) -> None:
        self.change(self.some_range(), self.rng.choice("etaoin .(\né茶"))
        if self.chance(0.35):
            self.notify("backend", "textDocument/publishDiagnostics", {
                "uri": self.uri, "version": self.version,
                "diagnostics": [self.diagnostic() for _ in self.several(3)]})

    def diagnostic(self) -> Json:
        return {"range": self.some_range(), "severity": self.rng.randint(1, 4),
                **({"code": self.text.name()} if self.chance(0.5) else {}),
                "source": "compiler", "message": self.text.phrase()}

    def complete(self) -> None:
        place = self.some_range()
        number = self.ask("client", "textDocument/completion",
                          {**self.document(), "position": place["end"],
                           "context": {"triggerKind": 1}})
        if self.chance(0.4):
            self.notify("client", "$/cancelRequest", {"id": number})
            self.send("backend", id=number, error={"code": REQUEST_CANCELLED, "message": "stale"})
        else:
            items = [self.suggestion(rank, place) for rank in self.several(20)]
            self.send("backend", id=number, result={"isIncomplete": True, "items": items})

    def suggestion(self, rank: int, place: Json) -> Json:
        name = self.text.name()
        return {"label": name, "kind": self.rng.randint(1, 25), "sortText": f"{rank:05}",
                **({"detail": self.text.phrase()} if self.chance(0.4) else {}),
                "textEdit": {"newText": name, "range": place}}

    def look_up(self) -> None:
        hover = {"contents": {"kind": "markdown", "value": self.text.lines(3)}}
        self.call("client", "textDocument/hover", self.cursor(),
                  hover if self.chance(0.8) else None)
        self.call("client", "textDocument/documentHighlight", self.cursor(),
                  [{"range": self.some_range(), "kind": 1} for _ in self.several(4)])
        if self.chance(0.5):
            self.call("client", "textDocument/definition", self.cursor(),
                      [{"uri": f"file://{self.text.path()}", "range": self.some_range()}])

    def redraw(self) -> None:
        tokens = [number for _ in self.several(30)
                  for number in (1, 0, self.rng.randint(1, 4), 1, 0)]
        first = self.ask("client", "textDocument/semanticTokens/full", self.document())
        second = self.ask("client", "textDocument/inlayHint",
                          {**self.document(), "range": self.some_range()})
        self.send("backend", id=second, result=[
            {"position": {"line": line, "character": 4}, "label": self.text.name()}
            for line in self.several(3)])
        self.send("backend", id=first, result={"data": tokens})

    def save(self) -> None:
        self.call("client", "textDocument/formatting",
                  {**self.document(), "options": {"tabSize": 4, "insertSpaces": False}},
                  [{"range": span(line, 0, 2), "newText": "\t"} for line in self.several(5)])
        self.notify("client", "textDocument/didSave", self.document())
        self.call("client", "textDocument/documentSymbol", self.document(), [
            {"name": self.text.name(), "kind": 12, "range": span(line, 0, 9),
             "selectionRange": span(line, 5, 9)} for line in self.several(8)])

    def index(self) -> None:
        token = {"token": str(self.rng.getrandbits(62))}
        self.call("backend", "window/workDoneProgress/create", {**token}, None)
        for value in ({"kind": "begin", "title": "Indexing"}, {"kind": "report", "percentage": 50},
                      {"kind": "end"}):
            self.notify("backend", "$/progress", {**token, "value": value})

    def report(self) -> None:
        self.notify("backend", "window/logMessage", {"type": 3, "message": self.text.lines(2)})


def write(out: BinaryIO, size: int, seed: int) -> None:
    talk = LspTrace(out, seed)
    talk.begin()
    talk.fill(size, {talk.type_key: 120, talk.complete: 48, talk.redraw: 36, talk.look_up: 12,
                     talk.save: 10, talk.report: 30, talk.index: 2, talk.open_file: 1, talk.log: 4})
    talk.end()
