// The official ACP client, put through a scenario against the SDK's example agent.
// Usage: node acp-client.mjs SCENARIO COMMAND [ARG...]
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const select = (optionId) => ({ outcome: { outcome: "selected", optionId } });

// By session id: what its turn does on an update, and how it answers a permission request.
const listeners = new Map();

// Runs one turn in a session of its own, and gives its stop reason.
async function turn(agent, { onUpdate = () => {}, onPermission }) {
  const { sessionId } = await agent.request("session/new", { cwd: "/project", mcpServers: [] });
  const cancel = () => agent.notify("session/cancel", { sessionId });
  listeners.set(sessionId, {
    update: (update) => onUpdate(update, cancel),
    permission: () => onPermission(cancel),
  });
  const prompt = [{ type: "text", text: "Tidy the café's notes." }];
  return (await agent.request("session/prompt", { sessionId, prompt })).stopReason;
}

const SCENARIOS = {
  // Three turns at once, so that their updates interleave.
  async tour(agent) {
    await assert.rejects(agent.request("_live/unknown", {}), { code: -32601 });
    const reasons = await Promise.all([
      turn(agent, { onPermission: () => select("allow") }),
      turn(agent, { onPermission: () => select("reject") }),
      turn(agent, { onUpdate: (update, cancel) => update.toolCallId && cancel() }),
    ]);
    assert.deepEqual(reasons, ["end_turn", "end_turn", "cancelled"]);
  },

  "cancel-during-permission": (agent) =>
    turn(agent, {
      async onPermission(cancel) {
        await cancel();
        return { outcome: { outcome: "cancelled" } };
      },
    }),
};

const [scenario, command, ...args] = process.argv.slice(2);
const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
const closed = once(child, "close");
const stream = acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout));
await acp
  .client({ name: "live-test" })
  .onNotification("session/update", ({ params }) =>
    listeners.get(params.sessionId).update(params.update),
  )
  .onRequest("session/request_permission", ({ params }) =>
    listeners.get(params.sessionId).permission(),
  )
  .connectWith(stream, async (agent) => {
    await agent.request("initialize", {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientCapabilities: {},
      clientInfo: { name: "live-test", version: "1.0.0" },
    });
    await SCENARIOS[scenario](agent);
  });
child.stdin.end();
assert.deepEqual(await closed, [0, null]);
