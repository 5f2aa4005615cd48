import type { Answer, AnswerKey, AnswerRow, Approval, PreviewParams, Review } from "../protocol";
import { messageOf } from "../shared/messages";
import { revealed } from "../shared/plain";
import { button, h, icon, iconButton, span } from "./dom";
import type { Guard } from "./guard";
import { act, call, inEditor, onTouch, report } from "./host";
import { keyHint } from "./keys";
import { SharedReview } from "./review";
import { boxesIn, checkbox, Subject } from "./subject";

/** A command that may not fit a card. */
const longCommand = /^.{200}|(\n.*){5}/s;

/** What a card needs of the list that holds it. */
export interface Holder {
  /** The page has one. */
  guard?: Guard;
  answered(): void;
  redraw(): void;
  typed(): void;
}

/** An approval's card. It never takes the focus, so that no key meant for the composer answers it. */
export class Card {
  readonly element: HTMLElement;
  readonly review: SharedReview;
  private readonly ids: PreviewParams;
  /** A permission has a subject, and a question has choices. */
  private readonly subject?: Subject;
  private readonly choices = h("div", { className: "subject choices" });
  private readonly answers: HTMLButtonElement[] = [];
  /** The button that sends ticks and text. It is off until there are some. */
  private send?: HTMLButtonElement;
  /** On the page a card shows its own errors, since it may cover the screen. */
  private readonly failure = h("div", { className: "banner error", role: "alert" });
  /** It holds the card while that covers the screen. */
  private dialog?: HTMLDialogElement;
  private answering = false;

  constructor(
    sessionId: string,
    private readonly approval: Approval,
    private readonly holder: Holder,
  ) {
    this.ids = { sessionId, approvalId: approval.id };
    this.review = new SharedReview(
      this.ids,
      () => holder.redraw(),
      () => holder.typed(),
    );
    if (approval.kind !== "question")
      this.subject = new Subject(this.ids, approval, (unticked) => this.review.untick(unticked), this.fail.bind(this));
    const body = this.subject ? this.permission(this.subject) : this.question();
    const reason = approval.reason && h("div", { className: "reason" }, revealed(approval.reason));
    const properties = { className: "approval", ariaLabel: approval.title };
    this.element = h("section", properties, this.heading(), reason, !inEditor() && this.failure, ...body);
    if (!inEditor()) this.element.querySelectorAll(".heading > .grow, :scope > .reason, .subject").forEach(markMore);
  }

  draw(review: Review): void {
    this.review.showNote(review);
    if (!this.subject) this.enableAnswer();
    else if (this.review.settled && !this.answering) this.subject.show(review);
  }

  /** Shows whether the keys answer this card now. On the page that goes for its buttons too. */
  arm(armed: boolean): void {
    this.element.classList.toggle("keyed", armed);
    if (this.holder.guard) for (const answer of this.answers) answer.ariaDisabled = armed ? null : "true";
  }

  /** Gives the answer that a key stands for. No key answers a question. */
  pressKey(key: AnswerKey): void {
    const row = this.rows("option").find((each) => each.key === key);
    if (row && this.subject) this.press(row);
  }

  remove(): void {
    this.dialog?.remove();
    this.element.remove();
  }

  private heading(): HTMLElement {
    const { kind, title, heading, diffs, command = "" } = this.approval;
    const open = (): void => (inEditor() ? act("review", this.ids) : this.enlarge());
    return h(
      "div",
      { className: "row heading" },
      icon(kind === "question" || kind === "terminal" ? kind : "shield"),
      span("grow", revealed(heading ?? title)),
      diffs && span("row", this.subject?.tally, button("Open Diff", "flat link", open)),
      !diffs && !inEditor() && longCommand.test(command) && button("Show All", "flat link", open),
    );
  }

  /** Has the card cover the screen. It stays the same card, so its ticks and note need no keeping in step. */
  private enlarge(): void {
    const { element, subject } = this;
    if (!subject || this.dialog) return;
    const dialog = (this.dialog = h("dialog", { className: "enlarged", ariaLabel: this.approval.title }));
    const close = (): void => dialog.close();
    element.replaceWith(dialog);
    dialog.append(iconButton("close", "Close", close), element);
    window.addEventListener("hashchange", close, { once: true });
    dialog.onclose = () => {
      this.dialog = undefined;
      dialog.replaceWith(element);
      subject.enlarge(false);
      element.querySelector("button")?.focus();
    };
    subject.enlarge(true);
    dialog.showModal();
    subject.element.focus(); // The arrow keys scroll it.
  }

