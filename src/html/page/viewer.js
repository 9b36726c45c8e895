// One file's view: keeps the selection, and the diagram, toolbar and panel in step with it.

import { drawDetails, drawFindingList } from "./details.js";
import { Diagram } from "./diagram.js";
import { byId, fill, make } from "./dom.js";
import { Layout } from "./layout.js";
import { showFileHead } from "./masthead.js";
import { gravest } from "./report.js";
import { Toolbar } from "./toolbar.js";
import { Trace } from "./trace.js";
import { counted, formatCount } from "./wording.js";

/** @import { Actions } from "./details.js" */
/** @import { Line } from "./layout.js" */
/** @import { CheckedFile, Finding, Rule } from "./report.js" */
/** @import { Row } from "./trace.js" */

export class Viewer {
  toolbar = new Toolbar(
    () => this.#refilter(),
    (frame) => this.#leaveSearch(frame),
  );
  diagram = new Diagram((line, target, clicks) => this.#click(line, target, clicks));
  /** @type {Set<Row>} By their first piece. */
  #openFolds = new Set();
  /** @type {Line | undefined} It stays selected while a filter hides it. */
  #selected;
  #cursor = -1;
  /** @type {Finding | undefined} The latest that was selected, whose evidence is drawn. */
  #finding;
  #rules;
  #layout;

  /** @type {Actions} */
  #actions = {
    goToRow: (row) => this.#jump(() => this.#selectRow(row)),
    goToFinding: (finding) => this.#jump(() => this.#selectFinding(finding)),
    toggleFold: () => this.setFold(),
  };

  /**
   * @param {Record<string, Rule>} rules
   * @param {CheckedFile} file
   */
  constructor(rules, file) {
    this.#rules = rules;
    this.trace = new Trace(file);
    this.#layout = this.#enter();
    byId("previous-finding").addEventListener("click", () => this.stepFinding(-1));
    byId("next-finding").addEventListener("click", () => this.stepFinding(1));
    byId("details-tab").addEventListener("click", () => this.showTab("details"));
    byId("findings-tab").addEventListener("click", () => this.showTab("findings"));
  }

  /**
   * Shows a file at the place that an address names, or else at its gravest finding.
   * @param {CheckedFile} file
   * @param {URLSearchParams} address
   */
  open(file, address) {
    if (file !== this.trace.file) {
      this.trace = new Trace(file);
      this.#layout = this.#enter();
    }
    showFileHead(file);
    const row = address.has("frame")
      ? this.trace.rowFromFrame(Number(address.get("frame")))
      : this.trace.rowAt(address.has("row") ? Number(address.get("row")) : null);
    const finding = file.findings[Number(address.get("finding")) - 1] ?? gravest(file.findings);
    if (row) this.#selectRow(row);
    else if (finding) this.#selectFinding(finding);
    else this.select(0);
    byId("diagram").focus();
  }

