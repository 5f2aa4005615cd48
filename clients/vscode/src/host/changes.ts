import { dirname } from "node:path";
import * as vscode from "vscode";
import type { FileChange, Scope, Session } from "../protocol";
import { doubt, mayChangeFiles, revertDetail, revertQuestion, titleOf } from "../shared/changes";
import { messageOf } from "../shared/messages";
import type { Chat } from "./chat";
import { type Comparison, diffCommand, openDiffs, sidesOf } from "./diffs";
import { fileIn } from "./editor";
import type { Server } from "./server";
import { withoutLinks } from "./text";
import type { Texts } from "./texts";

export interface ChangedFile extends FileChange {
  session: Session;
}

/** A checkout or a build changes many files in a row. The list waits for a pause of this length. */
const settleMs = 300;

/** The tree of the changed files: the session's, or those of another scope. */
export class Changes implements vscode.TreeDataProvider<ChangedFile> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  private readonly listed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly onListed = this.listed.event;
  readonly view = vscode.window.createTreeView("agentls.changes", { treeDataProvider: this });

  scope: Scope = { kind: "session" };
  /** Absent from a change until somebody needs the list. */
  private listing?: Promise<ChangedFile[]>;
  private latest: ChangedFile[] = [];
  private watcher?: vscode.Disposable;
  private settling?: NodeJS.Timeout;

  constructor(
    private readonly chat: Chat,
    private readonly texts: Texts,
  ) {
    chat.onAttached(() => this.choose({ kind: "session" }));
    chat.onUpdate(({ changes }) => {
      if (changes.some(mayChangeFiles)) this.refresh();
    });
  }

  /** Follows what no update tells of: the person's saves, and other programs such as git. */
  watch(): vscode.Disposable {
    return vscode.Disposable.from(
      this.chat.onAttached(() => this.watchFolder()),
      { dispose: () => this.unwatch() },
    );
  }

  /** Lists a scope's changes, and opens them in the diff editor. */
  async show(scope = this.scope): Promise<void> {
    const { session } = await this.chat.current();
    this.choose(scope);
    await vscode.commands.executeCommand("agentls.changes.focus", { preserveFocus: true });
    await openDiffs(this.comparison(session), await this.files());
  }

  files(): Promise<ChangedFile[]> {
    return (this.listing ??= this.list());
  }

  /** Returns the document that holds a file's present text. A deleted file has only its side of a diff. */
  rightSide(session: Session, path: string): vscode.Uri {
    const file = this.latest.find(({ diff }) => diff.path === path);
    return file ? sidesOf(this.comparison(session), file)[1] : fileIn(session, path);
  }

  getChildren(): Promise<ChangedFile[]> {
    return this.files().catch((error: unknown) => {
      this.view.message = withoutLinks(messageOf(error));
      return [];
    });
  }

  getTreeItem(file: ChangedFile): vscode.TreeItem {
    const { session, diff, uncertain } = file;
    const { path, added, removed, remark, created, deleted } = diff;
    const folder = dirname(path) === "." ? "" : dirname(path);
    // The folder comes last, since a narrow side bar cuts the row.
    const facts = [
      uncertain ? "uncertain" : remark,
      created && "new",
      deleted && "deleted",
      `+${added} −${removed}`,
      folder,
    ];
    return {
      resourceUri: fileIn(session, path),
      iconPath: uncertain
        ? new vscode.ThemeIcon("question", new vscode.ThemeColor("list.warningForeground"))
        : undefined,
      description: facts.filter(Boolean).join(" · "),
      tooltip: uncertain ? `${path}: uncertain. ${doubt}` : [path, remark].filter(Boolean).join(": "),
      command: diffCommand(this.comparison(session), file),
    };
  }

  private comparison(session: Session): Comparison {
    return { session, scope: this.scope, title: titleOf(this.scope) };
  }

  private choose(scope: Scope): void {
    this.scope = scope;
    this.latest = [];
    this.view.description = scope.kind === "session" ? undefined : titleOf(scope);
    void vscode.commands.executeCommand("setContext", "agentls.scope", scope.kind);
    this.refresh();
  }

  private watchFolder(): void {
    this.unwatch();
    const folder = this.chat.state?.session.cwd;
    if (!folder) return;
    const touched = ({ path }: vscode.Uri): void => {
      // Of git's own files, only those that a commit or a checkout changes count.
      if (/\/\.git(\/|$)/.test(path) && !path.endsWith("/HEAD")) return;
      clearTimeout(this.settling);
      this.settling = setTimeout(() => this.refresh(), settleMs);
    };
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, "**"));
    for (const on of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) on(touched);
    this.watcher = watcher;
  }

  private unwatch(): void {
    this.watcher?.dispose();
    clearTimeout(this.settling);
  }

  private refresh(): void {
    this.listing = undefined;
    this.changed.fire(undefined);
  }

  private async list(): Promise<ChangedFile[]> {
    const { scope } = this;
    const session = this.chat.state?.session;
    if (!session) return [];
    const { files: found, remark } = await this.texts.changes({ sessionId: session.id, scope });
    const files = found.map((file) => ({ ...file, session }));
    if (scope === this.scope) {
      // A message would hide the welcome, which has the way to /recover.
      this.view.message = remark && (files.length > 0 || scope.kind !== "session") ? withoutLinks(remark) : undefined;
      this.latest = files;
      this.listed.fire();
    }
    return files;
  }
}

/** Takes back what the session did to a file, once the person has confirmed it. */
export async function revertFile(server: Server, file: ChangedFile): Promise<void> {
  const detail = revertDetail(file);
  if (await vscode.window.showWarningMessage(revertQuestion(file), { modal: true, detail }, "Revert"))
    await server.call("session/revert", { sessionId: file.session.id, path: file.diff.path });
}
