// The page on an input with several connections.

import assert from "node:assert/strict";
import { test } from "node:test";

import { job, linesOf, numbersOf, search, withJobs } from "./harness.mjs";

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
