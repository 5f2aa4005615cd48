import type { Snapshot } from "../protocol";
import { Card } from "./approval";
import { h } from "./dom";

/** The cards of the open approvals. */
export class Cards {
  readonly element = h("div", { className: "list" });
  /** The approval that the keys answer. */
  keyed?: string;
  private readonly shown = new Map<string, Card>();

  constructor(
    private readonly focusComposer: () => void,
    private readonly redraw: () => void,
  ) {}

  /** The notes that the server has not confirmed. */
  get unpublishedNotes(): string[] {
    return [...this.shown.values()].map(({ review }) => review.unpublishedNote).filter(Boolean);
  }

  draw({ session, approvals }: Snapshot): void {
    for (const id of this.shown.keys()) {
      if (!approvals.some((approval) => approval.id === id)) this.remove(id);
    }
    for (const approval of approvals) {
      let card = this.shown.get(approval.id);
      if (!card) {
        card = new Card(session.id, approval, this.focusComposer, this.redraw);
        this.shown.set(approval.id, card);
        this.element.append(card.element);
      }
      card.draw(approval.review ?? {}, approval.id === this.keyed);
    }
  }

  /** Takes a card away, and returns its note unless the server has confirmed that. */
  remove(approvalId: string): string {
    const card = this.shown.get(approvalId);
    if (!card) return "";
    // Someone who is typing on the card goes on in the composer.
    if (document.hasFocus() && card.element.contains(document.activeElement)) this.focusComposer();
    card.element.remove();
    this.shown.delete(approvalId);
    return card.review.unpublishedNote;
  }
}
