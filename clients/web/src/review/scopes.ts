import type { Scope, Session } from "../../../vscode/src/protocol";
import { titleOf } from "../../../vscode/src/shared/changes";
import { fill, h } from "../../../vscode/src/view/dom";
import { addressOf } from "../router";
import type { Server } from "../server";

const kinds = ["session", "turn", "uncommitted", "worktree"] as const;

/** Reads a scope's word, as /changes does. */
export function scopeOf(word: string): Scope {
  const kind = kinds.find((each) => each === word);
  return kind ? { kind } : { kind: "branch", branch: word };
}

/** Returns the word for the scope that holds a session's own work. */
export function ownScope({ origin }: Session): string {
  return origin ? "worktree" : "session";
}

/** The list of a session's scopes. */
export class ScopePicker {
  readonly element = h("select", { ariaLabel: "Scope" });

  constructor(private readonly server: Server) {}

  async show(sessionId: string, word: string): Promise<void> {
    const { element } = this;
    // Back leads out of the screen, and not through the scopes.
    element.onchange = () => location.replace(addressOf({ screen: "changes", sessionId, detail: element.value }));
    if (element.value !== word) this.offer([word], word);
    const { choices } = await this.server.call("chat/complete", { sessionId, text: "/changes " });
    if (element.value === word) this.offer([...choices.map(({ text }) => text), word], word);
  }

  private offer(words: string[], chosen: string): void {
    const option = (value: string): HTMLElement => h("option", { value }, titleOf(scopeOf(value)));
    fill(this.element, ...[...new Set(words)].map(option));
    this.element.value = chosen;
  }
}
