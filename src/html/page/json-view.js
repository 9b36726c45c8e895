// A frame's JSON, pretty-printed from its own text, with the values at fault marked.

import { appendInBatches, fill, make, makeButton, visible } from "./dom.js";
import { highlighted } from "./highlight.js";
import { entriesOf, unescaped } from "./json-entries.js";
import { mostSevere } from "./report.js";
import { counted } from "./wording.js";

/** @import { Entry } from "./json-entries.js" */
/** @import { Finding } from "./report.js" */
/** @import { Search } from "./search.js" */

const ENTRIES_AT_A_TIME = 1000;
const CHARACTERS_AT_FIRST = 4000; // of one value
const DEEPEST_INDENT = 24;
const NEAR_LINES = 500; // the lines above a value further down than this are not drawn at first
const LINES_BEFORE = 6;
const CHARACTERS_BEFORE = 200;

/**
 * Text that may be too long to lay out at once. It starts near the search's match, if that is far in.
 * @param {string} classes
 * @param {string} text
 * @param {Search | null} search
 */
export function drawLongText(classes, text, search) {
  const element = make("span", classes);

  /**
   * @param {number} start
   * @param {number} end
   */
  function showPart(start, end) {
    const reach = (end - start) * 16;
    const rest = text.length - end;
    const showEarlier = () => highlighted(showPart(Math.max(start - reach, 0), end), search);
    const showMore = () => highlighted(showPart(start, start + reach), search);
    fill(element, [
      start > 0 && makeButton("more", showEarlier, counted(start, "earlier character")),
      text.slice(start, end),
      rest > 0 && makeButton("more", showMore, counted(rest, "more character")),
    ]);
    return element;
  }

  const match = search?.indexIn(text) ?? 0;
  const start = match > CHARACTERS_AT_FIRST - CHARACTERS_BEFORE ? match - CHARACTERS_BEFORE : 0;
  return showPart(start, start + CHARACTERS_AT_FIRST);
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
 * @param {Search | null} search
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
  if (finding) line.title = visible(finding.message);
  return highlighted(line, search);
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
 * The first entry that passes `test`, and how many lines lie above it.
 * @param {string} json
 * @param {(entry: Entry) => boolean} test
 */
function findEntry(json, test) {
  let linesAbove = 0;
  for (const entry of entriesOf(json)) {
    if (test(entry)) return { entry, linesAbove };
    linesAbove++;
  }
  return undefined;
}

/**
 * The entry that the reader is after: the value at fault, or else the search's first match.
 * @param {string} json
 * @param {Finding[]} findings
 * @param {Search | null} search
 */
function findWanted(json, findings, search) {
  const pointer = mostSevere(findings.filter((finding) => finding.pointer))?.pointer;
  if (pointer) return findEntry(json, (entry) => entry.pointer === pointer);
  if (!search) return undefined;
  const lineOf = (/** @type {Entry} */ { key, text }) => `${key}: ${text}\n${unescaped(text)}`;
  return (
    findEntry(json, (entry) => search.isAllIn(lineOf(entry))) ??
    findEntry(json, (entry) => search.indexIn(lineOf(entry)) >= 0)
  );
}

/**
 * The line that the reader is after is drawn at once, however far down, and has the class "wanted".
 * @param {string} json
 * @param {Finding[]} findings
 * @param {Search | null} search
 */
export function drawJson(json, findings, search) {
  const block = make("div", "code json");
  const { entry: wanted, linesAbove = -1 } = findWanted(json, findings, search) ?? {};

  /** @param {number} skipped */
  function* drawEntries(skipped) {
    let index = 0;
    for (const entry of entriesOf(json)) {
      if (index++ < skipped) continue;
      const faults = findings.filter((finding) => covers(finding, entry));
      const line = drawEntry(entry, mostSevere(faults), search);
      line.classList.toggle("wanted", index === linesAbove + 1);
      yield line;
    }
  }

  /** @param {number} skipped */
  function showFrom(skipped) {
    const earlier = makeButton(
      "more",
      () => showFrom(0),
      `Show ${counted(skipped, "earlier line")}`,
    );
    fill(block, [skipped > 0 && make("p", "skipped", earlier, make("span", "", wanted?.pointer))]);
    appendInBatches(block, drawEntries(skipped), ENTRIES_AT_A_TIME);
  }

  showFrom(linesAbove > NEAR_LINES ? linesAbove - LINES_BEFORE : 0);
  return block;
}
