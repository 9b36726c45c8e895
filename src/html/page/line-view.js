// Draws one line of the diagram.

import { make, visible } from "./dom.js";
import { GIST_CHARACTERS, eventText, gistOf } from "./gist.js";
import { highlighted } from "./highlight.js";
import { unescaped } from "./json-entries.js";
import { mostSevere } from "./report.js";
import { byStream, joinedText } from "./streams.js";
import { NO_REPLY, counted, formatDuration, formatPlace, formatRowCounts } from "./wording.js";

/** @import { Child } from "./dom.js" */
/** @import { FindingLine, FoldLine, Line, RowLine } from "./layout.js" */
/** @import { Finding } from "./report.js" */
/** @import { Search } from "./search.js" */
/** @import { Row, Trace } from "./trace.js" */

/**
 * @typedef {object} Scene
 * @property {Trace} trace
 * @property {Search | null} search
 * @property {Finding | undefined} finding the one that is being looked into
 */

/** @typedef {{classes: string, children: Child[]}} Drawing */

const SEARCHED_CHARACTERS = 20000; // of a fold, for the match to show in its line
const LEAD_CHARACTERS = 14; // before a match that would otherwise be out of sight

/**
 * One line's worth of a text, from near its match if the search has one there.
 * @param {string} text
 * @param {Search | null} search
 */
function snippetOf(text, search) {
  const start = Math.max((search?.indexIn(text) ?? 0) - LEAD_CHARACTERS, 0);
  return (start > 0 ? "…" : "") + text.slice(start, start + GIST_CHARACTERS);
}

/**
 * @param {string} text
 * @param {Search | null} search
 */
function drawSnippet(text, search) {
  return make("span", "gist", snippetOf(text, search).replaceAll("\n", "↵"));
}

/**
 * A few members of the frame, or its text around a match that its title does not explain.
 * @param {Scene} scene
 * @param {Row} row
 */
function drawGist({ trace, search }, row) {
  if (search && !search.isAllIn(row.title)) {
    const json = trace.textOf(row);
    const text = search.isAllIn(json) ? json : unescaped(json);
    if (search.indexIn(text) >= 0) return drawSnippet(text, search);
  }
  const members = gistOf(trace, row).flatMap(({ name, text }) => [
    name && make("i", "", `${name} `),
    `${text}  `,
  ]);
  return make("span", "gist", ...members);
}

/**
 * What a reply answers and how long that took, or that a request got none.
 * @param {Trace} trace
 * @param {Row} row
 * @returns {Child[]}
 */
function drawExchanges(trace, row) {
  const answered = row.exchanges.filter((exchange) => exchange.reply === row.frame);
  if (answered.length === 0) {
    return [
      row.exchanges.some((exchange) => !exchange.reply) && make("span", "pill open", NO_REPLY),
    ];
  }
  const { request, latency } = answered[0];
  const asked =
    answered.length > 1
      ? [counted(answered.length, "request")]
      : (trace.rowOfFrame(request)?.titleParts ?? [`frame ${request}`]);
  return [
    make("span", "asked", "to ", ...asked),
    latency !== null && make("span", "pill latency", formatDuration(latency)),
  ];
}

/**
 * @param {Scene} scene
 * @param {Row} row
 * @returns {Child[]}
 */
function drawContent(scene, row) {
  switch (row.kind) {
    case "frame":
      return [
        make("span", "label", row.name),
        row.about && make("span", "about", row.about),
        ...drawExchanges(scene.trace, row),
        drawGist(scene, row),
      ];
    case "event":
      return [make("span", "pill", eventText(scene.trace, row))];
    case "gap":
      return [
        make(
          "span",
          "pill",
          `${formatRowCounts(row.frameCount, row.count - row.frameCount)} left out`,
        ),
      ];
    default:
      return [make("span", "tag", row.kind), drawSnippet(scene.trace.textOf(row), scene.search)];
  }
}

/**
 * @param {Scene} scene
 * @param {RowLine} line
 * @returns {Drawing}
 */
function drawRow(scene, { row, isPiece }) {
  const evidence = row.evidence.find(({ finding }) => finding === scene.finding);
  const classes = [
    `is-${row.kind}`,
    (row.kind === "frame" || row.kind === "noise") && row.side,
    isPiece && "is-piece",
    row.exchanges.some((exchange) => exchange.reply === row.frame) && "is-reply",
    row.findings.length > 0 && `is-faulty ${mostSevere(row.findings)?.severity}`,
    row.evidence.length > 0 && "is-evidence",
  ];
  const cited =
    evidence && make("span", `pill cited ${evidence.finding.severity}`, evidence.mention.message);
  return {
    classes: classes.filter(Boolean).join(" "),
    children: [...drawContent(scene, row), cited],
  };
}

/**
 * @param {Scene} scene
 * @param {FoldLine} line
 * @returns {Drawing}
 */
function drawFold(scene, { row, pieces, isOpen }) {
  const streams = byStream(pieces);
  const { trace, search } = scene;
  const joined = joinedText(trace, streams[0], search ? SEARCHED_CHARACTERS : GIST_CHARACTERS);
  return {
    classes: `is-fold ${row.side}`,
    children: [
      make("span", "label", row.name),
      make(
        "span",
        `pill toggle${isOpen ? " is-open" : ""}`,
        counted(pieces.length, "frame"),
        streams.length > 1 && ` in ${streams.length} streams`,
      ),
      joined
        ? make("span", "gist joined-text", snippetOf(joined, search))
        : drawGist(scene, pieces[pieces.length - 1]),
    ],
  };
}

/**
 * @param {FindingLine} line
 * @returns {Drawing}
 */
function drawFinding({ finding }) {
  const elsewhere = finding.related.filter(({ row }) => row !== null && row !== finding.row);
  const links = elsewhere.map((mention) => {
    const link = make("span", "pill jump", formatPlace(mention));
    link.title = visible(mention.message);
    link.dataset.row = String(mention.row);
    return link;
  });
  return {
    classes: `is-finding ${finding.severity}`,
    children: [
      make("span", `sign ${finding.severity}`),
      make("span", "message", finding.message),
      make("span", "extras", ...links, make("code", "", finding.rule)),
    ],
  };
}

/**
 * A finding that is under a row leaves the naming to that row.
 * @param {Scene} scene
 * @param {Line} line
 */
function drawConnection({ trace, search }, line) {
  const owner = line.kind !== "finding" ? line.row : !line.row && line.finding;
  const name = owner ? trace.connectionOf(owner) : "";
  if (!owner || !name) return make("span", "connection");
  const cell = make("span", "connection", make("span", "swatch"), name);
  cell.title = visible(name);
  cell.style.setProperty("--connection-number", String(owner.connection));
  return highlighted(cell, search);
}

/**
 * @param {Scene} scene
 * @param {Line} line
 */
export function drawLine(scene, line) {
  const { classes, children } =
    line.kind === "row"
      ? drawRow(scene, line)
      : line.kind === "fold"
        ? drawFold(scene, line)
        : drawFinding(line);
  const { frame = 0, time = null } = line.kind === "finding" ? {} : line.row;
  return make(
    "div",
    `line ${classes}`,
    make("span", "number", frame > 0 && String(frame)),
    make("span", "time", time !== null && (time / 1e6).toFixed(3)),
    drawConnection(scene, line),
    make(
      "span",
      "span",
      ...children.map((child) => child instanceof Element && highlighted(child, scene.search)),
    ),
  );
}
