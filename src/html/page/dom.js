// Builds elements. All text goes in as text nodes, so nothing from a trace can become markup.

import { formatCount } from "./wording.js";

/** @typedef {Node | string | false | null | undefined} Child */

// Controls, and marks that would reorder or hide their neighbours.
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029\ufeff]/gu;

// A run of right-to-left text: its letters, with the spaces, digits and punctuation of prose between
// them. Quotes, colons and brackets end a run, since they may be the syntax around it.
const RTL_LETTER = String.raw`[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]`;
const RTL_RUN = new RegExp(`(${RTL_LETTER}(?:[ \\d.,!?'-]*${RTL_LETTER})*)`, "u");

/** @param {string} text */
export function visible(text) {
  return text.replace(UNSEEN, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * Left to itself, a browser lays out "א": "ב", 1 from right to left as a whole, so that names and
 * values swap places. Isolating each run keeps all that is around it in the order written.
 * @param {Element} parent
 * @param {string} text
 */
function appendText(parent, text) {
  visible(text)
    .split(RTL_RUN)
    .forEach((part, index) => {
      const isRun = index % 2 === 1;
      if (isRun) parent.appendChild(document.createElement("bdi")).append(part);
      else if (part) parent.append(part);
    });
}

/**
 * Replaces the children of `parent`. Children that are false, null or empty are left out.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) {
    if (typeof child === "string") appendText(parent, child);
    else if (child) parent.append(child);
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Child[]} children
 */
export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  fill(element, children);
  return element;
}

/**
 * @param {string} classes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function makeButton(classes, action, ...children) {
  const button = make("button", classes, ...children);
  button.type = "button";
  button.addEventListener("click", action);
  return button;
}

/** @param {string} id of an element in page.html */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * An option cannot hold elements, so its runs are isolated by Unicode's own marks.
 * @param {string} name
 * @param {number} count
 */
export function makeOption(name, count) {
  const text = visible(name).replace(new RegExp(RTL_RUN, "gu"), "\u2068$1\u2069");
  return new Option(`${text} (${formatCount(count)})`, name);
}

/**
 * Appends the first of many elements, and a button that appends more.
 * @param {HTMLElement} parent
 * @param {Iterator<HTMLElement>} elements
 * @param {number} count how many at a time
 */
export function appendInBatches(parent, elements, count) {
  let next = elements.next();
  const more = makeButton("more", appendBatch, "Show more");
  function appendBatch() {
    more.remove();
    for (let left = count; left && !next.done; left--, next = elements.next()) {
      parent.append(next.value);
    }
    if (!next.done) parent.append(more);
  }
  appendBatch();
}
