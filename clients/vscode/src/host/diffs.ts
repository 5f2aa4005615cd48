// Changes in VS Code's diff editors.

import { basename } from "node:path";
import * as vscode from "vscode";
import type { FileChange, Scope, Session } from "../protocol";
import { fileIn } from "./editor";
import { uriOf } from "./texts";

/** Whose changes are shown, and which. */
export interface Comparison {
  session: Session;
  scope: Scope;
  title: string;
  /** The right sides are copies. A task's own files go when it lands. */
  frozen?: boolean;
}

export function sidesOf({ session, scope, frozen }: Comparison, { diff }: FileChange): [vscode.Uri, vscode.Uri] {
  const side = { sessionId: session.id, scope, path: diff.path };
  const folder = (frozen ? session.origin : undefined) ?? session.cwd; // It only labels a copy.
  const after = frozen || diff.deleted ? uriOf(folder, { ...side, text: "after" }) : fileIn(session, diff.path);
  return [uriOf(folder, { ...side, text: "before" }), after];
}

export function diffCommand(comparison: Comparison, file: FileChange): Required<Omit<vscode.Command, "tooltip">> {
  const title = `${basename(file.diff.path)} (${comparison.title}${file.uncertain ? ", Uncertain" : ""})`;
  return { command: "vscode.diff", title: "Show Changes", arguments: [...sidesOf(comparison, file), title] };
}

/** Opens one editor: a file's diff, or the diffs of several below one another. */
export async function openDiffs(comparison: Comparison, files: FileChange[]): Promise<void> {
  const [first, second] = files;
  if (!first) return;
  if (second) {
    const entries = files.map((file) => {
      const [before, after] = sidesOf(comparison, file);
      // VS Code marks a file with no left side as added. A deleted one keeps its right side, which has its comments.
      return [fileIn(comparison.session, file.diff.path), file.diff.created ? undefined : before, after];
    });
    await vscode.commands.executeCommand("vscode.changes", `Changes: ${comparison.title}`, entries);
  } else {
    const diff = diffCommand(comparison, first);
    await vscode.commands.executeCommand(diff.command, ...(diff.arguments as unknown[]), { preview: false });
  }
}
