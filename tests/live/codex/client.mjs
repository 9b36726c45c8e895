// A client of Codex's app-server, put through a scenario against a mock model.
// Usage: node client.mjs SCENARIO COMMAND [ARG...]
//
// It works in the current folder, where it leaves Codex's home and a project.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { startModel } from "./mock-model.mjs";

const model = await startModel();
const [home, project] = [resolve("home"), resolve("project")];
for (const folder of [home, project]) mkdirSync(folder);
writeFileSync(
  `${home}/config.toml`,
  `model = "mock"
model_provider = "mock"
chatgpt_base_url = "${model}"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }
model_providers.mock = { name = "mock", base_url = "${model}/v1", wire_api = "responses" }
`,
);

const [scenario, command, ...args] = process.argv.slice(2);
const env = { PATH: process.env.PATH, HOME: home, CODEX_HOME: home };
const server = spawn(command, args, { env, stdio: ["pipe", "pipe", "inherit"] });
const inbox = new EventEmitter();
createInterface(server.stdout).on("line", (line) => {
  const message = JSON.parse(line);
  // An emitter throws on an event of that name.
  if (message.method !== "error") inbox.emit(`${message.method ?? message.id}`, message);
});

const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
const next = async (name) => (await once(inbox, name))[0];

let lastId = 0;
async function ask(method, params) {
  send({ id: ++lastId, method, params });
  return (await next(`${lastId}`)).result;
}

async function initialize(capabilities) {
  await ask("initialize", { clientInfo: { name: "live-test", version: "1" }, capabilities });
  send({ method: "initialized" });
}

// The commands are the mock's own, so they need no sandbox, which not every machine can provide.
async function startThread(more) {
  const settings = { cwd: project, approvalPolicy: "untrusted", sandbox: "danger-full-access" };
  return (await ask("thread/start", { ...settings, ...more })).thread.id;
}

const text = (words) => [{ type: "text", text: words }];

// Plays one turn, and gives its status. `react` is called on the first message named `cue`.
async function play(threadId, prompt, cue, react) {
  if (cue) next(cue).then(react);
  const completed = next("turn/completed");
  await ask("turn/start", { threadId, input: text(prompt) });
  return (await completed).params.turn.status;
}

async function askUntilCompleted(method, params) {
  await Promise.all([next("turn/completed"), ask(method, params)]);
}

const COMMAND = "item/commandExecution/requestApproval";
const FILE_CHANGE = "item/fileChange/requestApproval";
const DELTA = "item/agentMessage/delta";

const answer = (result) => (request) => send({ id: request.id, result });
const decide = (decision) => answer({ decision });
const interrupt = ({ params: { threadId, turnId } }) => ask("turn/interrupt", { threadId, turnId });
const steer = ({ params: { threadId, turnId } }) =>
  ask("turn/steer", { threadId, expectedTurnId: turnId, input: text("hello again") });

const SCENARIOS = {
  async turns() {
    await initialize();
    const threadId = await startThread();
    assert.equal(await play(threadId, "think"), "completed");
    assert.equal(await play(threadId, "fail"), "failed");
    assert.equal(await play(threadId, "break off"), "completed");
    assert.equal(await play(threadId, "slow", DELTA, interrupt), "interrupted");
    await play(threadId, "slow", DELTA, steer);
    await play(threadId, "slow", DELTA, () => ask("turn/start", { threadId, input: text("more") }));
    await play(threadId, "slow", DELTA, () => ask("thread/resume", { threadId }));
    await askUntilCompleted("thread/compact/start", { threadId });
    await askUntilCompleted("thread/shellCommand", { threadId, command: "echo hello" });
    const target = { type: "custom", instructions: "hello" };
    await askUntilCompleted("review/start", { threadId, target });
    await play((await ask("thread/fork", { threadId })).thread.id, "hello");
  },

  async approvals() {
    await initialize({ experimentalApi: true });
    const tool = { type: "function", name: "lookup", description: "", inputSchema: {} };
    const threadId = await startThread({ dynamicTools: [tool] });
    for (const decision of ["decline", "cancel", "accept"]) {
      await play(threadId, "run", COMMAND, decide(decision));
      await play(threadId, "patch", FILE_CHANGE, decide(decision));
    }
    await play(threadId, "run", COMMAND, interrupt);
    await play(threadId, "run", COMMAND, (request) => {
      interrupt(request).then(() => decide("accept")(request));
    });
    await play(threadId, "lookup", "item/tool/call", answer({ contentItems: [], success: true }));
    await play(threadId, "lookup", "item/tool/call", interrupt);
    await play(threadId, "background", COMMAND, decide("accept"));
    await play(threadId, "slow");
    await play(threadId, "slow");
  },

  async "opted-out"() {
    await initialize({ optOutNotificationMethods: ["turn/started", "item/started", DELTA] });
    await play(await startThread(), "run", COMMAND, decide("accept"));
  },

  async faults() {
    await ask("model/list", {});
    await initialize();
    await ask("collaborationMode/list", {});
    await play(await startThread(), "run", COMMAND, decide("approved"));
  },
};

await SCENARIOS[scenario]();
server.stdin.end();
await once(server, "exit");
