import * as vscode from "vscode";
import type { Position } from "../protocol";
import type { Chat } from "./chat";
import type { Server } from "./server";

/** The instruction of a rewrite that failed or was cancelled, which the next one starts with. */
let unused = "";

/** Rewrites the selection, or the caret's line, from an instruction. */
export async function rewrite(server: Server, chat: Chat, { document, selection }: vscode.TextEditor): Promise<void> {
  const { version } = document;
  const { start, end } = selection.isEmpty ? document.lineAt(selection.active).range : selection;
  const instruction = await vscode.window.showInputBox({
    title: "Rewrite with agentls",
    placeHolder: "What should change?",
    value: unused,
    ignoreFocusOut: true,
  });
  if (!instruction?.trim()) return;
  unused = instruction;
  if (document.version !== version) throw new Error("The file changed in the meantime; select the code again.");

  const range = { start: position(start), end: position(end) };
  const params = { sessionId: chat.state?.session.id, uri: document.uri.toString(), range, instruction };
  const progress = { location: vscode.ProgressLocation.Notification, title: "Rewriting…", cancellable: true };
  await vscode.window.withProgress(progress, async (_, token) => {
    try {
      await server.call("editor/rewrite", params, token);
      unused = "";
    } catch (error) {
      if (!token.isCancellationRequested) throw error;
    }
  });
}

function position({ line, character }: vscode.Position): Position {
  return { line, character };
}
