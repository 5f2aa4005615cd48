import * as vscode from "vscode";
import type { Task } from "../protocol";
import { asShown } from "../shared/plain";
import { describeSet, nameOf } from "../shared/tasks";
import { Board, type Listing } from "./board";
import type { Server } from "./server";
import type { Watch } from "./watch";

export const checkScheme = "agentls-check";

/** The attempts of one /try, and what their checks printed. They stay in view while the chat shows other sessions. */
export class Attempts implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  readonly board: Board;
  private sessionId?: string;

  constructor(
    private readonly server: Server,
    watch: Watch,
  ) {
    this.board = new Board("agentls.attempts", watch, () => this.list());
  }

  async show(sessionId: string, preserveFocus: boolean): Promise<void> {
    this.sessionId = sessionId;
    await vscode.commands.executeCommand("setContext", "agentls.tried", true);
    await this.board.show(preserveFocus);
  }

  async showCheck(task: Task): Promise<void> {
    const path = `/Check of ${nameOf(task).replaceAll("/", " ")}`;
    const uri = vscode.Uri.from({ scheme: checkScheme, path, query: task.session.id });
    this.changed.fire(uri);
    await vscode.window.showTextDocument(uri);
  }

  async provideTextDocumentContent({ query: sessionId }: vscode.Uri): Promise<string> {
    const { check, attempts } = await this.server.call("attempts/list", { sessionId });
    const output = attempts.find(({ session }) => session.id === sessionId)?.attempt?.output ?? "";
    return asShown(check ? `$ ${check}\n${output}` : output);
  }

  private async list(): Promise<Listing> {
    if (!this.sessionId) return { tasks: [] };
    const set = await this.server.call("attempts/list", { sessionId: this.sessionId });
    return set.attempts.length > 0 ? { tasks: set.attempts, message: describeSet(set) } : { tasks: [] };
  }
}
