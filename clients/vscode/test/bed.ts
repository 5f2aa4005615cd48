// The test bed and the scripted model that internal/dev/suite has prepared.

import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";

/** Only a failing test uses it up. */
export const patience = 60_000;

export function fromBed(name: string): string {
  const value = process.env[`BED_${name}`];
  if (value === undefined) throw new Error("Run this through `go test`.");
  return value;
}

/** They keep Chromium from calling home. */
export const chromiumArgs = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export const root = fromBed("ROOT");
export const workspace = join(root, "work");

/** As scripted.Reply, whose pace is in nanoseconds. */
export interface Reply {
  text?: string;
  reasoning?: string;
  calls?: { name: string; arguments: string }[];
  chunk?: number;
  pace?: number;
  status?: number;
  header?: Record<string, string[]>;
}

export function use(name: string, args: object, text?: string): Reply {
  return { text, calls: [{ name, arguments: JSON.stringify(args) }] };
}

let scripts: { words: string; replies: Reply[] }[] = [];

/** Sets the replies to every prompt. */
export function script(...replies: Reply[]): void {
  scripts = [];
  scriptFor("", ...replies);
}

/** Makes an exception for the prompts that hold some words. */
export function scriptFor(words: string, ...replies: Reply[]): void {
  scripts.unshift({ words, replies });
  write(join(root, "scripts.json"), JSON.stringify(scripts));
}

/** Writes the user's agentls settings. */
export function settle(toml: string): void {
  write(join(root, "config/agentls/config.toml"), toml);
}

/** The settings of the hosted agent in agent.ts. */
export const echoAgent = `[agents.echo]\ncommand = ${JSON.stringify([process.execPath, resolve("out/agent.js")])}\n`;

/** Returns the last message that the model was sent. */
export function lastHeard(): { Text: string; Images: number } {
  const file = join(root, "messages.json");
  const messages = existsSync(file) ? (JSON.parse(read(file)) as { Text: string; Images: number }[]) : [];
  return messages.at(-1) ?? { Text: "", Images: 0 };
}

export function write(name: string, content: string): void {
  mkdirSync(dirname(resolve(workspace, name)), { recursive: true });
  writeFileSync(resolve(workspace, name), content);
}

export function read(name: string): string {
  return readFileSync(resolve(workspace, name), "utf8");
}

export function exists(name: string): boolean {
  return existsSync(resolve(workspace, name));
}

export async function run(program: string, ...args: string[]): Promise<string> {
  const running = promisify(execFile)(program, args, { cwd: workspace });
  running.child.stdin?.end();
  return (await running).stdout;
}

/** Makes the workspace a git repository for a while. Its files stay uncommitted. */
export async function inRepository(body: () => Promise<void>): Promise<void> {
  try {
    await run("git", "init", "--quiet");
    await run("git", "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "--allow-empty", "--message=Start");
    await body();
  } finally {
    rmSync(join(workspace, ".git"), { recursive: true, force: true });
  }
}

export async function daemonPid(): Promise<number> {
  return (JSON.parse(await run("agentls", "daemon", "status", "--json")) as { pid: number }).pid;
}

/** Repeats a check of something that announces no change, until it passes. */
export async function eventually(check: () => unknown): Promise<void> {
  for (const deadline = Date.now() + patience; ;) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await delay(100);
  }
}
