// An extension that starts gopls and pyright for their files, as those languages' own extensions do.

import { readFileSync } from "node:fs";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const commands: Record<string, string[] | undefined> = { go: ["gopls"], python: ["pyright-langserver", "--stdio"] };

export function activate(context: vscode.ExtensionContext): void {
  const env = { ...process.env, PATH: readFileSync(context.asAbsolutePath("path.txt"), "utf8") };
  const started = new Set<string>();
  const startFor = ({ languageId: language }: vscode.TextDocument): void => {
    const [program, ...args] = commands[language] ?? [];
    if (!program || started.has(language)) return;
    started.add(language);
    const synchronize = { fileEvents: vscode.workspace.createFileSystemWatcher("**/*.{go,py}") };
    void new LanguageClient(
      program,
      { command: program, args, options: { env } },
      { documentSelector: [{ language }], synchronize },
    ).start();
  };
  vscode.workspace.textDocuments.forEach(startFor);
  vscode.workspace.onDidOpenTextDocument(startFor);
}
