// A client on VS Code's JSON-RPC library, put through a scenario against clangd.
// Usage: node lsp-client.mjs SCENARIO COMMAND [ARG...]
//
// It works in the current folder, where it leaves a small C project and the bytes that it sent and
// received, as client.bytes and backend.bytes.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream, writeFileSync } from "node:fs";
import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";
import * as rpc from "vscode-jsonrpc/node";

// Its last line makes a message that no pipe takes at once.
const SOURCE = `// The area, in m², of 茶室.
int area(int width, int height) { return width*height; }
struct room { int width, height; };
int main(void) {
  struct room hall = {3, 4};
  return area(hall.width, hall.height)
}
/* ${"é".repeat(100_000)} */
`;
const CAPABILITIES = {
  window: { workDoneProgress: true },
  workspace: { applyEdit: true },
  textDocument: {
    publishDiagnostics: { versionSupport: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ["quickfix"] } } },
  },
};

const textDocument = { uri: pathToFileURL("main.c").href };
const at = (line, character) => ({ textDocument, position: { line, character } });
const CALL = at(5, 10);
const MEMBER = at(5, 19);

function writeProject() {
  writeFileSync("main.c", SOURCE);
  const unit = { directory: process.cwd(), file: "main.c", command: "cc -c main.c" };
  writeFileSync("compile_commands.json", JSON.stringify([unit]));
}

const diagnosed = (server) =>
  new Promise((resolve) =>
    server.onNotification("textDocument/publishDiagnostics", ({ diagnostics }) =>
      resolve(diagnostics),
    ),
  );

// Settles when the work that the server announces, its indexing, has ended.
const indexed = (server) =>
  new Promise((resolve) =>
    server.onRequest("window/workDoneProgress/create", ({ token }) => {
      server.onProgress(rpc.ProgressType, token, ({ kind }) => kind === "end" && resolve());
      return null;
    }),
  );

// Opens the file, and adds its missing semicolon as the server proposes.
async function openAndMend(server) {
  const opened = Promise.all([diagnosed(server), indexed(server)]);
  await server.sendNotification("textDocument/didOpen", {
    textDocument: { ...textDocument, languageId: "c", version: 1, text: SOURCE },
  });
  const [diagnostics] = await opened;
  const [fix] = await server.sendRequest("textDocument/codeAction", {
    textDocument,
    range: diagnostics[0].range,
    context: { diagnostics },
  });
  const [{ range, newText }] = fix.edit.changes[textDocument.uri];
  const changed = diagnosed(server);
  await server.sendNotification("textDocument/didChange", {
    textDocument: { ...textDocument, version: 2 },
    contentChanges: [{ range, text: newText }],
  });
  assert.deepEqual(await changed, []);
}

async function browse(server) {
  const ask = (feature, params) => server.sendRequest(`textDocument/${feature}`, params);
  const [hover] = await Promise.all([
    ask("hover", CALL),
    ask("definition", CALL),
    ask("references", { ...CALL, context: { includeDeclaration: true } }),
    ask("rename", { ...CALL, newName: "surface" }),
    ask("completion", MEMBER),
    ask("signatureHelp", MEMBER),
    ask("documentSymbol", { textDocument }),
    ask("semanticTokens/full", { textDocument }),
    ask("selectionRange", { textDocument, positions: [CALL.position, MEMBER.position] }),
    ask("formatting", { textDocument, options: { tabSize: 2, insertSpaces: true } }),
  ]);
  assert.match(hover.contents.value, /茶室/);
  const [item] = await ask("prepareCallHierarchy", CALL);
  await server.sendRequest("callHierarchy/incomingCalls", { item });
  await assert.rejects(server.sendRequest("$/unknown", {}), { code: -32601 });
}

// Either the cancellation or the result may win.
async function cancelRequest(server) {
  const source = new rpc.CancellationTokenSource();
  const answer = server.sendRequest("textDocument/completion", MEMBER, source.token);
  source.cancel();
  await answer.catch((error) => assert.equal(error.code, -32800));
}

const SCENARIOS = {
  async tour(server) {
    for (const step of [openAndMend, browse, cancelRequest]) await step(server);
    await server.sendNotification("textDocument/didClose", { textDocument });
    await server.sendRequest("shutdown");
  },

  async "request-after-shutdown"(server) {
    await server.sendRequest("shutdown");
    await server.sendRequest("workspace/symbol", { query: "area" });
  },

  async "exit-without-shutdown"() {},
};

function connect(child) {
  const outgoing = new PassThrough();
  outgoing.pipe(child.stdin);
  outgoing.pipe(createWriteStream("client.bytes"));
  child.stdout.pipe(createWriteStream("backend.bytes"));
  const server = rpc.createMessageConnection(child.stdout, outgoing);
  server.listen();
  return server;
}

const [scenario, command, ...args] = process.argv.slice(2);
writeProject();
const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
const closed = once(child, "close");
const server = connect(child);
await server.sendRequest("initialize", {
  processId: null,
  rootUri: pathToFileURL(".").href,
  capabilities: CAPABILITIES,
});
await server.sendNotification("initialized", {});
await SCENARIOS[scenario](server);
await server.sendNotification("exit");
await closed;
server.dispose();
