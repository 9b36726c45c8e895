// The official MCP client of the handshake era, put through a scenario against server-everything.
// Usage: node mcp-client.mjs SCENARIO COMMAND [ARG...]
//        node mcp-client.mjs SCENARIO URL
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { InMemoryTaskStore } from "@modelcontextprotocol/sdk/experimental/tasks";
import * as types from "@modelcontextprotocol/sdk/types.js";

const SLOW_TOOL = "trigger-long-running-operation";
const SAMPLE = { role: "assistant", model: "stub", content: { type: "text", text: "Hello." } };
const CAPABILITIES = {
  roots: { listChanged: true },
  sampling: {},
  elicitation: { form: {}, url: {} },
  tasks: { requests: { sampling: { createMessage: {} } } },
};

class WatchedTaskStore extends InMemoryTaskStore {
  onResultRead = () => {};

  getTaskResult(...args) {
    this.onResultRead();
    return super.getTaskResult(...args);
  }
}

const call = (client, name, args = {}, options = {}) =>
  client.callTool({ name, arguments: args }, undefined, options);

const notified = (client, schema) =>
  new Promise((resolve) => client.setNotificationHandler(schema, resolve));

async function sample(request, { taskStore }) {
  if (!request.params.task) return SAMPLE;
  const task = await taskStore.createTask({ ttl: 60_000 });
  setImmediate(() => taskStore.storeTaskResult(task.taskId, "completed", SAMPLE));
  return { task };
}

// The promise settles once the server has asked for the roots, unprompted, and logged them.
function serveInputs(client) {
  client.setRequestHandler(types.ListRootsRequestSchema, () => ({
    roots: [{ uri: "file:///project", name: "project" }],
  }));
  client.setRequestHandler(types.CreateMessageRequestSchema, sample);
  client.setRequestHandler(types.ElicitRequestSchema, () => ({ action: "decline" }));
  return notified(client, types.LoggingMessageNotificationSchema);
}

async function useTools(client) {
  await client.listTools();
  const echo = await call(client, "echo", { message: "naïve\n→" });
  assert.equal(echo.content[0].text, "Echo: naïve\n→");
  assert((await call(client, "get-structured-content", { location: "Chicago" })).structuredContent);
  await call(client, "get-annotated-message", { messageType: "error", includeImage: true });
  await call(client, SLOW_TOOL, { duration: 0.3, steps: 3 }, { onprogress() {} });
}

async function usePrompts(client) {
  await client.listPrompts();
  await client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } });
  await assert.rejects(client.getPrompt({ name: "no-such-prompt" }));
  await client.complete({
    ref: { type: "ref/prompt", name: "completable-prompt" },
    argument: { name: "department", value: "E" },
  });
}

async function useResources(client) {
  const { uri } = (await client.listResources()).resources[0];
  await client.listResourceTemplates();
  await client.readResource({ uri: "demo://resource/dynamic/blob/1" });
  await call(client, "get-resource-links", { count: 2 });
  await call(client, "get-resource-reference");

  const updated = notified(client, types.ResourceUpdatedNotificationSchema);
  await client.subscribeResource({ uri });
  await call(client, "toggle-subscriber-updates");
  await updated;
  await call(client, "toggle-subscriber-updates");
  await client.unsubscribeResource({ uri });
}

async function giveInputs(client) {
  const logged = notified(client, types.LoggingMessageNotificationSchema);
  await client.sendRootsListChanged();
  await logged;
  await call(client, "trigger-sampling-request", { prompt: "Say hello." });
  await call(client, "trigger-elicitation-request");
  const link = { url: "https://example.com/login" };
  await call(client, "trigger-url-elicitation", link);
  await assert.rejects(call(client, "trigger-url-elicitation", { ...link, errorPath: true }));
}

// The server goes on reporting progress; the second call outlasts that.
async function cancelCall(client) {
  const abort = new AbortController();
  const options = { signal: abort.signal, onprogress: () => abort.abort("enough") };
  await assert.rejects(call(client, SLOW_TOOL, { duration: 0.4, steps: 4 }, options));
  await call(client, SLOW_TOOL, { duration: 0.5, steps: 1 });
}

async function startResearch(client, args) {
  const request = {
    method: "tools/call",
    params: { name: "simulate-research-query", arguments: args },
  };
  const options = { task: { ttl: 60_000 } };
  return (await client.request(request, types.CreateTaskResultSchema, options)).task.taskId;
}

async function useTasks(client) {
  const tasks = client.experimental.tasks;
  const [kept, dropped] = [
    await startResearch(client, { topic: "tea" }),
    await startResearch(client, { topic: "coffee" }),
  ];
  await tasks.cancelTask(dropped);
  await assert.rejects(tasks.cancelTask(dropped));
  await tasks.listTasks();
  // A mock may reply before it has fetched our task's result, and we must not leave before that.
  const fetched = new Promise((resolve) => (taskStore.onResultRead = resolve));
  await call(client, "trigger-sampling-request-async", { prompt: "Say hello." });
  await fetched;
  await tasks.getTaskResult(kept, types.CallToolResultSchema);
  assert.equal((await tasks.getTask(kept)).status, "completed");
}

const SCENARIOS = {
  // One step at a time, with nothing left to chance or to the clock.
  async tools(client) {
    await useTools(client);
    await usePrompts(client);
  },

  // For a mock of the scenario above: its steps backwards and twice at once, and what it lacks.
  async "tools-shuffled"(client) {
    await client.ping();
    await usePrompts(client);
    await Promise.all([useTools(client), useTools(client)]);
    await assert.rejects(call(client, "echo", { message: "other" }), { code: -32602 });
  },

  async tour(client) {
    await client.ping();
    await client.setLoggingLevel("info");
    for (const step of [useTools, usePrompts, useResources, giveInputs, cancelCall, useTasks]) {
      await step(client);
    }
  },

  async "wrong-arguments"(client) {
    await client.listTools();
    assert((await call(client, "get-sum", { a: "one", b: 2 })).isError);
  },

  async "input-during-task"(client) {
    const id = await startResearch(client, { topic: "python", ambiguous: true });
    await client.experimental.tasks.getTaskResult(id, types.CallToolResultSchema);
  },
};

function transportFor(command, args) {
  if (!command.startsWith("http://")) return new StdioClientTransport({ command, args });
  const Transport = command.endsWith("/sse") ? SSEClientTransport : StreamableHTTPClientTransport;
  const headers = { Authorization: "Bearer not-for-the-trace" };
  return new Transport(new URL(command), { requestInit: { headers } });
}

const [scenario, command, ...args] = process.argv.slice(2);
const taskStore = new WatchedTaskStore();
const client = new Client(
  { name: "live-test", version: "1.0.0" },
  { capabilities: CAPABILITIES, taskStore },
);
const settled = serveInputs(client);
const transport = transportFor(command, args);
await client.connect(transport);
await settled;
await SCENARIOS[scenario](client);
await transport.terminateSession?.();
await client.close();
taskStore.cleanup();
