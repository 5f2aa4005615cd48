import { typingMs } from "../shared/messages";
import { kept } from "./host";

/** Has VS Code keep the typed texts that the server lacks, so that they outlast the page. */
export class Backup {
  private timer?: number;

  constructor(private readonly texts: () => string[]) {}

  /** Returns what the last page left. */
  restore(): string[] {
    return kept.get().typed ?? [];
  }

  /** By the time the keys stop, a server that works has their text, and nothing is written. */
  saveSoon(): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.save(), typingMs);
  }

  save(): void {
    const typed = this.texts().filter(Boolean);
    if (typed.length > 0 || this.restore().length > 0) kept.set({ typed });
  }
}
