import type { Attachment, Change, Draft, Sent } from "../protocol";
import { type Content, type Prompt, Publisher } from "../shared/publisher";
import { call, report } from "./host";

/** The time between one request's answer and the next request. */
const pauseMs = 50;

/**
 * Keeps the composer and one session's draft in step. It lives in the page, because
 * only there can no key come between the decision to show a draft and showing it.
 */
export class SharedDraft {
  readonly publisher: Publisher;
  private pause?: number;
  /** Another session has taken its place. */
  private left = false;

  constructor(
    readonly sessionId: string,
    nextSeq: () => number,
    version: number,
    /** Runs after each answer, with what the composer must put ahead of its text. */
    private readonly answered: (back?: { text: string; attachments?: Attachment[] }) => void,
  ) {
    this.publisher = new Publisher(nextSeq, version);
  }

  edit(content: Content): void {
    this.publisher.edit(content);
    this.publish();
  }

  flush(): void {
    this.publisher.flush();
    this.publish();
  }

  submit(prompt: Prompt): void {
    this.publisher.submit(prompt);
    this.publish();
  }

  /** Returns the prompts that wait, which belong to the next session. */
  leave(): Prompt[] {
    this.flush();
    this.left = true;
    return this.publisher.handOver();
  }

  /** Returns the draft to show, if another client wrote one and nothing typed here is on its way. */
  receive({ draft, own = false, snapshot }: Change): Draft | undefined {
    if (draft) return this.publisher.receive(draft, own) ? draft : undefined;
    if (!snapshot) return undefined;
    const replaces = this.publisher.resync(snapshot.draft);
    this.publish();
    return replaces ? snapshot.draft : undefined;
  }

  private async send(prompt: Prompt): Promise<void> {
    let sent: Sent | undefined;
    try {
      sent = await call("chat/send", { sessionId: this.sessionId, ...prompt });
    } catch (error) {
      report(error);
    }
    const handedBack = this.publisher.answered(prompt, sent);
    // The extension answers once it has tried to open the other session.
    if (sent?.switchTo && !this.left) this.publisher.release();
    this.answered(sent ? handedBack : prompt);
    if (!this.left) this.publish();
  }

  private publish(): void {
    for (let prompt = this.publisher.nextPrompt(); prompt; prompt = this.publisher.nextPrompt()) void this.send(prompt);
    const params = this.publisher.nextDraft();
    if (!params) return;
    clearTimeout(this.pause);
    call("draft/update", { sessionId: this.sessionId, ...params }).then(
      ({ version }) => {
        this.publisher.acknowledged(version);
        this.pause = setTimeout(() => {
          this.publisher.pauseOver();
          this.publish();
        }, pauseMs);
        this.answered();
        this.publish();
      },
      (error: unknown) => {
        report(error);
        this.publisher.failed();
        this.publish();
      },
    );
  }
}
