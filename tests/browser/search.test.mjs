// Search finds what the page shows.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  EXAMPLE,
  job,
  linesOf,
  numbersOf,
  press,
  report,
  search,
  withJobs,
  withPage,
} from "./harness.mjs";

const reply = (members) => ({ ...job({ op: "done", ...members }), direction: "backend" });
const piece = (stream, words) => job({ op: "out", part_of: stream, body: { words } });

async function assertFinds(page, cases) {
  for (const [text, frames] of cases) {
    await search(page, text);
    assert.equal(await numbersOf(page), frames, text);
  }
}

test("search looks into folded frames, stderr, findings and the recorder's notes", () =>
  withPage(report(EXAMPLE), async (page) => {
    await search(page, "HOLDS ONLY");
    assert.equal(await numbersOf(page), "9,16");
    assert.deepEqual(await linesOf(page, ".line mark"), ["holds only", "holds only"]);
    await search(page, "closed the stream");
    assert.match((await linesOf(page))[0], /STDERR/);
    await search(page, "exited with status 0");
    assert.deepEqual(await linesOf(page, ".line mark"), ["exited with status 0"]);
    await assertFinds(page, [
      ["stale-approval", "19"],
      ['"answer sent"', "18"],
      ["(.*", ""],
    ]);
    assert(await page.isVisible("#no-lines"));
    await press(page, "Escape");
    assert.equal((await linesOf(page)).length, 21);
  }));

test("search takes words in any order, phrases and members", () => {
  const records = [
    job({ id: 42, text: "red fox" }),
    job({ id: 421, text: "fox is red" }),
    job({ id: "42", text: "red\nfox, café" }),
    job({ n: 42, id: 1, list: { a: true } }),
  ];
  return withJobs(records, async (page) => {
    await assertFinds(page, [
      [" fox  red ", "1,2,3"],
      ['"red fox"', "1,3"],
      ['"id":42', "1"],
      ['"id": "42"', "3"],
      ["id: 42", "1,3"],
      ['"list": { "a": true }', "4"],
      ["CAFÉ", "3"],
      ['fox "id": 42', "1"],
    ]);
    assert.equal((await linesOf(page, ".json mark")).join(""), '"id":42fox');
  });
});

test("a phrase is found across the pieces of one stream", () => {
  const records = [
    piece(1, "Then "),
    piece(1, "the qui"),
    piece(1, "ck brown "),
    piece(1, "fox ran"),
    piece(2, " away"),
    { direction: "stderr", text: "between\n" },
    piece(1, " home"),
  ];
  return withJobs(records, async (page) => {
    await search(page, "quick brown fox");
    assert.deepEqual(await linesOf(page), ["2 out 3 frames the quick brown fox ran"]);
    assert.deepEqual(await linesOf(page, "mark"), ["quick brown fox", "quick brown fox"]);
    await assertFinds(page, [
      ['"ran home"', "4"],
      ["home then", "1,6"],
      ['"ran away"', ""],
    ]);
  });
});

test("what a request is about is shown, found and chosen, with its reply", () => {
  const records = [
    job({ op: "call", tool: "echo", ask: 1 }),
    job({ op: "call", tool: "sum", ask: 2 }),
    reply({ answer: 1 }),
  ];
  return withJobs(records, async (page) => {
    const lines = await linesOf(page);
    assert.match(lines[1], /^2 call sum no reply/);
    assert.match(lines[2], /^3 done to call echo/);
    await assertFinds(page, [
      ["echo", "1,3"],
      ["no reply", "2"],
    ]);
    await press(page, "r");
    assert.equal(await page.innerText("#status"), "Frame 2 got no reply.");
    await press(page, "Escape");
    await page.selectOption("#label", "call echo");
    assert.equal(await numbersOf(page), "1,3");
  });
});
