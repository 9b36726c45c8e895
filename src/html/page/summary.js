// The page that opens when there are several files.

import { byId, fill, make } from "./dom.js";
import { drawVerdict, showMasthead } from "./masthead.js";
import { SEVERITIES, gravest } from "./report.js";
import { counted, formatCount, formatDuration } from "./wording.js";

/** @import { Child } from "./dom.js" */
/** @import { CheckedFile, Finding, Report } from "./report.js" */

const STANDINGS = /** @type {const} */ (["unchecked", "error", "warning", "note", "clean"]);
const STANDING_NAMES = {
  unchecked: "not checked in full",
  error: "with errors",
  warning: "with warnings",
  note: "with notes",
  clean: "with no findings",
};

/** @param {CheckedFile} file */
function standingOf(file) {
  return file.error
    ? "unchecked"
    : (SEVERITIES.find((severity) => file.tally[severity]) ?? "clean");
}

/**
 * @param {string} address
 * @param {string} text
 */
function drawAnchor(address, text) {
  return Object.assign(make("a", "", text), { href: address });
}

/**
 * @param {string} title
 * @param {[string, string][]} columns the heading and the class of each
 * @param {Child[][][]} rows
 */
function drawTable(title, columns, rows) {
  const body = make("tbody", "");
  for (const cells of rows) {
    body.append(
      make("tr", "", ...cells.map((cell, index) => make("td", columns[index][1], ...cell))),
    );
  }
  const head = make("tr", "", ...columns.map(([heading, classes]) => make("th", classes, heading)));
  return make(
    "section",
    "",
    make("h2", "", title),
    make("table", "", make("thead", "", head), body),
  );
}

/** @param {CheckedFile[]} files */
function drawOverview(files) {
  const bar = make("div", "bar");
  const legend = make("p", "legend");
  for (const standing of STANDINGS) {
    const count = files.filter((file) => standingOf(file) === standing).length;
    if (!count) continue;
    const share = make("span", standing);
    share.style.flexGrow = String(count);
    bar.append(share);
    legend.append(
      make(
        "span",
        standing,
        make("b", "", formatCount(count)),
        ` ${count === 1 ? "file" : "files"} ${STANDING_NAMES[standing]}`,
      ),
    );
  }
  return make("section", "overview", legend, bar);
}

/** @param {CheckedFile[]} files */
function drawFileTable(files) {
  const rank = (/** @type {CheckedFile} */ file) => STANDINGS.indexOf(standingOf(file));
  const rows = [...files]
    .sort((a, b) => rank(a) - rank(b))
    .map((file) => [
      [
        drawAnchor(`#file=${file.number}`, file.path),
        make("p", "", file.error ?? gravest(file.findings)?.message),
      ],
      [file.protocol],
      [formatCount(file.frames)],
      [file.duration !== null && formatDuration(file.duration)],
      drawVerdict(file.tally, !file.error),
    ]);
  /** @type {[string, string][]} */
  const columns = [
    ["File", ""],
    ["Protocol", "minor"],
    ["Frames", "minor figure"],
    [files.some((file) => file.duration !== null) ? "Duration" : "", "minor figure"],
    ["Verdict", "verdict"],
  ];
  return drawTable("Files", columns, rows);
}

/** @param {Report} report */
function drawRuleTable({ files, rules }) {
  /** @type {Map<string, {address: string, findings: Finding[], files: Set<CheckedFile>}>} */
  const broken = new Map();
  for (const file of files) {
    file.findings.forEach((finding, index) => {
      const address = `#file=${file.number}&finding=${index + 1}`;
      const entry = broken.get(finding.rule) ?? { address, findings: [], files: new Set() };
      broken.set(finding.rule, entry);
      entry.findings.push(finding);
      entry.files.add(file);
    });
  }
  const rows = [...broken]
    .sort(([, a], [, b]) => b.findings.length - a.findings.length)
    .map(([rule, entry]) => [
      [
        make("span", `sign ${gravest(entry.findings)?.severity}`),
        drawAnchor(entry.address, rule),
        make("p", "", rules[rule].title),
      ],
      [formatCount(entry.findings.length)],
      [formatCount(entry.files.size)],
    ]);
  /** @type {[string, string][]} */
  const columns = [
    ["Rule", ""],
    ["Findings", "figure"],
    ["Files", "figure"],
  ];
  return rows.length > 0 && drawTable("Rules with findings", columns, rows);
}

/** @param {Report} report */
export function showSummary(report) {
  const { files, skipped } = report;
  const tally = { error: 0, warning: 0, note: 0 };
  for (const file of files) {
    for (const severity of SEVERITIES) tally[severity] += file.tally[severity];
  }
  const facts = [
    counted(
      files.reduce((sum, file) => sum + file.frames, 0),
      "frame",
    ),
    skipped > 0 && `${counted(skipped, "file")} skipped`,
  ];
  const verdict = files.length ? drawVerdict(tally, !files.some((file) => file.error)) : [];
  showMasthead(counted(files.length, "file"), facts, verdict);

  const page = byId("summary");
  if (page.hasChildNodes()) return;
  if (files.length) fill(page, [drawOverview(files), drawFileTable(files), drawRuleTable(report)]);
  else fill(page, [make("p", "empty", "Nothing was checked.")]);
}

/** @param {number} step */
export function moveSummaryFocus(step) {
  const links = [...byId("summary").querySelectorAll("a")];
  const index = links.findIndex((link) => link === document.activeElement);
  links[Math.max(index + step, 0)]?.focus();
}
