// Which rows of a trace the reader wants to see.

import { Search } from "./search.js";

/** @import { Finding } from "./report.js" */
/** @import { Row, Trace } from "./trace.js" */

/**
 * What the toolbar's controls are set to.
 * @typedef {object} Choices
 * @property {string} search
 * @property {string} connection its name, or ""
 * @property {string} label a row's label or its title, or ""
 * @property {Set<string>} hiddenSources
 * @property {boolean} isFindingsOnly
 */

export class Filter {
  #trace;
  #choices;
  #streamMatches;

  /**
   * @param {Trace} trace
   * @param {Choices} choices
   */
  constructor(trace, choices) {
    this.#trace = trace;
    this.#choices = choices;
    this.search = choices.search.trim() ? new Search(choices.search) : null;
    this.#streamMatches = this.search?.findInStreams(trace);
  }

  /** Whether it looks for some rows, as opposed to hiding some. */
  get #isLooking() {
    return this.search !== null || this.#choices.label !== "" || this.#choices.isFindingsOnly;
  }

  get isActive() {
    const { hiddenSources, connection } = this.#choices;
    return this.#isLooking || hiddenSources.size > 0 || connection !== "";
  }

  /** @param {Finding} finding one that is at no row */
  admitsFinding(finding) {
    return this.#isOnConnection(finding) && (!this.search || this.search.findsFinding(finding));
  }

  /** @param {Row} row */
  admits(row) {
    const { hiddenSources, isFindingsOnly, label } = this.#choices;
    if (row.kind === "gap") return !this.#isLooking;
    if (
      !this.#isOnConnection(row) ||
      hiddenSources.has(row.source) ||
      (isFindingsOnly && !row.isMarked)
    )
      return false;
    if (label && !this.#hasLabel(row)) return false;
    return !this.search || this.#streamMatches?.has(row) || this.search.findsRow(this.#trace, row);
  }

  /**
   * A search leaves holes in a stream, so it folds only the pieces of one match.
   * @param {Row} first
   * @param {Row} next
   */
  mayFoldTogether(first, next) {
    const head = this.#streamMatches?.get(first);
    return !this.search || (head !== undefined && head === this.#streamMatches?.get(next));
  }

  /** @param {Row | Finding} owner */
  #isOnConnection(owner) {
    const { connection } = this.#choices;
    return !connection || this.#trace.connectionOf(owner) === connection;
  }

  /**
   * A request brings its reply along.
   * @param {Row} row
   */
  #hasLabel(row) {
    const { label } = this.#choices;
    const isChosen = (/** @type {Row | undefined} */ one) =>
      one?.label === label || (Boolean(one?.about) && one?.title === label);
    return (
      isChosen(row) ||
      row.exchanges.some(({ request }) => isChosen(this.#trace.rowOfFrame(request)))
    );
  }
}
