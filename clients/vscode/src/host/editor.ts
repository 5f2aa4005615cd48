// What the server and the chat ask of text editors.

import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import * as vscode from "vscode";
import type { Attachment, Location, SaveParams, Session } from "../protocol";

/** Marks the diagnostics from a terminal's output. A model is not given them as diagnostics. */
export const terminalSource = "terminal";
/** Marks a review's findings, which reach a model only as the comments that the person sends. */
const findingSource = "agentls";

export function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

/** Returns the file that a tab edits, which in a diff is its right side. */
export function uriIn({ input }: vscode.Tab): vscode.Uri | undefined {
  if (input instanceof vscode.TabInputTextDiff) return input.modified;
  return input instanceof vscode.TabInputText ? input.uri : undefined;
}

/** A save clears a document's isDirty even if it changed meanwhile, so its tab is checked too. */
export function isUnsaved({ isDirty, uri }: vscode.TextDocument): boolean {
  return isDirty || allTabs().some((tab) => tab.isDirty && uriIn(tab)?.toString() === uri.toString());
}

export function isShown(document: vscode.TextDocument): boolean {
  const name = document.uri.toString();
  return (
    allTabs().some((tab) => uriIn(tab)?.toString() === name) ||
    vscode.window.visibleTextEditors.some((editor) => editor.document === document)
  );
}

export function isFromLanguageServer({ source }: vscode.Diagnostic): boolean {
  return source !== terminalSource && source !== findingSource;
}

export async function save({ uri, version }: SaveParams): Promise<void> {
  const document = openDocument(vscode.Uri.parse(uri));
  if (!document) throw new Error("the document is not open");
  if (document.version !== version) throw new Error("the person has just typed in it");
  // VS Code can skip formatting only for the active editor.
  if (document === vscode.window.activeTextEditor?.document) {
    await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
  }
  if (isUnsaved(document) && !(await document.save())) throw new Error("VS Code did not save it");
}

/** Returns an editor's selections, or its file when nothing is selected. */
export function attachmentsOf({ document, selections }: vscode.TextEditor): Attachment[] {
  const path = document.uri.scheme === "file" ? document.uri.fsPath : undefined;
  const selected = selections.filter((selection) => !selection.isEmpty);
  if (selected.length === 0)
    return [path ? { kind: "file", path } : { kind: "selection", text: document.getText() || " " }];
  return selected.map((range) => ({
    kind: "selection",
    path,
    startLine: range.start.line + 1,
    endLine: range.end.line + (range.end.character > 0 ? 1 : 0),
    text: document.getText(range),
  }));
}

/** A worktree goes once it has been applied. */
function folderOf({ cwd, origin }: Session): string {
  return origin && !existsSync(cwd) ? origin : cwd;
}

export function fileIn(session: Session, path: string): vscode.Uri {
  return vscode.Uri.file(resolve(folderOf(session), path));
}

export async function showLocation(session: Session, { path, line }: Location): Promise<void> {
  const uri = await findFile(folderOf(session), path);
  const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  await vscode.commands.executeCommand("vscode.open", uri, { selection });
}

/** Models often name a file without its folder. */
async function findFile(cwd: string, path: string): Promise<vscode.Uri> {
  const uri = vscode.Uri.file(resolve(cwd, path));
  try {
    await vscode.workspace.fs.stat(uri);
    return uri;
  } catch {
    const [only, another] = isAbsolute(path)
      ? []
      : await vscode.workspace.findFiles(new vscode.RelativePattern(cwd, `**/${path}`), undefined, 2);
    if (only && !another) return only;
    throw new Error(only ? `Several files are named ${path}; use Go to File.` : `There is no file ${path} in ${cwd}.`);
  }
}

export async function insertCode(code: string): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("Open a file to insert the code into.");
  // As a snippet, the code takes the indentation of its new place.
  await editor.insertSnippet(new vscode.SnippetString().appendText(code));
}
