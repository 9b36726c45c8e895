// Makes reports with the real magilint, and opens them in Chromium. make sets the environment.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

export const SOURCE = process.env.MAGI_SOURCE ?? fileURLToPath(new URL("../..", import.meta.url));
const BUILD = process.env.MAGI_BUILD ?? join(SOURCE, "build");

/** A short magi conversation with a stream, stderr and one finding. */
export const EXAMPLE = "traces/magi/stale-approval-accepted.provider-error.jsonl";

const scratch = mkdtempSync(join(tmpdir(), "magilint-browser-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
let filesMade = 0;

function findChromium() {
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const path = process.env.CHROMIUM ?? candidates.find(existsSync);
  assert(path, "no chromium on PATH: install it, or set CHROMIUM to the browser's path");
  return path;
}

export function launch() {
  const { chromium } = createRequire(join(BUILD, "browser-packages/"))("playwright-core");
  return chromium.launch({ executablePath: findChromium(), args: ["--disable-quic"] });
}

/** Writes a scratch file, and gives its path. */
export function writeScratch(name, text) {
  const path = join(scratch, `${++filesMade}-${name}`);
  writeFileSync(path, text);
  return path;
}

export function writeTrace(records, name = "trace.jsonl") {
  return writeScratch(name, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
}

/** Runs magilint in the source folder, and gives the address of its report. */
export function report(...words) {
  const path = writeScratch("report.html", "");
  const flags = ["--no-config", "--format", "html", "-o", path];
  const done = spawnSync(join(BUILD, "magilint"), [...flags, ...words], { cwd: SOURCE });
  assert([0, 1, 2].includes(done.status), String(done.error ?? done.stderr));
  return pathToFileURL(path).href;
}

/** Gives `use` the open page. Fails on any error in it, and on any request for something else. */
export async function visit(browser, address, use, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, ...options });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (message) => problems.push(message.text()));
  page.on(
    "request",
    (request) =>
      request.url().split("#")[0] === address.split("#")[0] || problems.push(request.url()),
  );
  try {
    await page.goto(address);
    return await use(page);
  } finally {
    await page.close();
    assert.deepEqual(problems, []);
  }
}

/** `visit`, with one browser for all tests of a file. */
export function pageTester() {
  const browser = launch();
  after(async () => (await browser).close());
  return async (...args) => visit(await browser, ...args);
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** The text of the diagram's lines that exist as elements. */
export async function linesOf(page, selector = ".line") {
  const texts = await page.locator(selector).allInnerTexts();
  return texts.map((text) => text.replace(/\s+/g, " ").trim());
}

export async function selection(page) {
  return (await linesOf(page, ".line[aria-selected=true]"))[0];
}
