// The keyboard. One table serves both to act on a key and to list it in the help.

import { byId, fill, make } from "./dom.js";

/** @import { Viewer } from "./viewer.js" */

/**
 * @typedef {object} Commands
 * @property {() => Viewer | undefined} viewer undefined on the summary
 * @property {(lines: number) => void} move
 * @property {(step: number) => void} stepFile
 * @property {() => void} showAllFiles
 * @property {() => void} toggleTheme
 * @property {() => void} showHelp
 */

/**
 * @typedef {object} Binding
 * @property {string[]} keys values of KeyboardEvent.key
 * @property {string} help
 * @property {(viewer: Viewer) => void} [inViewer]
 * @property {(commands: Commands) => void} [anywhere]
 */

/** @type {Binding[]} */
const BINDINGS = [
  { keys: ["ArrowDown", "j"], help: "Next line", anywhere: (page) => page.move(1) },
  { keys: ["ArrowUp", "k"], help: "Previous line", anywhere: (page) => page.move(-1) },
  { keys: ["PageDown"], help: "A page down", inViewer: (it) => it.move(it.diagram.pageLines) },
  { keys: ["PageUp"], help: "A page up", inViewer: (it) => it.move(-it.diagram.pageLines) },
  { keys: ["Home", "g"], help: "First line", inViewer: (it) => it.select(0) },
  { keys: ["End", "G"], help: "Last line", inViewer: (it) => it.select(Infinity) },
  { keys: ["n"], help: "Next finding", inViewer: (it) => it.stepFinding(1) },
  { keys: ["p", "N"], help: "Previous finding", inViewer: (it) => it.stepFinding(-1) },
  { keys: ["e"], help: "What explains the finding", inViewer: (it) => it.stepEvidence() },
  { keys: ["r"], help: "From request to reply, and back", inViewer: (it) => it.goToPartner() },
  { keys: ["Enter"], help: "Open or close a stream", inViewer: (it) => it.setFold() },
  { keys: ["ArrowRight"], help: "Open a stream", inViewer: (it) => it.setFold(true) },
  { keys: ["ArrowLeft"], help: "Close a stream", inViewer: (it) => it.setFold(false) },
  { keys: ["z"], help: "Fold streams, or not", inViewer: (it) => it.toolbar.toggleFolding() },
  { keys: ["/"], help: "Search", inViewer: (it) => it.toolbar.focusSearch() },
  { keys: ["#"], help: "Go to a frame", inViewer: (it) => it.toolbar.focusSearch("#") },
  { keys: ["f"], help: "Only findings", inViewer: (it) => it.toolbar.toggleFindingsOnly() },
  { keys: ["Escape"], help: "Clear search and filters", inViewer: leaveFilters },
  { keys: ["]"], help: "Next file", anywhere: (page) => page.stepFile(1) },
  { keys: ["["], help: "Previous file", anywhere: (page) => page.stepFile(-1) },
  { keys: ["u"], help: "All files", anywhere: (page) => page.showAllFiles() },
  { keys: ["t"], help: "Light or dark", anywhere: (page) => page.toggleTheme() },
  { keys: ["?"], help: "This help", anywhere: (page) => page.showHelp() },
];

/** @type {Record<string, string>} */
const KEY_CAPS = { ArrowDown: "↓", ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };

/** @param {Viewer} viewer */
function leaveFilters(viewer) {
  viewer.clearFilters();
  byId("diagram").focus();
}

/**
 * Whether the key already has a meaning where the focus is.
 * @param {KeyboardEvent} event
 */
function isTaken(event) {
  const { key, target } = event;
  const isShortcut =
    event.metaKey || (event.ctrlKey !== event.altKey && !event.getModifierState("AltGraph"));
  if (isShortcut || document.querySelector("dialog[open]")) return true;
  if (key === "Escape" || !(target instanceof Element)) return false;
  if (target.matches("input, select")) return true;
  return key === "Enter"
    ? target.matches("button, a")
    : key.length > 1 && target.matches("#panel *");
}

/** @param {Commands} commands */
export function bindKeys(commands) {
  fill(
    byId("keys"),
    BINDINGS.map(({ keys, help }) =>
      make(
        "div",
        "",
        make("dt", "", ...keys.map((key) => make("kbd", "", KEY_CAPS[key] ?? key))),
        make("dd", "", help),
      ),
    ),
  );
  document.addEventListener("keydown", (event) => {
    const binding = BINDINGS.find(({ keys }) => keys.includes(event.key));
    const viewer = commands.viewer();
    if (!binding || isTaken(event) || !(binding.anywhere || viewer)) return;
    event.preventDefault();
    binding.anywhere?.(commands);
    if (viewer) binding.inViewer?.(viewer);
  });
}
