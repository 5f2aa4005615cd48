// New terminals, as tabs and as splits.

import * as vscode from "vscode";
import type { Opening } from "../protocol";

export function openTab(opening: Opening): vscode.Terminal {
  const terminal = vscode.window.createTerminal(optionsOf(opening));
  terminal.show(true);
  return terminal;
}

/**
 * createTerminal cannot split: VS Code 1.114 looks up parentTerminal by an id that a terminal loses as it opens.
 * So this uses the workbench's own command, which splits the active terminal and moves the focus there.
 * It takes the same options under other names.
 */
export async function openSplit(opening: Opening, parent: vscode.Terminal): Promise<void> {
  const { shellPath: executable, shellArgs: args, env, ...options } = optionsOf(opening);
  parent.show(true);
  await vscode.commands.executeCommand("workbench.action.terminal.split", {
    config: { ...options, executable, args, env: { ...env, [markOf(opening)]: null }, ignoreConfigurationCwd: true },
  });
}

export function isSplitFor(opening: Opening, { creationOptions }: vscode.Terminal): boolean {
  return (creationOptions as vscode.TerminalOptions).env?.[markOf(opening)] === null;
}

/** The command returns no terminal, so a split is marked by a variable in its options, which it unsets. */
function markOf({ terminalId }: Opening): string {
  return `AGENTLS_SPLIT_${terminalId}`;
}

function optionsOf({ cwd, title, argv, env = [] }: Opening): vscode.TerminalOptions {
  const [shellPath, ...shellArgs] = argv?.map(literal) ?? [];
  return {
    name: title,
    cwd: cwd && vscode.Uri.file(cwd),
    env: Object.fromEntries(env.map((entry) => entry.split(/=(.*)/s, 2) as [string, string])),
    // VS Code would start a lasting terminal's program, and so its task, again after a restart.
    ...(argv && { shellPath, shellArgs, isTransient: true }),
  };
}

/** VS Code expands ${env:KEY} in arguments, and has no escape. So an empty variable goes between "$" and "{". */
function literal(argument: string): string {
  return argument.replaceAll("${", () => "$${env:AGENTLS_NEVER_SET}{");
}
