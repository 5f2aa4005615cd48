import type { Attachment, Change, Delivery, Draft, Session, Snapshot } from "../protocol";
import { carry, toBytes, toIndex } from "../shared/offsets";
import { type Content, noContent } from "../shared/publisher";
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
  private readonly toolbar = new Toolbar(this.submit.bind(this));
  readonly element = h(
    "footer",
    {},
    h("div", { className: "composer" }, this.menu.element, this.chips, this.input, this.toolbar.element),
    this.toolbar.usage,
  );

  private attachments: Attachment[] = [];
  private session?: Session;
  private draft?: SharedDraft;
  private draftSeq = 0;
  private history?: History;
  /** An input method is at work, which any change to the text would break off. */
  private composing = false;
  /** Submitted, and waiting for a command's answer. */
  private readonly held: { content: Content; delivery: Delivery }[] = [];
  /** Set while a command is unanswered. It may name another session, or hand text back through the draft, as /stop does. */
  private command?: { handedBack?: Content };

  constructor(private readonly submitted: () => void) {
    const { input } = this;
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
    });
    input.addEventListener("paste", this.paste.bind(this));
  }

  /** With keep, what is in the field goes on into the session's draft. */
  attach({ session, draft }: Snapshot, draftSeq: number, keep: boolean): void {
    const own = this.content();
    this.draft?.flush();
    this.draftSeq = Math.max(this.draftSeq, draftSeq);
    this.draft = new SharedDraft(session.id, () => ++this.draftSeq, draft.version, this.catchUp.bind(this));
    this.history = undefined;
    this.menu.close();
    errorLine.replaceChildren();
    this.show(draft);
    if ((keep || this.command) && !isEmpty(own)) this.add([own.text], own.attachments);
  }

  receive(change: Change): void {
    if (this.command && change.draft && !change.own) this.command.handedBack = change.draft;
    if (!this.composing) this.showShared(this.draft?.receive(change));
  }

  draw(session: Session): void {
    if (session === this.session) return;
    this.session = session;
    this.toolbar.draw(session);
    this.input.placeholder = session.status === "idle" ? "Describe a task, or ask a question" : "Enter queues, Ctrl+Enter steers";
  }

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

  /** Reports whether the key has been handled. */
  private press({ key, shiftKey, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
    if (shiftKey || altKey) return false;
    const { value, selectionStart, selectionEnd } = this.input;
    if (key === "Enter") this.submit(ctrlKey || metaKey ? "steer" : "queue");
    else if (key === "Escape" && this.session?.status !== "idle") act("run", "agentls.stop");
    else if (key === "ArrowUp" && (selectionEnd === 0 || (this.history && !value.slice(0, selectionEnd).includes("\n"))))
      this.recall(1).catch(report);
    else if (key === "ArrowDown" && this.history && !value.includes("\n", selectionStart)) this.recall(-1).catch(report);
    else return false;
    return true;
  }

  private async recall(by: number): Promise<void> {
    if (!this.draft) return;
    const history = (this.history ??= new History(this.draft.sessionId, this.input.value));
    const text = await history.step(by);
    if (text === undefined || history !== this.history) return;
    this.input.value = text;
    this.publish();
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
    this.held.push({ content, delivery });
    this.sendHeld();
    this.show(noContent);
    this.history = undefined;
    this.menu.close();
    errorLine.replaceChildren();
    this.focus();
    this.submitted();
  }

  private sendHeld(): void {
    const next = !this.command && this.held.shift();
    if (!next) return;
    const { content, delivery } = next;
    const sending = this.draft?.submit(content, delivery).catch((error: unknown) => {
      this.add([content.text], content.attachments);
      report(error);
    });
    if (content.text.startsWith("/")) {
      this.command = {};
      void sending?.then(() => this.commandAnswered());
    } else {
      void sending?.then(() => this.catchUp());
    }
    this.sendHeld();
  }

  private commandAnswered(): void {
    const { text, attachments } = this.command?.handedBack ?? noContent;
    this.add(text ? [text] : [], attachments);
    this.command = undefined;
    this.sendHeld();
    if (!isEmpty(this.content())) this.publish();
  }

  private typed(): void {
    this.history = undefined;
    errorLine.replaceChildren();
    this.publish();
    if (this.draft && !this.composing) this.menu.update(this.draft.sessionId).catch(report);
  }

  private publish(): void {
    if (!this.command) this.draft?.edit(this.content());
  }

  private content(): Content {
    const { value, selectionEnd } = this.input;
    return { text: value, cursor: toBytes(value, selectionEnd), attachments: this.attachments };
  }

  /** Shows a draft that had to wait for an answer. */
  private catchUp(): void {
    if (!this.composing && !this.command) this.showShared(this.draft?.catchUp());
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
