// Which documents the server is shown. A hidden one, loaded for a language server, stays a file on disk for the
// agent: an edit through VS Code would give it a tab, and its save would run formatters.

import * as vscode from "vscode";
import type { LanguageClient, Middleware } from "vscode-languageclient/node";
import { isShown } from "./editor";

/** Shares the documents that are shown or have unsaved changes. */
export class Sharing {
  /** The version that each was opened with. */
  private readonly shared = new Map<vscode.TextDocument, number>();

  readonly middleware: Middleware = {
    didOpen: async (document, next) => {
      if (this.shared.has(document) || !isThePersons(document)) return;
      this.shared.set(document, document.version);
      await next(document);
    },
    didChange: async (event, next) => {
      if (event.document.version > (this.shared.get(event.document) ?? Infinity)) await next(event);
    },
    didClose: async (document, next) => {
      if (this.shared.delete(document)) await next(document);
    },
  };

  /** Opens and closes documents with the server as the person takes them up and puts them away. */
  watch(client: LanguageClient): vscode.Disposable {
    const send = (method: "textDocument/didOpen" | "textDocument/didClose", document: vscode.TextDocument): void => {
      const feature = client.getFeature(method as "textDocument/didOpen");
      // It fails once the server has gone.
      feature
        .getProvider(document)
        ?.send(document)
        .catch(() => undefined);
    };
    const review = (): void => {
      for (const document of vscode.workspace.textDocuments)
        send(isThePersons(document) ? "textDocument/didOpen" : "textDocument/didClose", document);
    };
    return vscode.Disposable.from(
      vscode.window.tabGroups.onDidChangeTabs(review),
      vscode.window.onDidChangeVisibleTextEditors(review),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (!this.shared.has(document)) send("textDocument/didOpen", document);
      }),
    );
  }
}

function isThePersons(document: vscode.TextDocument): boolean {
  return document.isDirty || isShown(document);
}
