// Puts the pieces of a stream together, where the pack says which value of each holds its text.

import { entriesOf, plainValue } from "./json-entries.js";

/** @import { Row, Trace } from "./trace.js" */

/**
 * The marked string, or those within the marked list.
 * @param {Trace} trace
 * @param {Row} piece
 */
function wordsOf(trace, piece) {
  let words = "";
  let depth = Infinity;
  let ordinal = 0;
  for (const entry of entriesOf(trace.textOf(piece))) {
    if (entry.kind === "close" || ordinal++ < piece.words) continue;
    if (depth === Infinity) depth = entry.depth;
    else if (entry.depth <= depth) break;
    if (entry.text.startsWith('"')) words += plainValue(entry.text);
  }
  return words;
}

/**
 * The start of what the pieces of one stream say. A piece with no text parts two passages.
 * @param {Trace} trace
 * @param {Row[]} pieces
 * @param {number} most characters, and pieces that are read
 */
export function joinedText(trace, pieces, most) {
  let text = "";
  let piecesRead = 0;
  for (const piece of pieces) {
    if (piece.words) text += wordsOf(trace, piece);
    else if (text && !text.endsWith("\n")) text += "\n";
    if (text.length > most || (piece.words && ++piecesRead > most))
      return `${text.slice(0, most)}…`;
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
