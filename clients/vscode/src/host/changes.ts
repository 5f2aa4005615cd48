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
  uncertain?: boolean;
}

const doubt = "It changed while a command or a hosted agent ran, so the change may be yours or another program's.";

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
      const files = await this.texts.changes({ sessionId: session.id });
      return files.map(({ diff, uncertain }) => ({ session, diff, uncertain }));
    } catch (error) {
      this.view.message = messageOf(error);
      return [];
    }
  }

  getTreeItem({ session, diff: { path, added, removed, deleted }, uncertain }: ChangedFile): vscode.TreeItem {
    const file = vscode.Uri.file(resolve(session.cwd, path));
    const before = uriOf(session.cwd, { sessionId: session.id, path, text: "before" });
    const after = deleted ? uriOf(session.cwd, { sessionId: session.id, path, text: "after" }) : file;
    const folder = dirname(path) === "." ? "" : dirname(path);
    const title = `${basename(path)} (${uncertain ? "Session, Uncertain" : "Session"})`;
    return {
      resourceUri: file,
      iconPath: uncertain
        ? new vscode.ThemeIcon("question", new vscode.ThemeColor("list.warningForeground"))
        : undefined,
      description: [uncertain && "uncertain", folder, `+${added} −${removed}`].filter(Boolean).join(" "),
      tooltip: uncertain ? `${path}: uncertain. ${doubt}` : path,
      command: { command: "vscode.diff", title: "Show Changes", arguments: [before, after, title] },
    };
  }
}

/** Takes back what the session did to a file, once the person has confirmed it. */
export async function revertFile(server: Server, file: ChangedFile): Promise<void> {
  const wayBack = "/redo takes the revert back, and /recover keeps the file as it is now for 30 days.";
  const detail = file.uncertain ? `${doubt} ${wayBack}` : wayBack;
  if (await vscode.window.showWarningMessage(revertQuestion(file), { modal: true, detail }, "Revert"))
    await server.call("session/revert", { sessionId: file.session.id, path: file.diff.path });
}

function revertQuestion({ diff: { path, created }, uncertain }: ChangedFile): string {
  if (uncertain) return `${created ? "Delete" : "Revert the changes to"} ${path}, which may be yours?`;
  return created ? `Delete ${path}, which this session created?` : `Revert this session's changes to ${path}?`;
}

function mayChangeFiles({ type, item, session }: Change): boolean {
  return (
    type === "snapshot" ||
    type === "remove" ||
    session?.status === "idle" ||
    (item?.tool?.kind === "edit" && item.status === "done")
  );
}
