// A debugger's front end, put through a scenario against debugpy.
// Usage: node dap-client.mjs SCENARIO COMMAND [ARG...]
//
// It works in the current folder, where it leaves the program that it debugs.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";

const SOURCE = `def area(room):
    size = room["width"] * room["height"]
    size += 0
    return size

print(area({"width": 3, "height": 4}), "m²")
`;

const [scenario, command, ...args] = process.argv.slice(2);
const adapter = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
const writer = new StreamMessageWriter(adapter.stdin);
const inbox = new EventEmitter();
new StreamMessageReader(adapter.stdout).listen((message) =>
  inbox.emit(message.event ?? `response ${message.request_seq}`, message),
);

const next = async (name) => (await once(inbox, name))[0].body;

let seq = 0;
function ask(command, args) {
  writer.write({ seq: ++seq, type: "request", command, arguments: args });
  return next(`response ${seq}`);
}

// Sends a request, and gives the body of the event that it leads to.
const askUntil = async (event, ...request) =>
  (await Promise.all([next(event), ask(...request)]))[0];

async function runToBreakpoint(program) {
  await ask("initialize", { adapterID: "python", pathFormat: "path", supportsVariableType: true });
  const initialized = next("initialized");
  ask("launch", { program, console: "internalConsole" });
  await initialized;
  await ask("setBreakpoints", { source: { path: program }, breakpoints: [{ line: 2 }] });
  await ask("setExceptionBreakpoints", { filters: ["uncaught"] });
  return (await askUntil("stopped", "configurationDone")).threadId;
}

async function inspect(threadId) {
  await ask("threads");
  const frameId = (await ask("stackTrace", { threadId })).stackFrames[0].id;
  const [locals] = (await ask("scopes", { frameId })).scopes;
  const { variables } = await ask("variables", { variablesReference: locals.variablesReference });
  assert.equal((await ask("evaluate", { expression: "room['width']", frameId })).result, "3");
  return variables.find(({ name }) => name === "room").variablesReference;
}

writeFileSync("area.py", SOURCE);
const threadId = await runToBreakpoint(resolve("area.py"));
await ask("variables", { variablesReference: await inspect(threadId) });
await askUntil("stopped", "next", { threadId });
const room = await inspect(threadId);
await askUntil("stopped", "next", { threadId });
if (scenario === "stale-reference") await ask("variables", { variablesReference: room });
await askUntil("terminated", "continue", { threadId });
await ask("disconnect", {});
adapter.stdin.end();
await once(adapter, "exit");
