// Measures the page on 100,000 frames of the benchmark's conversations.

import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";

import { BROWSER, SOURCE, launch, report, visit, writeScratch } from "./harness.mjs";

const FRAMES = 100_000;
const RUNS = 5;
const GENERATE = `
import importlib, io, sys
out = io.BytesIO()
importlib.import_module(sys.argv[1]).write(out, 60_000_000, 1)
open(sys.argv[2], "wb").writelines(out.getvalue().splitlines(True)[:${FRAMES + 1}])`;

/** Runs in the page. All figures are milliseconds, up to the paint that shows the result. */
async function measure() {
  const nextFrame = () => new Promise(requestAnimationFrame);
  const painted = () => nextFrame().then(() => new Promise((resolve) => setTimeout(resolve)));
  async function timeKey(target, key) {
    const start = performance.now();
    target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    await painted();
    return performance.now() - start;
  }

  await painted();
  const open = performance.now();
  const diagram = document.getElementById("diagram");
  const unfold = await timeKey(diagram, "z");

  const gaps = [];
  diagram.scrollTop = diagram.scrollHeight / 2;
  for (let last = await nextFrame(); gaps.length < 300; last += gaps.at(-1)) {
    diagram.scrollTop += 100;
    gaps.push((await nextFrame()) - last);
  }
  gaps.sort((a, b) => a - b);

  const field = Object.assign(document.getElementById("search"), { value: "found nowhere" });
  const first = await timeKey(field, "Enter");
  field.value = "nor this";
  const search = await timeKey(field, "Enter");
  return {
    open,
    unfold,
    "first search": first,
    search,
    "scroll median": gaps[150],
    "scroll 99%": gaps[296],
  };
}

async function measureInNewTab(browser, address) {
  const tab = await browser.newPage();
  const figures = await visit(tab, address, (page) => page.evaluate(measure));
  await tab.close();
  return figures;
}

async function measureConversation(browser, generator) {
  const trace = writeScratch("trace.jsonl", "");
  execFileSync("python3", ["-c", GENERATE, generator, trace], { cwd: join(SOURCE, "tests/bench") });
  const start = performance.now();
  const address = report(trace);
  const figures = { write: performance.now() - start, MB: statSync(new URL(address)).size / 1e6 };

  const runs = [];
  while (runs.length < RUNS) runs.push(await measureInNewTab(browser, address));
  for (const name of Object.keys(runs[0])) {
    figures[name] = runs.map((run) => run[name]).sort((a, b) => a - b)[RUNS >> 1];
  }
  return Object.fromEntries(
    Object.entries(figures).map(([name, value]) => [name, Math.round(value)]),
  );
}

const browser = await launch();
console.log(`${BROWSER} ${browser.version()}, ${FRAMES} frames, milliseconds, median of ${RUNS}`);
console.table({
  magi: await measureConversation(browser, "magi_trace"),
  mcp: await measureConversation(browser, "mcp_trace"),
});
await browser.close();
