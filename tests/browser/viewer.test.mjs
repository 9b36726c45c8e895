// What a reader sees and does on the page of one trace.

import assert from "node:assert/strict";
import { test } from "node:test";

import { EXAMPLE, linesOf, numbersOf, press, report, selection, withPage } from "./harness.mjs";

const example = report(EXAMPLE);
const onExample = (name, use, viewport) => test(name, () => withPage(example, use, viewport));

const rowOfFrame = (page, frame) =>
  page.locator(".line", { has: page.locator(`.number:text-is("${frame}")`) });

onExample("the diagram has frames, stderr and the end in time order", async (page) => {
  const lines = await linesOf(page);
  assert.match(lines[0], /^1 0.000 initialize /);
  assert.equal(lines[1], "0.010 STDERR INFO loaded 12 tools");
  assert.match(lines[2], /^2 0.013 result to initialize 12.5 ms /);
  assert.equal(lines.at(-1), "6.218 the backend exited with status 0");
  assert.equal(await page.locator(".line.client").count(), 5);
  assert.equal(await page.locator(".bracket.by-client").count(), 5);
});

onExample("it opens on the finding, with its value and its evidence marked", async (page) => {
  assert.match(await selection(page), /^the answer is accepted/);
  assert.match(await page.innerText(".line.is-faulty"), /^19\b/);
  assert.match(await page.innerText(".card"), /magi\/stale-approval-accepted/);
  assert.deepEqual(await page.locator(".at-fault").allInnerTexts(), [
    '"result": {',
    '"accepted": true',
    "}",
  ]);
  assert.deepEqual(await page.locator(".cited").allInnerTexts(), [
    "approval raised",
    "run finished",
    "answer sent",
  ]);
  const arcs = await page.$$eval(".is-citation", (all) =>
    all.map((arc) => getComputedStyle(arc).borderRightStyle),
  );
  assert.deepEqual(arcs, ["solid", "solid", "solid"]);
});

onExample("a click shows the frame's JSON", async (page) => {
  await rowOfFrame(page, 5).click();
  const { params } = JSON.parse(await page.innerText(".json"));
  assert.deepEqual(params, { session_id: "s1", prompt: "Remove the build folder." });
  assert.match(await page.innerText("#details"), /Answered by result after 2.3 ms/);
});

onExample("a stream is one line with its text, until it is opened", async (page) => {
  const text = "The build folder holds only generated files, so I will remove it.";
  await page.click(".is-fold .label");
  assert.equal(await selection(page), `8 2.278 event message.delta 5 frames ${text}`);
  assert.equal(await page.innerText(".prose"), text);
  await press(page, "Enter");
  assert.equal(await page.locator(".is-piece").count(), 5);
  await press(page, "j", "j", "ArrowLeft");
  assert.equal(await page.locator(".is-piece").count(), 0);
  await press(page, "z");
  assert.equal(await page.locator(".is-fold").count(), 0);
  assert.equal(await rowOfFrame(page, 10).count(), 1);
});

onExample("filters choose by label, by source and by finding", async (page) => {
  await page.selectOption("#label", "turn.start");
  assert.equal(await numbersOf(page), "5,6");
  await press(page, "Escape");
  await page.click("#sources .backend");
  assert.equal(await numbersOf(page), "1,3,5,18,20");
  await press(page, "Escape", "f");
  assert.equal(await numbersOf(page), "14,17,18,19");
});

onExample("the keys reach every place", async (page) => {
  const steps = [
    ["g", /^1 /],
    ["r", /^2 /],
    ["r", /^1 /],
    ["j", /STDERR/],
    ["G", /exited/],
    ["k", /^21 /],
    ["n", /^the answer/],
    ["e", /^14 /],
    ["e", /^17 /],
    ["e", /^18 /],
    ["e", /^the answer/],
  ];
  for (const [key, expected] of steps) {
    await press(page, key);
    assert.match(await selection(page), expected, key);
  }
  await press(page, "#", "1", "0", "Enter");
  assert.match(await selection(page), /^10 /);
  await press(page, "?");
  assert.match(await page.innerText("#help"), /Next finding/);
});
