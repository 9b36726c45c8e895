"""A legal LSP conversation of someone typing in an editor, and looking things up."""

import re
from typing import BinaryIO

from rpc_trace import WHO, Json, RpcTrace

FEATURES = ["hover", "definition", "documentHighlight", "documentSymbol", "documentFormatting",
            "inlayHint"]
LEGEND: Json = {"tokenTypes": ["type", "function"], "tokenModifiers": []}
SERVER_OFFERS: Json = {
    **{f"{feature}Provider": True for feature in FEATURES},
    "textDocumentSync": {"openClose": True, "change": 2, "save": {}},
    "completionProvider": {"triggerCharacters": ["."]},
    "semanticTokensProvider": {"full": True, "legend": LEGEND},
}
CLIENT_OFFERS: Json = {
    "window": {"workDoneProgress": True}, "workspace": {"configuration": True},
    "textDocument": {
        "completion": {"contextSupport": True,
                       "completionItemKind": {"valueSet": list(range(1, 26))}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "publishDiagnostics": {"versionSupport": True},
        "semanticTokens": LEGEND | {"requests": {"full": True}, "formats": ["relative"]},
    },
}
LINES = 200
WORD = 4
REQUEST_CANCELLED = -32800


def span(line: int, start: int, end: int) -> Json:
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


class LspTrace(RpcTrace):
    framing = '"framing":"content-length",'
    uri = ""
    version = 0
    widths: list[int]  # of the open document's lines, so that every position lies in the text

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
        return {**self.document(), "position": self.some_range()["end"]}

    def some_place(self, longest: int) -> tuple[int, int, int]:
        """A line, and the first and last column of a part of it."""
        line = self.rng.randrange(len(self.widths))
        start = self.rng.randint(0, self.widths[line])
        return line, start, min(start + self.rng.randint(0, longest), self.widths[line])

    def some_range(self) -> Json:
        return span(*self.some_place(8))

    def some_lines(self, most: int) -> list[int]:
        """Lines in order, each long enough for a word."""
        lines = self.rng.sample(range(len(self.widths)), self.rng.randint(0, most))
        return sorted(line for line in lines if self.widths[line] >= WORD)

    def several(self, most: int) -> range:
        return range(self.rng.randint(0, most))

    def open_file(self, source: str = "") -> None:
        if self.uri:
            self.notify("client", "textDocument/didClose", self.document())
        self.uri, self.version = f"file://{self.text.path()}", 0
        # Without surrogate pairs, every column is a legal place for the cursor.
        source = source or re.sub("[\U00010000-\U0010FFFF]", "?",
                                  "\n".join(self.rng.choices(self.text.phrases, k=LINES)))
        self.widths = [len(line) for line in source.split("\n")]
        self.notify("client", "textDocument/didOpen", {"textDocument": {
            "uri": self.uri, "languageId": "go", "version": 0, "text": source}})
        self.call("backend", "workspace/configuration", {"items": [{"section": "go"}]}, [None])

    def change(self, line: int, start: int, end: int, text: str) -> None:
        widths = [len(part) for part in text.split("\n")]
        widths[0] += start
        widths[-1] += self.widths[line] - end
        self.widths[line:line + 1] = widths
        self.version += 1
        change = {"range": span(line, start, end), "text": text}
        self.notify("client", "textDocument/didChange", {
            "textDocument": {"uri": self.uri, "version": self.version}, "contentChanges": [change]})

    def type_key(self) -> None:
        self.change(*self.some_place(1), self.rng.choice("etaoin .(\né茶"))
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
        lines = self.some_lines(30)
        tokens = [number for above, line in zip([0, *lines], lines)
                  for number in (line - above, 0, self.rng.randint(1, WORD), 1, 0)]
        whole = {"start": {"line": 0, "character": 0},
                 "end": {"line": len(self.widths) - 1, "character": self.widths[-1]}}
        first = self.ask("client", "textDocument/semanticTokens/full", self.document())
        second = self.ask("client", "textDocument/inlayHint", {**self.document(), "range": whole})
        self.send("backend", id=second, result=[
            {"position": {"line": line, "character": WORD}, "label": self.text.name()}
            for line in self.some_lines(3)])
        self.send("backend", id=first, result={"data": tokens})

    def save(self) -> None:
        self.call("client", "textDocument/formatting",
                  {**self.document(), "options": {"tabSize": 4, "insertSpaces": False}},
                  [{"range": span(line, 0, 2), "newText": "\t"} for line in self.some_lines(5)])
        self.notify("client", "textDocument/didSave", self.document())
        self.call("client", "textDocument/documentSymbol", self.document(), [
            {"name": self.text.name(), "kind": 12, "range": span(line, 0, self.widths[line]),
             "selectionRange": span(line, 0, WORD)} for line in self.some_lines(8)])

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
