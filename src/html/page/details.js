// What the panel says about the selected line, and its list of findings.

import { appendInBatches, byId, fill, make, makeButton } from "./dom.js";
import { eventText } from "./gist.js";
import { highlighted } from "./highlight.js";
import { drawJson, drawLongText } from "./json-view.js";
import { totalOf } from "./report.js";
import { byStream, joinedText } from "./streams.js";
import { counted, formatDuration, formatPlace, formatRowCounts, formatSize } from "./wording.js";

/** @import { Child } from "./dom.js" */
/** @import { FoldLine, Line } from "./layout.js" */
/** @import { Scene } from "./line-view.js" */
/** @import { Finding, Mention, Report } from "./report.js" */
/** @import { Exchange, Row, Trace } from "./trace.js" */

/**
 * @typedef {object} Actions
 * @property {(row: Row) => void} goToRow
 * @property {(finding: Finding) => void} goToFinding
 * @property {() => void} toggleFold
 */

/** @typedef {Scene & {report: Report, actions: Actions}} Context */

const MOST_LINKS = 20; // of one kind; a batch or a much-cited frame can have thousands
const MOST_JOINED_CHARACTERS = 20000;
const FINDINGS_AT_A_TIME = 200;

/** @type {Record<string, string>} */
const DIRECTIONS = { client: "client → backend", backend: "backend → client" };

/**
 * @param {(() => void) | undefined} action
 * @param {Child[]} text
 * @param {string} place
 */
function drawLink(action, text, place) {
  const children = [make("span", "", ...text), make("span", "place", place)];
  return action ? makeButton("link", action, ...children) : make("div", "link", ...children);
}

/**
 * @param {Context} context
 * @param {Row | undefined} row
 * @param {Child[]} text
 * @param {string} place
 */
function drawRowLink({ actions }, row, text, place) {
  return drawLink(row && (() => actions.goToRow(row)), text, row ? place : `${place}, left out`);
}

/**
 * @param {string[]} title
 * @param {Row} row
 * @param {Child[]} facts
 */
function drawHeading(title, row, facts) {
  const direction = row.kind !== "event" && DIRECTIONS[row.side];
  return make(
    "header",
    "",
    make(
      "h2",
      "",
      make("span", "", ...title),
      direction && make("span", `pill ${row.side}`, direction),
    ),
    make("p", "facts", ...facts.map((fact) => fact && make("span", "", fact))),
  );
}

/**
 * @param {Trace} trace
 * @param {Row} row
 */
function describeConnection(trace, row) {
  const name = trace.connectionOf(row);
  const { protocol } = trace.file.connections[row.connection];
  return name && `connection ${name}${protocol ? ` (${protocol})` : ""}`;
}

/**
 * A place in another input, as when magilint checks several together.
 * @param {Report} report
 * @param {Mention} mention
 */
function drawFileLink({ files }, mention) {
  const file = files.find(({ path }) => path === mention.path);
  const children = [
    make("span", "", mention.message, make("code", "", mention.path)),
    make("span", "place", formatPlace(mention)),
  ];
  if (!file) return make("div", "link", ...children);
  const href = `#file=${file.number}${mention.frame ? `&frame=${mention.frame}` : ""}`;
  return Object.assign(make("a", "link", ...children), { href });
}

/**
 * @param {Context} context
 * @param {Finding} finding
 * @param {Mention} mention
 */
function drawMention(context, finding, mention) {
  const { message, row, line, path } = mention;
  if (path) return drawFileLink(context.report, mention);
  if (row === finding.row)
    return drawLink(undefined, [message], formatPlace({ frame: null, line }));
  return drawRowLink(context, context.trace.rowAt(row), [message], formatPlace(mention));
}

/**
 * @param {Context} context
 * @param {Finding} finding
 */
function drawFindingCard(context, finding) {
  const { title, why, source } = context.report.rules[finding.rule];
  return make(
    "section",
    `card ${finding.severity}`,
    make("h3", "", make("span", `sign ${finding.severity}`), finding.message),
    make(
      "p",
      "facts",
      make("span", "severity", finding.severity),
      make("code", "", finding.rule),
      finding.side && make("span", "", `the ${finding.side} is at fault`),
    ),
    ...finding.related.map((mention) => drawMention(context, finding, mention)),
    make("p", "why", title !== finding.message && make("b", "", `${title}. `), why),
    source && make("p", "source", source),
  );
}

/**
 * @param {Context} context
 * @param {Row} row
 * @param {Exchange} exchange
 */
function drawExchangeLink(context, row, { request, reply, latency }) {
  if (!reply) return drawLink(undefined, ["No reply came"], "");
  const isReply = reply === row.frame;
  const frame = isReply ? request : reply;
  const other = context.trace.rowOfFrame(frame);
  const text = [
    isReply ? "Answers " : "Answered by ",
    other ? make("b", "", ...other.titleParts) : "a frame",
    latency !== null && ` after ${formatDuration(latency)}`,
  ];
  return drawRowLink(context, other, text, `frame ${frame}`);
}

/** @param {string} text */
function drawCopyButton(text) {
  const button = makeButton("copy", copy, "Copy");
  function copy() {
    navigator.clipboard.writeText(text).then(
      () => button.replaceChildren("Copied"),
      () => button.replaceChildren("Not allowed"),
    );
  }
  return "clipboard" in navigator && button;
}

/**
 * @param {Context} context
 * @param {Row} row
 * @param {Finding[]} findings
 */
function drawText({ trace, search }, row, findings) {
  const text = trace.textOf(row);
  const block = row.isJson
    ? drawJson(text, findings, search)
    : highlighted(make("div", "code", drawLongText("", text, search)), search);
  const clipped = `This is only the start of its ${formatSize(row.size)}. The page has no room for the rest.`;
  return [row.isClipped && make("p", "notice", clipped), drawCopyButton(text), block];
}

