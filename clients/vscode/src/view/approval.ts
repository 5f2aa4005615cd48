import type { Answer, AnswerKey, AnswerRow, Approval, Diff, Review } from "../protocol";
import { revealed } from "../shared/plain";
import { fileLabel, hunksOf, tally } from "./diff";
import { button, fill, h, icon, span } from "./dom";
import { act } from "./host";
import { SharedReview } from "./review";

const modifiers = navigator.userAgent.includes("Macintosh") ? "Ctrl+Cmd" : "Ctrl+Alt";
const keyNames: Partial<Record<AnswerKey, string>> = { allow: "Y", allowEdits: "Shift+Y", deny: "N" };

/** An approval's card. It never takes the focus, so that no key meant for the composer answers it. */
export class Card {
  readonly element: HTMLElement;
  readonly review: SharedReview;
  private readonly tally = span("row");
  private readonly subject = h("div", { className: "subject" });
  /** The button that sends ticks and text. It is off until there are some. */
  private send?: HTMLButtonElement;
  /** The patch that the subject shows in place of the agent's. */
  private amended?: string;
  private unticked: number[] = [];

  constructor(
    private readonly sessionId: string,
    private readonly approval: Approval,
    private readonly answered: () => void,
    redraw: () => void,
  ) {
    this.review = new SharedReview({ sessionId, approvalId: approval.id }, redraw);
    const body = approval.kind === "question" ? this.question() : this.permission();
    const reason = approval.reason && h("div", { className: "reason" }, revealed(approval.reason));
    this.element = h("section", { className: "approval", ariaLabel: approval.title }, this.heading(), reason, ...body);
  }

  draw(review: Review, keyed: boolean): void {
    this.element.classList.toggle("keyed", keyed);
    this.review.showNote(review);
    if (this.approval.kind === "question") this.enableAnswer();
    else if (this.review.settled) this.showTicks(review);
  }

  private heading(): HTMLElement {
    const { id: approvalId, kind, title, heading, diffs } = this.approval;
    const openDiff = button("Open Diff", "flat link", () => act("review", { sessionId: this.sessionId, approvalId }));
    return h(
      "div",
      { className: "row heading" },
      icon(kind === "question" || kind === "terminal" ? kind : "shield"),
      span("grow", revealed(heading ?? title)),
      diffs && span("row", this.tally, openDiff),
    );
  }

  private permission(): HTMLElement[] {
    this.showSubject();
    this.subject.oninput = () => this.publishTicks();
    const options = this.rows("option");
    const once = options.filter((row) => !row.lasting);
    const buttons = once.map((row) => this.button(row, row.key === "allow" ? "primary" : "secondary"));
    const links = options.filter((row) => row.lasting).map((row) => this.button(row, "flat link"));
    return [
      this.subject,
      h("div", { className: "buttons" }, ...buttons),
      h("div", { className: "grants" }, ...links),
      ...this.rows("text").map((row) => this.noteField(row)),
      h("div", { className: "keys muted" }, ...options.map(keyHint)),
    ];
  }

  private showSubject(amended?: Diff): void {
    const { path, command, diffs: proposed = [], revisable } = this.approval;
    const diffs = amended ? [amended] : proposed;
    this.amended = amended?.patch;
    fill(this.tally, tally(diffs));
    fill(
      this.subject,
      command && h("pre", { className: "command" }, revealed(command)),
      amended && h("div", { className: "muted" }, amended.patch ? "Your version" : "Your version changes nothing"),
    );
    for (const diff of diffs) {
      if (diffs.length > 1 || diff.path !== path) this.subject.append(fileLabel(diff));
      this.subject.append(...hunkRows(diff, revisable));
    }
  }

  private showTicks({ amended, unticked = [] }: Review): void {
    if (amended?.patch !== this.amended) this.showSubject(amended);
    this.unticked = unticked;
    const left = new Set(unticked);
    for (const [i, box] of this.boxes().entries()) box.checked = !left.has(i);
  }

  /** A hunk that a cut patch lacks has no box, and stays as it is. */
  private publishTicks(): void {
    const boxes = this.boxes();
    const shown = boxes.flatMap(({ checked }, i) => (checked ? [] : [i]));
    this.review.untick([...shown, ...this.unticked.filter((hunk) => hunk >= boxes.length)]);
  }

  private question(): HTMLElement[] {
    const choices = this.rows("option").filter((row) => row.key !== "deny");
    const refusals = this.rows("option").filter((row) => row.key === "deny");
    this.subject.classList.add("choices");
    this.subject.append(
      ...choices.map((row) => this.button(row, "secondary")),
      ...this.rows("tick").map(({ label }) => checkbox(label, false)),
    );
    const fields = this.rows("text").map((row) => this.noteField(row));
    // A field has no button of its own, so one is added unless the ticks bring theirs.
    const [sending] = [...this.rows("send"), ...this.rows("text").map((row) => ({ ...row, label: "Answer" }))];
    this.send = sending && this.button(sending, "primary");
    this.subject.oninput = this.review.note.oninput = () => this.enableAnswer();
    const buttons = [this.send, ...refusals.map((row) => this.button(row, "secondary"))];
    return [this.subject, ...fields, h("div", { className: "buttons" }, ...buttons)];
  }

  private enableAnswer(): void {
    if (this.send) this.send.disabled = this.ticked().length === 0 && !this.review.note.value.trim();
  }

  private rows(kind: AnswerRow["kind"]): AnswerRow[] {
    return (this.approval.answers ?? []).filter((row) => row.kind === kind);
  }

  private button(row: AnswerRow, style: string): HTMLButtonElement {
    return button(row.label, style, () => this.respond(row));
  }

  private ticked(): string[] {
    const boxes = this.boxes();
    return this.rows("tick").flatMap(({ optionId }, i) => (optionId && boxes[i]?.checked ? [optionId] : []));
  }

  private boxes(): HTMLInputElement[] {
    return [...this.subject.querySelectorAll("input")];
  }

  private noteField(row: AnswerRow): HTMLInputElement {
    const { note } = this.review;
    note.placeholder = note.ariaLabel = row.label;
    note.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing || !note.value.trim()) return;
      event.preventDefault(); // The focus moves to the composer, which would take the key as a new line.
      this.respond(row);
    };
    return note;
  }

  private respond({ optionId }: AnswerRow): void {
    const answer: Answer = optionId ? { optionId } : { optionIds: this.ticked() };
    act("approval/respond", { sessionId: this.sessionId, approvalId: this.approval.id, ...answer });
    this.answered();
  }
}

function keyHint({ key, hint = "" }: AnswerRow): HTMLElement | undefined {
  const name = key && keyNames[key];
  return name ? span("", `${modifiers}+${name} ${hint}`) : undefined;
}

function hunkRows(diff: Diff, revisable = false): HTMLElement[] {
  return hunksOf(diff).flatMap(({ line, element }, i) =>
    revisable ? [checkbox(`Hunk ${i + 1}, line ${line}`, true), element] : [element],
  );
}

function checkbox(label: string, checked: boolean): HTMLElement {
  return h("label", { className: "row" }, h("input", { type: "checkbox", checked }), label);
}
