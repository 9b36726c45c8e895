// The rows of one file, joined to each other and to its findings. html/rows.c writes them as:
//
//   rows       [kind, side, connection, frame, time, line, size, label, about, stream, words,
//              isClipped] or, for those that are left out, [kind, how many rows, how many frames]
//   exchanges  [request's frame, reply's frame or 0, latency]
//   texts      each row's text, with tabs between, in blocks
//   labels     what `label` and `about` refer to, each after a tab, so that they count from 1
//   id-names   likewise
//
// Controls and invalid bytes are backslash escapes, and in all but JSON a backslash is doubled.

import { unescaped } from "./json-entries.js";
import { dataIn } from "./report.js";

/** @import { CheckedFile, Finding, Mention } from "./report.js" */

/**
 * @typedef {object} Exchange
 * @property {number} request a frame number
 * @property {number} reply a frame number, or 0 when none came
 * @property {number | null} latency in microseconds
 */

/** @typedef {{finding: Finding, mention: Mention}} Evidence */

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
  connection = 0;
  frame = 0;
  /** @type {number | null} In microseconds. */
  time = null;
  line = 0;
  size = 0;
  label = "";
  /** The tool, resource or the like that the frame names. */
  about = "";
  stream = 0;
  /** Which of its values, counted in the order written, continues the stream; or 0. */
  words = 0;
  isClipped = false;
  /** How many rows it stands for, and for a gap how many of them are frames. */
  count = 1;
  frameCount = 0;
  /** The number of the last frame up to here, be it in the page or left out. */
  lastFrame = 0;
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
      this.lastFrame = (previous?.lastFrame ?? 0) + this.frameCount;
      return;
    }
    this.side = SIDES[fields[1]];
    this.connection = fields[2];
    this.frame = fields[3];
    this.lastFrame = this.frame || (previous?.lastFrame ?? 0);
    this.time = fields[4];
    this.line = fields[5];
    this.size = fields[6];
    this.label = labels[fields[7]];
    this.about = labels[fields[8]];
    this.stream = fields[9];
    this.words = fields[10];
    this.isClipped = fields[11] === 1;
  }

  get isJson() {
    return this.kind === "frame" || this.kind === "event";
  }

  /** Its label, or for want of one its kind. */
  get name() {
    return this.label || (this.kind === "event" ? "recorder" : this.kind);
  }

  /** Its name and what it is about. They are drawn apart, since either may run right to left. */
  get titleParts() {
    return this.about ? [this.name, " ", this.about] : [this.name];
  }

  get title() {
    return this.titleParts.join("");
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

  /** @param {CheckedFile} file */
  constructor(file) {
    /** @param {string} name */
    const data = (name) => dataIn(file.data.querySelector(`.${name}`));
    /** @param {string} name */
    const names = (name) => data(name).split("\t").map(unescaped);
    this.file = file;
    /** The names of the members that the pack marks as ids, times or secrets. */
    this.idNames = new Set(names("id-names"));
    this.#blocks = file.data.querySelectorAll(".texts");

    const labels = names("labels");
    for (const fields of JSON.parse(data("rows") || "[]")) {
      this.rows.push(new Row(fields, labels, this.rows.at(-1)));
    }
    for (const [request, reply, latency] of JSON.parse(data("exchanges") || "[]")) {
      this.#attachExchange({ request, reply, latency });
    }
    for (const finding of file.findings) this.#attachFinding(finding);

    /** The numbers of those that have a row or a finding. */
    this.connections = new Set(file.findings.map((finding) => finding.connection));
    for (const row of this.rows) if (row.kind !== "gap") this.connections.add(row.connection);
  }

  /**
   * The name of a row's or a finding's connection. It is "" in a file that names none.
   * @param {{connection: number, kind?: string}} owner
   */
  connectionOf({ connection, kind }) {
    const { connections } = this.file;
    return connections.length > 1 && kind !== "gap" ? connections[connection].name : "";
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
    for (const mention of finding.related) {
      const witness = this.rowAt(mention.row);
      if (!witness || witness === row) continue;
      witness.evidence = withItem(witness.evidence, { finding, mention });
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
   * The frame's row, or the gap that stands for it.
   * @param {number} frame
   * @returns {Row | undefined}
   */
  rowHolding(frame) {
    if (!Number.isInteger(frame) || frame < 1) return undefined;
    return this.rows[firstWhere(this.rows, (row) => row.lastFrame >= frame)];
  }

  /** @param {number} frame */
  rowOfFrame(frame) {
    const row = this.rowHolding(frame);
    return row?.frame === frame ? row : undefined;
  }

  /**
   * The row's text as the page's data has it, with its escapes.
   * @param {Row} row
   */
  storedTextOf(row) {
    const block = Math.floor(row.index / TEXTS_PER_BLOCK);
    this.#texts[block] ??= dataIn(this.#blocks[block]).split("\t");
    return this.#texts[block][row.index % TEXTS_PER_BLOCK];
  }

  /**
   * JSON as it was written, or other text as it was sent, but for invalid bytes.
   * @param {Row} row
   */
  textOf(row) {
    return row.isJson ? this.storedTextOf(row) : unescaped(this.storedTextOf(row));
  }
}
