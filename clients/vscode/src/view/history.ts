import { call } from "./host";

/** Steps through the session's earlier prompts. It keeps the draft, and any change that the person makes to a prompt. */
export class History {
  /** Resolves once steps can be taken. */
  readonly loaded: Promise<void>;
  private entries = [""];
  private readonly typed = new Map<number, string>();
  private index = 0;

  constructor(sessionId: string) {
    this.loaded = call("chat/history", { sessionId, own: true }).then(({ prompts }) => {
      this.entries = ["", ...prompts];
    });
  }

  /** The typed texts that the walk has taken out of the composer. */
  get aside(): string[] {
    return [...this.typed.values()].filter((text) => text.trim() !== "");
  }

  /** Leaves the text that is shown, and goes back (1) or forward (-1). At either end it returns nothing. */
  step(by: number, shown: string): string | undefined {
    const next = this.index + by;
    const text = this.typed.get(next) ?? this.entries[next];
    if (text === undefined) return undefined;
    if (shown !== this.entries[this.index]) this.typed.set(this.index, shown);
    this.typed.delete(next);
    this.index = next;
    return text;
  }
}
