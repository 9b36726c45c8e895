"""Each message of MCP, ACP and LSP as a JSON Schema, with a conversation that leads up to it.

This reads the published schemas by itself, and shares nothing with tools/shapes."""
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

Json = Any
URI = "file:///work/a.txt"
STATELESS = "2026-07-28"


@dataclass
class Call:
    method: str
    sender: str
    params: Json | None
    result: Json | None   # None for a notification


@dataclass
class Subject:
    """One revision of a protocol."""
    pack: str
    definitions: Json
    calls: list[Call]
    opening: Callable[[str], list[Json]]   # the records that come before a call of that method
    values: Json                           # by a member's name: a value that the conversation knows


def record(side: str, **members: Json) -> Json:
    return {"direction": side, "frame": {"jsonrpc": "2.0", **members}}


def other(side: str) -> str:
    return "client" if side == "backend" else "backend"


def exchange(side: str, method: str, params: Json, result: Json) -> list[Json]:
    return [record(side, id=method, method=method, params=params),
            record(other(side), id=method, result=result)]


def ref(name: str) -> Json:
    return {"$ref": f"#/$defs/{name}"}


def load(path: Path) -> Json:
    document = json.loads(path.read_text().replace("#/definitions/", "#/$defs/"))
    return document.get("$defs") or document.get("definitions") or document


FORMATS = {
    "uri": URI, "src": "https://example.com/a.png", "url": "https://example.com/", "data": "QQ==",
    "websiteUrl": "https://example.com/", "blob": "QQ==", "mimeType": "image/png", "name": "a",
    "uriTemplate": "file:///{a}", "sizes": ["48x48"], "currency": "USD",
    **dict.fromkeys(["lastModified", "createdAt", "lastUpdatedAt", "updatedAt"],
                    "2026-01-01T00:00:00Z"),
}


def correct_mcp(definitions: Json) -> None:
    """Where the JSON Schema differs from the TypeScript and the prose, which are normative."""
    definitions["JSONValue"] = {}
    if "ElicitResult" in definitions:
        answers = definitions["ElicitResult"]["properties"]["content"]
        answers["additionalProperties"] = {
            "anyOf": [answers["additionalProperties"], {"type": "number"}]}
    if "CancelledNotificationParams" in definitions:
        definitions["CancelledNotificationParams"]["required"] = ["requestId"]


