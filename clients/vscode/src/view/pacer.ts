import { typingMs } from "../shared/messages";

/** While someone types fast, streamed text is drawn no more often than this. */
const minGapMs = 100;

/** Chooses when to draw. While someone types, streamed text is drawn right after a key, so that it delays none. */
export class Pacer {
  private frame?: number;
  /** Set while something waits. It fires if the keys stop. */
  private lull?: number;
  private typedAt = -Infinity;
  private drawnAt = -Infinity;

  constructor(private readonly draw: () => void) {
    window.addEventListener("input", () => {
      this.typedAt = performance.now();
      if (this.lull === undefined) return;
      this.waitForLull();
      if (this.typedAt - this.drawnAt > minGapMs) requestAnimationFrame(() => setTimeout(() => this.drawNow()));
    });
  }

  drawSoon(): void {
    this.frame ??= requestAnimationFrame(() => this.drawNow());
  }

  drawBetweenKeys(): void {
    if (performance.now() - this.typedAt < typingMs) this.waitForLull();
    else this.drawSoon();
  }

  private waitForLull(): void {
    clearTimeout(this.lull);
    this.lull = window.setTimeout(() => this.drawSoon(), this.typedAt + typingMs - performance.now());
  }

  private drawNow(): void {
    clearTimeout(this.lull);
    cancelAnimationFrame(this.frame ?? 0);
    this.lull = this.frame = undefined;
    this.drawnAt = performance.now();
    this.draw();
  }
}
