// The view's connection to what holds it: the extension, or the web page.

import { type Calls, messageOf } from "../shared/messages";
import type { Unshared } from "../shared/unshared";

/** What the host keeps for the view when that is moved or loaded again. */
export interface Kept {
  sessionId?: string;
  /** The items that the person has opened or folded. */
  folds?: Record<string, boolean>;
  /** What the server lacks, by session. */
  unshared?: Record<string, Unshared>;
}

export interface Host {
  /** An editor takes code, has keys of its own, and runs where the session's ports are. */
  readonly editor: boolean;
  call<M extends keyof Calls>(method: M, params: Calls[M]["params"]): Promise<Calls[M]["result"]>;
  recall(): Kept | undefined;
  keep(kept: Kept): void;
  /** Hands over what this view and others have kept for a session. Without it, the composer restores the texts. */
  takeUnshared?(sessionId: string): Unshared[];
  /** While it is set, no call leaves the device. */
  readonly offline?: boolean;
  /** Shows an error in place of the chat's own line. An empty one clears it. */
  showError?(message: string): void;
}

let host: Host;

/** It comes before any part of the view is made. */
export function useHost(chosen: Host): void {
  host = chosen;
}

export function inEditor(): boolean {
  return host.editor;
}

export function isOffline(): boolean {
  return host.offline ?? false;
}

const coarsePointer = matchMedia("(pointer: coarse)");

/** Reports whether the person has a finger to point with, and most likely a keyboard that takes half the screen. */
export function onTouch(): boolean {
  return !host.editor && coarsePointer.matches;
}

export function takeUnshared(sessionId: string): Unshared[] {
  return host.takeUnshared?.(sessionId) ?? [];
}

export const kept = {
  get: (): Kept => host.recall() ?? {},
  set: (change: Kept): void => host.keep({ ...host.recall(), ...change }),
};

export function call<M extends keyof Calls>(method: M, params: Calls[M]["params"]): Promise<Calls[M]["result"]> {
  return host.call(method, params);
}

/** A call whose only outcome of interest is an error. */
export function act<M extends keyof Calls>(method: M, params: Calls[M]["params"]): void {
  call(method, params).catch(report);
}

/** The last error, until the person types or sends. */
export const errorLine = Object.assign(document.createElement("div"), { className: "banner error", role: "alert" });

export function report(error: unknown): void {
  if (host.showError) host.showError(messageOf(error));
  else errorLine.textContent = messageOf(error);
}

export function clearError(): void {
  report("");
}