  #enter() {
    const { rows, file } = this.trace;
    this.#openFolds.clear();
    this.#selected = this.#finding = undefined;
    this.toolbar.offer(this.trace);
    byId("viewer").classList.toggle("is-untimed", file.duration === null);
    byId("viewer").classList.toggle("is-empty", rows.length + file.findings.length === 0);
    byId("diagram").scrollTop = 0;
    byId("finding-steps").hidden = file.findings.length === 0;
    fill(byId("findings-tab"), [
      "Findings",
      make("span", "pill", formatCount(file.findings.length)),
    ]);
    fill(byId("findings"), [drawFindingList(file.findings, this.#actions)]);
    this.showTab("details");
    return this.#layOut();
  }

  #layOut() {
    const { filter, foldsStreams } = this.toolbar;
    const layout = new Layout(
      this.trace,
      filter,
      foldsStreams && !filter.search ? this.#openFolds : null,
    );
    fill(byId("match-count"), [filter.isActive && counted(layout.rowCount, "row")]);
    return layout;
  }

  #refilter() {
    this.#layout = this.#layOut();
    const line = this.#selected;
    if (line?.kind === "finding") this.#cursor = this.#layout.lineOfFinding.get(line.finding) ?? -1;
    else if (line?.kind === "fold") this.#cursor = this.#layout.headOf(line.row);
    else this.#cursor = this.#layout.lineOf(line?.row);
    this.#selected = this.#layout.lines[this.#cursor] ?? line;
    this.#show();
    this.diagram.reveal(Math.max(this.#cursor, 0));
  }

  #show() {
    const scene = { trace: this.trace, search: this.toolbar.filter.search, finding: this.#finding };
    this.diagram.show(scene, this.#layout, this.#cursor);
    const context = { ...scene, rules: this.#rules, actions: this.#actions };
    fill(byId("details"), drawDetails(context, this.#selected));
    byId("details").scrollTop = 0;

    const { findings } = this.trace.file;
    const place = this.#finding ? `${formatCount(findings.indexOf(this.#finding) + 1)} of ` : "";
    fill(byId("finding-place"), [place + counted(findings.length, "finding")]);
  }

  /** @param {number} index of a line; one beyond either end stands for that end */
  select(index) {
    const { lines } = this.#layout;
    this.#cursor = Math.min(Math.max(index, 0), lines.length - 1);
    const line = (this.#selected = lines.at(this.#cursor));
    if (line?.kind === "finding") this.#finding = line.finding;
    else if (line?.row.findings.length) this.#finding = gravest(line.row.findings);
    this.#show();
    this.diagram.reveal(this.#cursor);
  }

  /** @param {number} lines */
  move(lines) {
    this.select(this.#cursor < 0 ? 0 : this.#cursor + lines);
  }

  /**
   * Clears the filters and opens a fold, where those hide the row.
   * @param {Row} row
   */
  #selectRow(row) {
    if (this.#layout.lineOf(row) < 0) this.clearFilters();
    const line = this.#layout.lines[this.#layout.lineOf(row)];
    if (line.kind === "fold") {
      this.#openFolds.add(line.row);
      this.#layout = this.#layOut();
    }
    this.select(this.#layout.lineOf(row));
  }

  /** @param {Finding} finding */
  #selectFinding(finding) {
    if (!this.#layout.lineOfFinding.has(finding)) this.clearFilters();
    this.select(this.#layout.lineOfFinding.get(finding) ?? 0);
  }

  /** What `open` needs to come back to the selection. */
  get #address() {
    const { file } = this.trace;
    const line = this.#selected;
    const start = `#file=${file.number}`;
    if (line?.kind === "finding")
      return `${start}&finding=${file.findings.indexOf(line.finding) + 1}`;
    if (!line) return start;
    return line.row.frame ? `${start}&frame=${line.row.frame}` : `${start}&row=${line.row.ordinal}`;
  }

  /**
   * Follows a link, so that the browser's Back button returns from it.
   * @param {() => void} select
   */
  #jump(select) {
    history.replaceState(null, "", this.#address);
    select();
    history.pushState(null, "", this.#address);
    this.showTab("details");
    byId("diagram").focus();
  }

  /**
   * @param {number} index
   * @param {HTMLElement} target
   * @param {number} clicks
   */
  #click(index, target, clicks) {
    const cited = this.trace.rowAt(target.dataset.row ? Number(target.dataset.row) : null);
    this.select(index);
    this.showTab("details");
    history.replaceState(null, "", this.#address);
    if (cited) this.#actions.goToRow(cited);
    else if (this.#selected?.kind === "fold" && clicks === (target.matches(".toggle") ? 1 : 2))
      this.setFold();
  }

  /** @param {number | undefined} frame */
  #leaveSearch(frame) {
    const row =
      frame === undefined
        ? undefined
        : this.trace.rowFromFrame(Math.min(frame, this.trace.file.frames));
    if (row) this.#actions.goToRow(row);
    else if (this.#cursor < 0) this.select(0);
    byId("diagram").focus();
  }

  clearFilters() {
    this.toolbar.reset();
    this.#refilter();
  }

  /**
   * Opens or closes the fold that is selected, or that holds the selected row.
   * @param {boolean} [isOpen] by default, the opposite of what it is
   */
  setFold(isOpen) {
    const row = this.#selected?.row;
    const fold = row && this.#layout.lines[this.#layout.headOf(row)];
    if (fold?.kind !== "fold" || isOpen === fold.isOpen) return;
    if (!this.#openFolds.delete(fold.row)) this.#openFolds.add(fold.row);
    this.#selected = fold;
    this.#refilter();
  }

  /**
   * Selects the next or the previous finding, and goes round at the ends.
   * @param {1 | -1} step
   */
  stepFinding(step) {
    if (this.#layout.lineOfFinding.size === 0) this.clearFilters();
    const lines = [...this.#layout.lineOfFinding.values()];
    if (step < 0) lines.reverse();
    if (lines.length)
      this.select(lines.find((line) => (line - this.#cursor) * step > 0) ?? lines[0]);
  }

  /** Goes from the latest finding through the rows that explain it, and back to it. */
  stepEvidence() {
    if (!this.#finding) return;
    const rows = [
      ...new Set(this.#finding.related.map((remark) => this.trace.rowAt(remark.row))),
    ].filter(Boolean);
    const finding = this.#finding;
    const next = rows[this.#selected?.kind === "row" ? rows.indexOf(this.#selected.row) + 1 : 0];
    if (!next) {
      this.#selectFinding(finding);
      return;
    }
    this.#selectRow(next);
    this.#finding = finding;
    this.#show();
  }

  /** Goes from a request to its reply, or back. */
  goToPartner() {
    const row = this.#selected?.row;
    const exchange = row?.exchanges[0];
    if (!exchange) return;
    const partner = this.trace.rowOfFrame(
      exchange.reply === row.frame ? exchange.request : exchange.reply,
    );
    if (partner) this.#selectRow(partner);
  }

  /** @param {"details" | "findings"} shown */
  showTab(shown) {
    for (const name of ["details", "findings"]) {
      byId(name).hidden = name !== shown;
      byId(`${name}-tab`).ariaSelected = String(name === shown);
    }
  }
}
