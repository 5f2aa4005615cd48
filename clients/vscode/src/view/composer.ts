import type { Attachment, Change, Delivery, Draft, Session, Snapshot } from "../protocol";
import { carry, toBytes, toIndex } from "../shared/offsets";
import { type Content, noContent } from "../shared/publisher";
import { Backup } from "./backup";
import { chip } from "./chips";
import { fill, h } from "./dom";
import { SharedDraft } from "./draft";
import { History } from "./history";
import { act, call, errorLine, report } from "./host";
import { imageAttachment } from "./images";
import { Menu } from "./menu";
import { Toolbar } from "./toolbar";

/** The field in which prompts are written. The browser echoes a key; all else follows later. */
export class Composer {
  private readonly input = h("textarea", { ariaLabel: "Prompt", rows: 2 });
  private readonly chips = h("div", { className: "chips" });
  private readonly menu = new Menu(this.input, this.typed.bind(this));
  readonly toolbar = new Toolbar(this.submit.bind(this));
  readonly element = h(
    "footer",
    {},
    h("div", { className: "composer" }, this.menu.element, this.chips, this.input, this.toolbar.element),
    this.toolbar.usage,
    this.toolbar.ports.element,
  );

  private attachments: Attachment[] = [];
  private session?: Session;
  private draft?: SharedDraft;
  private draftSeq = 0;
  private history?: History;
  /** The field shows a step through the history, and nothing has been typed since. */
  private browsing = false;
  private readonly backup = new Backup(this.unshared.bind(this));
  /** An input method is at work, which any change to the text would break off. */
  private composing = false;

  constructor(private readonly submitted: () => void) {
    const { input } = this;
    input.value = this.backup.restore().join("\n\n");
    input.addEventListener("input", this.typed.bind(this));
    input.addEventListener("keydown", (event) => {
      if (!event.isComposing && (this.menu.press(event) || this.press(event))) event.preventDefault();
    });
    input.addEventListener("compositionstart", () => (this.composing = true));
    input.addEventListener("compositionend", () => {
      this.composing = false;
      this.typed();
    });
    input.addEventListener("blur", () => {
      this.menu.close();
      this.draft?.flush();
      this.backup.save();
    });
    input.addEventListener("paste", this.paste.bind(this));
  }

  /** With keep, what is in the field goes on into the session's draft. */
  attach({ session, draft }: Snapshot, draftSeq: number, keep: boolean): void {
    this.add(this.leaveHistory());
    const own = this.content();
    const holding = this.draft?.publisher.holding;
    const waiting = this.draft?.leave() ?? [];
    this.draftSeq = Math.max(this.draftSeq, draftSeq);
    this.draft = new SharedDraft(session.id, () => ++this.draftSeq, draft.version, this.answered.bind(this));
    this.menu.close();
    errorLine.replaceChildren();
    this.show(draft);
    for (const prompt of waiting) this.draft.submit(prompt);
    if ((keep || holding) && !isEmpty(own)) this.merge(own);
    if (waiting.length > 0) this.publish(); // They clear the draft.
    this.backup.saveSoon();
  }

  receive(change: Change): void {
    // While a command is unanswered, no draft is shown.
    if (!this.composing || this.draft?.publisher.holding) this.showShared(this.draft?.receive(change));
  }

  draw(session: Session): void {
    if (session === this.session) return;
    this.session = session;
    this.toolbar.draw(session);
    const idle = session.status === "idle";
    this.input.placeholder = idle ? "Describe a task, or ask a question" : "Enter queues, Ctrl+Enter steers";
  }

  /** Takes the keyboard from outside the page too: VS Code at times leaves it in the frame around the page. */
  focus(): void {
    this.input.focus();
  }

  /** Puts prompts ahead of what is in the field. */
  add(prompts: string[], attachments: Attachment[] = []): void {
    if (prompts.length === 0 && attachments.length === 0) return;
    if (prompts.length > 0) this.input.value = [...prompts, this.input.value].filter(Boolean).join("\n\n");
    this.showAttachments([
      ...new Map([...this.attachments, ...attachments].map((each) => [JSON.stringify(each), each])).values(),
    ]);
    this.publish();
  }

  takeBack(itemId: string): void {
    if (!this.draft) return;
    call("chat/takeBack", { sessionId: this.draft.sessionId, itemId }).then(
      ({ unsent, attachments }) => this.add(unsent, attachments),
      report,
    );
    this.focus();
  }

  /** Adds to the field what may be an earlier or a later state of its text. */
  private merge({ text, attachments }: Content): void {
    if (text.includes(this.input.value)) this.input.value = "";
    this.add(this.input.value.includes(text) ? [] : [text], attachments);
  }

