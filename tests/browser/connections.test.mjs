// The page on an input with several connections, and on files that are checked together.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  job,
  linesOf,
  numbersOf,
  report,
  search,
  selection,
  withJobs,
  withPage,
  writeScratch,
  writeTrace,
} from "./harness.mjs";

test("connections are named and can be chosen, and nothing is joined across them", () => {
  const piece = (conn, words) => ({ conn, ...job({ op: "out", part_of: 1, body: { words } }) });
  const records = [
    { conn: "files", ...job({ ask: 1 }) },
    { conn: "git", ...job({ ask: 1 }) },
    piece("files", "one "),
    piece("git", "two"),
    piece("files", "three"),
    { conn: "git", ...job({ op: "done", answer: 1, bad: 1 }), direction: "backend" },
  ];
  return withJobs(records, async (page) => {
    assert.match(await page.innerText("#facts"), /2 connections/);
    assert.match(await page.innerText("#details .facts"), /connection git \(jobs\)/);
    assert.equal(await numbersOf(page), "1,2,3,4,5,6");
    assert.match((await linesOf(page))[0], /^1 files job no reply/);
    await search(page, '"one two"');
    assert.equal(await numbersOf(page), "");
    await search(page, "git");
    assert.equal(await numbersOf(page), "2,4,6");
    await search(page, "");
    await page.selectOption("#connection", "files");
    await page.reload();
    assert.deepEqual((await linesOf(page)).slice(1), ["3 files out 2 frames one three"]);
  });
});

test("evidence in an earlier file links to its frame there", () => {
  const pack = writeScratch(
    "once.rules",
    `pack once "Names that are used once"
    detect has .op
    rule reused error "No name is used twice" why "It would be ambiguous."
    lasting table names
    on frame has .name {
      expect not has names[.name] else reused "{.name} is reused" see names[.name] "first use"
      names[.name] = true
    }`,
  );
  const files = [
    writeTrace([job({}), job({ name: "x" })], "first.jsonl"),
    writeTrace([job({}), job({}), job({ name: "x" })], "second.jsonl"),
  ];
  return withPage(`${report("--together", "--rules", pack, ...files)}#file=2`, async (page) => {
    assert.equal(await page.locator(".is-evidence").count(), 0);
    await page.click(".card a:has-text('first.jsonl')");
    await page.waitForSelector("#title:has-text('first.jsonl')");
    assert.match(await selection(page), /^2 /);
  });
});
