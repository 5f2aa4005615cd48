import * as vscode from "vscode";
import type { Task } from "../protocol";
import { type Question, stageFor } from "../shared/asking";
import { landingQuestion, nameOf, scopeOf } from "../shared/tasks";
import type { Approvals } from "./approvals";
import { openDiffs } from "./diffs";
import type { Server } from "./server";
import { showNews, withoutIcons, withoutLinks } from "./text";
import type { Texts } from "./texts";

type Choice = vscode.MessageItem & vscode.QuickPickItem & { optionId?: string };

/** What the person can do to a task or an attempt, without leaving the chat's session. */
export class Tasks {
  constructor(
    private readonly server: Server,
    private readonly texts: Texts,
    private readonly approvals: Approvals,
  ) {}

  /** Shows what matters most now: its question, an attempt's diff, or else its session. */
  async show(task: Task): Promise<void> {
    if (task.approval) await this.answer(task);
    else if (task.attempt && task.canLand) await this.showDiff(task);
    else await this.open(task);
  }

  async open({ session }: Task): Promise<void> {
    await vscode.commands.executeCommand("agentls.openSession", session);
  }

  /** Shows a task's approval where all of it can be read. One that comes unasked has Enter refuse. */
  async answer(task: Task, unasked = false): Promise<void> {
    const { session, approval } = task;
    if (!approval) return this.open(task); // It is too large for a list, or a delegate's own.
    const stage = stageFor(approval);
    if (stage.on === "editor") return this.approvals.show(session, approval, false);
    if (stage.on === "card") return this.open(task);

    const place = session.origin ? `a worktree of ${session.origin}` : session.cwd;
    const chosen = await ask(stage, `From “${nameOf(task)}”, in ${place}`, unasked);
    if (!chosen) return;
    if (!chosen.optionId) return this.open(task);
    await this.approvals.respond({ sessionId: session.id, approvalId: approval.id, optionId: chosen.optionId });
  }

  /** Shows what a session waits for by now. A notification may be long out of date. */
  async answerNow(sessionId: string): Promise<void> {
    const task = await this.find(sessionId);
    if (task?.state === "waiting") await this.answer(task);
    else showNews("That has been answered already.");
  }

  async showDiff(task: Task): Promise<void> {
    const { session } = task;
    const scope = scopeOf(task);
    const { files, remark } = await this.texts.changes({ sessionId: session.id, scope });
    await openDiffs({ session, scope, title: nameOf(task), frozen: true }, files);
    // No diff editor can show these, and no tree lists them.
    const remarks = files.flatMap(({ diff }) => (diff.remark ? [`${diff.path}: ${diff.remark}`] : []));
    showNews([remark, ...remarks].filter(Boolean).join("; "));
  }

  async openPort({ session: { ports = [] } }: Task): Promise<void> {
    const hosts = ports.map(({ local }) => `localhost:${local}`);
    const host = hosts.length === 1 ? hosts[0] : await vscode.window.showQuickPick(hosts);
    if (host) await vscode.env.openExternal(vscode.Uri.parse(`http://${host}`));
  }

  async stop({ session }: Task): Promise<void> {
    showNews((await this.server.call("tasks/stop", { sessionId: session.id })).text);
  }

  /** It asks first, since rows move under the pointer. */
  async land(task: Task): Promise<void> {
    const { id: sessionId } = task.session;
    const { title, detail } = landingQuestion(task);
    if (!(await vscode.window.showInformationMessage(title, { modal: true, detail }, "Land"))) return;
    const progress = {
      location: vscode.ProgressLocation.Notification,
      title: withoutLinks(`Landing “${nameOf(task)}”…`),
    };
    const { text } = await vscode.window.withProgress(progress, () => this.server.call("tasks/land", { sessionId }));
    // It may ask before it lands, about a conflict, or afterwards, about the other attempts.
    const after = await this.find(sessionId);
    if (after?.state === "waiting") await this.answer({ ...after, attempt: task.attempt }, true);
    else showNews(text);
  }

  private async find(sessionId: string): Promise<Task | undefined> {
    const { tasks } = await this.server.call("tasks/list", {});
    return tasks.find(({ session }) => session.id === sessionId);
  }
}

/** Returns an answer, or one without an option for opening the session. */
async function ask(
  { on, message, detail, answers }: Question,
  from: string,
  refusalFirst: boolean,
): Promise<Choice | undefined> {
  const choices: Choice[] = answers.map(({ label, optionId }) => ({
    title: label,
    label: withoutIcons(label),
    optionId,
  }));
  if (refusalFirst) choices.unshift(...choices.splice(-1));
  choices.push({ title: "Open the Session", label: "Open the Session" });
  if (on === "picker") return vscode.window.showQuickPick(choices, { title: message, placeHolder: from });
  const options = { modal: true, detail: [detail, from].filter(Boolean).join("\n\n") };
  return vscode.window.showInformationMessage(message, options, ...choices);
}