  private permission({ element }: Subject): HTMLElement[] {
    if (!inEditor()) Object.assign(element, { tabIndex: 0, role: "group", ariaLabel: "What is asked for" });
    const options = this.rows("option");
    const once = options.filter((row) => !row.lasting);
    const buttons = once.map((row) => this.button(row, row.key === "allow" ? "primary" : "secondary"));
    const links = options.filter((row) => row.lasting).map((row) => this.button(row, "flat link"));
    const grants = h("div", { className: "grants" }, ...links);
    // They would take the diff's room, and lie where a thumb misses Allow.
    const folds = onTouch() && links.length > 0;
    const more = h("summary", { className: "row" }, "Also allow later requests", icon("chevron-right"));
    return [
      element,
      h("div", { className: "buttons" }, ...buttons),
      folds ? h("details", {}, more, grants) : grants,
      ...this.rows("text").map((row) => this.noteField(row)),
      h("div", { className: "keys muted" }, ...options.map(keyHint)),
    ];
  }

  private question(): HTMLElement[] {
    const choices = this.rows("option").filter((row) => row.key !== "deny");
    const refusals = this.rows("option").filter((row) => row.key === "deny");
    this.choices.append(
      ...choices.map((row) => this.button(row, "secondary")),
      ...this.rows("tick").map(({ label }) => checkbox(label)),
    );
    const fields = this.rows("text").map((row) => this.noteField(row));
    // A field has no button of its own, so one is added unless the ticks bring theirs.
    const [sending] = [...this.rows("send"), ...this.rows("text").map((row) => ({ ...row, label: "Answer" }))];
    this.send = sending && this.button(sending, "primary");
    this.choices.oninput = this.review.note.oninput = () => this.enableAnswer();
    const buttons = [this.send, ...refusals.map((row) => this.button(row, "secondary"))];
    return [this.choices, ...fields, h("div", { className: "buttons" }, ...buttons)];
  }

  private enableAnswer(): void {
    if (this.send) this.send.disabled = this.ticked().length === 0 && !this.review.note.value.trim();
  }

  private rows(kind: AnswerRow["kind"]): AnswerRow[] {
    return (this.approval.answers ?? []).filter((row) => row.kind === kind);
  }

  private button(row: AnswerRow, style: string): HTMLButtonElement {
    const element = button(row.label, style, () => this.press(row));
    element.onpointerdown = () => this.holder.guard?.press(); // The finger may come down before the wait ends.
    this.answers.push(element);
    return element;
  }

  private ticked(): string[] {
    const boxes = boxesIn(this.choices);
    return this.rows("tick").flatMap(({ optionId }, i) => (optionId && boxes[i]?.checked ? [optionId] : []));
  }

  private noteField(row: AnswerRow): HTMLInputElement {
    const { note } = this.review;
    note.placeholder = note.ariaLabel = row.label;
    note.enterKeyHint = "send";
    note.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing || !note.value.trim()) return;
      event.preventDefault(); // The focus moves to the composer, which would take the key as a new line.
      this.respond(row);
    };
    return note;
  }

  private press(row: AnswerRow): void {
    if (this.holder.guard?.press() !== false) this.respond(row);
  }

  private respond({ optionId }: AnswerRow): void {
    if (this.answering) return;
    const answer: Answer = optionId ? { optionId } : { optionIds: this.ticked() };
    // In VS Code the diff editor may be ahead of the card, so there the review counts.
    if (this.approval.revisable && !inEditor()) answer.unticked = this.subject?.unticked;
    this.failure.replaceChildren();
    this.showAnswering(!inEditor());
    call("approval/respond", { ...this.ids, ...answer }).catch((error: unknown) => {
      this.showAnswering(false);
      this.fail(error);
    });
    this.holder.answered();
  }

  /** A tick that was changed while the answer is on its way would not count. */
  private showAnswering(answering: boolean): void {
    this.answering = answering;
    this.element.ariaBusy = answering ? "true" : null;
    for (const box of boxesIn(this.subject?.element ?? this.choices)) box.disabled = answering;
  }

  private fail(error: unknown): void {
    if (this.failure.isConnected) this.failure.textContent = messageOf(error);
    else report(error);
  }
}

/** A phone shows no scroll bar, so a part that has more below its edge is marked. */
function markMore(part: Element): void {
  const mark = (): boolean => part.classList.toggle("more", part.scrollHeight - part.scrollTop > part.clientHeight + 4);
  new ResizeObserver(mark).observe(part);
  part.addEventListener("scroll", mark, { passive: true });
}
