// A model behind OpenAI's Responses API, on loopback. The prompt's first word says what it does.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const PATCH = "*** Begin Patch\n*** Add File: note.txt\n+hello\n*** End Patch";

// The tool that each kind of prompt calls first, and its arguments.
const CALLS = {
  run: ["exec_command", { cmd: "touch made.txt && echo made" }],
  background: ["exec_command", { cmd: "sleep 1; echo late", yield_time_ms: 250 }],
  patch: ["exec_command", { cmd: `apply_patch <<'END'\n${PATCH}\nEND` }],
  lookup: ["lookup", { ticket: 7 }],
};

let count = 0;

function callTool(send, [name, args]) {
  const call = { type: "function_call", call_id: `call-${++count}`, name };
  send("response.output_item.done", { item: { ...call, arguments: JSON.stringify(args) } });
}

function reason(send) {
  const item = { type: "reasoning", id: `reasoning-${++count}`, summary: [] };
  const part = { item_id: item.id, summary_index: 0 };
  send("response.output_item.added", { item });
  send("response.reasoning_summary_part.added", part);
  send("response.reasoning_summary_text.delta", { ...part, delta: "Thinking." });
  const summary = [{ type: "summary_text", text: "Thinking." }];
  send("response.output_item.done", { item: { ...item, summary } });
}

// Gives false if it broke off in the middle of the message.
async function speak(send, kind) {
  const item = { type: "message", role: "assistant", id: `message-${++count}`, content: [] };
  const pieces = ["Hello ", "from ", "茶室."];
  send("response.output_item.added", { item });
  for (const delta of pieces) {
    send("response.output_text.delta", { item_id: item.id, delta });
    if (kind === "break") return false;
    if (kind === "slow") await sleep(300);
  }
  const content = [{ type: "output_text", text: pieces.join("") }];
  send("response.output_item.done", { item: { ...item, content } });
  return true;
}

let brokeOff = false;

async function respond(request, response) {
  if (!request.url.endsWith("/responses")) return response.writeHead(404).end();
  const { input } = await json(request);
  const prompt = input.findLast(({ role }) => role === "user");
  let kind = prompt.content.at(-1).text.split(" ")[0];
  if (kind === "fail") return response.writeHead(400).end('{"error":{"message":"No."}}');
  if (kind === "break" && brokeOff) kind = "hello";
  brokeOff = kind === "break";

  response.writeHead(200, { "content-type": "text/event-stream" });
  const send = (type, fields) => response.write(`data: ${JSON.stringify({ type, ...fields })}\n\n`);
  send("response.created", { response: { id: "response" } });
  if (kind === "think") reason(send);
  if (kind in CALLS && input.at(-1) === prompt) callTool(send, CALLS[kind]);
  else if (!(await speak(send, kind))) return response.end();
  send("response.completed", { response: { id: "response" } });
  return response.end();
}

// Gives its URL. It does not keep the process alive.
export async function startModel() {
  const server = createServer(respond).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}
