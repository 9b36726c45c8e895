// Marks the matches of a search in what has been drawn.

/** @import { Search } from "./search.js" */

const MOST_HIGHLIGHTS = 500; // in one element

/** @param {Element} element */
function textNodesOf(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  return nodes;
}

/**
 * A match may run over several child elements, as a member's name and its value do.
 * @template {Element} Drawn
 * @param {Drawn} element
 * @param {Search | null} search
 */
export function highlighted(element, search) {
  if (!search) return element;
  const text = element.textContent ?? "";
  const matches = [...text.matchAll(search.pattern)].slice(0, MOST_HIGHLIGHTS);
  // From the end, so that splitting a node moves no offset that is still needed.
  let nodeEnd = text.length;
  for (const node of textNodesOf(element).reverse()) {
    const nodeStart = nodeEnd - node.length;
    for (let match; (match = matches.at(-1)); matches.pop()) {
      const from = Math.max(match.index - nodeStart, 0);
      const to = Math.min(match.index + match[0].length, nodeEnd) - nodeStart;
      if (to > from) {
        node.splitText(to);
        const matched = node.splitText(from);
        const mark = document.createElement("mark");
        matched.replaceWith(mark);
        mark.append(matched);
      }
      if (match.index < nodeStart) break;
    }
    nodeEnd = nodeStart;
  }
  return element;
}
