import type { PreviewParams, Review, ReviewChange } from "../protocol";
import { h } from "./dom";
import { call, report } from "./host";

/** Keeps a card's note and ticks in step with the approval's review. */
export class SharedReview {
  readonly note = h("input", { type: "text" });
  /** The changes that the server has not answered. Until it has, its review is older than the card. */
  private unanswered = 0;
  /** The server has not confirmed the note as it stands. */
  private unpublished = false;
  /** An input method is at work, which any change to the text would break off. */
  private composing = false;

  constructor(
    private readonly approval: PreviewParams,
    private readonly redraw: () => void,
    private readonly typed: () => void,
  ) {
    this.note.addEventListener("input", () => void this.publishNote());
    this.note.addEventListener("compositionstart", () => (this.composing = true));
    this.note.addEventListener("compositionend", () => (this.composing = false));
  }

  /** Reports whether the server's review includes all that was done on the card. */
  get settled(): boolean {
    return this.unanswered === 0;
  }

  /** The note, until the server has confirmed it. */
  get unpublishedNote(): string {
    return this.unpublished ? this.note.value : "";
  }

  showNote({ note = "" }: Review): void {
    if (this.settled && !this.unpublished && !this.composing && this.note.value !== note) this.note.value = note;
  }

  /** Takes back a note that was kept, unless that would overwrite other words. */
  restoreNote(note: string): boolean {
    if (!note.startsWith(this.note.value)) return this.note.value.startsWith(note);
    this.note.value = note;
    void this.publishNote();
    return true;
  }

  untick(unticked: number[]): void {
    void this.publish({ unticked });
  }

  private async publishNote(): Promise<void> {
    const note = this.note.value;
    this.unpublished = true;
    this.typed();
    const published = await this.publish({ note });
    if (published && note === this.note.value) this.unpublished = false;
  }

  private async publish(change: ReviewChange): Promise<boolean> {
    this.unanswered++;
    try {
      await call("approval/review", { ...this.approval, ...change });
      return true;
    } catch (error) {
      if (this.note.isConnected) report(error);
      return false;
    } finally {
      this.unanswered--;
      this.redraw();
    }
  }
}
