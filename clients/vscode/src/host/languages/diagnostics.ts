// Answers editor/diagnostics.

import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import type { Diagnostic, DiagnosticsParams, DiagnosticsResult, FileInProject } from "../../protocol";
import { isFromLanguageServer } from "../editor";
import type { Documents } from "./documents";
import type { Reports } from "./reports";
import { askTypeScript, isTypeScripts, typescriptSource } from "./typescript";
import { late, within } from "./wait";

/** By itself, gopls gets to other packages a second later. This command publishes all before it answers. */
const gopls = "gopls.diagnose_files";
/** A language client queues the diagnostics that it has received. */
const queueMs = 20;

export async function diagnostics(
  documents: Documents,
  reports: Reports,
  { uri, files = [], waitMs = 0 }: DiagnosticsParams,
): Promise<DiagnosticsResult> {
  if (uri) return { diagnostics: shown(vscode.Uri.parse(uri)) };
  const check = new Check(Date.now() + waitMs, reports);
  if (files.length > 0) await check.run(documents, files);
  const { served, checked, whole, busy, fromTypeScript } = check;
  const others = vscode.languages
    .getDiagnostics()
    .flatMap(([file]) => shown(file))
    .filter((d) => d.source !== typescriptSource || !fromTypeScript.has(d.uri));
  return { diagnostics: [...others, ...[...fromTypeScript.values()].flat()], served, checked, whole, busy };
}

function shown(uri: vscode.Uri): Diagnostic[] {
  return vscode.languages
    .getDiagnostics(uri)
    .filter(isFromLanguageServer)
    .map(({ range, severity, message, source }) => ({
      uri: uri.toString(),
      line: range.start.line,
      severity: severity + 1,
      message,
      source,
    }));
}

/** Returns the folder of the nearest go.mod above a file or folder. */
function moduleOf(uri: vscode.Uri): vscode.Uri | undefined {
  const above = vscode.Uri.joinPath(uri, "..");
  if (above.path === uri.path) return undefined;
  return existsSync(vscode.Uri.joinPath(above, "go.mod").fsPath) ? above : moduleOf(above);
}

/** Has language servers look at some files, until a deadline. */
class Check {
  readonly served: string[] = [];
  readonly checked: string[] = [];
  readonly whole: FileInProject[] = [];
  /** By URI: what stands in place of the TypeScript extension's diagnostics. */
  readonly fromTypeScript = new Map<string, Diagnostic[]>();
  busy = false;

  constructor(
    private readonly deadline: number,
    private readonly reports: Reports,
  ) {}

  async run(documents: Documents, files: string[]): Promise<void> {
    const asked = (await Promise.all(files.map((file) => this.load(documents, file)))).flat();
    if (asked.length === 0) return;
    if (!(await documents.current(this.deadline))) {
      this.busy = true;
      return;
    }
    const go = asked.filter(({ languageId }) => languageId === "go");
    const others = asked.filter((document) => !go.includes(document));
    await Promise.all([this.askGopls(go), ...others.map((document) => this.ask(document))]);
  }

  private async load(documents: Documents, file: string): Promise<vscode.TextDocument[]> {
    const uri = vscode.Uri.parse(file);
    const loaded = await documents.load(this.deadline, uri);
    // No other server is to be started for a file that is not there yet.
    const missing = vscode.workspace.getWorkspaceFolder(uri) && !existsSync(uri.fsPath);
    if (loaded !== "unserved" || missing) this.served.push(file);
    this.busy ||= loaded === "busy";
    return typeof loaded === "string" ? [] : [loaded];
  }

  private async askGopls(asked: vscode.TextDocument[]): Promise<void> {
    if (asked.length === 0) return;
    const files = asked.map(({ uri }) => uri.toString());
    const done = vscode.commands.executeCommand(gopls, { Files: files }).then(
      () => delay(queueMs, true),
      () => false,
    );
    const outcome = await within(this.deadline, done);
    if (outcome === late) this.busy = true;
    else if (!outcome) await Promise.all(asked.map((document) => this.listen(document)));
    else for (const { uri } of asked) this.checkedWith(uri, moduleOf(uri));
  }

  private checkedWith(file: vscode.Uri, project?: vscode.Uri): void {
    this.checked.push(file.toString());
    if (project) this.whole.push({ uri: file.toString(), project: project.toString() });
  }

  private async ask(document: vscode.TextDocument): Promise<void> {
    const found = isTypeScripts(document) ? await within(this.deadline, askTypeScript(document)) : undefined;
    if (found === late) this.busy = true;
    else if (found) {
      this.fromTypeScript.set(document.uri.toString(), found);
      this.checked.push(document.uri.toString());
    } else await this.listen(document);
  }

  /** A hover is never cached, so its answer shows that the server has got to this text. */
  private async listen(document: vscode.TextDocument): Promise<void> {
    if (!this.reports.areFresh(document)) {
      const hover = ["vscode.executeHoverProvider", document.uri, new vscode.Position(0, 0)] as const;
      await within(this.deadline, vscode.commands.executeCommand(...hover));
    }
    const reported = await this.reports.expect(this.deadline, document);
    if (reported) this.checked.push(document.uri.toString());
    this.busy ||= reported === undefined;
  }
}
