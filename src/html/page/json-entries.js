// Reads JSON without converting it, which JSON.parse cannot do: numbers keep all their digits, and
// members their order and their repeats. The text has no white space, and may be cut off anywhere.

/**
 * One line of the value, as it would be pretty-printed.
 * @typedef {object} Entry
 * @property {"scalar" | "open" | "close"} kind an empty container counts as a scalar
 * @property {number} depth
 * @property {string} key as written, with its quotes; "" for what is no member
 * @property {string} name the key, decoded; in an array, the array's own name
 * @property {string} text the scalar as written, or the bracket
 * @property {string} pointer RFC 6901
 * @property {boolean} hasComma
 */

const ESCAPE = /\\(?:u([0-9a-fA-F]{4})|(["\\/bfnrt]))/g;
/** @type {Record<string, string>} */
const ESCAPED_CONTROLS = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

/** @param {string} text */
export function unescaped(text) {
  return text.replace(ESCAPE, (_, digits, letter) =>
    digits ? String.fromCharCode(parseInt(digits, 16)) : (ESCAPED_CONTROLS[letter] ?? letter),
  );
}

/**
 * A string's content, or any other scalar as written.
 * @param {string} scalar
 */
export function plainValue(scalar) {
  return scalar.startsWith('"') ? unescaped(scalar.slice(1, -1)) : scalar;
}

/**
 * @param {string} json
 * @param {number} start
 */
function stringEnd(json, start) {
  for (let quote = start; (quote = json.indexOf('"', quote + 1)) >= 0;) {
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}

/**
 * @param {string} json
 * @param {number} start
 */
function tokenEnd(json, start) {
  let end = start + 1;
  if (json[start] === '"') {
    end = stringEnd(json, start);
  } else if (json.startsWith("{}", start) || json.startsWith("[]", start)) {
    end++;
  } else if (!"{}[]".includes(json[start])) {
    while (end < json.length && !",}]".includes(json[end])) end++;
  }
  return end;
}

/**
 * @param {string} json
 * @returns {Generator<Entry>}
 */
export function* entriesOf(json) {
  /** @type {{name: string, pointer: string, count: number}[]} */
  const parents = [];
  for (let at = 0; at < json.length;) {
    let key = "";
    let text = json.slice(at, tokenEnd(json, at));
    if (json[at + text.length] === ":") {
      key = text;
      at += key.length + 1;
      text = json.slice(at, tokenEnd(json, at));
    }
    at += text.length;
    const hasComma = json[at] === ",";
    at += Number(hasComma);

    if (text === "}" || text === "]") {
      const { name = "", pointer = "" } = parents.pop() ?? {};
      yield { kind: "close", depth: parents.length, key, name, text, pointer, hasComma };
      continue;
    }
    const parent = parents.at(-1);
    const name = key ? plainValue(key) : (parent?.name ?? "");
    const step = key ? name.replaceAll("~", "~0").replaceAll("/", "~1") : parent && parent.count++;
    const pointer = parent ? `${parent.pointer}/${step}` : "";
    const kind = text === "{" || text === "[" ? "open" : "scalar";
    yield { kind, depth: parents.length, key, name, text, pointer, hasComma };
    if (kind === "open") parents.push({ name, pointer, count: 0 });
  }
}

/**
 * The text from the start of one of its values on. Values count from 0, in the order written.
 * @param {string} json
 * @param {number} ordinal
 */
export function fromValue(json, ordinal) {
  for (let at = 0, end, count = 0; at < json.length; at = end) {
    const isPunctuation = ",:]}".includes(json[at]);
    end = isPunctuation ? at + 1 : tokenEnd(json, at);
    if (!isPunctuation && json[end] !== ":" && count++ === ordinal) return json.slice(at);
  }
  return "";
}

/**
 * The first scalars of a value, which is enough to tell what it is about.
 * @param {string} json
 */
export function leadingScalars(json, most = 60) {
  const scalars = [];
  for (const entry of entriesOf(json)) {
    if (entry.kind === "scalar" && scalars.push(entry) === most) break;
  }
  return scalars;
}
