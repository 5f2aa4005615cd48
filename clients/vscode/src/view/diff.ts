import type { Diff } from "../protocol";
import { revealed } from "../shared/plain";
import { h, span } from "./dom";

/** A longer hunk is cut. The diff editor, or the page's own diff, shows all of it. */
const maxLines = 300;

export function tally(diffs: Diff[]): HTMLElement {
  const sum = (side: "added" | "removed"): number => diffs.reduce((total, diff) => total + diff[side], 0);
  return span("tally", span("added", `+${sum("added")}`), " ", span("removed", `−${sum("removed")}`));
}

/** Names a diff's file. */
export function fileLabel(diff: Diff): HTMLElement {
  const { path, created, deleted, remark } = diff;
  const name = span("grow", revealed(path), created && " (new)", deleted && " (deleted)");
  const warning = remark && h("div", { className: "reason" }, remark);
  return h("div", { className: "file" }, h("div", { className: "row" }, name, tally([diff])), warning);
}

export interface Line {
  /** It starts with the sign. */
  text: string;
  /** In the old file for a removed line, and else in the new one. A mark such as "\ No newline" has none. */
  number?: number;
  /** Its place in the new file. For a removed line, that is the number of the one that follows. */
  place: number;
}

export interface Hunk {
  /** The place of its first change. */
  line: number;
  lines: Line[];
}

/** Returns a diff's hunks, in the order in which the server numbers them. */
export function parse({ patch, cut }: Diff): Hunk[] {
  const hunks: Line[][] = [];
  let [before, after] = [0, 0];
  for (const text of patch.split("\n").filter(Boolean)) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (header) {
      [before, after] = [Number(header[1]), Number(header[2])];
      hunks.push([]);
      continue;
    }
    const [inOld, inNew] = [/^[- ]/.test(text), /^[+ ]/.test(text)];
    hunks.at(-1)?.push({ text, number: inNew ? after : inOld ? before : undefined, place: Math.max(after, 1) });
    if (inOld) before++;
    if (inNew) after++;
  }
  const last = hunks.at(-1)?.at(-1);
  if (cut && last?.text.startsWith(" [… ")) last.number = undefined; // The mark of the cut poses as context.
  return hunks.map((lines) => ({ line: (lines.find(isChanged) ?? lines[0])?.place ?? 1, lines }));
}

/** Returns the hunks with one line of context, for which a side bar has room. */
export function tightHunks(diff: Diff): Hunk[] {
  return parse(diff).map(({ line, lines }, i, { length }) => {
    // A cut patch ends with a line that says so.
    const end = diff.cut && i === length - 1 ? lines.length : lines.findLastIndex(isChanged) + 2;
    return { line, lines: lines.slice(Math.max(0, lines.findIndex(isChanged) - 1), end) };
  });
}

export function hunksOf(diff: Diff): HTMLElement[] {
  return tightHunks(diff).map(({ lines }) => shortHunk(lines));
}

export function isRemoved({ text }: Line): boolean {
  return text.startsWith("-");
}

function isChanged({ text }: Line): boolean {
  return /^[+-]/.test(text);
}

export function shortHunk(lines: Line[]): HTMLElement {
  const shown = lines.slice(0, maxLines);
  const rest = lines.length > maxLines && span("muted", `… ${lines.length - maxLines} more lines`);
  return hunkOf(shown, [h("div", {}, ...shown.map(diffLine), rest)]);
}

/** Puts the blocks that show some lines into a hunk, with room for their numbers. */
export function hunkOf(lines: Line[], blocks: HTMLElement[]): HTMLElement {
  const element = h("pre", { className: "hunk" }, ...blocks);
  const highest = lines.reduce((most, { number = 0 }) => Math.max(most, number), 0);
  element.style.setProperty("--digits", `${String(highest).length}`);
  return element;
}

/** The style sheet draws the number, so that it is not copied with the code. */
export function diffLine({ text, number }: Line): HTMLElement {
  const element = h(text.startsWith("+") ? "ins" : text.startsWith("-") ? "del" : "span", {}, revealed(text));
  element.dataset.line = String(number ?? "");
  return element;
}
