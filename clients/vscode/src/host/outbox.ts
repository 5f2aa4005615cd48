import type * as vscode from "vscode";
import type { ToView } from "../shared/messages";

/** Posts to one page, a batch at a time: a busy window gets fewer and larger messages, and no backlog. */
export class Outbox {
  private readonly queue: ToView[] = [];
  private posting = false;

  constructor(private readonly webview: vscode.Webview) {}

  post(message: ToView): void {
    this.queue.push(message);
    if (!this.posting) void this.drain();
  }

  private async drain(): Promise<void> {
    this.posting = true;
    try {
      while (this.queue.length > 0) await this.webview.postMessage(this.queue.splice(0));
    } finally {
      this.posting = false;
    }
  }
}
