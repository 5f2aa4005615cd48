import type { Attachment, Change, Delivery, Draft, Session } from "../protocol";
import type { Attached } from "../shared/messages";
import { carry, toBytes, toIndex } from "../shared/offsets";
import { type Content, noContent } from "../shared/publisher";
import { distinct, merged, resumed, type Unshared } from "../shared/unshared";
import { Backup, keepUnshared } from "./backup";
import { chip } from "./chips";
import { fill, h } from "./dom";
import { SharedDraft } from "./draft";
import { History } from "./history";
import { act, call, clearError, onTouch, report, takeUnshared } from "./host";
import { imageAttachment } from "./images";
import { Menu } from "./menu";
import { Sending } from "./sending";
import { Toolbar } from "./toolbar";

/** What the composer needs of the cards, whose notes it keeps with its own text. */
export interface Notes {
  /** Returns those that are not with the server, by the approval's id. */
  unpublished(): Record<string, string>;
  /** Reports whether the card has taken its note back. */
  restore(approvalId: string, note: string): boolean;
}

/** The field in which prompts are written. The browser echoes a key; all else follows later. */
export class Composer {
  private readonly input = h("textarea", { ariaLabel: "Prompt", rows: 2 });
  private readonly chips = h("div", { className: "chips" });
  private readonly sending = new Sending();
  private readonly menu = new Menu(this.input, this.typed.bind(this));
  readonly toolbar = new Toolbar(this.submit.bind(this));
  readonly element = h(
    "footer",
    {},
    this.sending.element,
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
  readonly backup = new Backup(this.unshared.bind(this), ({ prompts }) => this.sending.draw(prompts));
  /** An input method is at work, which any change to the text would break off. */
  private composing = false;

  constructor(
    private readonly submitted: () => void,
    private readonly notes: Notes,
  ) {
    const { input } = this;
    input.value = this.backup.restore().join("\n\n");
    input.addEventListener("input", this.typed.bind(this));
    input.addEventListener("keydown", (event) => {
      if (!event.isComposing && (this.menu.press(event) || this.press(event))) event.preventDefault();
    });
    // A phone's keyboard composes any word that the caret rests in, also while nobody types.
    input.addEventListener("compositionstart", () => (this.composing = !onTouch()));
    input.addEventListener("compositionend", () => {
      if (!this.composing) return;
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

  /** The notes are from the cards that go with the change. */
  attach({ snapshot, draftSeq, keepDraft, stays }: Attached, notes: string[]): void {
    const { session, draft } = snapshot;
    const left = this.draft;
    this.draftSeq = Math.max(this.draftSeq, draftSeq);
    // From here on, an earlier draft of the same session sends nothing.
    const next = new SharedDraft(snapshot, () => ++this.draftSeq, this.answered.bind(this));
    this.add([...notes, ...this.leaveHistory()]);
    const own = this.content();
    const carries = !stays && (keepDraft || left?.publisher.holding) && !isEmpty(own);
    const waiting = stays ? [] : (left?.leave() ?? []);
    if (stays) left?.park(own);
    else keepUnshared(left?.sessionId ?? "");

    this.draft = next;
    this.menu.close();
    if (left?.sessionId !== session.id) clearError();
    const unshared = takeUnshared(session.id).map((each) => this.returnNotes(each));
    // A server that crashed may not have saved the last keys that it had confirmed.
    if (stays && left?.sessionId === session.id && left.publisher.settled && left.publisher.version >= draft.version)
      unshared.push({ prompts: [], content: own });
    const { prompts, content } = resumed(snapshot, unshared, Date.now());
    this.replace(carries ? merged(own, content) : content);
    for (const prompt of [...prompts, ...waiting]) next.submit(prompt);
    // A prompt clears the draft, unless it has force.
    const cleared = [...prompts, ...waiting].some(({ force }) => !force);
    if (cleared ? !isEmpty(this.content()) : carries || content !== draft) this.publish();
    this.backup.save();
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
    const busy = onTouch() ? "Add to the queue, or steer" : "Enter queues, Ctrl+Enter steers";
    this.input.placeholder = idle ? "Describe a task, or ask a question" : busy;
  }

  /**
   * Takes the keyboard from outside the page too: VS Code at times leaves it in the frame around the page.
   * A keyboard on the screen comes only for a tap on the field.
   */
  focus(): void {
    if (!onTouch()) this.input.focus();
  }

  /** Puts prompts ahead of what is in the field. */
  add(prompts: string[], attachments: Attachment[] = []): void {
    if (prompts.length === 0 && attachments.length === 0) return;
    if (prompts.length > 0) this.input.value = [...prompts, this.input.value].filter(Boolean).join("\n\n");
    this.showAttachments(distinct([...this.attachments, ...attachments]));
    this.publish();
  }

  async addImages(files: File[]): Promise<void> {
    for (const file of files) await imageAttachment(file).then((image) => this.add([], [image]), report);
  }

  takeBack(itemId: string): void {
    if (!this.draft) return;
    call("chat/takeBack", { sessionId: this.draft.sessionId, itemId }).then(
      ({ unsent, attachments }) => this.add(unsent, attachments),
      report,
    );
    this.focus();
  }

  /** Reports whether the key has been handled. */
  private press({ key, shiftKey, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
    if (shiftKey || altKey || (key === "Enter" && onTouch() && !ctrlKey && !metaKey)) return false;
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
    void this.addImages([...clipboardData.files]);
  }

  private submit(delivery: Delivery): void {
    const content = this.content();
    if (!this.draft || isEmpty(content)) return;
    const { text, attachments } = content;
    this.draft.submit({ text, attachments, delivery, messageId: crypto.randomUUID(), submittedAt: Date.now() });
    this.show(noContent);
    this.add(this.leaveHistory());
    this.backup.update();
    this.menu.close();
    clearError();
    this.focus();
    this.submitted();
  }

  private typed(): void {
    this.browsing = false;
    if (this.history?.aside.length === 0) this.leaveHistory();
    clearError();
    this.publish();
    if (this.draft && !this.composing) this.menu.update(this.draft.sessionId).catch(report);
  }

  private publish(): void {
    this.draft?.edit(this.content());
    this.backup.saveSoon();
  }

  private unshared(): [sessionId: string, Unshared] {
    if (!this.draft) return ["", { prompts: [], aside: [this.input.value] }];
    const elsewhere = { aside: this.history?.aside, notes: this.notes.unpublished() };
    return [this.draft.sessionId, { ...this.draft.unshared(this.content()), ...elsewhere }];
  }

  /** Gives the cards their notes back. One that no card takes is left for the field. */
  private returnNotes({ notes = {}, aside = [], ...rest }: Unshared): Unshared {
    const left = Object.entries(notes).flatMap(([id, note]) => (this.notes.restore(id, note) ? [] : [note]));
    return { ...rest, aside: [...left, ...aside] };
  }

  private content(): Content {
    const { value, selectionEnd } = this.input;
    return { text: value, cursor: toBytes(value, selectionEnd), attachments: this.attachments };
  }

  /** Shows what an answer hands back, or a draft that had to wait for it. */
  private answered(back?: { text: string; attachments?: Attachment[] }): void {
    if (back) this.add([back.text], back.attachments);
    if (!this.composing) this.showShared(this.draft?.publisher.catchUp());
    this.backup.update();
  }

  /** A reconnection leaves the text as it is, and must not move the caret or break off an input method. */
  private replace(content: Content): void {
    if (content.text === this.input.value) this.showAttachments(content.attachments);
    else this.show(content);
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
