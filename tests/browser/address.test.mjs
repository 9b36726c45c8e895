// Links, reloads and the Back button.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  EXAMPLE,
  job,
  numbersOf,
  press,
  report,
  search,
  selection,
  withJobs,
  withPage,
} from "./harness.mjs";

const example = report(EXAMPLE);
const addressOf = (page) => page.evaluate(() => location.hash);

async function follow(page, address) {
  await page.evaluate((hash) => {
    location.hash = hash;
    return new Promise((resolve) =>
      addEventListener("hashchange", () => resolve(), { once: true }),
    );
  }, address);
}

test("the address follows every key, and leads back to the same line", () =>
  withPage(example, async (page) => {
    const steps = [
      [["e"], "finding=1&frame=14"],
      [["g"], "frame=1"],
      [["r"], "frame=2"],
      [["ArrowUp"], "row=1"],
      [["n"], "finding=1"],
      [["#", "9", "Enter"], "frame=9"],
      [["ArrowLeft"], "fold=8"],
    ];
    const visited = [];
    for (const [keys, address] of steps) {
      await press(page, ...keys);
      assert.equal(await addressOf(page), `#file=1&${address}`);
      visited.push([address, await selection(page)]);
    }
    for (const [address, line] of visited) {
      await follow(page, address);
      assert.equal(await selection(page), line);
    }
  }));

test("a reload keeps the finding and the filters", () =>
  withJobs(
    [job({ bad: "a" }), job({ bad: "b&c" }), job({ bad: "b&c d" }), job({})],
    async (page) => {
      await search(page, "b&c");
      await press(page, "f", "n", "n");
      const line = await selection(page);
      assert.match(line, /b&c d/);
      await page.reload();
      assert.equal(await selection(page), line);
      assert.equal(await numbersOf(page), "2,3");
      assert.equal(await page.getAttribute("#only-findings", "aria-pressed"), "true");
    },
  ));

test("the address catches up with a held key, in fewer calls than browsers allow", () =>
  withJobs([job({}), job({}), job({})], async (page) => {
    const calls = await page.evaluate(async () => {
      const replace = history.replaceState.bind(history);
      let count = 0;
      history.replaceState = (...args) => (count++, replace(...args));
      for (const key of `${"jk".repeat(35)}G`)
        document.dispatchEvent(new KeyboardEvent("keydown", { key }));
      await new Promise((resolve) => setTimeout(resolve, 300));
      return count;
    });
    assert.equal(await addressOf(page), "#file=1&frame=3");
    assert(calls < 60);
  }));

test("a finding links to its evidence, and Back returns", () =>
  withPage(example, async (page) => {
    await page.click(".card .link:has-text('run finished')");
    assert.match(await selection(page), /^17 /);
    await page.evaluate(() => history.back());
    await page.waitForSelector(".is-finding[aria-selected=true]");
    await page.click(".jump:has-text('frame 14')");
    assert.match(await selection(page), /^14 /);
    await page.click("#details .link:has-text('approval raised')");
    assert.match(await selection(page), /^the answer is accepted/);
  }));

test("a place that does not exist is named, and the selection stays", () =>
  withPage(`${example}#frame=11`, async (page) => {
    for (const frame of [22, 0]) {
      await search(page, `#${frame}`);
      assert.match(await selection(page), /^11 /);
      assert.equal(
        await page.innerText("#status"),
        `There is no frame ${frame}. The trace has 21 frames.`,
      );
    }
    for (const address of ["frame=99", "frame=x", "finding=2", "row=99", "file=2"]) {
      await follow(page, address);
      assert.match(await page.innerText("#status"), RegExp(`no ${address.replace("=", " ")}\\.`));
    }
    await press(page, "j");
    assert.equal(await page.innerText("#status"), "");
  }));