def mcp(schemas: Path, revision: str) -> Subject:
    definitions = load(schemas / f"mcp-{revision}.schema.json")
    correct_mcp(definitions)
    sent_by_client = json.dumps([definitions["ClientRequest"], definitions["ClientNotification"]])
    calls = []
    for name, schema in definitions.items():
        method = schema.get("properties", {}).get("method", {}).get("const")
        by_client = f'/{name}"' in sent_by_client
        # A stateless server's requests are parts of a result.
        if method and not name.startswith("Client") and (
                revision != STATELESS or by_client or name.endswith("Notification")):
            result = name.replace("Request", "Result")
            calls.append(Call(method, "client" if by_client else "backend",
                              schema["properties"]["params"], None if result == name
                              else ref(result if result in definitions else "EmptyResult")))
    if revision == STATELESS:
        asking = {"resultType": {"const": "input_required"}}
        calls.append(Call("tools/call", "client", ref("CallToolRequestParams"), {
            "allOf": [ref("InputRequiredResult"), {"properties": asking}]}))

    tasks = {"list": {}, "cancel": {}, "requests": {
        "tools": {"call": {}}, "sampling": {"createMessage": {}}, "elicitation": {"create": {}}}}
    changing = {"listChanged": True}
    greeting = {"protocolVersion": revision}
    info = {"name": "a", "version": "1"}
    handshake = exchange("client", "initialize", {**greeting, "clientInfo": info, "capabilities": {
        "roots": changing, "sampling": {"tools": {}, "context": {}}, "tasks": tasks,
        "elicitation": {"form": {}, "url": {}},
    }}, {**greeting, "serverInfo": info, "capabilities": {
        "tools": changing, "prompts": changing, "resources": {**changing, "subscribe": True},
        "logging": {}, "completions": {}, "tasks": tasks,
    }}) + [record("client", method="notifications/initialized")]
    meta = {"io.modelcontextprotocol/protocolVersion": revision,
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": info}
    discovery = exchange("client", "server/discover", {"_meta": meta}, {
        "resultType": "complete", "supportedVersions": [revision], "ttlMs": 0,
        "cacheScope": "public", "capabilities": handshake[1]["frame"]["result"]["capabilities"],
        "_meta": {"io.modelcontextprotocol/serverInfo": info}})

    def opening(method: str) -> list[Json]:
        if revision == STATELESS:
            return discovery
        return handshake[:{"initialize": 0, "notifications/initialized": 2}.get(method, 3)]

    return Subject("mcp", definitions, calls, opening, {
        **FORMATS, **greeting, "io.modelcontextprotocol/protocolVersion": revision,
        "resultType": "complete", "supportedVersions": [revision],
        "$schema": "https://json-schema.org/draft/2020-12/schema"})


def acp(schemas: Path, version: int) -> Subject:
    definitions = load(schemas / f"acp-v{version}.schema.json")
    results = {schema["x-method"]: ref(name) for name, schema in definitions.items()
               if "x-method" in schema and name.endswith("Response")}
    if version == 1:   # as in the manual's own examples
        for method in "session/load", "fs/write_text_file":
            results[method] = {"anyOf": [results[method], {"type": "null"}]}
    calls = [Call(schema["x-method"], "backend" if schema["x-side"] == "client" else "client",
                  ref(name), results.get(schema["x-method"]))
             for name, schema in definitions.items()
             if "x-method" in schema and not name.endswith("Response")]
    info = {"name": "a", "version": "1"}
    offers: Json = {"elicitation": {"form": {}, "url": {}}}
    marks: Json = dict.fromkeys(["list", "delete", "resume", "close", "additionalDirectories"], {})
    content = ["image", "audio", "embeddedContext"]
    if version == 1:
        params: Json = {"clientCapabilities": {
            **offers, "terminal": True, "fs": {"readTextFile": True, "writeTextFile": True},
            "session": {"configOptions": {"boolean": {}}}}}
        result: Json = {"authMethods": [{"id": "m", "name": "m"}], "agentCapabilities": {
            "loadSession": True, "sessionCapabilities": marks, "auth": {"logout": {}},
            "promptCapabilities": dict.fromkeys(content, True),
            "mcpCapabilities": {"http": True, "sse": True}}}
    else:
        params = {"info": info, "capabilities": offers}
        result = {"info": info, "authMethods": [{"type": "agent", "methodId": "m", "name": "m"}],
                  "capabilities": {"session": {**marks, "prompt": dict.fromkeys(content, {}),
                                               "mcp": {"stdio": {}, "http": {}}}}}
    greeting = {"protocolVersion": version}
    session = (exchange("client", "initialize", {**greeting, **params}, {**greeting, **result})
               + exchange("client", "session/new", {"cwd": "/work", "mcpServers": []},
                          {"sessionId": "s"}))
    prompt = record("client", id="turn", method="session/prompt",
                    params={"sessionId": "s", "prompt": [{"type": "text", "text": "Hello"}]})
    terminal = exchange("backend", "terminal/create", {"sessionId": "s", "command": "ls"},
                        {"terminalId": "t"})

    def opening(method: str) -> list[Json]:
        if method in ("initialize", "session/new"):
            return session[:0 if method == "initialize" else 2]
        in_turn = any(call.method == method and call.sender == "backend" for call in calls)
        has_terminal = method.startswith("terminal/") and method != "terminal/create"
        return session + [prompt] * in_turn + terminal * has_terminal

    return Subject("acp", definitions, calls, opening, {
        **FORMATS, **greeting, "sessionId": "s", "terminalId": "t", "methodId": "m",
        **dict.fromkeys(["cwd", "path", "oldPath", "command"], "/work"),
        "additionalDirectories": ["/more"]})


def lsp_object(properties: list[Json]) -> Json:
    return {"type": "object", "properties": {p["name"]: lsp_type(p["type"]) for p in properties},
            "required": [p["name"] for p in properties if not p.get("optional")]}


def lsp_type(type_: Json) -> Json:
    match type_["kind"], type_.get("name"):
        case "base", "integer" | "uinteger" as name:
            return {"type": "integer", "minimum": -2**31 * (name == "integer"),
                    "maximum": 2**31 - 1}
        case "base", "URI" | "DocumentUri":
            return {"type": "string", "examples": [URI]}
        case "base", name:
            return {"type": "number" if name == "decimal" else name}
        case "reference", name:
            return {} if name == "LSPAny" else ref(name)
        case "stringLiteral", _:
            return {"const": type_["value"]}
        case "literal", _:
            return lsp_object(type_["value"]["properties"])
        case "array", _:
            return {"type": "array", "items": lsp_type(type_["element"])}
        case "map", _:
            return {"type": "object", "additionalProperties": lsp_type(type_["value"])}
        case "tuple", _:
            return {"type": "array", "items": lsp_type(type_["items"][0]),
                    "minItems": len(type_["items"]), "maxItems": len(type_["items"])}
    return {"anyOf": [lsp_type(item) for item in type_["items"]]}


def lsp(schemas: Path) -> Subject:
    model = load(schemas / "lsp-3.17.metaModel.json")
    structures = {structure["name"]: structure for structure in model["structures"]}

    def properties(name: str) -> Iterator[Json]:
        for base in structures[name].get("extends", []) + structures[name].get("mixins", []):
            yield from properties(base["name"])
        yield from structures[name]["properties"]

    definitions = {name: lsp_object(list({p["name"]: p for p in properties(name)}.values()))
                   for name in structures}
    definitions |= {alias["name"]: lsp_type(alias["type"]) for alias in model["typeAliases"]}
    for each in model["enumerations"]:
        definitions[each["name"]] = (lsp_type(each["type"]) if each.get("supportsCustomValues")
                                     else {"enum": [value["value"] for value in each["values"]]})
    calls = [Call(call["method"],
                  "backend" if call["messageDirection"] == "serverToClient" else "client",
                  lsp_type(call["params"]) if "params" in call else None,
                  lsp_type(call["result"]) if "result" in call else None)
             for call in model["requests"] + model["notifications"]]
    features = definitions["ServerCapabilities"]["properties"]
    offered = {name: True for name, schema in features.items()
               if {"type": "boolean"} in schema.get("anyOf", [])}
    session = exchange("client", "initialize",
                       {"processId": None, "rootUri": None, "capabilities": {}},
                       {"capabilities": {**offered, "textDocumentSync": 2}})
    session += [record("client", method="initialized", params={}),
                record("client", method="textDocument/didOpen", params={"textDocument": {
                    "uri": URI, "languageId": "plaintext", "version": 0, "text": "text\n" * 3}})]
    sizes = {"initialize": 0, "initialized": 2, "textDocument/didOpen": 3}
    return Subject("lsp", definitions, calls, lambda method: session[:sizes.get(method, 4)], {
        "positionEncoding": "utf-16", **dict.fromkeys(["uri", "oldUri", "newUri"], URI)})


def subjects(schemas: Path) -> dict[str, Callable[[], Subject]]:
    revisions = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", STATELESS]
    return {**{f"MCP {revision}": partial(mcp, schemas, revision) for revision in revisions},
            **{f"ACP {version}": partial(acp, schemas, version) for version in (1, 2)},
            "LSP 3.17": partial(lsp, schemas)}
