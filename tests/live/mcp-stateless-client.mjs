// The official MCP client of both eras, which probes with server/discover before it connects.
// Usage: node mcp-stateless-client.mjs SCENARIO COMMAND [ARG...]
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const NOTE = "memo://note";
const WITH_LOGS = { "io.modelcontextprotocol/logLevel": "info" };

const SCENARIOS = {
  // Against mcp-stateless-server.mjs.
  async tour(client) {
    await client.discover();
    await client.listTools();
    await client.listResources();
    await client.readResource({ uri: NOTE });
    await assert.rejects(client.readResource({ uri: "memo://nothing" }));
    await client.callTool({ name: "count", _meta: WITH_LOGS }, { onprogress() {} });
    assert.equal((await client.callTool({ name: "publish" })).content[0].text, "published");

    const stream = await client.listen({ toolsListChanged: true, resourceSubscriptions: [NOTE] });
    await client.callTool({ name: "change" });
    await stream.close();

    const abort = new AbortController();
    const options = { signal: abort.signal, onprogress: () => abort.abort("enough") };
    await client.callTool({ name: "count" }, options).catch(() => {});
    await client.callTool({ name: "change" });
  },

  // Against server-everything, which knows only the handshake.
  async fallback(client) {
    const echo = await client.callTool({ name: "echo", arguments: { message: "hello" } });
    assert.equal(echo.content[0].text, "Echo: hello");
  },
};

const [scenario, command, ...args] = process.argv.slice(2);
const capabilities = scenario === "tour" ? { roots: {}, sampling: {}, elicitation: {} } : {};
const client = new Client(
  { name: "live-test", version: "1.0.0" },
  { capabilities, versionNegotiation: { mode: "auto" } },
);
if (scenario === "tour") {
  client.setRequestHandler("roots/list", () => ({ roots: [{ uri: "file:///project" }] }));
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
  client.setRequestHandler("sampling/createMessage", () => ({
    role: "assistant",
    model: "stub",
    content: { type: "text", text: "Tea is ready." },
  }));
}
await client.connect(new StdioClientTransport({ command, args }));
await SCENARIOS[scenario](client);
await client.close();
