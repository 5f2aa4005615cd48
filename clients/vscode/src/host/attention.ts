// How the session shows outside its view: status bar, badge and notifications.

import * as vscode from "vscode";
import { type Approval, OptionAllow, OptionDeny } from "../protocol";
import { type Fault, viewCommands } from "../shared/messages";
import { describeUsage } from "../shared/usage";
import type { Approvals } from "./approvals";
import type { Chat } from "./chat";
import type { Server } from "./server";
import { showError, withoutLinks } from "./text";
import type { ChatView } from "./view";

/** None of these spins, since an animation redraws the whole window for as long as a turn runs. */
export const statusIcons = { idle: "comment-discussion", running: "pulse", waiting: "bell-dot", ended: "circle-slash" };

export function showStatus(chat: Chat): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 100);
  item.name = "agentls";
  item.command = "agentls.focus";
  chat.onChanged(() => {
    const session = chat.state?.session;
    const status = session?.status ?? "idle";
    item.text = `$(${chat.fault ? "debug-disconnect" : statusIcons[status]}) agentls`;
    item.tooltip =
      chat.fault?.message ?? [session?.title, session?.model, describeUsage(session?.usage)].filter(Boolean).join("\n");
    item.accessibilityInformation = { label: `agentls: ${chat.fault?.message ?? status}`, role: "button" };
    item.backgroundColor = status === "waiting" ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.show();
    void vscode.commands.executeCommand("setContext", "agentls.status", status);
  });
  return item;
}

/** Tells of approvals and faults while the view is hidden. */
export function notifyWhenHidden(server: Server, chat: Chat, view: ChatView, answers: Approvals): void {
  const told = new WeakSet<Approval>();
  const check = (): void => {
    if (!chat.state) return;
    const { session, approvals } = chat.state;
    view.badge = { value: view.visible ? 0 : approvals.length, tooltip: `${approvals.length} waiting for you` };
    for (const approval of approvals) {
      if (!view.visible && !told.has(approval)) notify(session.id, approval, view, answers).catch(showError);
      told.add(approval);
    }
  };
  chat.onChanged(check);
  view.onShownOrHidden(check);
  server.onFailed((fault) => view.visible || offerRemedies(fault));
}

async function notify(sessionId: string, approval: Approval, view: ChatView, answers: Approvals): Promise<void> {
  const { id: approvalId, title, reason, kind, options, command = "", diffs } = approval;
  const answer = (optionId: string) => () => answers.respond({ sessionId, approvalId, optionId });
  const buttons: { title: string; run: () => Promise<unknown> }[] = [
    diffs
      ? { title: "Review", run: () => answers.open(approvalId, false) }
      : { title: "Show", run: () => view.compose() },
  ];
  // A command is allowed only where all of it can be read.
  const readable = title.includes(command);
  for (const { id, label } of kind === "question" ? [] : options) {
    if (id === OptionDeny || (id === OptionAllow && readable)) buttons.push({ title: label, run: answer(id) });
  }
  const message = withoutLinks(reason ? `${title}. ${reason}` : title);
  const chosen = await vscode.window.showInformationMessage(message, ...buttons);
  await chosen?.run();
}

async function offerRemedies({ message, remedies }: Fault): Promise<void> {
  const buttons = remedies.map((command) => ({ title: viewCommands[command], command }));
  const chosen = await vscode.window.showErrorMessage(withoutLinks(message), ...buttons);
  if (chosen) await vscode.commands.executeCommand(chosen.command);
}
