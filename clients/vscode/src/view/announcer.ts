import type { Item } from "../protocol";
import { h } from "./dom";

/** What follows within this time is added, since a screen reader may not have looked yet. */
const burstMs = 1000;
const maxLength = 2000;

/** Tells a screen reader of whole replies, and not of each piece. */
export class Announcer {
  readonly element = h("div", { className: "unseen", ariaLive: "polite" });
  private saidAt = 0;

  tell({ kind, status, text }: Item): void {
    if ((kind === "assistant" || kind === "notice") && status !== "running") this.say(text.slice(0, maxLength));
  }

  say(text: string): void {
    if (Date.now() - this.saidAt > burstMs) this.clear();
    this.saidAt = Date.now();
    this.element.append(h("p", {}, text));
  }

  clear(): void {
    this.element.replaceChildren();
  }
}
