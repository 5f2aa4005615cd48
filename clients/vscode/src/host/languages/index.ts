// The agent's way to the language servers that VS Code runs.

import * as vscode from "vscode";
import type { Server } from "../server";
import { diagnostics } from "./diagnostics";
import { Documents } from "./documents";
import { lookup } from "./lookup";
import { Reports } from "./reports";

export function shareLanguageServers(server: Server): vscode.Disposable {
  const reports = new Reports();
  const documents = new Documents(reports);
  server.serve("editor/diskChanged", (params) => documents.diskChanged(params));
  server.serve("editor/diagnostics", (params) => diagnostics(documents, reports, params));
  server.serve("editor/lookup", (params) => lookup(documents, params));
  return vscode.Disposable.from(documents.watch(), reports.watch());
}
