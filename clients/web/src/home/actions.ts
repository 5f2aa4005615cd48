import type { Task } from "../../../vscode/src/protocol";
import { asShown } from "../../../vscode/src/shared/plain";
import { landingQuestion, nameOf, type Offer, scopeOf } from "../../../vscode/src/shared/tasks";
import { h } from "../../../vscode/src/view/dom";
import { confirm, sheet } from "../dialogs";
import { showNews } from "../frame";
import { go } from "../router";
import type { Server } from "../server";

/** What a row's buttons do. Those that change work ask first, and name the task: a row may arrive as a thumb does. */
export class Actions implements Record<Offer, (task: Task) => Promise<void>> {
  constructor(private readonly server: Server) {}

  diff(task: Task): Promise<void> {
    go({ screen: "changes", sessionId: task.session.id, detail: scopeOf(task).kind });
    return Promise.resolve();
  }

  async output(task: Task): Promise<void> {
    const output = h("pre", { className: "command", tabIndex: 0 }, asShown(task.attempt?.output ?? ""));
    await sheet(`Check of ${nameOf(task)}`, () => [output]);
  }

  async stop(task: Task): Promise<void> {
    const detail = task.session.external
      ? "If agentls has opened its terminal, that closes. If you have, it only leaves this list."
      : "Its turn and its jobs end. What it has changed stays.";
    if (await confirm(`Stop “${nameOf(task)}”?`, detail, "Stop")) await this.dismiss(task);
  }

  async dismiss({ session }: Task): Promise<void> {
    showNews((await this.server.call("tasks/stop", { sessionId: session.id })).text);
  }

  async land(task: Task): Promise<void> {
    const { title, detail } = landingQuestion(task);
    if (!(await confirm(title, detail, "Land"))) return;
    const sessionId = task.session.id;
    const { hash } = location;
    showNews((await this.server.call("tasks/land", { sessionId })).text);
    // It may ask before it lands, about a conflict, or afterwards, about the other attempts.
    const { tasks } = await this.server.call("tasks/list", {});
    const asks = tasks.some(({ session, state }) => session.id === sessionId && state === "waiting");
    if (asks && location.hash === hash) go({ screen: "session", sessionId });
  }
}
