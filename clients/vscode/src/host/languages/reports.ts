// Follows when language servers report, since VS Code does not say for which text its diagnostics are.

import { extname } from "node:path";
import * as vscode from "vscode";
import { isShown, openDocument } from "../editor";
import { till } from "./wait";

/** A server may report twice, first on syntax alone. It has finished once it has been quiet for this long. */
const quietMs = 250;
/** One that has answered a request, and then says nothing of a document for this long, will not. */
const silenceMs = 1200;

export class Reports {
  private readonly reportedAt = new WeakMap<vscode.TextDocument, number>();
  /** By ending: when a file last changed. That may have broken any other. */
  private readonly changedAt = new Map<string, number>();
  /** The kinds of document for which the last wait was in vain. They are not waited for again. */
  private readonly silent = new Set<string>();

  watch(): vscode.Disposable {
    for (const [uri] of vscode.languages.getDiagnostics()) this.hear(uri);
    return vscode.Disposable.from(
      vscode.languages.onDidChangeDiagnostics(({ uris }) => uris.forEach((uri) => this.hear(uri))),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length === 0 || document.uri.scheme !== "file") return;
        this.changed(document.uri, Date.now());
        if (this.reportedAt.has(document)) this.silent.delete(kindOf(document));
      }),
    );
  }

  changed({ path }: vscode.Uri, time: number): void {
    this.changedAt.set(extname(path), Math.max(time, this.changedAt.get(extname(path)) ?? 0));
  }

  /** Reports whether a document's diagnostics are newer than the last change to any file like it. */
  areFresh(document: vscode.TextDocument): boolean {
    return (this.reportedAt.get(document) ?? 0) > (this.changedAt.get(extname(document.uri.path)) ?? 0);
  }

  /** Waits for fresh diagnostics. It returns whether they came, or nothing while they still may. */
  async expect(deadline: number, document: vscode.TextDocument): Promise<boolean | undefined> {
    if (!this.areFresh(document) && this.silent.has(kindOf(document))) return false;
    const giveUpAt = Date.now() + silenceMs;
    const endsAt = (): number => (this.areFresh(document) ? (this.reportedAt.get(document) ?? 0) + quietMs : giveUpAt);
    if (!(await till(deadline, () => Date.now() >= endsAt()))) return undefined;
    if (!this.areFresh(document)) this.silent.add(kindOf(document));
    return this.areFresh(document);
  }

  private hear(uri: vscode.Uri): void {
    const document = openDocument(uri);
    // A client also clears the diagnostics of a hidden document that it has never had checked.
    if (!document || !(isShown(document) || vscode.languages.getDiagnostics(uri).length > 0)) return;
    this.reportedAt.set(document, Date.now());
    this.silent.delete(kindOf(document));
  }
}

/** Many servers check only the documents that are shown. */
function kindOf(document: vscode.TextDocument): string {
  return `${document.languageId} ${String(isShown(document))}`;
}
