// The head of the page: which file this is, its verdict, and what the reader must know about it.

import { byId, fill, make, visible } from "./dom.js";
import { SEVERITIES } from "./report.js";
import { counted, formatDuration, formatRowCounts } from "./wording.js";

/** @import { Child } from "./dom.js" */
/** @import { CheckedFile, Tally } from "./report.js" */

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
  fill(byId("title"), [make("bdi", "", title)]);
  fill(
    byId("facts"),
    facts.map((fact) => fact && make("span", "", fact)),
  );
  fill(byId("verdict"), verdict);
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

/** @param {CheckedFile} file */
export function showFileHead(file) {
  const facts = [
    file.protocol,
    counted(file.frames, "frame"),
    file.duration !== null && formatDuration(file.duration),
    file.end === "cut" && "cut short",
    file.expected > 0 && `${counted(file.expected, "finding")} as expected`,
  ];
  showMasthead(file.path, facts, drawVerdict(file.tally, !file.error));

  const omitted = SEVERITIES.reduce((sum, severity) => sum + file.omitted[severity], 0);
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
