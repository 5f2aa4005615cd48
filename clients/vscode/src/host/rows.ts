// How a task or an attempt looks in a tree. VS Code reads no markup in any of these strings.

import { basename } from "node:path";
import * as vscode from "vscode";
import type { CheckResult, Lines, Task, TaskState } from "../protocol";
import { counted } from "../shared/plain";
import { describeCost } from "../shared/usage";

type Look = [icon: string, color?: string];

const stateLooks: Record<TaskState, Look> = {
  waiting: ["bell-dot", "list.warningForeground"],
  failed: ["error", "list.errorForeground"],
  ready: ["git-merge", "testing.iconPassed"],
  running: ["pulse"],
  serving: ["plug"],
  done: ["circle-large"],
};

const checkLooks: Record<CheckResult, Look> = {
  running: ["beaker"],
  passed: ["pass", "testing.iconPassed"],
  failed: ["error", "testing.iconFailed"],
};

export function nameOf({ attempt, session }: Task): string {
  return attempt?.name ?? (session.title || "Untitled");
}

export function describeLines({ files = 0, added = 0, removed = 0 }: Lines = {}): string {
  return files > 0 ? `+${added} −${removed} in ${counted(files, "file")}` : "";
}

export function itemOf(task: Task): vscode.TreeItem {
  const { session, state, attempt, doing } = task;
  const [icon, color] = attempt?.check && state !== "waiting" ? checkLooks[attempt.check] : stateLooks[state];
  // What it is doing comes last, since that is long and changes most. For a ready one, it only counts the files again.
  const description = joined(...(attempt ? attemptFacts(task) : taskFacts(task)), state !== "ready" && doing);
  return {
    id: session.id,
    label: nameOf(task),
    description,
    tooltip: [session.title, session.origin ?? session.cwd, joined(session.agent, session.model), description].join(
      "\n",
    ),
    accessibilityInformation: { label: joined(nameOf(task), description) },
    iconPath: new vscode.ThemeIcon(icon, color === undefined ? undefined : new vscode.ThemeColor(color)),
    contextValue: offers(task),
  };
}

type Fact = string | number | false | undefined;

function taskFacts({ session, state, changed, jobs }: Task): Fact[] {
  const { project, origin, cwd, agent, usage, ports = [] } = session;
  return [
    state,
    basename(project ?? origin ?? cwd),
    agent,
    describeLines(changed),
    describeCost(usage?.cost),
    jobs && counted(jobs, "job"),
    ...ports.map(({ local }) => `localhost:${local}`),
  ];
}

function attemptFacts({ session, state, changed, attempt }: Task): Fact[] {
  const { check, seconds, denied, fate } = attempt ?? {};
  return [
    check && `check ${check}`,
    describeLines(changed) || "no changes",
    seconds && describeTime(seconds),
    describeCost(session.usage?.cost),
    denied && `${counted(denied, "request")} denied`,
    session.noSandbox && "no sandbox",
    fate ?? state,
  ];
}

function describeTime(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

/** The words by which package.json picks a row's buttons. */
function offers({ session, state, approval, changed, attempt, canLand, canStop }: Task): string {
  return joined(
    "task",
    approval && "answer",
    changed?.files && !attempt?.fate && "diff",
    attempt?.output && "output",
    session.ports?.length && "port",
    canLand && "land",
    canStop ? "stop" : state === "failed" && !attempt && "dismiss",
  );
}

function joined(...facts: Fact[]): string {
  return facts.filter(Boolean).join(" · ");
}
