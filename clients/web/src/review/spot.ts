// The lines that a new comment is for, which may move while it is written.

import type { Diff, Scope } from "../../../vscode/src/protocol";
import { isRemoved, type Line, parse } from "../../../vscode/src/view/diff";

export interface Spot {
  scope: Scope;
  path: string;
  /** They count in the old file if the lines are removed ones. */
  line: number;
  endLine: number;
  removed: boolean;
  /** The lines that the diff showed, each with its distance from the first. */
  quote: [distance: number, text: string][];
}

/** Removed lines count only where no others are among those chosen. */
export function spotOf(scope: Scope, path: string, chosen: Line[]): Spot | undefined {
  const removed = chosen.every((line) => isRemoved(line) || !line.number);
  const lines = [...sideOf(chosen, removed)];
  const [line, endLine] = [lines[0]?.[0], lines.at(-1)?.[0]];
  if (!line || !endLine) return undefined;
  return { scope, path, line, endLine, removed, quote: lines.map(([number, text]) => [number - line, text]) };
}

export function isIn(spot: Spot, line: Line): boolean {
  const { number = 0 } = line;
  return isRemoved(line) === spot.removed && spot.line <= number && number <= spot.endLine;
}

/** Finds a spot in a newer diff of its file. It gives up where the lines are gone, or in doubt. */
export function locate(spot: Spot, diff?: Diff): Spot | undefined {
  const side = sideOf(diff ? parse(diff).flatMap(({ lines }) => lines) : [], spot.removed);
  const startsAt = (line: number): boolean =>
    spot.quote.every(([distance, text]) => side.get(line + distance) === text);
  if (startsAt(spot.line)) return spot;
  const [line, another] = [...side.keys()].filter(startsAt);
  return line && !another ? { ...spot, line, endLine: line + spot.endLine - spot.line } : undefined;
}

/** Returns the texts of the removed lines, or of all others, by number. */
function sideOf(lines: Line[], removed: boolean): Map<number, string> {
  const side = lines.filter((line) => isRemoved(line) === removed);
  return new Map(side.flatMap(({ number, text }) => (number ? [[number, text.slice(1)]] : [])));
}
