// What the view and its host say to each other.

import type { Attachment, Location, PreviewParams, Problem, Reason, Requests, Snapshot, Update } from "../protocol";

/** More proposed files than this share one editor. That takes the keyboard, so it never opens by itself. */
export const maxDiffTabs = 3;

/** The commands that a button of the view may run, by title. */
export const viewCommands = {
  "agentls.pickAgent": "Agent",
  "agentls.pickModel": "Model",
  "agentls.pickMode": "Mode",
  "agentls.attachFiles": "Attach Files",
  "agentls.stop": "Stop",
  "agentls.fix": "Fix",
  "agentls.retry": "Retry",
  "agentls.showTasks": "Show Tasks",
  "agentls.showComments": "Show Comments",
  "agentls.sendComments": "Send",
  "agentls.sendCommentsTo": "Send To…",
  "agentls.keepFindings": "Keep All",
  "agentls.dropFindings": "Drop All",
  "agentls.restart": "Restart Server",
  "agentls.useBundled": "Use Bundled Server",
  "agentls.showLog": "Show Log",
  "workbench.action.files.openFolder": "Open Folder…",
};

export type ViewCommand = keyof typeof viewCommands;

/** Something that keeps the chat from working, with the commands that mend it. */
export interface Fault {
  message: string;
  remedies: ViewCommand[];
}

type Relayed =
  | "draft/update"
  | "chat/send"
  | "chat/complete"
  | "chat/history"
  | "chat/takeBack"
  | "session/items"
  | "approval/preview"
  | "approval/review"
  | "approval/respond";

interface Action<Params> {
  params: Params;
  result: unknown;
}

/** All that the view may ask for. */
export interface Calls extends Pick<Requests, Relayed> {
  ready: Action<null>;
  focused: Action<boolean>;
  run: Action<ViewCommand>;
  settle: Action<Reason>;
  review: Action<PreviewParams>;
  openFile: Action<Location>;
  openSession: Action<string>;
  openUrl: Action<string>;
  copy: Action<string>;
  insert: Action<string>;
}

export interface FromView<Method extends keyof Calls = keyof Calls> {
  id: number;
  method: Method;
  params: Calls[Method]["params"];
}

/** The view is to show a session. */
export interface Attached {
  type: "attached";
  snapshot: Snapshot;
  /** The last one used. */
  draftSeq: number;
  /** The session stands in for one that is gone, and gets what is in the composer. */
  keepDraft: boolean;
  /** All that was typed stays with its own session, which may be this one before a reconnection. */
  stays?: boolean;
  /** It names the session's, unless that is the workspace's only one. */
  folder?: string;
}

/** What the host tells the view unasked. */
export type News =
  | Attached
  | { type: "update"; update: Update }
  | { type: "fault"; fault?: Fault }
  /** So many other sessions wait for an answer. */
  | { type: "elsewhere"; waiting: number }
  | { type: "keys"; approvalId?: string }
  | { type: "compose"; prompts: string[]; attachments: Attachment[] };

export type ToView = News | { type: "answer"; id: number; result?: unknown; error?: string };

/** For this long after a key, someone is typing. */
export const typingMs = 250;

/** Reports whether a message holds only streamed text, or the echo of what was typed. */
export function canWait(message: ToView): boolean {
  return message.type === "update" && message.update.changes.every(({ type, own }) => type === "append" || own);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns the problem in an error that the server sent. */
export function problemOf(error: unknown): Problem | undefined {
  return (error as { data?: Problem } | undefined)?.data;
}

export function reasonOf(error: unknown): Reason | undefined {
  return problemOf(error)?.reason;
}
