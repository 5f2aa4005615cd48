// Waiting for language servers. A deadline is a time as Date.now gives it.

import { setTimeout as delay } from "node:timers/promises";

const stepMs = 10;

/** Waits until something holds, and reports whether it did so in time. VS Code announces little of what servers do. */
export async function till(deadline: number, holds: () => boolean | Promise<boolean>): Promise<boolean> {
  while (!(await holds())) {
    if (Date.now() >= deadline) return false;
    await delay(stepMs);
  }
  return true;
}

/** Waits until a time, and reports whether that came before the deadline. */
export function rest(deadline: number, time: number): Promise<boolean> {
  return till(deadline, () => Date.now() >= time);
}

/** Stands for an answer that did not come in time. */
export const late = Symbol("late");

export async function within<T>(deadline: number, answer: PromiseLike<T>): Promise<T | typeof late> {
  const timer = new AbortController();
  try {
    return await Promise.race([answer, delay(Math.max(deadline - Date.now(), 0), late, { signal: timer.signal })]);
  } finally {
    timer.abort();
  }
}
