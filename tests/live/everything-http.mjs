// server-everything over HTTP, on free loopback ports: one plain and one with TLS. It prints both.
// Usage: node everything-http.mjs streamableHttp|sse CERTIFICATE KEY
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";

const [transport, certificate, key] = process.argv.slice(2);

async function listenOnLoopback(server) {
  await once(net.Server.prototype.listen.call(server, 0, "127.0.0.1"), "listening");
  return server.address().port;
}

// By itself it would take a fixed port on every interface.
http.Server.prototype.listen = function () {
  const tls = { cert: readFileSync(certificate), key: readFileSync(key) };
  const secure = https.createServer(tls, this.listeners("request")[0]);
  Promise.all([this, secure].map(listenOnLoopback)).then((ports) => {
    process.stdout.write(`${ports.join(" ")}\n`);
  });
  return this;
};
console.log = () => {};
await import(`@modelcontextprotocol/server-everything/dist/transports/${transport}.js`);
