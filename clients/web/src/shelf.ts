import type { Unshared } from "../../vscode/src/shared/unshared";
import { h } from "../../vscode/src/view/dom";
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
  /** It stands for as long as something could not be kept. */
  readonly warning = h("div", { className: "banner error", role: "alert" });
  private readonly key = prefix + crypto.getRandomValues(new Uint32Array(2)).join("-");

  put(unshared: BySession): void {
    const lost = this.closed ? undefined : write(this.key, unshared);
    const warning = lost ? `This browser has no room to keep ${lost}. Leave this tab open until it is sent.` : "";
    if (warning !== this.warning.textContent) this.warning.textContent = warning;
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

/** Returns the name of what has no room. */
function write(key: string, unshared: BySession): string | undefined {
  if (Object.keys(unshared).length === 0) {
    localStorage.removeItem(key);
  } else if (!fits(key, JSON.stringify(unshared))) {
    const texts = JSON.stringify(unshared, (name, value: unknown) => (name === "attachments" ? [] : value));
    return fits(key, texts) ? "the photos" : "what you typed";
  }
  return undefined;
}

function fits(key: string, value: string): boolean {
  try {
    localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}
