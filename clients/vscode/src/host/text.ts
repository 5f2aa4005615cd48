// VS Code reads markup in some of its strings. What a model or a tool wrote must stay text there.

import * as vscode from "vscode";
import { messageOf } from "../shared/messages";

/** For a notification or a tree's message, in which [text](command:…) would be a link. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** For a picker, in which $(name) would be an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(withoutLinks(`agentls: ${messageOf(error)}`));
}

export function showNews(text: string): void {
  if (text) void vscode.window.showInformationMessage(withoutLinks(text));
}
