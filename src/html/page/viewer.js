// One file's view: keeps the selection, and the diagram, toolbar and panel in step with it.

import { drawFindingList, revealWanted, showDetails } from "./details.js";
import { Diagram } from "./diagram.js";
import { byId, fill, make } from "./dom.js";
import { Filter } from "./filter.js";
import { Layout } from "./layout.js";
import { showFileHead, showStatus } from "./masthead.js";
import { mostSevere } from "./report.js";
import { Toolbar } from "./toolbar.js";
import { Trace } from "./trace.js";
import { counted, formatCount } from "./wording.js";

/** @import { Address } from "./address.js" */
/** @import { Actions } from "./details.js" */
/** @import { Line } from "./layout.js" */
/** @import { CheckedFile, Finding, Report } from "./report.js" */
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
  #report;
  #address;
  #filter;
  #layout;

  /** @type {Actions} */
  #actions = {
    goToRow: (row) => this.#jump(() => this.#selectRow(row)),
    goToFinding: (finding) => this.#jump(() => this.#selectFinding(finding)),
    toggleFold: () => this.setFold(),
  };

  /**
   * @param {Report} report
   * @param {CheckedFile} file
   * @param {Address} address
   */
  constructor(report, file, address) {
    this.#report = report;
    this.#address = address;
    this.trace = new Trace(file);
    this.#enter();
    this.#filter = new Filter(this.trace, this.toolbar.choices);
    this.#layout = this.#layOut();
    byId("previous-finding").addEventListener("click", () => this.stepFinding(-1));
    byId("next-finding").addEventListener("click", () => this.stepFinding(1));
    byId("details-tab").addEventListener("click", () => this.showTab("details"));
    byId("findings-tab").addEventListener("click", () => this.showTab("findings"));
  }

  /**
   * Shows a file at the place that an address names, or else at its most severe finding.
   * @param {CheckedFile} file
   * @param {URLSearchParams} query
   */
  open(file, query) {
    if (file !== this.trace.file) {
      this.trace = new Trace(file);
      this.#enter();
    }
    showFileHead(this.trace);
    this.#selected = this.#finding = undefined;
    this.toolbar.restore(query);
    this.#filter = new Filter(this.trace, this.toolbar.choices);
    this.#layout = this.#layOut();

    const shown = mostSevere([...this.#layout.lineOfFinding.keys()]);
    if (shown) this.#selectFinding(shown);
    else this.select(0);
    this.#selectNamed(query);
    byId("diagram").focus();
  }

  /** @param {URLSearchParams} query */
  #selectNamed(query) {
    const { findings } = this.trace.file;
    const [number, frame, fold, ordinal] = ["finding", "frame", "fold", "row"].map((name) =>
      query.get(name),
    );
    const finding = findings[Number(number) - 1];
    const row = this.trace.rowAt(/^\d+$/.test(ordinal ?? "") ? Number(ordinal) : null);
    const piece = this.trace.rowOfFrame(Number(fold));
    const foldLine = piece ? this.#layout.headOf(piece) : -1;
    const frameNumber = frame ?? fold;

    if (finding) this.#selectFinding(finding);
    if (foldLine >= 0) this.select(foldLine);
    else if (frameNumber) this.#selectFrame(frameNumber);
    else if (row) this.#selectRow(row);
    else if (ordinal) showStatus(`There is no row ${ordinal}.`);
    else if (number && !finding)
      showStatus(
        `There is no finding ${number}. The page has ${counted(findings.length, "finding")}.`,
      );
  }

  #enter() {
    const { rows, file } = this.trace;
    this.#openFolds.clear();
    this.toolbar.offer(this.trace);
    byId("viewer").classList.toggle("is-untimed", file.duration === null);
    byId("viewer").classList.toggle("has-connections", this.trace.connections.size > 1);
    byId("viewer").classList.toggle("is-empty", rows.length + file.findings.length === 0);
    byId("diagram").scrollTop = 0;
    byId("finding-steps").hidden = file.findings.length === 0;
    fill(byId("findings-tab"), [
      "Findings",
      make("span", "pill", formatCount(file.findings.length)),
    ]);
    fill(byId("findings"), [drawFindingList(this.trace, this.#actions)]);
    this.showTab("details");
  }

  #layOut() {
    const openFolds = this.toolbar.foldsStreams ? this.#openFolds : null;
    const layout = new Layout(this.trace, this.#filter, openFolds);
    fill(byId("match-count"), [this.#filter.isActive && counted(layout.rowCount, "row")]);
    return layout;
  }

  #refilter() {
    this.#filter = new Filter(this.trace, this.toolbar.choices);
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
    const scene = { trace: this.trace, search: this.#filter.search, finding: this.#finding };
    this.diagram.show(scene, this.#layout, this.#cursor);
    const context = { ...scene, report: this.#report, actions: this.#actions };
    showDetails(context, this.#selected);
    showStatus("");
    this.#address.replace(this.#query);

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
    else if (line?.row.findings.length) this.#finding = mostSevere(line.row.findings);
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

  /**
   * Selects a frame, or says why it cannot. For one that is left out, it selects the gap.
   * @param {string} number as the reader gave it
   */
  #selectFrame(number) {
    const { frames, loss } = this.trace.file;
    const frame = Number(number);
    const row = this.trace.rowHolding(frame);
    if (row) this.#selectRow(row);
    if (row?.kind === "gap")
      showStatus(`Frame ${number} was checked, but is left out of this page for lack of room.`);
    else if (!row && loss && frame >= 1 && frame <= frames)
      showStatus(`Frame ${number} is missing from this page.`);
    else if (!row)
      showStatus(`There is no frame ${number}. The trace has ${counted(frames, "frame")}.`);
  }

  /** What `open` needs to come back to the selection and the filters. */
  get #query() {
    const { file } = this.trace;
    // A selection that the filters hide is not named, since opening it would clear them.
    const line = this.#cursor < 0 ? undefined : this.#selected;
    const row = line?.kind === "finding" ? undefined : line?.row;
    const finding = this.#finding;
    const isOnFinding = row ? row.evidence.some((one) => one.finding === finding) : Boolean(line);
    const parts = {
      file: file.number,
      finding: finding && isOnFinding && file.findings.indexOf(finding) + 1,
      [line?.kind === "fold" ? "fold" : "frame"]: row?.frame,
      row: row?.frame === 0 && String(row.ordinal),
      ...this.toolbar.addressParts,
    };
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries(parts)) if (value) query.set(name, String(value));
    return query;
  }

  /**
   * Follows a link, so that the browser's Back button returns from it.
   * @param {() => void} select
   */
  #jump(select) {
    this.#address.push();
    this.showTab("details");
    select();
    byId("diagram").focus();
  }

  /**
   * @param {number} index
   * @param {HTMLElement} target
   * @param {number} clicks
   */
  #click(index, target, clicks) {
    const cited = this.trace.rowAt(target.dataset.row ? Number(target.dataset.row) : null);
    this.showTab("details");
    this.select(index);
    if (cited) this.#actions.goToRow(cited);
    else if (this.#selected?.kind === "fold" && clicks === (target.matches(".toggle") ? 1 : 2))
      this.setFold();
  }

  /** @param {number | undefined} frame */
  #leaveSearch(frame) {
    if (frame !== undefined) this.#jump(() => this.#selectFrame(String(frame)));
    else if (this.#cursor < 0) this.select(0);
    byId("diagram").focus();
  }

  clearFilters() {
    this.toolbar.restore();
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
      ...new Set(this.#finding.related.map((mention) => this.trace.rowAt(mention.row))),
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
    const partner = exchange.reply === row.frame ? exchange.request : exchange.reply;
    if (partner) this.#selectFrame(String(partner));
    else showStatus(`Frame ${row.frame} got no reply.`);
  }

  /** @param {"details" | "findings"} shown */
  showTab(shown) {
    for (const name of ["details", "findings"]) {
      byId(name).hidden = name !== shown;
      byId(`${name}-tab`).ariaSelected = String(name === shown);
    }
    revealWanted();
  }
}
