import * as vscode from "vscode";
import { unreadMs } from "../shared/asking";
import type { Approvals } from "./approvals";
import type { Chat } from "./chat";
import type { ChatView } from "./view";

/**
 * Keeps the keys that allow from answering a request that the person has not seen:
 * a key that is held down, or that was meant for a card which another client has just answered.
 */
export class Chord {
  /** The approval that the keys would answer, while it is in view. */
  private shown?: string;
  private armed = false;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly chat: Chat,
    private readonly view: ChatView,
    private readonly approvals: Approvals,
  ) {}

  watch(): vscode.Disposable {
    const look = (): void => this.look();
    return vscode.Disposable.from(
      this.chat.onChanged(look),
      this.view.onShownOrHidden(look),
      vscode.window.onDidChangeActiveTextEditor(look),
      { dispose: () => clearTimeout(this.timer) },
    );
  }

  /** Reports whether a key may allow now. If not, it shows the request and says so. */
  async press(): Promise<boolean> {
    this.look();
    if (this.armed) return true;
    this.pause();
    if (!this.shown) await this.view.reveal();
    if (this.approvals.target())
      vscode.window.setStatusBarMessage("agentls: read the request, then press the key again", 3000);
    return false;
  }

  private look(): void {
    const target = this.approvals.target();
    const shown = target && (target.inEditor || this.view.visible) ? target.approvalId : undefined;
    if (shown === this.shown) return;
    this.shown = shown;
    this.pause();
  }

  private pause(): void {
    clearTimeout(this.timer);
    this.arm(false);
    if (this.shown) this.timer = setTimeout(() => this.arm(true), unreadMs);
  }

  private arm(armed: boolean): void {
    this.armed = armed;
    this.view.showKeys(armed ? this.shown : undefined);
  }
}
