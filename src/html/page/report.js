// What magilint wrote about the run and about each file. See html/html.c.

/** @typedef {"error" | "warning" | "note"} Severity */
/** @typedef {Record<Severity, number>} Tally */

/**
 * @typedef {object} Remark
 * @property {string} message
 * @property {number | null} frame
 * @property {number | null} line
 * @property {number | null} row the ordinal of its row, counting the rows that are left out
 */

/**
 * @typedef {object} Judgement
 * @property {string} rule
 * @property {Severity} severity
 * @property {string | null} side the one at fault
 * @property {string | null} pointer to the value at fault
 * @property {Remark[]} related
 */

/** @typedef {Remark & Judgement} Finding */

/**
 * @typedef {object} Facts
 * @property {string} path
 * @property {string | null} protocol
 * @property {number} frames
 * @property {number | null} duration in microseconds
 * @property {"whole" | "cut" | "unknown"} end
 * @property {string | null} error why it could not be checked to its end
 * @property {string | null} loss why its later rows are missing
 * @property {Finding[]} findings
 * @property {Tally} omitted findings that were only counted
 * @property {number} expected findings that the config expects
 * @property {number} framesLeftOut
 * @property {number} othersLeftOut
 * @property {number} clipped rows whose text is not all there
 */

/** @typedef {Facts & {number: number, tally: Tally, data: Element}} CheckedFile */
/** @typedef {{title: string, why: string | null, source: string | null}} Rule */
/** @typedef {{version: string, skipped: number, rules: Record<string, Rule>}} Run */
/** @typedef {Run & {files: CheckedFile[]}} Report */

/** @type {Severity[]} The gravest first. */
export const SEVERITIES = ["error", "warning", "note"];

/** @param {Element | null} template */
export function dataIn(template) {
  return template instanceof HTMLTemplateElement ? (template.content.textContent ?? "") : "";
}

/**
 * @param {Element} data
 * @param {number} index
 * @returns {CheckedFile}
 */
function loadFile(data, index) {
  /** @type {Facts} */
  const facts = JSON.parse(dataIn(data.querySelector(".facts")));
  const tally = { ...facts.omitted };
  for (const finding of facts.findings) tally[finding.severity]++;
  return { ...facts, number: index + 1, tally, data };
}

/**
 * @param {Element} data
 * @returns {Report}
 */
export function loadReport(data) {
  const files = [...data.querySelectorAll(".file")].map(loadFile);
  return { ...JSON.parse(dataIn(data.querySelector(".run"))), files };
}

/**
 * The first of the gravest.
 * @param {Finding[]} findings
 */
export function gravest(findings) {
  return SEVERITIES.map((severity) => findings.find((one) => one.severity === severity)).find(
    Boolean,
  );
}
