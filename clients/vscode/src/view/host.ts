// The view's connection to what holds it: the extension, or the web page.

import { type Calls, messageOf } from "../shared/messages";

/** What the host keeps for the view when that is moved or loaded again. */
export interface Kept {
  sessionId?: string;
  /** The items that the person has opened or folded. */
  folds?: Record<string, boolean>;
  /** Typed texts that the server does not have. */
  typed?: string[];
}

export interface Host {
  call<M extends keyof Calls>(method: M, params: Calls[M]["params"]): Promise<Calls[M]["result"]>;
  recall(): Kept | undefined;
  keep(kept: Kept): void;
}

let host: Host;

/** It comes before any part of the view is made. */
export function useHost(chosen: Host): void {
  host = chosen;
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
  errorLine.textContent = messageOf(error);
}
