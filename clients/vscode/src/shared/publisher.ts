import type { Attachment, Draft, DraftParams, SendParams, Sent } from "../protocol";

export type Content = Omit<Draft, "version">;

export const noContent: Content = { text: "", cursor: 0, attachments: [] };

/** A submitted text. One with force is not the composer's, and leaves the draft alone. */
export type Prompt = Omit<SendParams, "sessionId">;

/**
 * Decides when a prompt or a draft is sent, and whether a draft from elsewhere is shown.
 * It has no clock and does no I/O: after each event its driver asks nextPrompt, and then nextDraft.
 */
export class Publisher<P extends Prompt = Prompt> {
  private content = noContent;
  /** The last draft that came from elsewhere. */
  private theirs?: Draft;
  /** The attachments that the server is known to have. */
  private shared: Attachment[] = [];
  /** The content has not been sent. */
  private pending = false;
  /** The last request failed, so only new input tries again. */
  private stalled = false;
  private inFlight = false;
  private pausing = false;
  private flushing = false;
  /** Set from a slash command until its answer, and until a session that it names is open. */
  holding = false;
  /** Not yet sent. */
  private readonly waiting: P[] = [];
  /** Sent, and not yet answered. */
  private readonly sending = new Set<P>();

  /** The version is the last that the composer is known to include. */
  constructor(
    private readonly nextSeq: () => number,
    public version: number,
  ) {}

  /** The server has all that the composer holds. */
  get published(): boolean {
    return !this.pending && !this.inFlight;
  }

  /** The prompts that the server has not acknowledged, oldest first. */
  get unsent(): P[] {
    return [...this.sending, ...this.waiting];
  }

  /** The last draft from elsewhere, if it is newer than the composer. */
  private get unseen(): Draft | undefined {
    return this.theirs && this.theirs.version > this.version ? this.theirs : undefined;
  }

  /** The server has all that the composer holds or has submitted. */
  get settled(): boolean {
    return this.published && this.unsent.every(({ force }) => force);
  }

  edit(content: Content): void {
    this.content = content;
    this.pending = true;
    this.stalled = false;
  }

  /** Lets what is pending skip the pause. */
  flush(): void {
    this.flushing = this.pending;
    this.stalled = false;
  }

  /** Returns the draft/update to send now, if there is one. */
  nextDraft(): Omit<DraftParams, "sessionId"> | undefined {
    const mustWait = this.holding || this.stalled || this.inFlight || (this.pausing && !this.flushing);
    if (!this.pending || mustWait) return undefined;
    this.pending = this.flushing = this.pausing = false;
    this.inFlight = true;
    const { text, cursor, attachments } = this.content;
    const keep = attachments.length === this.shared.length && attachments.every((each, i) => each === this.shared[i]);
    this.shared = attachments;
    const params = { draftSeq: this.nextSeq(), text, cursor, baseVersion: this.version };
    return keep && attachments.length > 0 ? { ...params, keepAttachments: true } : { ...params, attachments };
  }

  /** Starts the pause, which lasts until pauseOver. */
  acknowledged(version: number): void {
    this.inFlight = false;
    this.pausing = true;
    this.version = Math.max(this.version, version);
  }

  pauseOver(): void {
    this.pausing = false;
  }

  failed(): void {
    this.inFlight = false;
    this.stalled = !this.pending;
    this.pending = true;
    this.shared = [];
  }

  submit(prompt: P): void {
    this.waiting.push(prompt);
    if (prompt.force) return;
    this.content = noContent;
    this.pending = this.flushing = false;
  }

  /** Returns the chat/send to send now, if there is one. */
  nextPrompt(): P | undefined {
    const prompt = this.holding ? undefined : this.waiting.shift();
    if (!prompt) return undefined;
    this.sending.add(prompt);
    this.holding = prompt.text.startsWith("/");
    if (!prompt.force) {
      prompt.draftSeq = this.nextSeq();
      this.shared = [];
    }
    return prompt;
  }

  /**
   * Takes a prompt's answer, or none after a failure. After a switchTo the hold goes on.
   * Returns the draft that the composer must put ahead of its text: one that a command
   * such as /stop has written, and that input since would overwrite.
   */
  answered(prompt: P, sent?: Sent): Draft | undefined {
    this.sending.delete(prompt);
    if (!prompt.text.startsWith("/") && !sent?.switchTo) return undefined;
    this.holding = Boolean(sent?.switchTo);
    if (!sent || this.holding || this.settled) return undefined;
    const { unseen } = this;
    this.version = unseen?.version ?? this.version;
    return unseen;
  }

  /** Ends the hold, when the other session has not opened. */
  release(): void {
    this.holding = false;
  }

  /** Gives up the prompts that wait, for the other session. */
  handOver(): P[] {
    return this.waiting.splice(0);
  }

  /** Reports whether a draft from the server replaces the composer. */
  receive(draft: Draft, own: boolean): boolean {
    if (!own) {
      this.theirs = draft;
      this.shared = [];
      return this.catchUp() !== undefined;
    }
    // Ours has overwritten theirs, and may have kept their attachments.
    if (this.unseen && this.content.attachments.length > 0) this.pending = true;
    this.version = Math.max(this.version, draft.version);
    return false;
  }

  /**
   * Returns the last draft from elsewhere, if it replaces the composer now.
   * One that was written after ours can still overtake the answer to ours.
   */
  catchUp(): Draft | undefined {
    const { unseen } = this;
    if (!unseen || !this.settled) return undefined;
    this.content = unseen;
    this.version = unseen.version;
    return unseen;
  }

  /**
   * Receives a snapshot's draft. One that is older than the composer comes from
   * a server that crashed before it had saved, and gets the text again.
   */
  resync(draft: Draft): boolean {
    this.stalled = false;
    if (draft.version < this.version) {
      this.version = draft.version;
      this.pending = true;
    }
    return this.receive(draft, false);
  }
}
