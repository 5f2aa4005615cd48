// The server's dialogs that settle a session's warnings.

import * as vscode from "vscode";
import type { Dialog, Reason, SetupChooseParams, SetupOption } from "../protocol";
import { problemOf } from "../shared/messages";
import type { Server } from "./server";
import { showNews, withoutIcons } from "./text";

export async function settle(server: Server, sessionId: string, reason: Reason): Promise<void> {
  const dialog = await server.call("setup/dialog", { sessionId, reason });
  const option = await ask(dialog);
  if (!option) return;
  const keyBox = { title: option.label, prompt: dialog.keyPrompt, password: true, ignoreFocusOut: true };
  const key = option.needsKey ? await vscode.window.showInputBox(keyBox) : "";
  if (key === undefined) return;
  await choose(server, { sessionId, optionId: option.id, key });
  showNews(dialog.done ?? "");
}

/** A key that no keyring takes goes into a private file, if the person agrees. */
async function choose(server: Server, choice: SetupChooseParams): Promise<void> {
  try {
    await server.call("setup/choose", choice);
  } catch (error) {
    const { reason, message: detail, remedy } = problemOf(error) ?? {};
    if (reason !== "noKeyring" || !remedy) throw error;
    const agreed = await vscode.window.showWarningMessage("Keep the key in a file?", { modal: true, detail }, remedy);
    if (agreed) await server.call("setup/choose", { ...choice, inFile: true });
  }
}

/** A question of yes or no is a message with buttons, and any other is a picker. */
async function ask({ title, text, options, decline }: Dialog): Promise<SetupOption | undefined> {
  if (!decline) {
    const rows = options.map((option) => ({
      label: withoutIcons(option.label),
      description: withoutIcons(option.detail ?? ""),
      option,
    }));
    return (await vscode.window.showQuickPick(rows, { title, placeHolder: text, matchOnDescription: true }))?.option;
  }
  const buttons = [
    ...options.map((option) => ({ title: option.label, option })),
    { title: decline, option: undefined, isCloseAffordance: true },
  ];
  return (await vscode.window.showWarningMessage(title, { modal: true, detail: text }, ...buttons))?.option;
}
