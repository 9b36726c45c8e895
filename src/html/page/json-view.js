// A frame's JSON, pretty-printed from its own text, with the values at fault marked.

import { appendInBatches, fill, highlighted, make, makeButton } from "./dom.js";
import { entriesOf } from "./json-entries.js";
import { gravest } from "./report.js";
import { counted } from "./wording.js";

/** @import { Entry } from "./json-entries.js" */
/** @import { Finding } from "./report.js" */

const ENTRIES_AT_A_TIME = 1000;
const CHARACTERS_AT_FIRST = 4000; // of one value
const DEEPEST_INDENT = 24;
const NEAR_LINES = 24; // a value further down than this is likely to be out of sight
const LEAD_LINES = 6;

/**
 * Text that may be too long to lay out at once.
 * @param {string} classes
 * @param {string} text
 * @param {RegExp | null} search
 */
export function drawLongText(classes, text, search) {
  const element = make("span", classes);
  /** @param {number} length */
  function showFirst(length) {
    const rest = text.length - length;
    const more =
      rest > 0 && makeButton("more", () => showFirst(length * 16), counted(rest, "more character"));
    fill(element, [...highlighted(text.slice(0, length), search), more]);
  }
  showFirst(CHARACTERS_AT_FIRST);
  return element;
}

/** @param {Entry} entry */
function classOf({ text }) {
  if (text.startsWith('"')) return "json-string";
  if (/^[-\d]/.test(text)) return "json-number";
  return /^[a-z]/.test(text) ? "json-word" : "";
}

/**
 * @param {Entry} entry
 * @param {Finding | undefined} finding
 * @param {RegExp | null} search
 */
function drawEntry(entry, finding, search) {
  const line = make(
    "div",
    finding ? `at-fault ${finding.severity}` : "",
    entry.key && drawLongText("json-key", entry.key, search),
    entry.key && ": ",
    drawLongText(classOf(entry), entry.text, search),
    entry.hasComma && ",",
  );
  line.style.setProperty("--depth", String(Math.min(entry.depth, DEEPEST_INDENT)));
  if (finding) line.title = finding.message;
  return line;
}

/**
 * A finding about the whole frame marks none of it.
 * @param {Finding} finding
 * @param {Entry} entry
 */
function covers({ pointer }, entry) {
  return Boolean(pointer) && `${entry.pointer}/`.startsWith(`${pointer}/`);
}

/**
 * How many lines to pass over, so that a value at fault deep in a large frame is in sight.
 * @param {string} json
 * @param {string} pointer
 */
function linesToSkip(json, pointer) {
  let lines = 0;
  for (const entry of entriesOf(json)) {
    if (entry.pointer === pointer) return lines > NEAR_LINES ? lines - LEAD_LINES : 0;
    lines++;
  }
  return 0;
}

/**
 * @param {string} json
 * @param {Finding[]} findings the first of them is brought into sight
 * @param {RegExp | null} search
 */
export function drawJson(json, findings, search) {
  const block = make("div", "code json");
  const pointer = findings.at(0)?.pointer;

  /** @param {number} skipped */
  function* drawEntries(skipped) {
    let index = 0;
    for (const entry of entriesOf(json)) {
      if (index++ < skipped) continue;
      const faults = findings.filter((finding) => covers(finding, entry));
      yield drawEntry(entry, gravest(faults), search);
    }
  }

  /** @param {number} skipped */
  function showFrom(skipped) {
    const earlier = makeButton(
      "more",
      () => showFrom(0),
      `Show ${counted(skipped, "earlier line")}`,
    );
    fill(block, [skipped > 0 && make("p", "skipped", earlier, make("span", "", pointer))]);
    appendInBatches(block, drawEntries(skipped), ENTRIES_AT_A_TIME);
  }

  showFrom(pointer ? linesToSkip(json, pointer) : 0);
  return block;
}
