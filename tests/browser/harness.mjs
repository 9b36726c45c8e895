// Makes reports with the real magilint, and opens them in a browser. make sets the environment.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export const SOURCE = process.env.MAGI_SOURCE ?? fileURLToPath(new URL("../..", import.meta.url));
const BUILD = process.env.MAGI_BUILD ?? join(SOURCE, "build");

/** A short magi conversation with a stream, stderr and one finding. */
export const EXAMPLE = "traces/magi/stale-approval-accepted.provider-error.jsonl";

const scratch = mkdtempSync(join(tmpdir(), "magilint-browser-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
let filesMade = 0;
let visits = 0;

/** "chromium" or "firefox". */
export const BROWSER = process.env.MAGI_BROWSER ?? "chromium";

// Playwright drives the system's own Firefox through WebDriver BiDi, as the channel "moz-firefox".
// From 1.65 on it sends a command that Firefox ESR 153 lacks, which is why package.json stays below.
const BROWSERS = {
  chromium: {
    programs: ["chromium", "chromium-browser", "google-chrome"],
    options: { args: ["--disable-quic"] },
  },
  firefox: {
    programs: ["firefox", "firefox-esr"],
    options: {
      channel: "moz-firefox",
      firefoxUserPrefs: { "dom.ipc.processPrelaunch.enabled": false, "ui.prefersReducedMotion": 1 },
    },
  },
};

export function launch() {
  const { programs, options } = BROWSERS[BROWSER];
  const candidates = programs.flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const variable = BROWSER.toUpperCase();
  const executablePath = process.env[variable] ?? candidates.find(existsSync);
  assert(executablePath, `no ${BROWSER} on PATH: install it, or set ${variable} to its path`);
  const playwright = createRequire(join(BUILD, "browser-packages/"))("playwright-core");
  return playwright[BROWSER].launch({ executablePath, ...options });
}

/** Writes a scratch file, and gives its path. */
export function writeScratch(name, text) {
  const path = join(scratch, `${String(++filesMade).padStart(3, "0")}-${name}`);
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
  assert(
    [0, 1, 2].includes(done.status) && statSync(path).size > 0,
    String(done.error ?? done.stderr),
  );
  return pathToFileURL(path).href;
}

/**
 * Opens an address afresh, and gives `use` the page. Fails on any error in it, and on any request
 * for something else.
 */
export async function visit(page, address, use, viewport = { width: 1360, height: 860 }) {
  const [file, hash = ""] = address.split(/(?=#)/);
  const problems = [];
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(file) || problems.push(request.url()));
  try {
    await page.setViewportSize(viewport);
    // Without a query of its own, the same file would not be loaded again.
    await page.goto(`${file}?${++visits}${hash}`);
    return await use(page);
  } finally {
    for (const event of ["pageerror", "console", "request"]) page.removeAllListeners(event);
    assert.deepEqual(problems, []);
  }
}

let sharedPage;

/** `visit`, in the one tab that all tests share. A new one takes longer than most tests do. */
export async function withPage(...args) {
  sharedPage ??= launch().then((browser) => browser.newPage());
  return visit(await sharedPage, ...args);
}

export async function closeBrowser() {
  await (await sharedPage)?.context().browser().close();
}

/** A protocol that only a user's pack knows. */
export const JOBS = writeScratch(
  "jobs.rules",
  `pack jobs "A job queue"
  detect has .op
  rule bad error "No job is bad" why "It would not run."
  rule odd warning "No job is odd" why "It might not run."
  on frame {
    expect not has .bad else bad "{.bad} is bad" at .bad
    expect not has .odd else odd "{.odd} is odd" at .odd
  }
  on describe {
    mark label(.op)
    mark about(.tool)
    mark request(.ask)
    mark reply(.answer)
    mark stream(.part_of, .body.words)
  }`,
);

export const job = (members) => ({ direction: "client", frame: { op: "job", ...members } });

export function withJobs(records, ...rest) {
  return withPage(report("--rules", JOBS, writeTrace(records)), ...rest);
}

/** Enters text in the search field. */
export async function search(page, text) {
  await page.fill("#search", text);
  await press(page, "Enter");
}

/** The frame numbers of the diagram's lines, as "1,3". */
export async function numbersOf(page) {
  return (await linesOf(page, ".line .number")).filter(Boolean).join();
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
