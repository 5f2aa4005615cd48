import type { Snapshot } from "../protocol";
import { Card, type Holder } from "./approval";
import { h, iconButton, span } from "./dom";
import { Guard } from "./guard";
import { inEditor, onTouch } from "./host";
import { answerKeyOf } from "./keys";

/** The cards of the open approvals. The page shows one at a time, so that its buttons stay in reach of a thumb. */
export class Cards implements Holder {
  private readonly position = span("grow muted");
  private readonly pager = h(
    "div",
    { className: "row pager", hidden: true },
    this.position,
    iconButton("chevron-left", "Previous Request", () => this.turn(-1)),
    iconButton("chevron-right", "Next Request", () => this.turn(1)),
  );
  readonly element = h("div", { className: "list cards" }, this.pager);
  readonly guard = inEditor() ? undefined : new Guard(() => this.arm());
  /** The approval that VS Code's keys answer. */
  keyed?: string;
  private readonly shown = new Map<string, Card>();
  /** The card that the page shows. */
  private front?: Card;

  constructor(
    private readonly focusComposer: () => void,
    readonly redraw: () => void,
    readonly typed: () => void,
  ) {
    if (onTouch()) this.element.tabIndex = -1;
    if (!inEditor()) window.addEventListener("keydown", (event) => this.pressKey(event));
  }

  /** The notes that the server has not confirmed. */
  get unpublishedNotes(): Record<string, string> {
    const notes = [...this.shown].map(([id, { review }]) => [id, review.unpublishedNote] as const);
    return Object.fromEntries(notes.filter(([, note]) => note));
  }

  /** Reports whether the card is there, and has taken the note. */
  restoreNote(approvalId: string, note: string): boolean {
    return this.shown.get(approvalId)?.review.restoreNote(note) ?? false;
  }

  draw({ session, approvals }: Snapshot): void {
    for (const id of this.shown.keys()) {
      if (!approvals.some((approval) => approval.id === id)) this.remove(id);
    }
    for (const approval of approvals) {
      let card = this.shown.get(approval.id);
      if (!card) {
        card = new Card(session.id, approval, this);
        this.shown.set(approval.id, card);
        this.element.append(card.element);
      }
      card.draw(approval.review ?? {});
    }
    if (!inEditor()) this.turn(0);
    this.arm();
  }

  /** Takes a card away, and returns its note unless the server has confirmed that. */
  remove(approvalId: string): string {
    const card = this.shown.get(approvalId);
    if (!card) return "";
    // Someone who is typing on the card goes on in the composer. On a touch screen that would raise the keyboard.
    const focused = document.hasFocus() && card.element.contains(document.activeElement);
    card.remove();
    this.shown.delete(approvalId);
    if (focused && !onTouch()) this.focusComposer();
    else if (focused) this.element.focus({ preventScroll: true }); // A screen reader goes on at the next card.
    return card.review.unpublishedNote;
  }

  answered(): void {
    if (onTouch()) this.front?.review.note.blur();
    else this.focusComposer();
  }

  private turn(by: number): void {
    const cards = [...this.shown.values()];
    const from = this.front ? Math.max(0, cards.indexOf(this.front)) : 0;
    const index = (from + by + cards.length) % cards.length;
    this.front = cards[index];
    for (const card of cards) card.element.toggleAttribute("hidden", card !== this.front);
    this.pager.toggleAttribute("hidden", cards.length < 2);
    if (cards.length > 1) this.position.textContent = `Request ${index + 1} of ${cards.length}`;
    this.guard?.watch(this.front?.element);
  }

  private arm(): void {
    for (const [id, card] of this.shown) card.arm(this.guard ? this.guard.armed : id === this.keyed);
  }

  private pressKey(event: KeyboardEvent): void {
    const key = answerKeyOf(event);
    const card = this.front;
    const dialogs = [...document.querySelectorAll("dialog[open]")];
    if (!key || !card || dialogs.some((dialog) => !dialog.contains(card.element))) return;
    event.preventDefault();
    if (!event.repeat) card.pressKey(key);
  }
}
