import type { Draft, DraftParams } from "../protocol";

export type Content = Omit<Draft, "version">;

export const noContent: Content = { text: "", cursor: 0, attachments: [] };

/**
 * Decides when a draft is sent, and whether one from elsewhere is shown.
 * It has no clock and does no I/O: after each event its driver asks next.
 */
export class Publisher {
  private content = noContent;
  /** The last draft that came from elsewhere. */
  private theirs?: Draft;
  /** The content has not been sent. */
  private pending = false;
  /** The last request failed, so only new input tries again. */
  private held = false;
  private inFlight = false;
  private pausing = false;
  private flushing = false;
  private submits = 0;

  /** The version is the last that the composer is known to include. */
  constructor(
    private readonly nextSeq: () => number,
    private version: number,
  ) {}

  /** The server has all that the composer holds. */
  get published(): boolean {
    return !this.pending && !this.inFlight;
  }

  edit(content: Content): void {
    this.content = content;
    this.pending = true;
    this.held = false;
  }

  /** Lets what is pending skip the pause. */
  flush(): void {
    this.flushing = this.pending;
    this.held = false;
  }

  /** Returns the request to send now, if there is one. */
  next(): Omit<DraftParams, "sessionId"> | undefined {
    if (!this.pending || this.held || this.inFlight || (this.pausing && !this.flushing)) return undefined;
    this.pending = this.flushing = this.pausing = false;
    this.inFlight = true;
    const { text, cursor, attachments } = this.content;
    return { draftSeq: this.nextSeq(), text, cursor, attachments, baseVersion: this.version };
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
    this.held = !this.pending;
    this.pending = true;
  }

  /** Empties the composer, and returns the draftSeq for chat/send. */
  submit(): number {
    this.content = noContent;
    this.pending = this.flushing = false;
    this.submits++;
    return this.nextSeq();
  }

  submitAnswered(): void {
    this.submits--;
  }

  /** Reports whether a draft from the server replaces the composer. */
  receive(draft: Draft, own: boolean): boolean {
    if (own) {
      this.version = Math.max(this.version, draft.version);
      return false;
    }
    this.theirs = draft;
    return this.catchUp() !== undefined;
  }

  /**
   * Returns the last draft from elsewhere, if it replaces the composer now.
   * One that was written after ours can still overtake the answer to ours.
   */
  catchUp(): Draft | undefined {
    const { theirs } = this;
    const settled = this.published && this.submits === 0;
    if (!settled || !theirs || theirs.version <= this.version) return undefined;
    this.content = theirs;
    this.version = theirs.version;
    return theirs;
  }

  /**
   * Receives a snapshot's draft. One that is older than the composer comes from
   * a server that crashed before it had saved, and gets the text again.
   */
  resync(draft: Draft): boolean {
    this.held = false;
    if (draft.version < this.version) {
      this.version = draft.version;
      this.pending = true;
    }
    return this.receive(draft, false);
  }
}
