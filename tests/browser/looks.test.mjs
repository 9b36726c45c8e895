// Whether things are in sight, in order and legible.

import assert from "node:assert/strict";
import { test } from "node:test";

import { BROWSER, EXAMPLE, job, press, report, search, withJobs, withPage } from "./harness.mjs";

const example = report(EXAMPLE);
const LAPTOP = { width: 1366, height: 657 };

/** Whether the start of the first such element is what a click there would hit. */
function isInSight(page, selector) {
  return page.$eval(selector, (element) => {
    const { left, top } = element.getClientRects()[0];
    return element.contains(document.elementFromPoint(left + 4, top + 8));
  });
}

/** Runs in the page. Where each of some words starts, from the left, within an element. */
function leftEdges(element, words) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const edges = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    for (const { index } of node.data.matchAll(RegExp(words.join("|"), "g"))) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + 1);
      edges.push(range.getBoundingClientRect().left);
    }
  }
  return edges;
}

/** Runs in the page. The texts whose contrast is below the 4.5 to 1 of WCAG 2, level AA. */
function faintTexts() {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  function paint(colour, opacity = 1) {
    Object.assign(pixel, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
  }
  function luminance() {
    const [red, green, blue] = Array.from(pixel.getImageData(0, 0, 1, 1).data, (byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  }
  return [...document.querySelectorAll("body *")].flatMap((element) => {
    const hasText = [...element.childNodes].some((node) => node.data?.trim());
    if (!hasText || !element.checkVisibility()) return [];
    const styles = [];
    for (let at = element; at; at = at.parentElement) styles.unshift(getComputedStyle(at));
    for (const style of styles) paint(style.backgroundColor);
    const behind = luminance();
    paint(
      styles.at(-1).color,
      styles.reduce((product, style) => product * style.opacity, 1),
    );
    const ratio = Math.max(luminance() / behind, behind / luminance());
    return ratio < 4.5
      ? [`${element.className} "${element.textContent}": ${ratio.toFixed(1)}`]
      : [];
  });
}

test("on a laptop's screen the finding and its value are both in sight", () =>
  withPage(
    example,
    async (page) => {
      assert(await isInSight(page, ".card h3"));
      assert(await isInSight(page, ".at-fault"));
    },
    LAPTOP,
  ));

test("a value at fault or a match is in sight, however far into its frame", () => {
  const records = [
    job({ text: "word ".repeat(700), bad: 1 }),
    job({ filler: Array(20).fill(0), bad: 2 }),
    job({ filler: Array(5000).fill(0), bad: 3 }),
    job({ filler: Array(5000).fill(0), text: `${"word ".repeat(5000)}needle` }),
  ];
  return withJobs(
    records,
    async (page) => {
      for (const value of [1, 2, 3]) {
        if (value > 1) await press(page, "n");
        assert.equal(await page.innerText(".at-fault"), `"bad": ${value}`);
        assert(await isInSight(page, ".at-fault"));
      }
      await page.click(".skipped .more");
      assert.match(await page.innerText(".json"), /^\{\n"op": "job"/);
      await search(page, "needle");
      assert(await isInSight(page, ".json mark"));
      assert(await isInSight(page, ".line mark"));
    },
    LAPTOP,
  );
});

test("right-to-left text reads from the right, and leaves its neighbours in place", () => {
  const members = { אב: "גד", הו: 7, bad: "זח" };
  const records = [job({ op: "טי", tool: "כל", ...members }), job({ text: "מנ סע" })];
  return withJobs(records, async (page) => {
    async function assertOrder(selector, words, direction = 1) {
      const edges = await page.$eval(selector, leftEdges, words);
      assert.equal(edges.length, words.length, selector);
      assert.deepEqual(
        edges,
        edges.toSorted((a, b) => (a - b) * direction),
        selector,
      );
    }
    await assertOrder(".line .span", ["ט", "כ", "א", "ג", "ה", "7"]);
    await assertOrder(".json div:has-text('אב')", ["א", ":", "ג", ","]);
    await assertOrder(".json div:has-text('הו')", ["ה", "7"]);
    await assertOrder("#details h2", ["ט", "כ"]);
    await search(page, "גד");
    await assertOrder(".line .gist", ["א", "ג", "ה", "7"]);
    await search(page, "סע");
    await assertOrder(".line .gist", ["מ", "ס"], -1);
  });
});

test("all text has enough contrast, in both themes", () => {
  const paths = [EXAMPLE, "traces/trace/legal-orderly-end.jsonl", "missing"];
  return withPage(report(...paths), async (page) => {
    for (const keys of [[], ["]", "]"], ["e"], ["n", "k"], ["g"], ["?"]]) {
      await press(page, ...keys);
      for (const theme of ["light", "dark"]) {
        await page.evaluate((name) => (document.documentElement.dataset.theme = name), theme);
        assert.deepEqual(await page.evaluate(faintTexts), [], `${theme}, after ${keys}`);
      }
    }
  });
});

test("the diagram shows that it has the focus", () =>
  withPage(example, async (page) => {
    await press(page, "Tab", "Shift+Tab");
    const ring = await page.$eval("#diagram:focus", (it) => getComputedStyle(it).outlineStyle);
    assert.equal(ring, "solid");
  }));

test("the theme follows the system until t is pressed", () =>
  withPage(example, async (page) => {
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const [light, dark] = ["rgb(255, 255, 255)", "rgb(17, 21, 28)"];
    assert.equal(await paper(), light);
    // Firefox has no way yet to pretend that the system's theme has changed.
    if (BROWSER === "chromium") {
      await page.emulateMedia({ colorScheme: "dark" });
      assert.equal(await paper(), dark);
      await page.emulateMedia({ colorScheme: "light" });
    }
    await press(page, "t");
    assert.equal(await paper(), dark);
  }));

test("on a narrow screen every control is in sight", () =>
  withPage(
    example,
    async (page) => {
      const edges = await page.$$eval("button, input, select, .line", (all) =>
        all.map((one) => one.getBoundingClientRect().right),
      );
      assert(Math.max(...edges) <= 360);
      assert(await isInSight(page, ".card h3"));
      assert(await isInSight(page, ".at-fault"));
    },
    { width: 360, height: 740 },
  ));
