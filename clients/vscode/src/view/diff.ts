import type { Diff } from "../protocol";
import { h, revealed, span } from "./dom";

/** The rest of a longer hunk is for the diff editor. */
const maxLines = 300;

export function tally(diffs: Diff[]): HTMLElement {
  const sum = (side: "added" | "removed"): number => diffs.reduce((total, diff) => total + diff[side], 0);
  return span("tally", span("added", `+${sum("added")}`), " ", span("removed", `−${sum("removed")}`));
}

/** Returns a diff's hunks in the order in which the server numbers them, each with its first changed line. */
export function hunksOf({ patch, cut }: Diff): { line: number; element: HTMLElement }[] {
  const parts = patch.split(/(?:^|\n)@@ -\S+ \+(\d+)[^\n]*/).slice(1);
  return Array.from({ length: parts.length / 2 }, (_, i) => {
    const lines = (parts[2 * i + 1] ?? "").split("\n").filter(Boolean);
    const [first, last] = [lines.findIndex(isChanged), lines.findLastIndex(isChanged)];
    // A side bar has room for one line of context. A cut patch ends with a line that says so.
    const end = cut && 2 * i + 2 === parts.length ? lines.length : last + 2;
    return { line: Number(parts[2 * i]) + Math.max(0, first), element: hunk(lines.slice(Math.max(0, first - 1), end)) };
  });
}

function isChanged(line: string): boolean {
  return /^[+-]/.test(line);
}

export function hunk(lines: string[]): HTMLElement {
  const rest = lines.length > maxLines && span("muted", `… ${lines.length - maxLines} more lines`);
  return h("pre", { className: "hunk" }, h("div", {}, ...lines.slice(0, maxLines).map(diffLine), rest));
}

function diffLine(line: string): HTMLElement {
  return h(line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "span", {}, revealed(line));
}
