// Puts the pieces of a stream together, where the pack says which value of each holds its text.

import { entriesOf, fromValue, plainValue } from "./json-entries.js";

/** @import { Row, Trace } from "./trace.js" */

/**
 * @typedef {object} Stream
 * @property {Row[]} pieces
 * @property {string} text what they say, joined
 * @property {number[]} ends for each piece, where its part of `text` ends
 */

/** @type {WeakMap<Trace, Stream[]>} */
const joinedStreams = new WeakMap();

/**
 * The marked string, or those within the marked list.
 * @param {Trace} trace
 * @param {Row} piece
 */
function wordsOf(trace, piece) {
  let words = "";
  for (const { kind, depth, text } of entriesOf(fromValue(trace.textOf(piece), piece.words))) {
    if (text.startsWith('"')) words += plainValue(text);
    if (depth === 0 && kind !== "open") break;
  }
  return words;
}

/**
 * What each piece of one stream adds to its text. A piece with no text ends a line.
 * @param {Trace} trace
 * @param {Row[]} pieces
 */
function* partsOf(trace, pieces) {
  let isLineOpen = false;
  for (const piece of pieces) {
    /** @type {string} */
    const part = piece.words ? wordsOf(trace, piece) : isLineOpen ? "\n" : "";
    if (part) isLineOpen = !part.endsWith("\n");
    yield part;
  }
}

/**
 * The start of what the pieces of one stream say.
 * @param {Trace} trace
 * @param {Row[]} pieces
 * @param {number} most characters, and pieces with text that are read
 */
export function joinedText(trace, pieces, most) {
  let text = "";
  let index = 0;
  let piecesRead = 0;
  for (const part of partsOf(trace, pieces)) {
    text += part;
    if (pieces[index++].words) piecesRead++;
    if (text.length > most || piecesRead > most) return `${text.slice(0, most)}…`;
  }
  return text.trimEnd();
}

/**
 * The pieces of each stream.
 * @param {Row[]} pieces
 */
export function byStream(pieces) {
  /** @type {Map<number, Row[]>} */
  const streams = new Map();
  for (const piece of pieces) {
    if (!streams.get(piece.stream)?.push(piece)) streams.set(piece.stream, [piece]);
  }
  return [...streams.values()];
}

/**
 * All streams of a trace, whole. They are joined once, for the first search.
 * @param {Trace} trace
 * @returns {Stream[]}
 */
export function streamsOf(trace) {
  const streams =
    joinedStreams.get(trace) ??
    byStream(trace.rows.filter((row) => row.stream)).map((pieces) => {
      const parts = [...partsOf(trace, pieces)];
      let end = 0;
      return { pieces, text: parts.join(""), ends: parts.map((part) => (end += part.length)) };
    });
  joinedStreams.set(trace, streams);
  return streams;
}
