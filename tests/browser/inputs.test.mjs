// The page on large, odd and hostile inputs.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  linesOf,
  JOBS,
  job,
  withJobs,
  withPage,
  press,
  report,
  search,
  selection,
  writeScratch,
} from "./harness.mjs";

// These two packs have the findings that are at no frame. tests/cli checks the data of all others.
test("damaged traces open on their finding, and their lines have details", () =>
  withPage(report("traces/trace", "traces/wire"), async (page) => {
    const { count, faults } = await page.evaluate(async () => {
      const files = [...document.querySelectorAll("#summary a[href]:not([href*=finding])")];
      const wrong = [];
      for (const link of files) {
        link.click();
        await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
        const hasFindings = document.querySelector("#verdict .sign:not(.clean)") !== null;
        if (hasFindings !== (document.querySelector("#details .card") !== null))
          wrong.push(link.text);
        for (const key of "gG") {
          document.dispatchEvent(new KeyboardEvent("keydown", { key }));
          if (!document.querySelector("#details :is(h2, .card), #notices .error"))
            wrong.push(link.text);
        }
      }
      return { count: files.length, faults: wrong };
    });
    assert(count > 20);
    assert.deepEqual(faults, []);
  }));

test("half a message stands where it was sent, and is cited there", () =>
  withPage(report("traces/trace/backend-died.half-message.jsonl"), async (page) => {
    const lines = await linesOf(page);
    assert.match(lines[1], /^0.002 NOISE .* left open/);
    assert.equal(lines[2], "0.003 the backend closed its output");
  }));

test("hostile text is shown as it is, wherever it goes", () => {
  const text = "</template></script><img src=x onerror=alert(1)>&lt;<!--";
  const records = [
    job({ op: text, bad: text, [text]: text }),
    job({ part_of: 1, body: { words: text } }),
    job({ part_of: 1, body: { words: "\u202e\u001b" } }),
    { direction: "stderr", text: `${text}\n` },
    { direction: "backend", text: `${text}\n` },
  ];
  return withJobs(records, async (page) => {
    assert.deepEqual(JSON.parse(await page.innerText(".json")), records[0].frame);
    assert.equal(await page.textContent(".line .label"), text);
    assert.equal(await page.textContent(".joined-text"), `${text}\\u202e\\u001b`);
    assert.equal(await page.textContent(".is-stderr .gist"), text);
    assert((await page.textContent(".card h3")).includes("<img src=x"));
    await press(page, "/", "<", "Enter", "n", "n");
    assert.equal(await page.locator("img, body script").count(), 0);
  });
});

test("a backslash in stderr or noise is no escape", () => {
  const text = String.raw`C:\new\table \u0041 \\share`;
  const records = [
    job({ op: text }),
    { direction: "stderr", text: `${text}\n` },
    { direction: "backend", text: `${text}\n` },
  ];
  return withJobs(records, async (page) => {
    assert.equal(await page.textContent(".line .label"), text);
    for (const kind of ["stderr", "noise"]) {
      await page.click(`.is-${kind} .gist`);
      assert.equal((await page.textContent("#listing .code")).trimEnd(), text);
    }
    await search(page, "C:\\new");
    assert.equal(await page.innerText("#match-count"), "3 rows");
  });
});

test("JSON keeps its digits, its order and its repeated keys", () => {
  const frame = '{"op":"job","2":12345678901234567890,"1":[1.0,{},[]],"1":"\\"a\\\\"}';
  const trace = writeScratch("exact.jsonl", `{"direction":"client","frame":${frame}}\n`);
  return withPage(report("--rules", JOBS, trace), async (page) => {
    assert.equal((await page.innerText(".json")).replace(/\s/g, ""), frame);
  });
});

test("a user's pack decides what is paired and what a stream says", () => {
  const piece = (words) =>
    job({ op: "out", part_of: 1, body: { before: ["x"], words, after: "y" } });
  const records = [
    job({ op: "ask", ask: 1 }),
    job({ op: "ask", ask: 2 }),
    piece("a"),
    piece(["b", "c"]),
    piece(undefined),
    piece("d"),
    { ...job({ op: "done", answer: 2 }), direction: "backend" },
  ];
  return withJobs(records, async (page) => {
    const lines = await linesOf(page);
    assert.match(lines[0], /ask no reply/);
    assert.match(lines[2], /out 4 frames abc d$/);
    assert.match(lines[3], /done to ask/);
  });
});

test("what all frames have alike is left out of their lines", () =>
  withJobs(
    [1, 2, 3].map((n) => job({ version: "2.0", n })),
    async (page) => {
      assert.match((await linesOf(page))[2], /job n 3$/);
    },
  ));

test("of 100,000 frames only those in sight are elements", () =>
  withJobs(
    Array.from({ length: 100_000 }, (_, n) => job({ n: n + 1 })),
    async (page) => {
      await page.evaluate(() => document.getElementById("diagram").scrollTo(0, 32 * 70_000));
      await page.waitForSelector(".line:has-text('n 70001')");
      assert((await linesOf(page)).length < 100);
      await press(page, "G");
      assert.match(await selection(page), /^100000 .*n 100000$/);
      assert.equal(await page.innerText("#notices"), "");
    },
  ));

test("past the limit the page says what it left out", () => {
  const records = Array(200_001).fill(job({}));
  records[100_000] = job({ bad: "this" });
  records[9] = job({ ask: 1 });
  records[150_000] = { ...job({ answer: 1 }), direction: "backend" };
  return withJobs(records, async (page) => {
    assert.match(await page.innerText("#notices"), /leaves out 195,998 frames/);
    assert.match(await page.innerText(".is-faulty"), /^100001\b/);
    await press(page, "#", "1", "0", "0", "1", "Enter", "j");
    assert.equal(await selection(page), "97,999 frames left out");
    await search(page, "#10");
    await press(page, "r");
    assert.match(await page.innerText("#status"), /^Frame 150001 .* left out/);
    assert.match(await page.innerText("#details"), /--frames 101002-199000/);
    await search(page, "#50,000");
    assert.match(await page.innerText("#status"), /^Frame 50000 .* left out/);
    assert.match(await page.innerText("#details"), /--frames 1002-99000/);
  });
});
