import { basename } from "node:path";
import * as vscode from "vscode";
import type { Session } from "../protocol";
import { titleOf, when } from "../shared/tasks";
import { statusIcons } from "./attention";
import type { Chat } from "./chat";
import type { Server } from "./server";

/** The tree of the workspace's sessions. */
export class Sessions implements vscode.TreeDataProvider<Session> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView("agentls.sessions", { treeDataProvider: this });
  private query = "";

  constructor(
    private readonly server: Server,
    private readonly chat: Chat,
  ) {
    for (const event of [server.onConnected, server.onListChanged, chat.onAttached]) event(this.refresh.bind(this));
  }

  refresh(): void {
    this.changed.fire(undefined);
  }

  async getChildren(): Promise<Session[]> {
    const lists = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) =>
      this.server.call("session/list", { cwd: uri.fsPath, query: this.query, used: true, external: true, watch: true }),
    );
    // A server that is down is reported once, and not by every view.
    const found = await Promise.all(lists).catch(() => []);
    // One folder may lie in another, and then both list its delegates.
    const byId = new Map(found.flatMap(({ sessions }) => sessions).map((session) => [session.id, session]));
    return [...byId.values()].sort((a, b) => (b.updatedAt ?? 0) - (a.updatedAt ?? 0));
  }

  getTreeItem(session: Session): vscode.TreeItem {
    const shown = session.id === this.chat.state?.session.id;
    const folder = vscode.workspace.workspaceFolders?.length === 1 ? "" : basename(session.cwd);
    const status = session.status === "idle" ? when(session.updatedAt ?? 0, vscode.env.language) : session.status;
    return {
      id: session.id,
      label: titleOf(session),
      description: [shown && "open", session.external && session.agent, session.origin && "worktree", status, folder]
        .filter(Boolean)
        .join(" · "),
      tooltip: [titleOf(session), session.cwd, [session.agent, session.model].filter(Boolean).join(" · ")].join("\n"),
      iconPath: new vscode.ThemeIcon(
        statusIcons[session.status],
        shown ? new vscode.ThemeColor("textLink.foreground") : undefined,
      ),
      // An agent that runs as a program of its own can only be shown.
      contextValue: session.external ? "external" : "session",
      command: { command: "agentls.openSession", title: "Open", arguments: [session] },
    };
  }

  async search(): Promise<void> {
    const query = await vscode.window.showInputBox({
      prompt: "Find sessions by words of their titles, prompts and replies",
      value: this.query,
    });
    if (query !== undefined) await this.filter(query.trim());
  }

  async filter(query: string): Promise<void> {
    this.query = query;
    this.view.description = query && `matching “${query}”`;
    this.refresh();
    await vscode.commands.executeCommand("setContext", "agentls.searching", query !== "");
    await vscode.commands.executeCommand("agentls.sessions.focus");
  }

  async create(): Promise<void> {
    const folders = vscode.workspace.workspaceFolders ?? [];
    if (folders.length === 0) throw new Error("Open a folder for the agent to work in.");
    const folder =
      folders.length === 1
        ? folders[0]
        : await vscode.window.showWorkspaceFolderPick({ placeHolder: "The folder of the new session" });
    if (folder) await this.chat.create(folder);
  }

  async rename(session: Session): Promise<void> {
    const title = await vscode.window.showInputBox({ prompt: "The session's title", value: session.title });
    if (title) await this.server.call("session/configure", { sessionId: session.id, title });
  }

  async fork(session: Session): Promise<void> {
    await this.chat.open((await this.server.call("session/fork", { sessionId: session.id })).id);
  }

  async delete(session: Session): Promise<void> {
    const detail = "Its conversation is gone for good. Files stay as they are.";
    const question = `Delete “${titleOf(session)}”?`;
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Delete"))) return;
    await this.server.call("session/delete", { sessionId: session.id });
    if (session.id === this.chat.state?.session.id) await this.chat.resume();
  }
}
