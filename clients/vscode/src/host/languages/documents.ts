// Gets files to VS Code's language servers as they are now. One that is not open is loaded without a tab.

import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import type { DiskChangedParams } from "../../protocol";
import { openDocument } from "../editor";
import type { Reports } from "./reports";
import { late, rest, till, within } from "./wait";

/** How long a change on disk takes through VS Code's watcher and a language client. Neither says when it is through. */
const watcherMs = 700;
/** How long a language's extension gets to start its server, and that server then to list the project's files. */
const startMs = 15_000;
const listingMs = 1000;
const askAgainMs = 200;
const deleted = 3;

/** What became of a file: a document that a server has, or no server, or a server that is not ready. */
export type Loaded = vscode.TextDocument | "unserved" | "busy";

export class Documents {
  /** When the servers will know of the last change to a file that is not loaded. */
  private heardAt = 0;
  /** By language: when its first document was opened, and from when its server's answers count. */
  private readonly openedAt = new Map<string, number>();
  private readonly readyAt = new Map<string, number>();
  /** The loaded documents whose files have changed. VS Code reloads them once its watcher reports that. */
  private readonly behind = new Set<vscode.TextDocument>();

  constructor(private readonly reports: Reports) {}

  watch(): vscode.Disposable {
    const note = ({ languageId }: vscode.TextDocument): void => {
      if (!this.openedAt.has(languageId)) this.openedAt.set(languageId, Date.now());
    };
    vscode.workspace.textDocuments.forEach(note);
    return vscode.workspace.onDidOpenTextDocument(note);
  }

  /** It does not yield, so that the question behind it finds all of the changes noted. */
  diskChanged({ changes }: DiskChangedParams): void {
    for (const change of changes) {
      const uri = vscode.Uri.parse(change.uri);
      const document = change.type === deleted ? undefined : openDocument(uri);
      if (document) {
        this.behind.add(document);
        continue;
      }
      const info = statSync(uri.fsPath, { throwIfNoEntry: false });
      const changedAt = Math.min(info?.ctimeMs ?? Infinity, Date.now());
      this.heardAt = Math.max(this.heardAt, changedAt + watcherMs);
      this.reports.changed(uri, changedAt);
    }
  }

  async load(deadline: number, uri: vscode.Uri): Promise<Loaded> {
    // A server knows a file outside its folders only by itself, and would rename half of a project.
    if (!vscode.workspace.getWorkspaceFolder(uri)) return "unserved";
    const document = await within(deadline, vscode.workspace.openTextDocument(uri)).catch(() => undefined);
    if (document === late) return "busy";
    if (!document) return "unserved"; // It is missing, binary or huge.
    const server = await this.serverOf(deadline, document);
    return server === "ready" ? document : server;
  }

  /** Waits until the servers have what is on disk, and reports whether they do. */
  async current(deadline: number): Promise<boolean> {
    const reloaded = async (): Promise<boolean> => {
      for (const document of this.behind) if (await isCurrent(document)) this.behind.delete(document);
      return this.behind.size === 0;
    };
    return (await rest(deadline, this.heardAt)) && till(deadline, reloaded);
  }

  /** VS Code does not say whether a file has a language server. An outline shows that its language has. */
  private async serverOf(deadline: number, document: vscode.TextDocument): Promise<"ready" | "unserved" | "busy"> {
    const language = document.languageId;
    const giveUpAt = hasExtension(language) ? (this.openedAt.get(language) ?? 0) + startMs : 0;
    for (let tries = 0; !this.readyAt.has(language); tries++) {
      const outlined = await within(deadline, hasOutline(document));
      if (outlined === late) return "busy";
      if (outlined) this.readyAt.set(language, tries > 0 ? Date.now() + listingMs : 0);
      else if (Date.now() >= giveUpAt) return "unserved";
      else if (!(await rest(deadline, Date.now() + askAgainMs))) return "busy";
    }
    return (await rest(deadline, this.readyAt.get(language) ?? 0)) ? "ready" : "busy";
  }
}

/** Reports whether a document has nothing to reload. */
async function isCurrent(document: vscode.TextDocument): Promise<boolean> {
  const saved = await readFile(document.uri.fsPath).catch(() => undefined);
  if (!saved || document.isDirty || document.isClosed) return true;
  const text = await vscode.workspace.decode(saved, { encoding: document.encoding });
  return text.replace(/\r\n?/g, "\n") === document.getText().replaceAll("\r\n", "\n");
}

/** Reports whether an extension starts for a language. */
function hasExtension(language: string): boolean {
  return vscode.extensions.all.some(({ packageJSON }) =>
    (packageJSON as { activationEvents?: string[] }).activationEvents?.includes(`onLanguage:${language}`),
  );
}

/** A file may have no symbols, so the others of its language count too. */
async function hasOutline(document: vscode.TextDocument): Promise<boolean> {
  const others = vscode.workspace.textDocuments.filter((d) => d !== document && d.languageId === document.languageId);
  for (const { uri } of [document, ...others.slice(0, 3)])
    if (await vscode.commands.executeCommand("vscode.executeDocumentSymbolProvider", uri)) return true;
  return false;
}
