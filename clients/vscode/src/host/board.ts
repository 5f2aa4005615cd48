import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Task } from "../protocol";
import { messageOf } from "../shared/messages";
import { serially } from "../shared/serial";
import { itemOf } from "./rows";
import { withoutLinks } from "./text";
import type { Watch } from "./watch";

/** A row stays the same object while its task changes, so that a button under the pointer keeps working. */
export interface Row {
  task: Task;
}

export interface Listing {
  tasks: Task[];
  /** It goes above the rows. */
  message?: string;
}

/** A live tree of tasks, or of attempts. It lists only while it is visible. */
export class Board implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Row>;
  private rows: Row[] = [];
  private readonly refresh = serially(() => this.load());

  constructor(
    private readonly id: string,
    watch: Watch,
    private readonly list: () => Promise<Listing>,
  ) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
    watch.feed(this.view);
    watch.onChanged(() => this.view.visible && this.refresh());
  }

  async show(preserveFocus: boolean): Promise<void> {
    await this.refresh();
    await vscode.commands.executeCommand(`${this.id}.focus`, { preserveFocus });
  }

  getChildren(): Row[] {
    return this.rows;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const item = itemOf(row.task);
    item.command = { command: "agentls.showTask", title: "Show", arguments: [row] };
    return item;
  }

  private async load(): Promise<void> {
    const { tasks, message } = await this.list().catch((error: unknown) => ({ tasks: [], message: messageOf(error) }));
    const text = message && withoutLinks(message);
    if (text !== this.view.message) this.view.message = text;
    this.draw(tasks);
  }

  /** Draws only the rows that have changed, unless their order has. */
  private draw(tasks: Task[]): void {
    const before = this.rows;
    const known = new Map(before.map((row) => [row.task.session.id, row]));
    const changed: Row[] = [];
    this.rows = tasks.map((task) => {
      const row = known.get(task.session.id) ?? { task };
      if (!isDeepStrictEqual(row.task, task)) changed.push(row);
      return Object.assign(row, { task });
    });
    const inOrder = before.length === tasks.length && before.every((row, i) => row === this.rows[i]);
    if (!inOrder) this.changed.fire(undefined);
    else if (changed.length > 0) this.changed.fire(changed);
  }
}
