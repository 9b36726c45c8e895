// What the text in the search field means, and which rows it finds.
//
// The text is a list of terms, and a row must hold all of them, in any order and any case. A term is
// a word, a "phrase in quotes", or a member such as "id": 42. A row holds what the page shows of
// it: its text, and the words that the diagram puts around that.

import { eventText } from "./gist.js";
import { unescaped } from "./json-entries.js";
import { streamsOf } from "./streams.js";
import { firstWhere } from "./trace.js";
import { NO_REPLY, formatDuration } from "./wording.js";

/** @import { Finding } from "./report.js" */
/** @import { Row, Trace } from "./trace.js" */

// Spaces within quotes, and after the colon of a member, do not end a term.
const TERM = /(?:"(?:[^"\\]|\\.)*"?(?::\s*)?|:\s+|\S)+/g;
const PHRASE = /^"((?:[^"\\]|\\.)+)"?$/;

/**
 * A regular expression for some text, however much space stands between its words.
 * @param {string} text
 */
function literal(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
}

/**
 * Members are found as the panel prints them and as the frame has them, and `id: 42` finds
 * `"id":42`. Neither finds 421.
 * @param {string} term
 */
function patternOf(term) {
  const phrase = PHRASE.exec(term)?.[1];
  if (phrase) return literal(phrase);
  const colon = term.includes('":') ? ":\\s*" : '"?:\\s*"?';
  return term.split(/:\s*/).map(literal).join(colon) + (/.:\s*-?\d+$/.test(term) ? "(?!\\d)" : "");
}

/** @param {Finding} finding */
function wordsOfFinding({ severity, rule, message }) {
  return `${severity} ${rule} ${message}`;
}

/**
 * What the diagram says about a row, beside its own text.
 * @param {Trace} trace
 * @param {Row} row
 */
function wordsAround(trace, row) {
  let words = row.kind === "frame" ? `${row.label} ${row.about}` : row.name;
  words += `\n${trace.connectionOf(row)}`;
  if (row.kind === "event") words += `\n${eventText(trace, row)}`;
  for (const { request, reply, latency } of row.exchanges) {
    if (!reply) words += `\n${NO_REPLY}`;
    if (reply !== row.frame) continue;
    words += `\nto ${trace.rowOfFrame(request)?.title ?? `frame ${request}`}`;
    if (latency !== null) words += ` ${formatDuration(latency)}`;
  }
  for (const finding of row.findings) words += `\n${wordsOfFinding(finding)}`;
  for (const { mention } of row.evidence) words += `\n${mention.message}`;
  return words;
}

export class Search {
  /** @type {RegExp[]} */
  #terms;
  /** All that was typed, as one phrase. */
  #whole;
  /** Any of the above, for marking matches. */
  pattern;

  /** @param {string} text which is not blank */
  constructor(text) {
    const terms = (text.trim().match(TERM) ?? []).map(patternOf);
    const whole = terms.join("\\s+");
    this.#terms = terms.map((term) => new RegExp(term, "i"));
    this.#whole = new RegExp(whole, "i");
    this.pattern = new RegExp([whole, ...terms].join("|"), "gi");
  }

  /**
   * Where the best match starts: that of the whole phrase, or else the first of any term; or -1.
   * @param {string} text
   */
  indexIn(text) {
    const index = text.search(this.#whole);
    return index < 0 ? text.search(this.pattern) : index;
  }

  /** @param {string} text */
  isAllIn(text) {
    return this.#terms.every((term) => term.test(text));
  }

  /** @param {Finding} finding */
  findsFinding(finding) {
    return this.isAllIn(wordsOfFinding(finding));
  }

  /**
   * @param {Trace} trace
   * @param {Row} row
   */
  findsRow(trace, row) {
    const stored = trace.storedTextOf(row);
    const decoded = stored.includes("\\") ? unescaped(stored) : "";
    const around = wordsAround(trace, row);
    return this.#terms.every(
      (term) => term.test(stored) || term.test(decoded) || term.test(around),
    );
  }

  /**
   * The pieces that hold a match in a stream's joined text. Each comes with the first piece of its
   * match, so that the pieces of one match can be shown folded together.
   * @param {Trace} trace
   */
  findInStreams(trace) {
    /** @type {Map<Row, Row>} */
    const found = new Map();
    for (const { text, pieces, ends } of streamsOf(trace)) {
      if (!this.isAllIn(text)) continue;
      const pattern = this.#whole.test(text) ? new RegExp(this.#whole, "gi") : this.pattern;
      for (const { index, 0: match } of text.matchAll(pattern)) {
        const first = firstWhere(ends, (end) => end > index);
        const last = firstWhere(ends, (end) => end >= index + match.length);
        const head = found.get(pieces[first]) ?? pieces[first];
        for (const piece of pieces.slice(first, last + 1)) found.set(piece, head);
      }
    }
    return found;
  }
}
