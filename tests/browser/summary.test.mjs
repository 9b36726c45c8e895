// The page on several files.

import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";

import {
  JOBS,
  job,
  linesOf,
  press,
  report,
  selection,
  withPage,
  writeScratch,
  writeTrace,
} from "./harness.mjs";

const traceOf = (name, count, members) => writeTrace(Array(count).fill(job(members)), name);
const nameOf = (path) => basename(path).replace(/^\d+-/, "");

test("files and rules are worst first, with all findings counted, and ] follows that order", () => {
  const files = [
    traceOf("clean", 1, {}),
    traceOf("warnings", 2000, { odd: 1 }),
    traceOf("few", 44, { bad: 1 }),
    traceOf("many", 1500, { bad: 1 }),
    "missing",
  ];
  const order = ["missing", "many", "few", "warnings", "clean"];
  return withPage(report("--rules", JOBS, ...files), async (page) => {
    const links = await linesOf(page, "#summary a");
    assert.deepEqual(links.slice(0, 5).map(nameOf), order);
    assert.deepEqual((await linesOf(page, "#summary tr")).slice(-2), [
      "jobs/bad No job is bad 1,544 2",
      "jobs/odd No job is odd 2,000 1",
    ]);
    for (const name of [...order, "clean"]) {
      await press(page, "]");
      assert.equal(nameOf(await page.innerText("#title")), name);
    }
    await press(page, "u", "k", "Enter");
    await page.waitForSelector("#title:has-text('warnings')");
    await press(page, "u");
    await page.click("#summary a:text-is('jobs/bad')");
    await page.waitForSelector("#title:has-text('many')");
    assert.match(await selection(page), /^1 is bad/);
    assert.match(await page.textContent("#findings"), /jobs\/bad has 500 more findings/);
  });
});

test("a skipped file is named, even beside a single trace", () => {
  const files = [traceOf("trace", 1, {}), writeScratch("notes.jsonl", '{"to":"do"}\n')];
  return withPage(report("--rules", JOBS, "--skip-unknown", ...files), async (page) => {
    await page.click("#all-files:has-text('1 skipped')");
    await page.waitForSelector(`#summary td:has-text('${basename(files[1])}')`);
  });
});
