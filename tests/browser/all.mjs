// Runs every *.test.mjs in one process, so that the browser starts only once.

import { readdirSync } from "node:fs";
import { after, describe } from "node:test";

import { BROWSER, closeBrowser } from "./harness.mjs";

describe(BROWSER, async () => {
  after(closeBrowser);
  for (const name of readdirSync(new URL(".", import.meta.url)).sort()) {
    if (name.endsWith(".test.mjs")) await import(`./${name}`);
  }
});
