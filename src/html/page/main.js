// Starts the page, and shows what its address names: the summary, or #file=2&frame=17.
//
// magilint joins all modules into one, in the order of their names and without their imports. So
// top-level names must be unique, and top-level code must not use another module.

import { byId, fill } from "./dom.js";
import { bindKeys } from "./keys.js";
import { loadReport } from "./report.js";
import { moveSummaryFocus, showSummary } from "./summary.js";
import { Viewer } from "./viewer.js";

class Page {
  #report = loadReport(byId("data"));
  /** @type {Viewer | undefined} */
  #viewer;
  #help = /** @type {HTMLDialogElement} */ (byId("help"));

  start() {
    fill(byId("version"), [`Made by magilint ${this.#report.version}`]);
    byId("theme").addEventListener("click", () => this.toggleTheme());
    byId("show-help").addEventListener("click", () => this.showHelp());
    this.#help.addEventListener("click", () => this.#help.close());
    addEventListener("hashchange", () => this.#route());
    bindKeys(this);
    this.#route();
  }

  #route() {
    const { files, rules } = this.#report;
    const address = new URLSearchParams(location.hash.slice(1));
    const file = files.length === 1 ? files[0] : files[Number(address.get("file")) - 1];
    byId("summary").hidden = Boolean(file);
    byId("viewer").hidden = !file;
    byId("all-files").hidden = !file || files.length === 1;
    if (file) {
      this.#viewer ??= new Viewer(rules, file);
      this.#viewer.open(file, address);
    } else {
      showSummary(this.#report);
      const left = this.#viewer?.trace.file.number;
      /** @type {HTMLElement | null} */ (
        document.querySelector(`a[href="#file=${left}"]`)
      )?.focus();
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

  /** @param {number} step */
  stepFile(step) {
    const number = (this.viewer()?.trace.file.number ?? 0) + step;
    if (this.#report.files[number - 1]) location.hash = `file=${number}`;
  }

  showAllFiles() {
    if (this.#report.files.length > 1) location.hash = "";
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
