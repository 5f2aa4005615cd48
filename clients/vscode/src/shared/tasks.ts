// How tasks, attempts and sessions are described in a list.

import type { AttemptsResult, CheckResult, Lines, Scope, Session, Task, TaskState } from "../protocol";
import { counted } from "./plain";
import { describeCost } from "./usage";

/** The colours are those of VS Code's themes. */
const stateLooks = {
  waiting: ["bell-dot", "list.warningForeground"],
  failed: ["error", "list.errorForeground"],
  ready: ["git-merge", "testing.iconPassed"],
  running: ["pulse"],
  serving: ["plug"],
  done: ["circle-large"],
} as const satisfies Record<TaskState, unknown>;

const checkLooks = {
  running: ["beaker"],
  passed: ["pass", "testing.iconPassed"],
  failed: ["error", "testing.iconFailed"],
} as const satisfies Record<CheckResult, unknown>;

type Look = (typeof stateLooks)[TaskState] | (typeof checkLooks)[CheckResult];

export function lookOf({ state, attempt }: Task): Look {
  return attempt?.check && state !== "waiting" ? checkLooks[attempt.check] : stateLooks[state];
}

export function nameOf({ attempt, session }: Task): string {
  return attempt?.name ?? (session.title || "Untitled");
}

export function titleOf(session: Session): string {
  return session.title || "Unsent draft";
}

/** Returns the last part of the folder in whose list a session is. */
export function folderOf({ project, origin, cwd }: Session): string {
  const path = project ?? origin ?? cwd;
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

export function describeLines({ files = 0, added = 0, removed = 0 }: Lines = {}): string {
  return files > 0 ? `+${added} −${removed} in ${counted(files, "file")}` : "";
}

/** For a ready task, what it is doing only counts the files again. */
export function doingOf({ state, doing = "" }: Task): string {
  return state === "ready" ? "" : doing;
}

type Fact = string | number | false | undefined;

export function joined(...facts: Fact[]): string {
  return facts.filter(Boolean).join(" · ");
}

export function taskFacts({ session, changed, jobs }: Task): string {
  const { agent, usage, ports = [] } = session;
  return joined(
    folderOf(session),
    agent,
    describeLines(changed),
    describeCost(usage?.cost),
    jobs && counted(jobs, "job"),
    ...ports.map(({ local }) => `localhost:${local}`),
  );
}

export function attemptFacts({ session, state, changed, attempt }: Task): string {
  const { check, seconds, denied, fate } = attempt ?? {};
  return joined(
    check && `check ${check}`,
    describeLines(changed) || "no changes",
    seconds && describeTime(seconds),
    describeCost(session.usage?.cost),
    denied && `${counted(denied, "request")} denied`,
    session.noSandbox && "no sandbox",
    fate ?? state,
  );
}

function describeTime(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

/** A time of day or a date: unlike "5 minutes ago", it stays true without a ticker. */
export function when(time: number, language?: string): string {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(language, today ? { timeStyle: "short" } : { dateStyle: "medium" });
}

/** Returns the line above the attempts of one /try. */
export function describeSet({ prompt, check }: AttemptsResult): string {
  return joined(`“${brief(prompt)}”`, check ? `Check: ${brief(check)}` : "No check: try.check is not set");
}

function brief(text: string): string {
  return text.replace(/\s+/g, " ").replace(/^(.{100}).+/u, "$1…");
}

export type Offer = "diff" | "output" | "land" | "stop" | "dismiss";

/** Returns what a row's buttons can do. */
export function offersOf({ state, changed, attempt, canLand, canStop }: Task): Offer[] {
  const offered: Record<Offer, unknown> = {
    diff: changed?.files && !attempt?.fate,
    output: attempt?.output,
    land: canLand,
    stop: canStop,
    dismiss: !canStop && state === "failed" && !attempt,
  };
  return (Object.keys(offered) as Offer[]).filter((offer) => offered[offer]);
}

/** Returns the scope of the lines that a row counts. */
export function scopeOf({ session }: Task): Scope {
  return { kind: session.origin ? "worktree" : "session" };
}

export function landingQuestion(task: Task): { title: string; detail: string } {
  const { origin = "its folder" } = task.session;
  const lines = describeLines(task.changed) || "Its changes";
  return { title: `Land “${nameOf(task)}”?`, detail: `${lines} will be applied to ${origin}.` };
}
