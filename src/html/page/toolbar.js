// The controls above the diagram, which edit a filter.

import { byId, fill } from "./dom.js";
import { Filter } from "./filter.js";
import { formatCount } from "./wording.js";

/** @import { Trace } from "./trace.js" */

const TYPING_PAUSE_MS = 120;
const MOST_LABELS = 500;
const FRAME_NUMBER = /^#(\d*)$/;

export class Toolbar {
  filter = new Filter();
  foldsStreams = true;
  #search = /** @type {HTMLInputElement} */ (byId("search"));
  #label = /** @type {HTMLSelectElement} */ (byId("label"));
  #sources = [...byId("sources").querySelectorAll("button")];
  #typing = 0;
  #onChange;

  /**
   * @param {() => void} onChange
   * @param {(frame: number | undefined) => void} onSubmit for Enter in the search field
   */
  constructor(onChange, onSubmit) {
    this.#onChange = onChange;
    this.#search.addEventListener("input", () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.#changed(), TYPING_PAUSE_MS);
    });
    this.#search.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      const frame = FRAME_NUMBER.exec(this.#search.value)?.[1];
      if (frame) this.#search.value = "";
      this.#changed();
      onSubmit(frame ? Number(frame) : undefined);
    });
    this.#label.addEventListener("change", () => this.#changed());
    for (const button of this.#sources) {
      button.addEventListener("click", () => this.#toggleSource(button.value));
    }
    byId("only-findings").addEventListener("click", () => this.toggleFindingsOnly());
    byId("fold-streams").addEventListener("click", () => this.toggleFolding());
  }

  /**
   * Offers the choices that make sense for a trace, with nothing filtered.
   * @param {Trace} trace
   */
  offer(trace) {
    /** @type {Map<string, number>} */
    const labels = new Map();
    const sources = new Set();
    for (const row of trace.rows) {
      if (row.label) labels.set(row.label, (labels.get(row.label) ?? 0) + 1);
      sources.add(row.source);
    }
    const options = [...labels.keys()]
      .slice(0, MOST_LABELS)
      .sort()
      .map((label) => new Option(`${label} (${formatCount(labels.get(label) ?? 0)})`, label));
    fill(this.#label, [new Option("All labels", ""), ...options]);
    this.#label.hidden = labels.size === 0;
    for (const button of this.#sources)
      button.hidden = sources.size < 2 || !sources.has(button.value);
    byId("only-findings").hidden = trace.file.findings.length === 0;
    byId("fold-streams").hidden = !trace.rows.some((row) => row.stream);
    this.reset();
  }

  /** Clears the search and the filters, and tells nobody. */
  reset() {
    clearTimeout(this.#typing);
    this.filter = new Filter();
    this.#search.value = this.#label.value = "";
    this.#showState();
  }

  /** @param {string} [text] to start the search with */
  focusSearch(text) {
    this.#search.focus();
    if (text) this.#search.value = text;
    else this.#search.select();
  }

  toggleFindingsOnly() {
    if (byId("only-findings").hidden) return;
    this.filter.isFindingsOnly = !this.filter.isFindingsOnly;
    this.#changed();
  }

  toggleFolding() {
    this.foldsStreams = !this.foldsStreams;
    this.#changed();
  }

  /** @param {string} source */
  #toggleSource(source) {
    if (!this.filter.hiddenSources.delete(source)) this.filter.hiddenSources.add(source);
    this.#changed();
  }

  #changed() {
    clearTimeout(this.#typing);
    this.filter.searchFor(FRAME_NUMBER.test(this.#search.value) ? "" : this.#search.value);
    this.filter.label = this.#label.value;
    this.#showState();
    this.#onChange();
  }

  #showState() {
    for (const button of this.#sources) {
      button.ariaPressed = String(!this.filter.hiddenSources.has(button.value));
    }
    byId("only-findings").ariaPressed = String(this.filter.isFindingsOnly);
    byId("fold-streams").ariaPressed = String(this.foldsStreams);
  }
}