/**
 * @param {Context} context
 * @param {Row} row
 * @param {Finding[]} findings
 * @returns {Child[]}
 */
function drawRowDetails(context, row, findings) {
  const { trace, actions } = context;
  if (row.kind === "gap") {
    const counts = formatRowCounts(row.frameCount, row.count - row.frameCount);
    const range = `${row.lastFrame - row.frameCount + 1}-${row.lastFrame}`;
    const command = `magitrace show --frames ${range} TRACE`;
    return [
      drawHeading([`${counts} left out`], row, []),
      make("p", "why", "They were checked, but the page has no room for them."),
      row.frameCount > 0 && make("p", "why", "To see the frames: ", make("code", "", command)),
    ];
  }
  const evidence = row.evidence
    .slice(0, MOST_LINKS)
    .map(({ finding, mention }) =>
      drawLink(
        () => actions.goToFinding(finding),
        [
          make("span", `sign ${finding.severity}`),
          make("b", "", mention.message),
          ` · ${finding.message}`,
        ],
        formatPlace(finding),
      ),
    );
  return [
    drawHeading(row.kind === "event" ? [eventText(trace, row)] : row.titleParts, row, [
      row.frame > 0 && `frame ${row.frame}`,
      `line ${row.line}`,
      describeConnection(trace, row),
      row.time !== null && `at ${(row.time / 1e6).toFixed(6)} s`,
      row.kind !== "event" && formatSize(row.size),
    ]),
    ...findings.slice(0, MOST_LINKS).map((finding) => drawFindingCard(context, finding)),
    ...evidence,
    ...row.exchanges
      .slice(0, MOST_LINKS)
      .map((exchange) => drawExchangeLink(context, row, exchange)),
  ];
}

/**
 * @param {Context} context
 * @param {FoldLine} line
 * @returns {Child[]}
 */
function drawFoldText({ trace, search }, { pieces }) {
  return byStream(pieces)
    .slice(0, MOST_LINKS)
    .flatMap((stream) => {
      const joined = joinedText(trace, stream, MOST_JOINED_CHARACTERS);
      if (!joined) return [];
      const caption = `The text of ${counted(stream.length, "frame")}, joined`;
      return [
        make("p", "caption", caption),
        highlighted(make("div", "code prose", joined), search),
      ];
    });
}

/**
 * @param {Context} context
 * @param {FoldLine} line
 * @returns {Child[]}
 */
function drawFoldDetails({ trace, actions }, { row, pieces, isOpen }) {
  const last = pieces[pieces.length - 1];
  return [
    drawHeading(row.titleParts, row, [
      `frames ${row.frame} to ${last.frame}`,
      describeConnection(trace, row),
      row.time !== null && last.time !== null && `over ${formatDuration(last.time - row.time)}`,
      formatSize(pieces.reduce((size, piece) => size + piece.size, 0)),
    ]),
    drawLink(
      actions.toggleFold,
      [`${isOpen ? "Fold" : "Show"} the ${counted(pieces.length, "frame")}`],
      "Enter",
    ),
  ];
}

/**
 * What the panel says about a line, and the line's own text.
 * @param {Context} context
 * @param {Line | undefined} line
 * @returns {[Child[], Child[]]}
 */
function drawDetails(context, line) {
  if (!line) return [[make("p", "empty", "Select a frame to see its JSON.")], []];
  if (line.kind === "fold") return [drawFoldDetails(context, line), drawFoldText(context, line)];
  const findings = line.kind === "row" ? line.row.findings : [line.finding];
  if (!line.row) return [[drawFindingCard(context, findings[0])], []];
  return [
    drawRowDetails(context, line.row, findings),
    line.row.kind === "gap" ? [] : drawText(context, line.row, findings),
  ];
}

/**
 * The two parts scroll apart, so that a finding and its value are both in sight on a low screen.
 * @param {Context} context
 * @param {Line | undefined} line
 */
export function showDetails(context, line) {
  const [explanation, listing] = drawDetails(context, line);
  fill(byId("explanation"), explanation);
  fill(byId("listing"), listing);
  byId("explanation").scrollTop = 0;
  revealWanted();
}

/** Scrolls the listing to the value at fault or the search's match, unless that is in sight. */
export function revealWanted() {
  const listing = byId("listing");
  listing.scrollTop = 0;
  const wanted = [".wanted.at-fault", ".wanted mark", ".wanted", "mark"]
    .map((selector) => listing.querySelector(selector))
    .find(Boolean);
  if (!wanted) return;
  const box = listing.getBoundingClientRect();
  const { top, bottom } = wanted.getBoundingClientRect();
  if (bottom > box.bottom - box.height / 5) listing.scrollTop = top - box.top - box.height / 3;
}

/**
 * @param {Trace} trace
 * @param {Actions} actions
 */
export function drawFindingList(trace, actions) {
  const { findings, omitted } = trace.file;
  function* drawItems() {
    for (const finding of findings) {
      const connection = trace.connectionOf(finding);
      const text = [
        make("span", `sign ${finding.severity}`),
        finding.message,
        make("code", "", finding.rule, connection && ` · ${connection}`),
      ];
      yield drawLink(() => actions.goToFinding(finding), text, formatPlace(finding));
    }
  }
  const list = make(
    "div",
    "",
    findings.length === 0 && make("p", "empty", "No findings."),
    ...Object.entries(omitted).map(([rule, tally]) =>
      make("p", "notice", `${rule} has ${counted(totalOf(tally), "more finding")}, not listed.`),
    ),
  );
  appendInBatches(list, drawItems(), FINDINGS_AT_A_TIME);
  return list;
}
