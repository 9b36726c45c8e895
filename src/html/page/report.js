// What magilint wrote about the run and about each file. See html/html.c.

/** @typedef {"error" | "warning" | "note"} Severity */
/** @typedef {Record<Severity, number>} Tally */

/**
 * A message about a place in the input: a finding's own, or one that explains it.
 * @typedef {object} Mention
 * @property {string} message
 * @property {number | null} frame
 * @property {number | null} line
 * @property {number | null} row the ordinal of its row, counting the rows that are left out
 * @property {string} [path] of the file that it is in, when that is another than its finding's
 */

/**
 * @typedef {object} FindingDetails
 * @property {string} rule
 * @property {number} connection
 * @property {Severity} severity
 * @property {string | null} side the one at fault
 * @property {string | null} pointer to the value at fault
 * @property {Mention[]} related
 */

/** @typedef {Mention & FindingDetails} Finding */

/** @typedef {{name: string, protocol: string | null}} Connection */

/**
 * @typedef {object} Facts
 * @property {string} path
 * @property {string | null} protocol
 * @property {Connection[]} connections by number; the first is that of records that name none
 * @property {number} frames
 * @property {number | null} duration in microseconds
 * @property {"whole" | "cut" | "unknown"} end
 * @property {string | null} error why it could not be checked to its end
 * @property {string | null} loss why its later rows are missing
 * @property {Finding[]} findings
 * @property {Record<string, Tally>} omitted the findings that were only counted, by rule
 * @property {number} expected findings that the config expects
 * @property {number} baselined findings that a baseline lists
 * @property {number} framesLeftOut
 * @property {number} othersLeftOut
 * @property {number} clipped rows whose text is not all there
 */

/** @typedef {Facts & {number: number, tally: Tally, data: Element}} CheckedFile */
/** @typedef {{title: string, why: string | null, source: string | null}} Rule */
/** @typedef {{version: string, skipped: string[], rules: Record<string, Rule>}} Run */

/**
 * The files are worst first, after those that could not be checked. A file's number is its place
 * on magilint's command line, and names it in an address.
 * @typedef {Run & {files: CheckedFile[]}} Report
 */

/** @type {Severity[]} The most severe first. */
export const SEVERITIES = ["error", "warning", "note"];

/**
 * @param {Tally[]} tallies
 * @returns {Tally}
 */
export function sumOf(tallies) {
  const sum = { error: 0, warning: 0, note: 0 };
  for (const tally of tallies) {
    for (const severity of SEVERITIES) sum[severity] += tally[severity];
  }
  return sum;
}

/** @param {Tally} tally */
export function totalOf({ error, warning, note }) {
  return error + warning + note;
}

/**
 * For sorting: more errors come first, then more warnings, then more notes.
 * @param {Tally} a
 * @param {Tally} b
 */
export function worstFirst(a, b) {
  return b.error - a.error || b.warning - a.warning || b.note - a.note;
}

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
  const tally = sumOf(Object.values(facts.omitted));
  for (const finding of facts.findings) tally[finding.severity]++;
  return { ...facts, number: index + 1, tally, data };
}

/**
 * @param {Element} data
 * @returns {Report}
 */
export function loadReport(data) {
  const files = [...data.querySelectorAll(".file")].map(loadFile);
  files.sort((a, b) => Number(!a.error) - Number(!b.error) || worstFirst(a.tally, b.tally));
  return { ...JSON.parse(dataIn(data.querySelector(".run"))), files };
}

/**
 * The protocols of a file's connections, for people.
 * @param {CheckedFile} file
 */
export function protocolsOf({ connections, protocol }) {
  const known = new Set(connections.map((connection) => connection.protocol).filter(Boolean));
  return [...known].join(", ") || protocol;
}

/**
 * The first of the most severe.
 * @param {Finding[]} findings
 */
export function mostSevere(findings) {
  return SEVERITIES.map((severity) => findings.find((one) => one.severity === severity)).find(
    Boolean,
  );
}
