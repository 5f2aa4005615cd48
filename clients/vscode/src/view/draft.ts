import type { Attachment, Change, Delivery, Draft } from "../protocol";
import { type Content, Publisher } from "../shared/publisher";
import { call, report } from "./host";

/** The time between one request's answer and the next request. */
const pauseMs = 50;

/**
 * Keeps the composer and one session's draft in step. It lives in the page, because
 * only there can no key come between the decision to show a draft and showing it.
 */
export class SharedDraft {
  private readonly publisher: Publisher;
  private pause?: number;
  /** The attachments that the server is known to have, which need not be sent again. */
  private shared?: Attachment[];

  constructor(
    readonly sessionId: string,
    nextSeq: () => number,
    version: number,
    private readonly acknowledged: () => void,
  ) {
    this.publisher = new Publisher(nextSeq, version);
  }

  get published(): boolean {
    return this.publisher.published;
  }

  edit(content: Content): void {
    this.publisher.edit(content);
    this.publish();
  }

  flush(): void {
    this.publisher.flush();
    this.publish();
  }

  async submit({ text, attachments }: Content, delivery: Delivery): Promise<void> {
    this.shared = undefined;
    try {
      await call("chat/send", { sessionId: this.sessionId, draftSeq: this.publisher.submit(), text, attachments, delivery });
    } finally {
      this.publisher.submitAnswered();
    }
  }

  /** Returns the draft to show, if another client wrote one and nothing typed here is on its way. */
  receive({ draft, own = false, snapshot }: Change): Draft | undefined {
    if (snapshot ?? (draft && !own)) this.shared = undefined;
    if (draft) return this.publisher.receive(draft, own) ? draft : undefined;
    if (!snapshot) return undefined;
    const replaces = this.publisher.resync(snapshot.draft);
    this.publish();
    return replaces ? snapshot.draft : undefined;
  }

  /** Returns the draft to show, if one that receive passed over has turned out to be the latest. */
  catchUp(): Draft | undefined {
    return this.publisher.catchUp();
  }

  private publish(): void {
    const params = this.publisher.next();
    if (!params) return;
    clearTimeout(this.pause);
    const kept = params.attachments === this.shared && { attachments: undefined, keepAttachments: true };
    this.shared = params.attachments;
    call("draft/update", { sessionId: this.sessionId, ...params, ...kept }).then(
      ({ version }) => {
        this.publisher.acknowledged(version);
        this.pause = setTimeout(() => {
          this.publisher.pauseOver();
          this.publish();
        }, pauseMs);
        this.acknowledged();
        this.publish();
      },
      (error: unknown) => {
        report(error);
        this.shared = undefined;
        this.publisher.failed();
        this.publish();
      },
    );
  }
}
