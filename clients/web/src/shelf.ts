import type { Unshared } from "../../vscode/src/shared/unshared";
import { report } from "../../vscode/src/view/host";
import { stored, storedKeys } from "./device";

type BySession = Record<string, Unshared>;

const prefix = "unshared ";

/**
 * Keeps in local storage what the server lacks. Each tab writes under a key of its own, and takes over what others have
 * for a session that it opens. Their tabs may be gone; if not, no harm is done, since nothing counts twice.
 */
export class Shelf {
  /** Set once the device is revoked. */
  closed = false;
  private readonly key = prefix + crypto.getRandomValues(new Uint32Array(2)).join("-");

  put(unshared: BySession): void {
    if (!this.closed) write(this.key, unshared);
  }

  /** Returns what all tabs have, with its session. */
  list(): [sessionId: string, Unshared][] {
    return storedKeys(prefix).flatMap((key) => Object.entries(read(key)));
  }

  takeFromOthers(sessionId: string): Unshared[] {
    return storedKeys(prefix).flatMap((key) => {
      const { [sessionId]: taken, ...rest } = read(key);
      if (key === this.key || !taken) return [];
      write(key, rest);
      return [taken];
    });
  }
}

function read(key: string): BySession {
  return (stored(key) ?? {}) as BySession;
}

function write(key: string, unshared: BySession): void {
  if (Object.keys(unshared).length === 0) {
    localStorage.removeItem(key);
  } else if (!fits(key, JSON.stringify(unshared))) {
    const texts = JSON.stringify(unshared, (name, value: unknown) => (name === "attachments" ? [] : value));
    const lost = fits(key, texts) ? "the photos" : "what you typed";
    report(`This browser has no room to keep ${lost}. Leave this tab open until it is sent.`);
  }
}

function fits(key: string, value: string): boolean {
  try {
    localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}
