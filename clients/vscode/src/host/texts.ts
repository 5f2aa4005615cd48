import { resolve } from "node:path";
import * as vscode from "vscode";
import type { FilesResult, Scope } from "../protocol";
import type { Server } from "./server";

export const scheme = "agentls";

/** One side of a diff. Its URI holds all of this, so that its tab outlasts a reload. */
export interface Side {
  sessionId: string;
  /** Absent for a change that the session has made. */
  approvalId?: string;
  /** Absent for a proposal. */
  scope?: Scope;
  path: string;
  text: "before" | "after";
  editable?: boolean;
}

/** What a list of changes is of. */
type Source = Pick<Side, "sessionId" | "approvalId" | "scope">;

function keyOf({ sessionId, scope }: Source): string {
  return [sessionId, scope?.kind, scope?.branch].join(" ");
}

export function uriOf(cwd: string, side: Side): vscode.Uri {
  return vscode.Uri.file(resolve(cwd, side.path)).with({ scheme, query: JSON.stringify(side) });
}

export function sideOf(uri: vscode.Uri | undefined): Side | undefined {
  return uri?.scheme === scheme && uri.query ? (JSON.parse(uri.query) as Side) : undefined;
}

/** The file system behind diff editors. A proposal that is saved stays in memory. */
export class Texts implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly saved = new Map<string, Uint8Array>();
  /** The latest lists of changes. An editor of many files would otherwise ask for all of them once for each. */
  private readonly listed = new Map<string, { result: Promise<FilesResult>; at: number }>();
  /** The same for proposals, by their approvals. */
  private readonly previews = new Map<string, Promise<FilesResult>>();
  private replacedAt = Date.now();

  constructor(private readonly server: Server) {}

  /** Asks the server. The open sides of a session's changes follow the answer. */
  async changes(source: Source): Promise<FilesResult> {
    const { sessionId, approvalId, scope } = source;
    if (approvalId) return this.server.call("approval/preview", { sessionId, approvalId });

    const open = vscode.workspace.textDocuments.flatMap(({ uri }) => {
      const side = sideOf(uri);
      return side && !side.approvalId ? [{ uri, side, key: keyOf(side) }] : [];
    });
    for (const key of this.listed.keys()) if (!open.some((each) => each.key === key)) this.listed.delete(key);
    const key = keyOf(source);
    const result = this.server.call("session/changes", { sessionId, scope });
    this.listed.set(key, { result, at: Date.now() });
    result.catch(() => this.listed.delete(key));

    const paths = new Set((await result).files.map(({ diff }) => diff.path));
    const stale = open.filter((each) => each.key === key && paths.has(each.side.path));
    this.changed.fire(stale.map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })));
    return result;
  }

  /** Changes a proposal's file, as another program would. */
  replace(uri: vscode.Uri, text: string): void {
    this.saved.set(uri.toString(), Buffer.from(text));
    this.replacedAt = Math.max(Date.now(), this.replacedAt + 1);
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  /** Drops all the texts of a side's approval. */
  forget({ approvalId = "" }: Side): void {
    this.previews.delete(approvalId);
    for (const key of this.saved.keys()) {
      if (sideOf(vscode.Uri.parse(key))?.approvalId === approvalId) this.saved.delete(key);
    }
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const side = sideOf(uri);
    if (!side) return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
    // VS Code refuses to save over a newer file of another size. A proposal must be savable, or its tab cannot close.
    if (side.editable) return { type: vscode.FileType.File, ctime: 0, mtime: this.replacedAt, size: 0 };
    const { length } = await this.readFile(uri);
    const permissions = vscode.FilePermission.Readonly;
    const mtime = side.approvalId ? 0 : (this.listed.get(keyOf(side))?.at ?? 0);
    return { type: vscode.FileType.File, ctime: 0, mtime, size: length, permissions };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const saved = this.saved.get(uri.toString());
    if (saved) return saved;
    const side = sideOf(uri);
    if (!side) throw vscode.FileSystemError.FileNotFound(uri);
    const change = (await this.listWith(side)).files.find(({ diff }) => diff.path === side.path);
    if (!change) throw vscode.FileSystemError.FileNotFound(uri);
    const content = Buffer.from(change[side.text]);
    if (side.approvalId) this.saved.set(uri.toString(), content);
    return content;
  }

  private listWith(side: Side): Promise<FilesResult> {
    const { approvalId, editable } = side;
    if (!approvalId) return this.listed.get(keyOf(side))?.result ?? this.changes(side);
    if (editable) return this.changes(side); // It follows the review.
    const result = this.previews.get(approvalId) ?? this.changes(side);
    this.previews.set(approvalId, result);
    result.catch(() => this.previews.delete(approvalId));
    return result;
  }

  writeFile(uri: vscode.Uri, content: Uint8Array): void {
    this.saved.set(uri.toString(), content);
  }

  delete(uri: vscode.Uri): void {
    this.saved.delete(uri.toString());
  }

  readDirectory(): [] {
    return [];
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  createDirectory(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  rename(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }
}
