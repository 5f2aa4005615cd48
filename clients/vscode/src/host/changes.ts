import { basename, dirname, resolve } from "node:path";
import * as vscode from "vscode";
import type { Change, Diff, Session } from "../protocol";
import type { Chat } from "./chat";
import { messageOf } from "../shared/messages";
import type { Server } from "./server";
import { type Texts, uriOf } from "./texts";

export interface ChangedFile {
  session: Session;
  diff: Diff;
}

/** The tree of the files that the session has changed. */
export class Changes implements vscode.TreeDataProvider<ChangedFile> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView("agentls.changes", { treeDataProvider: this });

  constructor(
    private readonly chat: Chat,
    private readonly texts: Texts,
  ) {
    chat.onAttached(() => this.changed.fire(undefined));
    chat.onUpdate(({ changes }) => {
      if (changes.some(mayChangeFiles)) this.changed.fire(undefined);
    });
  }

  async getChildren(): Promise<ChangedFile[]> {
    const session = this.chat.state?.session;
    this.view.message = undefined;
    if (!session) return [];
    try {
      return (await this.texts.changes({ sessionId: session.id })).map(({ diff }) => ({ session, diff }));
    } catch (error) {
      this.view.message = messageOf(error);
      return [];
    }
  }

  getTreeItem({ session, diff: { path, added, removed, deleted } }: ChangedFile): vscode.TreeItem {
    const file = vscode.Uri.file(resolve(session.cwd, path));
    const before = uriOf(session.cwd, { sessionId: session.id, path, text: "before" });
    const after = deleted ? uriOf(session.cwd, { sessionId: session.id, path, text: "after" }) : file;
    return {
      resourceUri: file,
      description: `${dirname(path) === "." ? "" : dirname(path)} +${added} −${removed}`.trim(),
      command: { command: "vscode.diff", title: "Show Changes", arguments: [before, after, `${basename(path)} (Session)`] },
    };
  }
}

/** Takes back what the session did to a file, once the person has confirmed it. */
export async function revertFile(server: Server, { session, diff: { path, created } }: ChangedFile): Promise<void> {
  const question = created ? `Delete ${path}, which this session created?` : `Revert this session's changes to ${path}?`;
  if (await vscode.window.showWarningMessage(question, { modal: true }, "Revert"))
    await server.call("session/revert", { sessionId: session.id, path });
}

function mayChangeFiles({ type, item, session }: Change): boolean {
  return (
    type === "snapshot" ||
    type === "remove" ||
    session?.status === "idle" ||
    (item?.tool?.kind === "edit" && item.status === "done")
  );
}
