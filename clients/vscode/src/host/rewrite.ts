import * as vscode from "vscode";
import type { Position } from "../protocol";
import type { Chat } from "./chat";
import type { Server } from "./server";

/** The instruction of a rewrite that failed or was cancelled, which the next one starts with. */
let unused = "";

const running = new Set<vscode.CancellationTokenSource>();

/** Rewrites each selection, or each caret's line, from one instruction. */
export async function rewrite(server: Server, chat: Chat, { document, selections }: vscode.TextEditor): Promise<void> {
  const { version } = document;
  const [range, ...moreRanges] = selections.map((selection) => {
    const { start, end } = selection.isEmpty ? document.lineAt(selection.active).range : selection;
    return { start: position(start), end: position(end) };
  });
  if (!range) return;
  const instruction = await vscode.window.showInputBox({
    title: `Rewrite with agentls${moreRanges.length > 0 ? ` (${selections.length} selections)` : ""}`,
    placeHolder: "What should change?",
    value: unused,
    ignoreFocusOut: true,
  });
  if (!instruction?.trim()) return;
  unused = instruction;
  if (document.version !== version) throw new Error("The file changed in the meantime; select the code again.");

  const params = { sessionId: chat.state?.session.id, uri: document.uri.toString(), range, moreRanges, instruction };
  await cancellable(async (token) => {
    await server.call("editor/rewrite", params, token);
    unused = "";
  });
}

export function cancelRewrites(): void {
  for (const source of running) source.cancel();
}

/** Shows a rewrite's progress. The notification's button cancels it, and so does Escape in an editor. */
async function cancellable(work: (token: vscode.CancellationToken) => Promise<void>): Promise<void> {
  const source = new vscode.CancellationTokenSource();
  const title = "Rewriting… (Escape cancels)";
  const progress = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  running.add(source);
  void vscode.commands.executeCommand("setContext", "agentls.rewriting", true);
  try {
    await vscode.window.withProgress(progress, (_, button) => {
      button.onCancellationRequested(() => source.cancel());
      return work(source.token);
    });
  } catch (error) {
    if (!source.token.isCancellationRequested) throw error;
  } finally {
    running.delete(source);
    source.dispose();
    void vscode.commands.executeCommand("setContext", "agentls.rewriting", running.size > 0);
  }
}

function position({ line, character }: vscode.Position): Position {
  return { line, character };
}
