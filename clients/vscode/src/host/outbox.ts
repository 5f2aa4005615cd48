import type * as vscode from "vscode";
import { canWait, type ToView, typingMs } from "../shared/messages";

/** Posts to one page, a batch at a time: a busy window gets fewer and larger messages, and no backlog. */
export class Outbox {
  private readonly queue: ToView[] = [];
  private posting = false;
  private typedAt = -Infinity;
  private pause?: NodeJS.Timeout;

  constructor(private readonly webview: vscode.Webview) {}

  /** While someone types, a message that can wait goes with the next urgent one, since each takes the window time. */
  typed(): void {
    this.typedAt = performance.now();
  }

  post(message: ToView): void {
    this.queue.push(message);
    if (performance.now() - this.typedAt < typingMs && canWait(message))
      this.pause ??= setTimeout(() => void this.drain(), typingMs);
    else void this.drain();
  }

  private async drain(): Promise<void> {
    clearTimeout(this.pause);
    this.pause = undefined;
    if (this.posting) return;
    this.posting = true;
    try {
      while (this.queue.length > 0 && !this.paused) await this.webview.postMessage(this.queue.splice(0));
    } finally {
      this.posting = false;
    }
  }

  private get paused(): boolean {
    return this.pause !== undefined && this.queue.every(canWait);
  }
}
