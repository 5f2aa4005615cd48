// The page's connection to the extension.

import { type Calls, type FromView, messageOf, type ToView } from "../shared/messages";

/** What VS Code keeps for the page when the view is moved or the window reloaded. */
interface Kept {
  sessionId?: string;
  /** The items that the person has opened or folded. */
  folds?: Record<string, boolean>;
  /** Typed texts that the server does not have. */
  typed?: string[];
}

type Answer = Extract<ToView, { type: "answer" }>;

const api = acquireVsCodeApi<Kept>();
const waiting = new Map<number, (answer: Answer) => void>();
let lastId = 0;

export const kept = {
  get: (): Kept => api.getState() ?? {},
  set: (change: Kept): void => void api.setState({ ...api.getState(), ...change }),
};

export async function call<M extends keyof Calls>(method: M, params: Calls[M]["params"]): Promise<Calls[M]["result"]> {
  const id = ++lastId;
  const { result, error } = await new Promise<Answer>((resolve) => {
    waiting.set(id, resolve);
    api.postMessage({ id, method, params } satisfies FromView<M>);
  });
  if (error !== undefined) throw new Error(error);
  return result;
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

export function listen(handle: (message: Exclude<ToView, Answer>) => void): void {
  window.addEventListener("message", ({ data }: MessageEvent<ToView[]>) => {
    for (const message of data) {
      if (message.type === "answer") {
        waiting.get(message.id)?.(message);
        waiting.delete(message.id);
      } else {
        handle(message);
      }
    }
  });
  act("ready", null);
}
