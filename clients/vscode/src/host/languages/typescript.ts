// VS Code's own TypeScript extension checks only the files in tabs, but it passes some requests on to tsserver.

import * as vscode from "vscode";
import type { Diagnostic } from "../../protocol";

/** The source of that extension's diagnostics. */
export const typescriptSource = "ts";

const severities: Record<string, number> = { error: 1, warning: 2, message: 3, suggestion: 4 };

interface Response {
  body?: { start: { line: number }; text: string; category: string }[];
}

/** Reports whether that extension checks a document. A project with another server, such as Deno's, turns it off. */
export function isTypeScripts(document: vscode.TextDocument): boolean {
  const language = /^(typescript|javascript)(react)?$/.exec(document.languageId)?.[1];
  const settings = vscode.workspace.getConfiguration(undefined, document);
  return (
    language !== undefined &&
    vscode.extensions.getExtension("vscode.typescript-language-features") !== undefined &&
    [`${language}.validate.enable`, "js/ts.validate.enabled"].every((name) => settings.get(name) !== false)
  );
}

/** Returns what tsserver finds in a document, once its project has loaded, or nothing if it does not say. */
export async function askTypeScript({ uri }: vscode.TextDocument): Promise<Diagnostic[] | undefined> {
  const found: Diagnostic[] = [];
  for (const request of ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"]) {
    const response = await vscode.commands
      .executeCommand<Response | undefined>("typescript.tsserverRequest", request, { file: uri })
      .then(undefined, () => undefined);
    if (!response?.body) return undefined;
    for (const { start, text, category } of response.body) {
      const severity = severities[category] ?? 1;
      found.push({ uri: uri.toString(), line: start.line - 1, severity, message: text, source: typescriptSource });
    }
  }
  return found;
}
