// The head of the page: which file this is, its verdict, and what the reader must know about it.

import { byId, fill, make, visible } from "./dom.js";
import { SEVERITIES, protocolsOf, sumOf, totalOf } from "./report.js";
import { counted, formatDuration, formatRowCounts } from "./wording.js";

/** @import { Child } from "./dom.js" */
/** @import { CheckedFile, Tally } from "./report.js" */
/** @import { Trace } from "./trace.js" */

/**
 * @param {Tally} tally
 * @param {boolean} isChecked to its end
 * @returns {Child[]}
 */
export function drawVerdict(tally, isChecked) {
  const pills = SEVERITIES.filter((severity) => tally[severity]).map((severity) =>
    make(
      "span",
      `pill ${severity}`,
      make("span", `sign ${severity}`),
      counted(tally[severity], severity),
    ),
  );
  if (!isChecked) return [...pills, make("span", "pill error is-solid", "not checked in full")];
  return pills.length
    ? pills
    : [make("span", "pill clean", make("span", "sign clean"), "no findings")];
}

/**
 * @param {string} title
 * @param {Child[]} facts
 * @param {Child[]} verdict
 */
export function showMasthead(title, facts, verdict) {
  document.title = `${visible(title)} – magilint`;
  fill(byId("title"), [Object.assign(make("span", "", title), { dir: "ltr" })]);
  fill(
    byId("facts"),
    facts.map((fact) => fact && make("span", "", fact)),
  );
  fill(byId("verdict"), verdict);
}

/**
 * Says why a key or an address did not lead where the reader wanted; "" takes that back.
 * @param {string} message
 */
export function showStatus(message) {
  fill(byId("status"), [message]);
}

/** @param {CheckedFile} file */
function describeLeftOut({ framesLeftOut, othersLeftOut }) {
  const counts = formatRowCounts(framesLeftOut, othersLeftOut);
  return (
    counts &&
    `This trace is too large for the page, which leaves out ${counts}. It keeps the start, the end ` +
      "and the surroundings of each finding. What is left out was checked, but cannot be searched."
  );
}

/** @param {Trace} trace */
function describeConnections(trace) {
  const { size } = trace.connections;
  const [connection = 0] = trace.connections;
  return size > 1 ? counted(size, "connection") : trace.connectionOf({ connection });
}

/** @param {Trace} trace */
export function showFileHead(trace) {
  const { file } = trace;
  const facts = [
    protocolsOf(file),
    describeConnections(trace),
    counted(file.frames, "frame"),
    file.duration !== null && formatDuration(file.duration),
    file.end === "cut" && "cut short",
    file.expected > 0 && `${counted(file.expected, "finding")} as expected`,
    file.baselined > 0 && `${counted(file.baselined, "finding")} in the baseline`,
  ];
  showMasthead(file.path, facts, drawVerdict(file.tally, !file.error));

  const omitted = totalOf(sumOf(Object.values(file.omitted)));
  const notices = [
    describeLeftOut(file),
    file.clipped > 0 &&
      `For lack of room, the page has only the start of ${counted(file.clipped, "large row")}.`,
    omitted > 0 &&
      `Rules that kept failing gave ${counted(omitted, "more finding")}, counted but not shown.`,
  ];
  fill(byId("notices"), [
    file.error && make("p", "notice error", make("b", "", "Not checked in full. "), file.error),
    file.loss &&
      make("p", "notice error", make("b", "", "Frames are missing from this page. "), file.loss),
    ...notices.map((notice) => notice && make("p", "notice", notice)),
  ]);
}
