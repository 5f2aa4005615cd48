import * as vscode from "vscode";
import type { TaskSummary } from "../protocol";
import { messageOf } from "../shared/messages";
import { serially } from "../shared/serial";
import type { Chat } from "./chat";
import type { Server } from "./server";

/** Follows the tasks of all folders. It tells the server whether their rows, and the window, are being looked at. */
export class Watch {
  private readonly changed = new vscode.EventEmitter<void>();
  /** The count may have changed and, while a view of them is open, the rows. */
  readonly onChanged = this.changed.event;

  private waiting: string[] = [];
  private readonly views: vscode.TreeView<unknown>[] = [];
  private readonly renew = serially(() => this.subscribe());

  constructor(
    private readonly server: Server,
    private readonly chat: Chat,
    private readonly log: vscode.LogOutputChannel,
  ) {
    server.onConnected(this.renew);
    server.onFailed(() => this.take({ waiting: [] }));
    server.onTasksChanged((summary) => this.take(summary));
    chat.onAttached(() => this.changed.fire());
  }

  /** How many sessions wait for an answer, beside the chat's. */
  get elsewhere(): number {
    return this.waiting.filter((id) => id !== this.chat.state?.session.id).length;
  }

  watchWindow(): vscode.Disposable {
    let { focused } = vscode.window.state;
    // The event also comes when the person stops typing.
    return vscode.window.onDidChangeWindowState((state) => {
      if (state.focused !== focused) void this.renew();
      focused = state.focused;
    });
  }

  /** Asks for the rows' changes whenever a view is visible. */
  feed(view: vscode.TreeView<unknown>): void {
    this.views.push(view);
    view.onDidChangeVisibility(this.renew);
  }

  private async subscribe(): Promise<void> {
    const params = { rows: this.views.some(({ visible }) => visible), away: !vscode.window.state.focused };
    try {
      this.take(await this.server.call("tasks/watch", params));
    } catch (error) {
      this.log.warn(`Not watching the tasks: ${messageOf(error)}`);
    }
  }

  private take({ waiting }: TaskSummary): void {
    this.waiting = waiting;
    this.changed.fire();
  }
}
