// A server of both eras on the official SDK, with a tool for each message pattern of 2026-07-28.
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer, inputRequired } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const NOTE = "memo://note";
const say = (text) => ({ content: [{ type: "text", text }] });

async function count({ mcpReq }) {
  const progressToken = mcpReq._meta.progressToken;
  for (let progress = 1; progress <= 3 && !mcpReq.signal.aborted; progress++) {
    await mcpReq.log("info", `step ${progress}`);
    await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress } });
    await sleep(50);
  }
  return say("counted");
}

function publish({ mcpReq }) {
  const answers = mcpReq.inputResponses ?? {};
  if (answers.summary) return say("published");
  if (answers.consent) {
    const messages = [{ role: "user", content: { type: "text", text: "Sum it up." } }];
    const summary = inputRequired.createMessage({ messages, maxTokens: 20 });
    return inputRequired({ inputRequests: { summary }, requestState: "agreed" });
  }
  const consent = inputRequired.elicit({
    message: "Publish?",
    requestedSchema: { type: "object", properties: { yes: { type: "boolean" } } },
  });
  const inputRequests = { consent, where: inputRequired.listRoots() };
  return inputRequired({ inputRequests, requestState: "asked" });
}

serveStdio(() => {
  const server = new McpServer(
    { name: "live-test", version: "1.0.0" },
    { capabilities: { logging: {}, resources: { subscribe: true } } },
  );
  server.registerResource("note", NOTE, {}, () => ({ contents: [{ uri: NOTE, text: "Tea." }] }));
  server.registerTool("count", {}, count);
  server.registerTool("publish", {}, publish);
  server.registerTool("change", {}, async () => {
    await server.server.sendResourceUpdated({ uri: NOTE });
    await server.server.sendToolListChanged();
    return say("changed");
  });
  return server;
});
