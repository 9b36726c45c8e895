// The scrolling diagram. Only the lines in sight exist as elements.

import { byId, fill, make, visible } from "./dom.js";
import { LANES } from "./layout.js";
import { drawLine } from "./line-view.js";
import { SEVERITIES } from "./report.js";

/** @import { Bracket, Layout } from "./layout.js" */
/** @import { Scene } from "./line-view.js" */

const LINE_HEIGHT = 32; // as --line-height in diagram.css
const SPARE_LINES = 12; // drawn beyond each edge, ahead of a scroll
const MINIMAP_STEPS = 200;

/**
 * @param {Bracket} bracket
 * @param {string} classes
 * @param {number} first
 * @param {number} last the lines that are drawn; a bracket is cut off beyond them
 */
function drawBracket({ top, bottom, side, lane }, classes, first, last) {
  const element = make("div", `bracket by-${side} ${classes}`);
  const from = Math.max(top, first - 1);
  const to = Math.min(bottom, last + 1);
  element.style.top = `${from * LINE_HEIGHT}px`;
  element.style.height = `${(to - from) * LINE_HEIGHT + 1}px`;
  element.style.setProperty("--lane", String(lane));
  return to > from && element;
}

export class Diagram {
  #scroller = byId("diagram");
  /** @type {Map<number, HTMLElement>} By line. */
  #drawn = new Map();
  /** @type {{scene: Scene, layout: Layout, cursor: number} | undefined} */
  #view;

  /** @param {(line: number, target: HTMLElement, clicks: number) => void} onClick */
  constructor(onClick) {
    this.#scroller.addEventListener("scroll", () => this.#draw(), { passive: true });
    new ResizeObserver(() => this.#draw()).observe(this.#scroller);
    for (const area of [byId("lines"), byId("minimap")]) {
      area.addEventListener("click", ({ target, detail }) => {
        if (!(target instanceof HTMLElement)) return;
        const line = target.closest("[data-line]")?.getAttribute("data-line");
        if (line) onClick(Number(line), target, detail);
      });
    }
  }

  /** How many lines are wholly in sight. */
  get pageLines() {
    const height = this.#scroller.clientHeight - byId("sheet").offsetTop;
    return Math.max(Math.floor(height / LINE_HEIGHT), 1);
  }

  /**
   * @param {Scene} scene
   * @param {Layout} layout
   * @param {number} cursor the selected line, or -1
   */
  show(scene, layout, cursor) {
    if (layout !== this.#view?.layout) {
      byId("sheet").style.height = `${layout.lines.length * LINE_HEIGHT}px`;
      byId("no-lines").hidden = layout.lines.length > 0;
      this.#drawMinimap(layout);
    }
    this.#view = { scene, layout, cursor };
    this.#drawn.clear();
    fill(byId("lines"), []);
    this.#scroller.setAttribute("aria-activedescendant", cursor < 0 ? "" : `line-${cursor}`);
    this.#draw();
  }

  /**
   * Scrolls as little as brings a line into sight, or to the middle for one that is far away.
   * @param {number} line
   */
  reveal(line) {
    const page = this.pageLines;
    const top = this.#scroller.scrollTop / LINE_HEIGHT;
    const isNear = line >= top - 2 && line <= top + page + 1;
    const margin = page > 4 ? 1 : 0;
    const nearest = Math.min(Math.max(top, line + 1 + margin - page), line - margin);
    this.#scroller.scrollTop = (isNear ? nearest : line - Math.floor(page / 2)) * LINE_HEIGHT;
    this.#draw();
  }

  #draw() {
    if (!this.#view) return;
    const { scene, layout, cursor } = this.#view;
    const top = Math.floor(this.#scroller.scrollTop / LINE_HEIGHT);
    const first = Math.max(top - SPARE_LINES, 0);
    const last = Math.min(top + this.pageLines + SPARE_LINES, layout.lines.length - 1);
    for (const [index, element] of this.#drawn) {
      if (index >= first && index <= last) continue;
      element.remove();
      this.#drawn.delete(index);
    }
    for (let index = last; index >= first; index--) {
      if (this.#drawn.has(index)) continue;
      const element = drawLine(scene, layout.lines[index]);
      element.id = `line-${index}`;
      element.dataset.line = String(index);
      element.role = "option";
      element.ariaSelected = String(index === cursor);
      element.ariaPosInSet = String(index + 1);
      element.ariaSetSize = String(layout.lines.length);
      element.style.top = `${index * LINE_HEIGHT}px`;
      byId("lines").insertBefore(element, this.#drawn.get(index + 1) ?? null);
      this.#drawn.set(index, element);
    }
    this.#drawBrackets(scene, layout, cursor, first, last);
  }

  /**
   * @param {Scene} scene
   * @param {Layout} layout
   * @param {number} cursor
   * @param {number} first
   * @param {number} last
   */
  #drawBrackets({ trace, finding }, layout, cursor, first, last) {
    const selectedRow = layout.lines[cursor]?.row;
    const selectedLine = layout.lineOf(selectedRow);
    const brackets = layout.bracketsBetween(first, last);
    const own = selectedRow?.exchanges.length
      ? layout.bracketOf(selectedRow.exchanges[0])
      : undefined;
    if (own && !brackets.some(({ top, bottom }) => top === own.top && bottom === own.bottom)) {
      brackets.push(own);
    }
    const elements = brackets.map((bracket) => {
      const isSelected = bracket.top === selectedLine || bracket.bottom === selectedLine;
      return drawBracket(
        bracket,
        `${bracket.side}${isSelected ? " is-selected" : ""}`,
        first,
        last,
      );
    });

    for (const mention of finding?.related ?? []) {
      const ends = [finding?.row ?? null, mention.row].map((row) =>
        layout.lineOf(trace.rowAt(row)),
      );
      if (ends.includes(-1)) continue;
      const arc = {
        top: Math.min(...ends),
        bottom: Math.max(...ends),
        side: "backend",
        lane: LANES,
      };
      elements.push(drawBracket(arc, `is-citation ${finding?.severity}`, first, last));
    }
    fill(byId("brackets"), elements);
  }

  /**
   * One tick for the most severe finding of each stretch of lines.
   * @param {Layout} layout
   */
  #drawMinimap(layout) {
    /** @type {Map<number, HTMLElement>} */
    const ticks = new Map();
    for (const severity of SEVERITIES) {
      for (const [finding, line] of layout.lineOfFinding) {
        const step = Math.floor(((line + 0.5) / layout.lines.length) * MINIMAP_STEPS);
        if (finding.severity !== severity || ticks.has(step)) continue;
        const tick = make("div", `tick ${severity}`);
        tick.title = visible(finding.message);
        tick.dataset.line = String(line);
        tick.style.top = `min(${(step / MINIMAP_STEPS) * 100}%, ${(line + 0.5) * LINE_HEIGHT}px)`;
        ticks.set(step, tick);
      }
    }
    fill(byId("minimap"), [...ticks.values()].reverse());
  }
}
