import { unreadMs } from "../shared/asking";

/** A card that has moved by less than this is still the one that the finger aimed at. */
const slackPixels = 8;

/**
 * Keeps the page from taking an answer that was meant for something else: for what stood where a card has just
 * appeared or moved to, or for the card before it. In VS Code the extension guards the keys.
 */
export class Guard {
  /** The card has stood still in view for long enough. */
  armed = false;
  private card?: HTMLElement;
  private seenAt?: DOMRect;
  private timer?: number;
  private readonly sizes = new ResizeObserver(() => this.look());

  constructor(private readonly changed: () => void) {
    const pause = (): void => this.pause();
    document.addEventListener("visibilitychange", pause);
    document.addEventListener("close", pause, true); // A dialog has covered the card, or held it.
    visualViewport?.addEventListener("resize", pause);
  }

  watch(card?: HTMLElement): void {
    if (card === this.card) return;
    this.card = card;
    this.sizes.disconnect();
    // Whatever moves the card changes the size of a part of the chat.
    for (const part of card ? [card, ...(card.closest(".chat")?.children ?? [])] : []) this.sizes.observe(part);
    this.pause();
  }

  /** Reports whether a press counts. An early one starts the wait again, so that no drumming gets through. */
  press(): boolean {
    if (!this.armed) this.pause();
    return this.armed;
  }

  private look(): void {
    const [before, now] = [this.seenAt, this.card?.getBoundingClientRect()];
    const shift = (edge: "top" | "bottom"): number => Math.abs((before?.[edge] ?? 0) - (now?.[edge] ?? 0));
    if (Math.max(shift("top"), shift("bottom")) >= slackPixels) this.pause();
  }

  private pause(): void {
    clearTimeout(this.timer);
    this.seenAt = this.card?.getBoundingClientRect();
    this.arm(false);
    if (this.seenAt?.height && !document.hidden) this.timer = window.setTimeout(() => this.arm(true), unreadMs);
  }

  private arm(armed: boolean): void {
    if (armed === this.armed) return;
    this.armed = armed;
    this.changed();
  }
}
