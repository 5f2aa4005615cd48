// Hunks of any length, for the page, which has no diff editor.

import { diffLine, hunkOf, type Line } from "./diff";
import { fill, h } from "./dom";

const linesInBlock = 100;

/** Up to so many lines are drawn at once. */
export const fewLines = 400;

const unseen = new WeakMap<Element, () => void>();
const sight = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
      sight.unobserve(target);
      unseen.get(target)?.();
    }
  },
  { scrollMargin: "600px" },
);

/** Runs a function once an element comes near the screen. */
export function whenSeen(element: Element, run: () => void): void {
  unseen.set(element, run);
  sight.observe(element);
}

/** A whole hunk. Its lines are drawn by the block, as they come near the screen. */
export class LongHunk {
  readonly element: HTMLElement;
  /** The elements of the lines, by the block. */
  private readonly drawn: HTMLElement[][] = [];

  constructor(
    private readonly lines: Line[],
    atOnce: boolean,
    private readonly drawLine = diffLine,
  ) {
    const blocks = Array.from({ length: Math.ceil(lines.length / linesInBlock) }, () => h("div"));
    this.element = hunkOf(lines, blocks);
    for (const [i, block] of blocks.entries()) {
      block.style.setProperty("--lines", `${this.linesOf(i).length}`);
      if (atOnce) this.draw(i);
      else whenSeen(block, () => this.draw(i));
    }
  }

  /** Returns a line's element, which it draws if need be. */
  elementAt(index: number): HTMLElement | undefined {
    return this.draw(Math.floor(index / linesInBlock))[index % linesInBlock];
  }

  private linesOf(block: number): Line[] {
    return this.lines.slice(block * linesInBlock, (block + 1) * linesInBlock);
  }

  private draw(block: number): HTMLElement[] {
    const element = this.element.children[block];
    if (element && !this.drawn[block]) fill(element, ...(this.drawn[block] = this.linesOf(block).map(this.drawLine)));
    return this.drawn[block] ?? [];
  }
}
