// Answers editor/lookup from VS Code's providers, with results as LSP has them.

import * as vscode from "vscode";
import type { LookupParams, LookupResult, Range } from "../../protocol";
import type { Documents } from "./documents";
import { askTypeScript, isTypeScripts } from "./typescript";
import { late, within } from "./wait";

export async function lookup(documents: Documents, params: LookupParams): Promise<LookupResult> {
  const deadline = Date.now() + (params.waitMs ?? 0);
  const document = await documents.load(deadline, vscode.Uri.parse(params.uri));
  if (document === "unserved") return { served: false };
  if (document === "busy" || !(await documents.current(deadline))) return { served: true, busy: true };
  const result = await within(deadline, ask(document, params));
  return result === late ? { served: true, busy: true } : { served: true, result };
}

async function ask(document: vscode.TextDocument, { method, position, name = "" }: LookupParams): Promise<unknown> {
  // Until a project has loaded, a second tsserver answers from the one file.
  if (isTypeScripts(document)) await askTypeScript(document);
  const at = [document.uri, new vscode.Position(position.line, position.character)];
  switch (method) {
    case "textDocument/definition":
      return (await provide<vscode.Location | vscode.LocationLink>("Definition", ...at)).map(asLocation);
    case "textDocument/references":
      return (await provide<vscode.Location>("Reference", ...at)).map(asLocation);
    case "textDocument/hover":
      return asHover(await provide<vscode.Hover>("Hover", ...at));
    case "textDocument/documentSymbol":
      return (await provide<vscode.DocumentSymbol>("DocumentSymbol", document.uri)).map(asOutline);
    case "workspace/symbol":
      return (await provide<vscode.SymbolInformation>("WorkspaceSymbol", name)).map(asSymbol);
    case "textDocument/rename":
      return asEdit(await vscode.commands.executeCommand("vscode.executeDocumentRenameProvider", ...at, name));
  }
  throw new Error(`${method} is no question`);
}

async function provide<T>(kind: string, ...args: unknown[]): Promise<T[]> {
  return (await vscode.commands.executeCommand<T[] | undefined>(`vscode.execute${kind}Provider`, ...args)) ?? [];
}

/** VS Code's range would be sent as a pair. */
function asRange({ start, end }: vscode.Range): Range {
  return { start: { line: start.line, character: start.character }, end: { line: end.line, character: end.character } };
}

function asLocation(place: vscode.Location | vscode.LocationLink): object {
  if ("uri" in place) return { uri: place.uri.toString(), range: asRange(place.range) };
  return { uri: place.targetUri.toString(), range: asRange(place.targetSelectionRange ?? place.targetRange) };
}

function asHover(hovers: vscode.Hover[]): object | null {
  const parts = hovers.flatMap(({ contents }) => contents).map((part) => (part as vscode.MarkdownString).value);
  return parts.length > 0 ? { contents: { kind: "markdown", value: parts.join("\n\n") } } : null;
}

/** LSP counts the kinds of symbols from 1, and VS Code from 0. */
function asOutline({ name, detail, kind, range, selectionRange, children }: vscode.DocumentSymbol): object {
  const ranges = { range: asRange(range), selectionRange: asRange(selectionRange) };
  return { name, detail, kind: kind + 1, ...ranges, children: children.map(asOutline) };
}

function asSymbol({ name, containerName, kind, location }: vscode.SymbolInformation): object {
  return { name, containerName, kind: kind + 1, location: asLocation(location) };
}

/** An entry of a workspace edit, as VS Code keeps it. */
interface Entry {
  uri?: vscode.Uri;
  from?: vscode.Uri;
  to?: vscode.Uri;
}

/** The public API lists only text edits. Without the moves of files that go with them, they would break a project. */
function asEdit(edit?: vscode.WorkspaceEdit & { _allEntries?: () => Entry[] }): object | null {
  if (!edit) return null;
  const all = edit._allEntries?.();
  if (!all) throw new Error("this version of VS Code does not tell whether a rename moves files");
  const texts = edit.entries().map(([uri, edits]) => ({
    textDocument: { uri: uri.toString(), version: null },
    edits: edits.map(({ range, newText }) => ({ range: asRange(range), newText })),
  }));
  const moves = all.filter(({ from, to }) => from ?? to).map(asFileOperation);
  if (texts.reduce((sum, { edits }) => sum + edits.length, moves.length) < all.length)
    throw new Error("the rename has changes that are not plain text, such as to a notebook");
  return { documentChanges: [...texts, ...moves] };
}

function asFileOperation({ from, to }: Entry): object {
  if (from && to) return { kind: "rename", oldUri: from.toString(), newUri: to.toString() };
  return { kind: from ? "delete" : "create", uri: (from ?? to)?.toString() };
}
