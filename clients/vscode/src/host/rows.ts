// How a task or an attempt looks in a tree. VS Code reads no markup in any of these strings.

import * as vscode from "vscode";
import type { Task } from "../protocol";
import { attemptFacts, doingOf, joined, lookOf, nameOf, offersOf, taskFacts } from "../shared/tasks";

export function itemOf(task: Task): vscode.TreeItem {
  const { session, state, attempt, approval } = task;
  const [icon, color] = lookOf(task);
  // What it is doing comes last, since that is long and changes most.
  const description = joined(attempt ? attemptFacts(task) : joined(state, taskFacts(task)), doingOf(task));
  return {
    id: session.id,
    label: nameOf(task),
    description,
    tooltip: [session.title, session.origin ?? session.cwd, joined(session.agent, session.model), description].join(
      "\n",
    ),
    accessibilityInformation: { label: joined(nameOf(task), description) },
    iconPath: new vscode.ThemeIcon(icon, color === undefined ? undefined : new vscode.ThemeColor(color)),
    // By these words package.json picks a row's buttons.
    contextValue: joined("task", approval && "answer", session.ports?.length && "port", ...offersOf(task)),
  };
}
