// The rows of one file, joined to each other and to its findings. html/rows.c writes them as:
//
//   rows       [kind, side, frame, time, line, size, label, stream, words, isClipped] or, for those
//              that are left out, [kind, how many rows, how many of them frames]
//   exchanges  [request's frame, reply's frame or 0, latency]
//   texts      each row's text, with tabs between, in blocks
//   labels     each after a tab, so that they count from 1; id-names likewise

import { dataIn } from "./report.js";

/** @import { CheckedFile, Finding, Remark } from "./report.js" */

/**
 * @typedef {object} Exchange
 * @property {number} request a frame number
 * @property {number} reply a frame number, or 0 when none came
 * @property {number | null} latency in microseconds
 */

/** @typedef {{finding: Finding, remark: Remark}} Evidence */

/** @type {("frame" | "noise" | "stderr" | "event" | "gap")[]} */
const KINDS = ["frame", "noise", "stderr", "event", "gap"];
const SIDES = ["", "client", "backend", "stderr"];
const TEXTS_PER_BLOCK = 1000;

/** @type {never[]} Shared by the many rows that have nothing attached. */
const NOTHING = [];

/**
 * @template Item
 * @param {Item[]} list
 * @param {Item} item
 */
function withItem(list, item) {
  if (list === NOTHING) return [item];
  list.push(item);
  return list;
}

export class Row {
  side = "";
  frame = 0;
  /** @type {number | null} In microseconds. */
  time = null;
  line = 0;
  size = 0;
  label = "";
  stream = 0;
  /** Which of its values, counted in the order written, continues the stream; or 0. */
  words = 0;
  isClipped = false;
  /** How many rows it stands for, and for a gap how many of them are frames. */
  count = 1;
  frameCount = 0;
  /** @type {Exchange[]} */
  exchanges = NOTHING;
  /** @type {Finding[]} */
  findings = NOTHING;
  /** @type {Evidence[]} The findings that it explains. */
  evidence = NOTHING;

  /**
   * @param {number[]} fields
   * @param {string[]} labels
   * @param {Row | undefined} previous
   */
  constructor(fields, labels, previous) {
    /** @type {number} */
    this.index = previous ? previous.index + 1 : 0;
    /** @type {number} */
    this.ordinal = previous ? previous.ordinal + previous.count : 0;
    this.kind = KINDS[fields[0]];
    if (this.kind === "gap") {
      this.count = fields[1];
      this.frameCount = fields[2];
      this.line = previous?.line ?? 0;
      return;
    }
    this.side = SIDES[fields[1]];
    this.frame = fields[2];
    this.time = fields[3];
    this.line = fields[4];
    this.size = fields[5];
    this.label = labels[fields[6]];
    this.stream = fields[7];
    this.words = fields[8];
    this.isClipped = fields[9] === 1;
  }

  /** Whose it is: "client", "backend", "stderr", "recorder", or "" when that is not known. */
  get source() {
    return this.kind === "event" ? "recorder" : this.side;
  }

  get isMarked() {
    return this.findings.length > 0 || this.evidence.length > 0;
  }
}

/**
 * The index of the first item that passes `test`, which all later ones pass too.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} test
 */
export function firstWhere(items, test) {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (test(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

export class Trace {
  /** @type {Row[]} */
  rows = [];
  /** @type {Exchange[]} */
  exchanges = [];
  /** @type {string[][]} The blocks that have been needed so far. */
  #texts = [];
  #blocks;
  #frames;

  /** @param {CheckedFile} file */
  constructor(file) {
    /** @param {string} name */
    const data = (name) => dataIn(file.data.querySelector(`.${name}`));
    this.file = file;
    /** The names of the members that the pack marks as ids, times or secrets. */
    this.idNames = new Set(data("id-names").split("\t"));
    this.#blocks = file.data.querySelectorAll(".texts");

    const labels = data("labels").split("\t");
    for (const fields of JSON.parse(data("rows") || "[]")) {
      this.rows.push(new Row(fields, labels, this.rows.at(-1)));
    }
    this.#frames = this.rows.filter((row) => row.frame);
    for (const [request, reply, latency] of JSON.parse(data("exchanges") || "[]")) {
      this.#attachExchange({ request, reply, latency });
    }
    for (const finding of file.findings) this.#attachFinding(finding);
  }

  /** @param {Exchange} exchange */
  #attachExchange(exchange) {
    this.exchanges.push(exchange);
    for (const row of [this.rowOfFrame(exchange.request), this.rowOfFrame(exchange.reply)]) {
      if (row) row.exchanges = withItem(row.exchanges, exchange);
    }
  }

  /** @param {Finding} finding */
  #attachFinding(finding) {
    const row = this.rowAt(finding.row);
    if (row) row.findings = withItem(row.findings, finding);
    for (const remark of finding.related) {
      const witness = this.rowAt(remark.row);
      if (!witness || witness === row) continue;
      witness.evidence = withItem(witness.evidence, { finding, remark });
    }
  }

  /**
   * @param {number | null} ordinal
   * @returns {Row | undefined}
   */
  rowAt(ordinal) {
    if (ordinal === null) return undefined;
    return this.rows[firstWhere(this.rows, (row) => row.ordinal + row.count > ordinal)];
  }

  /**
   * The frame's row, or else that of the first later frame that the page has.
   * @param {number} frame
   * @returns {Row | undefined}
   */
  rowFromFrame(frame) {
    return this.#frames[firstWhere(this.#frames, (row) => row.frame >= frame)];
  }

  /** @param {number} frame */
  rowOfFrame(frame) {
    const row = this.rowFromFrame(frame);
    return row?.frame === frame ? row : undefined;
  }

  /**
   * JSON as written for a frame or an event. Controls and invalid bytes are backslash escapes.
   * @param {Row} row
   */
  textOf(row) {
    const block = Math.floor(row.index / TEXTS_PER_BLOCK);
    this.#texts[block] ??= dataIn(this.#blocks[block]).split("\t");
    return this.#texts[block][row.index % TEXTS_PER_BLOCK];
  }
}
