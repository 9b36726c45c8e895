// Picks what is worth showing of a frame. It knows no protocol, only the pack's marks.

import { leadingScalars, plainValue } from "./json-entries.js";
import { describeEvent } from "./wording.js";

/** @import { Row, Trace } from "./trace.js" */

export const GIST_CHARACTERS = 240;
const SKIMMED_CHARACTERS = 8192;
const SAMPLED_ROWS = 100;

/** @type {WeakMap<Trace, Set<string>>} */
const envelopes = new WeakMap();

/**
 * @param {Trace} trace
 * @param {Row} row
 */
function skim(trace, row) {
  return leadingScalars(trace.textOf(row).slice(0, SKIMMED_CHARACTERS));
}

/**
 * The outer members that most frames have alike, such as a protocol's version, as written.
 * @param {Trace} trace
 */
function findEnvelope(trace) {
  const frames = trace.rows.slice(0, SAMPLED_ROWS).filter((row) => row.frame);
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { depth, key, text } of frames.flatMap((row) => skim(trace, row))) {
    if (depth === 1) counts.set(key + text, (counts.get(key + text) ?? 0) + 1);
  }
  const common = [...counts].filter(([, count]) => count > Math.max(frames.length * 0.8, 1));
  return new Set(common.map(([member]) => member));
}

/**
 * A few members of a frame. The outer ones are mostly the envelope, and ids say least.
 * @param {Trace} trace
 * @param {Row} row
 */
export function gistOf(trace, row) {
  const labelWords = [...row.label.split(" "), row.about];
  const scalars = skim(trace, row);
  const hasBody = scalars.some((entry) => entry.depth > 1 || entry.text === "{}");
  const envelope = envelopes.get(trace) ?? findEnvelope(trace);
  envelopes.set(trace, envelope);
  const body = scalars
    .filter(({ depth, key, text }) => depth > 1 || !(hasBody || envelope.has(key + text)))
    .filter(({ text }) => !labelWords.includes(plainValue(text)));
  const telling = body.filter((entry) => !trace.idNames.has(entry.name));

  const members = [];
  let room = GIST_CHARACTERS;
  let previousName = "";
  for (const { name, key, text } of telling.length ? telling : body) {
    if (room <= 0) break;
    const isNextElement = !key && name === previousName;
    members.push({ name: isNextElement ? "" : name.slice(0, room), text: text.slice(0, room) });
    room -= name.length + text.length;
    previousName = name;
  }
  return members;
}

/**
 * @param {Trace} trace
 * @param {Row} row of a recorder's event
 */
export function eventText(trace, row) {
  const members = skim(trace, row).filter((entry) => entry.depth === 1);
  return describeEvent(Object.fromEntries(members.map((one) => [one.name, plainValue(one.text)])));
}
