// Which rows the reader wants to see.

import { unescaped } from "./json-entries.js";

/** @import { Finding } from "./report.js" */
/** @import { Row, Trace } from "./trace.js" */

export class Filter {
  /** @type {RegExp | null} */
  search = null;
  label = "";
  /** @type {Set<string>} */
  hiddenSources = new Set();
  isFindingsOnly = false;

  /** @param {string} words to be found as they are, in any case */
  searchFor(words) {
    this.search = words
      ? new RegExp(`(${words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i")
      : null;
  }

  /** Whether it looks for some rows, as opposed to hiding some. */
  get isLooking() {
    return this.search !== null || this.label !== "" || this.isFindingsOnly;
  }

  get isActive() {
    return this.isLooking || this.hiddenSources.size > 0;
  }

  /** @param {Finding} finding */
  matchesFinding(finding) {
    return !this.search || this.search.test(finding.message) || this.search.test(finding.rule);
  }

  /**
   * @param {Trace} trace
   * @param {Row} row
   */
  admits(trace, row) {
    if (row.kind === "gap") return !this.isLooking;
    if (this.hiddenSources.has(row.source) || (this.isFindingsOnly && !row.isMarked)) return false;
    if (this.label && !this.#hasLabel(trace, row)) return false;
    if (!this.search || this.search.test(row.label)) return true;
    const text = trace.textOf(row);
    return (
      this.search.test(text) ||
      (text.includes("\\") && this.search.test(unescaped(text))) ||
      row.findings.some((finding) => this.matchesFinding(finding))
    );
  }

  /**
   * A request brings its reply along.
   * @param {Trace} trace
   * @param {Row} row
   */
  #hasLabel(trace, row) {
    return (
      row.label === this.label ||
      row.exchanges.some((exchange) => trace.rowOfFrame(exchange.request)?.label === this.label)
    );
  }
}
