import type { Diff } from "../protocol";
import { revealed } from "../shared/plain";
import { h, span } from "./dom";

/** A longer hunk is cut. The diff editor shows all of it. */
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

/** Returns a diff's hunks in the order in which the server numbers them, each with its first changed line. */
export function hunksOf({ patch, cut }: Diff): { line: number; element: HTMLElement }[] {
  const hunks = parse(patch);
  return hunks.map(({ start, lines }, i) => {
    const first = Math.max(0, lines.findIndex(isChanged));
    // A side bar has room for one line of context. A cut patch ends with a line that says so.
    const end = cut && i === hunks.length - 1 ? lines.length : lines.findLastIndex(isChanged) + 2;
    return { line: start + first, element: hunk(lines.slice(Math.max(0, first - 1), end)) };
  });
}

interface Line {
  text: string;
  /** In the old file for a removed line, and else in the new one. A mark such as "\ No newline" has none. */
  number?: number;
}

function parse(patch: string): { start: number; lines: Line[] }[] {
  const hunks: { start: number; lines: Line[] }[] = [];
  let [before, after] = [0, 0];
  for (const text of patch.split("\n").filter(Boolean)) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (header) {
      [before, after] = [Number(header[1]), Number(header[2])];
      hunks.push({ start: after, lines: [] });
      continue;
    }
    const [inOld, inNew] = [/^[- ]/.test(text), /^[+ ]/.test(text)];
    hunks.at(-1)?.lines.push({ text, number: inNew ? after : inOld ? before : undefined });
    if (inOld) before++;
    if (inNew) after++;
  }
  return hunks;
}

function isChanged({ text }: Line): boolean {
  return /^[+-]/.test(text);
}

function hunk(lines: Line[]): HTMLElement {
  const shown = lines.slice(0, maxLines);
  const rest = lines.length > maxLines && span("muted", `… ${lines.length - maxLines} more lines`);
  const element = h("pre", { className: "hunk" }, h("div", {}, ...shown.map(diffLine), rest));
  element.style.setProperty("--digits", `${String(Math.max(...shown.map(({ number = 0 }) => number))).length}`);
  return element;
}

/** The style sheet draws the number, so that it is not copied with the code. */
function diffLine({ text, number }: Line): HTMLElement {
  const element = h(text.startsWith("+") ? "ins" : text.startsWith("-") ? "del" : "span", {}, revealed(text));
  element.dataset.line = String(number ?? "");
  return element;
}
