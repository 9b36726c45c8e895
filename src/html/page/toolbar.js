// The controls above the diagram, and the filter that they stand for.

import { byId, fill, makeOption } from "./dom.js";
import { formatCount } from "./wording.js";

/** @import { Choices } from "./filter.js" */
/** @import { Row, Trace } from "./trace.js" */

const TYPING_PAUSE_MS = 120;
const MOST_NAMES = 500; // of labels, or of connections
const MOST_ABOUTS = 50; // under one label
const NAME_ORDER = new Intl.Collator("en", { numeric: true });
const FRAME_NUMBER = /^\s*#\s*([\d,]*)\s*$/;

/**
 * The rows that have each name, sorted by name. Of too many names, the most frequent stay.
 * @param {Row[]} rows
 * @param {(row: Row) => string} nameOf which gives "" for a row that does not count
 * @param {number} most
 */
function groupRows(rows, nameOf, most) {
  /** @type {Map<string, Row[]>} */
  const groups = new Map();
  for (const row of rows) {
    const name = nameOf(row);
    if (name && !groups.get(name)?.push(row)) groups.set(name, [row]);
  }
  const kept = [...groups].sort(([, a], [, b]) => b.length - a.length).slice(0, most);
  return {
    kept: kept.sort(([a], [b]) => NAME_ORDER.compare(a, b)),
    dropped: groups.size - kept.length,
  };
}

/** @param {number} count */
function drawDroppedOption(count) {
  const option = new Option(`… and ${formatCount(count)} more, which search finds`, "…");
  return count > 0 && Object.assign(option, { disabled: true });
}

/**
 * Each label, and under it each thing that its frames are about.
 * @param {Row[]} rows
 */
function drawLabelOptions(rows) {
  const labels = groupRows(rows, (row) => row.label, MOST_NAMES);
  const options = labels.kept.flatMap(([label, labelled]) => {
    const titles = groupRows(labelled, (row) => row.about && row.title, MOST_ABOUTS);
    return [
      makeOption(label, labelled.length),
      ...titles.kept.map(([title, titled]) => makeOption(title, titled.length)),
      drawDroppedOption(titles.dropped),
    ];
  });
  return [...options, drawDroppedOption(labels.dropped)];
}

/** @param {Trace} trace */
function drawConnectionOptions(trace) {
  const { kept, dropped } = groupRows(trace.rows, (row) => trace.connectionOf(row), MOST_NAMES);
  return [...kept.map(([name, rows]) => makeOption(name, rows.length)), drawDroppedOption(dropped)];
}

export class Toolbar {
  foldsStreams = true;
  #isFindingsOnly = false;
  /** @type {Set<string>} */
  #hiddenSources = new Set();
  #search = /** @type {HTMLInputElement} */ (byId("search"));
  #label = /** @type {HTMLSelectElement} */ (byId("label"));
  #connection = /** @type {HTMLSelectElement} */ (byId("connection"));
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
      const frame = FRAME_NUMBER.exec(this.#search.value)?.[1].replaceAll(",", "");
      if (frame) this.#search.value = "";
      this.#changed();
      onSubmit(frame ? Number(frame) : undefined);
    });
    this.#label.addEventListener("change", () => this.#changed());
    this.#connection.addEventListener("change", () => this.#changed());
    for (const button of this.#sources) {
      button.addEventListener("click", () => this.#toggleSource(button.value));
    }
    byId("only-findings").addEventListener("click", () => this.toggleFindingsOnly());
    byId("fold-streams").addEventListener("click", () => this.toggleFolding());
  }

  /**
   * Offers the choices that make sense for a trace.
   * @param {Trace} trace
   */
  offer(trace) {
    const { rows, file } = trace;
    fill(this.#connection, [new Option("All connections", ""), ...drawConnectionOptions(trace)]);
    this.#connection.hidden = trace.connections.size < 2;
    fill(this.#label, [new Option("All labels", ""), ...drawLabelOptions(rows)]);
    this.#label.hidden = this.#label.length === 1;
    const sources = new Set(rows.map((row) => row.source));
    for (const button of this.#sources)
      button.hidden = sources.size < 2 || !sources.has(button.value);
    byId("only-findings").hidden = file.findings.length === 0;
    byId("fold-streams").hidden = !rows.some((row) => row.stream);
  }

  /** @returns {Choices} */
  get choices() {
    return {
      search: FRAME_NUMBER.test(this.#search.value) ? "" : this.#search.value,
      connection: this.#connection.value,
      label: this.#label.value,
      hiddenSources: this.#hiddenSources,
      isFindingsOnly: this.#isFindingsOnly,
    };
  }

  /** The choices, as they stand in the address. Those that filter nothing are empty. */
  get addressParts() {
    const { search, connection, label, hiddenSources, isFindingsOnly } = this.choices;
    const hide = [...hiddenSources].join(" ");
    return { search, connection, label, hide, only: isFindingsOnly ? "findings" : "" };
  }

  /**
   * Sets the controls as an address says, or else clears them. It does not call `onChange`.
   * @param {URLSearchParams} query
   */
  restore(query = new URLSearchParams()) {
    clearTimeout(this.#typing);
    this.#search.value = query.get("search") ?? "";
    for (const select of [this.#connection, this.#label]) {
      select.value = query.get(select.id) ?? "";
      if (select.selectedIndex < 0) select.value = "";
    }
    this.#hiddenSources = new Set(query.get("hide")?.split(" "));
    this.#isFindingsOnly = query.get("only") === "findings" && !byId("only-findings").hidden;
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
    this.#isFindingsOnly = !this.#isFindingsOnly;
    this.#changed();
  }

  toggleFolding() {
    this.foldsStreams = !this.foldsStreams;
    this.#changed();
  }

  /** @param {string} source */
  #toggleSource(source) {
    if (!this.#hiddenSources.delete(source)) this.#hiddenSources.add(source);
    this.#changed();
  }

  #changed() {
    clearTimeout(this.#typing);
    this.#showState();
    this.#onChange();
  }

  #showState() {
    for (const button of this.#sources) {
      button.ariaPressed = String(!this.#hiddenSources.has(button.value));
    }
    byId("only-findings").ariaPressed = String(this.#isFindingsOnly);
    byId("fold-streams").ariaPressed = String(this.foldsStreams);
  }
}
