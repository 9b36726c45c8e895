// The page that opens when there are several files.

import { byId, fill, make } from "./dom.js";
import { drawVerdict, showMasthead } from "./masthead.js";
import { SEVERITIES, mostSevere, protocolsOf, sumOf, totalOf, worstFirst } from "./report.js";
import { counted, formatCount, formatDuration } from "./wording.js";

/** @import { Child } from "./dom.js" */
/** @import { CheckedFile, Report, Tally } from "./report.js" */

const STANDINGS = /** @type {const} */ (["unchecked", "error", "warning", "note", "clean"]);
const STANDING_NAMES = {
  unchecked: "not checked in full",
  error: "with errors",
  warning: "with warnings",
  note: "with notes",
  clean: "with no findings",
};

/** @param {Tally} tally */
function worstIn(tally) {
  return SEVERITIES.find((severity) => tally[severity]) ?? "clean";
}

/** @param {CheckedFile} file */
function standingOf(file) {
  return file.error ? "unchecked" : worstIn(file.tally);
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
  const rows = files.map((file) => [
    [
      drawAnchor(`#file=${file.number}`, file.path),
      make(
        "p",
        "",
        file.error?.replace(`${file.path}: `, "") ?? mostSevere(file.findings)?.message,
      ),
    ],
    [protocolsOf(file)],
    [file.protocol && formatCount(file.frames)],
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

/**
 * Each rule's findings in all files, with those that were only counted.
 * @param {CheckedFile[]} files
 */
function tallyRules(files) {
  /** @type {Map<string, {address: string, tally: Tally, files: Set<CheckedFile>}>} */
  const broken = new Map();
  /**
   * @param {string} rule
   * @param {CheckedFile} file
   * @param {string} place within the file, for the rule's link if it has none yet
   */
  function entryOf(rule, file, place) {
    const address = `#file=${file.number}${place}`;
    const entry = broken.get(rule) ?? { address, tally: sumOf([]), files: new Set() };
    broken.set(rule, entry);
    entry.files.add(file);
    return entry;
  }
  for (const file of files) {
    file.findings.forEach(({ rule, severity }, index) => {
      entryOf(rule, file, `&finding=${index + 1}`).tally[severity]++;
    });
    for (const [rule, omitted] of Object.entries(file.omitted)) {
      const entry = entryOf(rule, file, "");
      entry.tally = sumOf([entry.tally, omitted]);
    }
  }
  return [...broken];
}

/** @param {Report} report */
function drawRuleTable({ files, rules }) {
  const rows = tallyRules(files)
    .sort(([, a], [, b]) => worstFirst(a.tally, b.tally))
    .map(([rule, entry]) => [
      [
        make("span", `sign ${worstIn(entry.tally)}`),
        drawAnchor(entry.address, rule),
        make("p", "", rules[rule].title),
      ],
      [formatCount(totalOf(entry.tally))],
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

/** @param {string[]} paths */
function drawSkippedTable(paths) {
  const rows = paths.map((path) => [[path]]);
  return rows.length > 0 && drawTable("Skipped, since they are not traces", [["File", ""]], rows);
}

/** @param {Report} report */
export function showSummary(report) {
  const { files, skipped } = report;
  const tally = sumOf(files.map((file) => file.tally));
  const facts = [
    counted(
      files.reduce((sum, file) => sum + file.frames, 0),
      "frame",
    ),
    skipped.length > 0 && `${counted(skipped.length, "file")} skipped`,
  ];
  const verdict = files.length ? drawVerdict(tally, !files.some((file) => file.error)) : [];
  showMasthead(counted(files.length, "file"), facts, verdict);

  const page = byId("summary");
  if (page.hasChildNodes()) return;
  const checked = files.length
    ? [drawOverview(files), drawFileTable(files), drawRuleTable(report)]
    : [make("p", "empty", "Nothing was checked.")];
  fill(page, [...checked, drawSkippedTable(skipped)]);
}

/** @param {number} step */
export function moveSummaryFocus(step) {
  const links = [...byId("summary").querySelectorAll("a")];
  const index = links.findIndex((link) => link === document.activeElement);
  links[Math.max(index + step, 0)]?.focus();
}
