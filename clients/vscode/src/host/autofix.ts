// How a command that failed in one of this window's terminals shows: in the status bar, and as diagnostics.

import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Failure, Finding } from "../protocol";
import type { Chat } from "./chat";
import { terminalSource } from "./editor";
import type { Terminals } from "./terminals";

const fixKey = process.platform === "darwin" ? "Ctrl+Cmd+X" : "Ctrl+Alt+X";

export function showFailures(chat: Chat, terminals: Terminals): vscode.Disposable {
  const problems = vscode.languages.createDiagnosticCollection("agentls");
  const item = vscode.window.createStatusBarItem("failure", vscode.StatusBarAlignment.Right, 101);
  item.name = "agentls: Failed Command";
  item.command = "agentls.fix";
  item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");

  let shown: Failure | undefined;
  chat.onChanged(() => {
    const latest = chat.state?.session.failure;
    const failure = terminals.find(latest?.terminalId) && latest;
    if (isDeepStrictEqual(failure, shown)) return;
    shown = failure;
    problems.clear();
    const findings = failure?.findings ?? [];
    problems.set(findings.map((finding) => [vscode.Uri.file(finding.path), [diagnostic(finding)]] as const));
    void vscode.commands.executeCommand("setContext", "agentls.failed", failure !== undefined);
    if (!failure) {
      item.hide();
      return;
    }
    item.text = `$(error) exit ${failure.exitCode} · ${fixKey} to fix`;
    item.tooltip = failure.command;
    const label = `Fix ${failure.command}, which exited with ${failure.exitCode}`;
    item.accessibilityInformation = { label, role: "button" };
    item.show();
  });
  return vscode.Disposable.from(problems, item);
}

function diagnostic({ line, column = 1, message }: Finding): vscode.Diagnostic {
  const range = new vscode.Range(line - 1, column - 1, line - 1, Number.MAX_SAFE_INTEGER);
  return Object.assign(new vscode.Diagnostic(range, message), { source: terminalSource });
}