  /** Reports whether the key has been handled. */
  private press({ key, shiftKey, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
    if (shiftKey || altKey) return false;
    const { value, selectionStart, selectionEnd } = this.input;
    // Once something is typed, the arrows belong to the text, and reach the history only from its ends.
    const atTop = this.browsing ? !value.slice(0, selectionEnd).includes("\n") : selectionEnd === 0;
    const atBottom = this.browsing ? !value.includes("\n", selectionStart) : selectionStart === value.length;
    if (key === "Enter") this.submit(ctrlKey || metaKey ? "steer" : "queue");
    else if (key === "Escape" && this.session?.status !== "idle") act("run", "agentls.stop");
    else if (key === "ArrowUp" && atTop) this.recall(1).catch(report);
    else if (key === "ArrowDown" && this.history && atBottom) this.recall(-1).catch(report);
    else return false;
    return true;
  }

  private async recall(by: number): Promise<void> {
    if (!this.draft) return;
    const history = (this.history ??= new History(this.draft.sessionId));
    this.browsing = true;
    await history.loaded.catch((error: unknown) => {
      this.history = undefined;
      throw error;
    });
    const text = history === this.history ? history.step(by, this.input.value) : undefined;
    if (text === undefined) return;
    this.input.value = text;
    this.backup.save();
    this.publish();
  }

  /** Returns the typed texts that the history had taken out of the field. */
  private leaveHistory(): string[] {
    const aside = this.history?.aside ?? [];
    this.history = undefined;
    this.browsing = false;
    return aside;
  }

  private paste(event: ClipboardEvent): void {
    const { clipboardData } = event;
    // Cells of a spreadsheet come as text and as a picture.
    if (!clipboardData?.files.length || clipboardData.types.includes("text/plain")) return;
    event.preventDefault();
    for (const file of clipboardData.files) imageAttachment(file).then((image) => this.add([], [image]), report);
  }

  private submit(delivery: Delivery): void {
    const content = this.content();
    if (!this.draft || isEmpty(content)) return;
    this.draft.submit({ text: content.text, attachments: content.attachments, delivery });
    this.show(noContent);
    this.add(this.leaveHistory());
    this.backup.saveSoon();
    this.menu.close();
    errorLine.replaceChildren();
    this.focus();
    this.submitted();
  }

  private typed(): void {
    this.browsing = false;
    if (this.history?.aside.length === 0) this.leaveHistory();
    errorLine.replaceChildren();
    this.publish();
    if (this.draft && !this.composing) this.menu.update(this.draft.sessionId).catch(report);
  }

  private publish(): void {
    this.draft?.edit(this.content());
    this.backup.saveSoon();
  }

  /** Returns the typed texts that the server does not have. */
  private unshared(): string[] {
    const publisher = this.draft?.publisher;
    const submitted = publisher?.unsent.map(({ text }) => text) ?? [];
    return [...submitted, ...(this.history?.aside ?? []), publisher?.published ? "" : this.input.value];
  }

  private content(): Content {
    const { value, selectionEnd } = this.input;
    return { text: value, cursor: toBytes(value, selectionEnd), attachments: this.attachments };
  }

  /** Shows what an answer hands back, or a draft that had to wait for it. */
  private answered(back?: { text: string; attachments?: Attachment[] }): void {
    if (back) this.add([back.text], back.attachments);
    this.backup.saveSoon();
    if (!this.composing) this.showShared(this.draft?.publisher.catchUp());
  }

  /** Shows a draft from elsewhere, with the caret kept beside its characters. */
  private showShared(draft: Draft | undefined): void {
    if (!draft) return;
    const { input } = this;
    const { value, selectionStart, selectionEnd } = input;
    this.menu.close();
    this.show(draft);
    if (document.activeElement === input)
      input.setSelectionRange(carry(selectionStart, value, input.value), carry(selectionEnd, value, input.value));
  }

  private show({ text, cursor, attachments }: Content): void {
    this.input.value = text;
    this.input.setSelectionRange(toIndex(text, cursor), toIndex(text, cursor));
    this.showAttachments(attachments);
  }

  private showAttachments(attachments: Attachment[]): void {
    this.attachments = attachments;
    const chips = attachments.map((attachment) =>
      chip(attachment, () => {
        this.showAttachments(attachments.filter((other) => other !== attachment));
        this.publish();
        this.focus();
      }),
    );
    fill(this.chips, ...chips);
  }
}

function isEmpty({ text, attachments }: Content): boolean {
  return text.trim() === "" && attachments.length === 0;
}
