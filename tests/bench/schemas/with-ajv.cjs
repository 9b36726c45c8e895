// Usage: node with-ajv.cjs SCHEMA VALUES.jsonl. The status is 1 if any line is invalid.
const fs = require("node:fs");

const schema = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const Ajv = require(schema.$schema.includes("2020-12") ? "ajv/dist/2020" : "ajv");
const validate = new Ajv({ strict: false }).compile(schema);
for (const line of fs.readFileSync(process.argv[3], "utf8").split("\n")) {
  if (line && !validate(JSON.parse(line))) process.exitCode = 1;
}
