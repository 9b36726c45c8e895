// Starts the page, and shows what its address names: the summary, or #file=2&frame=17.
//
// magilint joins all modules into one, in the order of their names and without their imports. So
// top-level names must be unique, and top-level code must not use another module.

import { Address } from "./address.js";
import { byId, fill } from "./dom.js";
import { bindKeys } from "./keys.js";
import { showStatus } from "./masthead.js";
import { loadReport } from "./report.js";
import { moveSummaryFocus, showSummary } from "./summary.js";
import { Viewer } from "./viewer.js";
import { counted } from "./wording.js";

class Page {
  #report = loadReport(byId("data"));
  #address = new Address((query) => this.#route(query));
  /** @type {Viewer | undefined} */
  #viewer;
  #help = /** @type {HTMLDialogElement} */ (byId("help"));

  start() {
    fill(byId("version"), [`Made by magilint ${this.#report.version}`]);
    byId("theme").addEventListener("click", () => this.toggleTheme());
    byId("show-help").addEventListener("click", () => this.showHelp());
    this.#help.addEventListener("click", () => this.#help.close());
    bindKeys(this);
    this.#route(this.#address.query);
  }

  get #hasSummary() {
    return this.#report.files.length !== 1 || this.#report.skipped.length > 0;
  }

  /** @param {URLSearchParams} query */
  #route(query) {
    const { files, skipped } = this.#report;
    const named = files.find(({ number }) => String(number) === query.get("file"));
    const wantsSummary = query.has("files") && this.#hasSummary;
    const file = named ?? (files.length === 1 && !wantsSummary ? files[0] : undefined);
    showStatus("");
    byId("summary").hidden = Boolean(file);
    byId("viewer").hidden = !file;
    byId("all-files").hidden = !file || !this.#hasSummary;
    fill(byId("all-files"), ["All files", skipped.length > 0 && ` (${skipped.length} skipped)`]);
    if (file) {
      this.#viewer ??= new Viewer(this.#report, file, this.#address);
      this.#viewer.open(file, query);
    } else {
      showSummary(this.#report);
      const left = this.#viewer?.trace.file.number;
      /** @type {HTMLElement | null} */ (
        document.querySelector(`a[href="#file=${left}"]`)
      )?.focus();
    }
    if (query.has("file") && !named) {
      const count = counted(files.length, "file");
      showStatus(`There is no file ${query.get("file")}. The report has ${count}.`);
    }
  }

  viewer() {
    return byId("viewer").hidden ? undefined : this.#viewer;
  }

  /** @param {number} lines */
  move(lines) {
    const viewer = this.viewer();
    if (viewer) viewer.move(lines);
    else moveSummaryFocus(lines);
  }

  /** @param {number} step through the files, in the summary's order */
  stepFile(step) {
    const { files } = this.#report;
    const shown = this.viewer()?.trace.file;
    const next = files[(shown ? files.indexOf(shown) : -1) + step];
    if (next) this.#open(`file=${next.number}`);
    else if (shown) showStatus(`This is the ${step > 0 ? "last" : "first"} file.`);
  }

  showAllFiles() {
    if (this.#hasSummary && this.viewer()) this.#open("files");
  }

  /** @param {string} query */
  #open(query) {
    this.#address.push(query);
    this.#route(this.#address.query);
  }

  toggleTheme() {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme
      ? dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
  }

  showHelp() {
    this.#help.showModal();
  }
}

addEventListener("DOMContentLoaded", () => new Page().start());
