// Turns the rows that pass the filter into the lines of the diagram, and joins requests to replies.

import { firstWhere } from "./trace.js";

/** @import { Filter } from "./filter.js" */
/** @import { Finding } from "./report.js" */
/** @import { Exchange, Row, Trace } from "./trace.js" */

/** @typedef {{kind: "row", row: Row, isPiece: boolean}} RowLine */
/** @typedef {{kind: "fold", row: Row, pieces: Row[], isOpen: boolean}} FoldLine */
/** @typedef {{kind: "finding", row: Row | undefined, finding: Finding}} FindingLine */
/** @typedef {RowLine | FoldLine | FindingLine} Line */

/**
 * Joins two lines, beside the lifeline of the side that asked. Lane 0 is nearest to that.
 * @typedef {{top: number, bottom: number, side: string, lane: number}} Bracket
 */

export const LANES = 5;

/**
 * What a finding marks or cites is never folded away.
 * @param {Row} row
 */
function isFoldable(row) {
  return row.stream !== 0 && !row.isMarked && row.exchanges.length === 0;
}

/**
 * @param {Row} first
 * @param {Row} next
 * @param {Filter} filter
 */
function continuesFold(first, next, filter) {
  return (
    isFoldable(next) &&
    next.side === first.side &&
    next.connection === first.connection &&
    filter.mayFoldTogether(first, next)
  );
}

export class Layout {
  /** @type {Line[]} */
  lines = [];
  /** @type {Map<Finding, number>} */
  lineOfFinding = new Map();
  /** @type {Map<Row, number>} For each piece of an open fold, the line that heads it. */
  #lineOfFold = new Map();
  /** @type {Bracket[][]} Those of one side and lane, in order. They do not overlap. */
  #lanes = Array.from({ length: 2 * LANES }, () => []);
  #lineOfRow;
  #trace;

  /**
   * @param {Trace} trace
   * @param {Filter} filter
   * @param {Set<Row> | null} openFolds by their first piece; null to fold nothing
   */
  constructor(trace, filter, openFolds) {
    this.#trace = trace;
    this.#lineOfRow = new Int32Array(trace.rows.length).fill(-1);
    for (const finding of trace.file.findings) {
      if (!trace.rowAt(finding.row) && filter.admitsFinding(finding))
        this.#addFinding(finding, undefined);
    }
    const rows = trace.rows.filter((row) => filter.admits(row));
    // Half a message is read late, once it is known that no more of it comes.
    rows.sort((a, b) => a.line - b.line);
    for (let start = 0, end = 1; start < rows.length; start = end++) {
      const first = rows[start];
      if (openFolds && isFoldable(first)) {
        while (end < rows.length && continuesFold(first, rows[end], filter)) end++;
      }
      if (openFolds && end - start > 1) this.#addFold(rows.slice(start, end), openFolds.has(first));
      else this.#addRow(first, false);
    }
    this.#fillLanes();
    this.rowCount = rows.length;
  }

  /**
   * @param {Finding} finding
   * @param {Row | undefined} row
   */
  #addFinding(finding, row) {
    this.lineOfFinding.set(finding, this.lines.length);
    this.lines.push({ kind: "finding", row, finding });
  }

  /**
   * @param {Row} row
   * @param {boolean} isPiece
   */
  #addRow(row, isPiece) {
    this.#lineOfRow[row.index] = this.lines.length;
    this.lines.push({ kind: "row", row, isPiece });
    for (const finding of row.findings) this.#addFinding(finding, row);
  }

  /**
   * @param {Row[]} pieces
   * @param {boolean} isOpen
   */
  #addFold(pieces, isOpen) {
    const head = this.lines.length;
    this.lines.push({ kind: "fold", row: pieces[0], pieces, isOpen });
    for (const piece of pieces) {
      this.#lineOfRow[piece.index] = head;
      if (!isOpen) continue;
      this.#lineOfFold.set(piece, head);
      this.#addRow(piece, true);
    }
  }

  /** Brackets that end first take the inner lanes, so that they nest. The rest get no lane. */
  #fillLanes() {
    const brackets = this.#trace.exchanges.flatMap((exchange) => this.bracketOf(exchange) ?? []);
    for (const bracket of brackets.sort((a, b) => a.bottom - b.bottom)) {
      const first = bracket.side === "client" ? 0 : LANES;
      for (bracket.lane = 0; bracket.lane < LANES; bracket.lane++) {
        const lane = this.#lanes[first + bracket.lane];
        if ((lane.at(-1)?.bottom ?? -1) >= bracket.top) continue;
        lane.push(bracket);
        break;
      }
    }
  }

  /**
   * The row's own line, that of the closed fold that holds it, or -1.
   * @param {Row | undefined} row
   */
  lineOf(row) {
    return row ? this.#lineOfRow[row.index] : -1;
  }

  /**
   * The line of the fold that holds the row, open or closed; otherwise as `lineOf`.
   * @param {Row} row
   */
  headOf(row) {
    return this.#lineOfFold.get(row) ?? this.lineOf(row);
  }

  /**
   * In the outermost lane. Undefined unless both ends are shown.
   * @param {Exchange} exchange
   * @returns {Bracket | undefined}
   */
  bracketOf(exchange) {
    const request = this.#trace.rowOfFrame(exchange.request);
    const ends = [this.lineOf(request), this.lineOf(this.#trace.rowOfFrame(exchange.reply))];
    if (!request || ends.includes(-1)) return undefined;
    return { top: Math.min(...ends), bottom: Math.max(...ends), side: request.side, lane: LANES };
  }

  /**
   * Those with a lane that touch any line from `first` to `last`.
   * @param {number} first
   * @param {number} last
   */
  bracketsBetween(first, last) {
    return this.#lanes.flatMap((lane) =>
      lane.slice(
        firstWhere(lane, (bracket) => bracket.bottom >= first),
        firstWhere(lane, (bracket) => bracket.top > last),
      ),
    );
  }
}
