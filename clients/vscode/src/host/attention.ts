// How sessions show outside the chat: status bar, badge and notifications.

import * as vscode from "vscode";
import { type Approval, OptionAllow, OptionDeny, type TaskEvent } from "../protocol";
import { stageFor } from "../shared/asking";
import { type Fault, viewCommands } from "../shared/messages";
import { revealed } from "../shared/plain";
import { describeUsage } from "../shared/usage";
import type { Approvals } from "./approvals";
import type { Chat } from "./chat";
import type { Server } from "./server";
import type { Tasks } from "./tasks";
import { showError, withoutLinks } from "./text";
import type { ChatView } from "./view";
import type { Watch } from "./watch";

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

/** Counts the other sessions that wait for an answer, in the status bar and under the composer. */
export function showElsewhere(watch: Watch, view: ChatView): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem("elsewhere", vscode.StatusBarAlignment.Right, 99.9);
  item.name = "agentls: Waiting Elsewhere";
  item.command = "agentls.showTasks";
  item.tooltip = "Show the tasks";
  item.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
  watch.onChanged(() => {
    const { elsewhere } = watch;
    view.showElsewhere(elsewhere);
    item.text = `$(${statusIcons.waiting}) ${elsewhere} waiting elsewhere`;
    if (elsewhere > 0) item.show();
    else item.hide();
  });
  return item;
}

/** Tells of the tasks that are out of sight. */
export function notifyOfTasks(server: Server, chat: Chat, view: ChatView, tasks: Tasks): void {
  server.onTaskEvent((event) => {
    const own = event.sessionId === chat.state?.session.id;
    // The approvals of the chat's own session have their notifications already.
    if (!own || (!view.visible && event.kind !== "waiting")) tell(event, tasks).catch(showError);
  });
}

async function tell({ kind, sessionId, text, external }: TaskEvent, tasks: Tasks): Promise<void> {
  const { showInformationMessage, showWarningMessage } = vscode.window;
  const show = kind === "done" ? showInformationMessage : showWarningMessage;
  const first = kind === "waiting" && !external ? "Answer" : "Show Tasks";
  const chosen = await show(withoutLinks(text), first, "Open the Session");
  if (chosen === "Answer") await tasks.answerNow(sessionId);
  else if (chosen === "Show Tasks") await vscode.commands.executeCommand("agentls.showTasks");
  else if (chosen) await vscode.commands.executeCommand("agentls.openSession", { id: sessionId, external });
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
  // A request is allowed only where all of it can be read. A notification shows no more than a dialog, and no detail.
  const readable = "message" in stageFor(approval) && title.includes(command);
  for (const { id, label } of kind === "question" ? [] : options) {
    if (id === OptionDeny || (id === OptionAllow && readable)) buttons.push({ title: label, run: answer(id) });
  }
  const message = withoutLinks(revealed(reason ? `${title}. ${reason}` : title));
  const chosen = await vscode.window.showInformationMessage(message, ...buttons);
  await chosen?.run();
}

async function offerRemedies({ message, remedies }: Fault): Promise<void> {
  const buttons = remedies.map((command) => ({ title: viewCommands[command], command }));
  const chosen = await vscode.window.showErrorMessage(withoutLinks(message), ...buttons);
  if (chosen) await vscode.commands.executeCommand(chosen.command);
}
