// Builds elements. All text goes in as text nodes, so nothing from a trace can become markup.

/** @typedef {Node | string | false | null | undefined} Child */

// Controls, and marks that would reorder or hide their neighbours.
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029\ufeff]/gu;

const MOST_HIGHLIGHTS = 500; // in one text

/** @param {string} text */
export function visible(text) {
  return text.replace(UNSEEN, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * Replaces the children of `parent`. Children that are false, null or empty are left out.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) {
    if (child) parent.append(typeof child === "string" ? visible(child) : child);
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
 * `text`, with the matches of a search marked.
 * @param {string} text
 * @param {RegExp | null} search which has one group, around the whole of it
 * @returns {Child[]}
 */
export function highlighted(text, search) {
  if (!search) return [text];
  const parts = text.split(search, MOST_HIGHLIGHTS * 2);
  const rest = text.slice(parts.join("").length);
  return [...parts.map((part, index) => (index % 2 ? make("mark", "", part) : part)), rest];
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
