import type { Attachment, Change, Draft, Sent, Snapshot } from "../protocol";
import { type Content, noContent, Publisher } from "../shared/publisher";
import { merged, type Submitted, type Unshared } from "../shared/unshared";
import { keepUnshared } from "./backup";
import { call, isOffline, report } from "./host";

/** The time between one request's answer and the next request. */
const pauseMs = 50;

/** The one that speaks for each session. An earlier one has handed all that it had to this. */
const latest = new Map<string, SharedDraft>();

/**
 * Keeps the composer and one session's draft in step. It lives in the page, because
 * only there can no key come between the decision to show a draft and showing it.
 */
export class SharedDraft {
  readonly sessionId: string;
  readonly publisher: Publisher<Submitted>;
  private pause?: number;
  /** Another session has taken its place. */
  private left = false;
  /** What the composer held as it went to another session. It goes on being published from here. */
  private parked?: Content;
  /** The text of the draft/update that has had no answer. */
  private sent?: string;
  /** The last that the server has told of. */
  private draft: Draft;
  private lastItemId?: string;

  constructor(
    { session, draft, items }: Snapshot,
    nextSeq: () => number,
    /** Runs after each answer, with what the composer must put ahead of its text. */
    private readonly answered: (back?: { text: string; attachments?: Attachment[] }) => void,
  ) {
    this.sessionId = session.id;
    this.draft = draft;
    this.lastItemId = items.findLast(({ kind }) => kind === "user")?.id;
    this.publisher = new Publisher(nextSeq, draft.version);
    latest.set(session.id, this);
  }

  edit(content: Content): void {
    this.publisher.edit(content);
    this.publish();
  }

  flush(): void {
    this.publisher.flush();
    this.publish();
  }

  submit(prompt: Submitted): void {
    this.publisher.submit(prompt);
    this.publish();
  }

  /** Returns the prompts that wait, which belong to the next session. */
  leave(): Submitted[] {
    this.flush();
    this.left = true;
    return this.publisher.handOver();
  }

  /** Keeps the composer's content and the prompts that wait with this session. */
  park(content: Content): void {
    this.parked = content;
    this.flush();
    keepUnshared(this.sessionId, this.unshared(content));
  }

  /** Returns what the server lacks, given the composer's content. */
  unshared(content: Content): Unshared {
    const { settled, unsent: prompts, version } = this.publisher;
    const { draft, sent, lastItemId } = this;
    const published = [draft.version <= version ? draft.text : undefined, sent].filter((text) => text !== undefined);
    return { prompts, version, published, lastItemId, content: settled ? undefined : content };
  }

  /** Returns the draft to show, if another client wrote one and nothing typed here is on its way. */
  receive({ draft, own = false, snapshot, item }: Change): Draft | undefined {
    this.draft = draft ?? snapshot?.draft ?? this.draft;
    if (item?.kind === "user") this.lastItemId = item.id;
    if (draft) return this.publisher.receive(draft, own) ? draft : undefined;
    if (!snapshot) return undefined;
    const replaces = this.publisher.resync(snapshot.draft);
    this.publish();
    return replaces ? snapshot.draft : undefined;
  }

  private async send(prompt: Submitted): Promise<void> {
    const params = { sessionId: this.sessionId, ...prompt, submittedAt: undefined };
    let sent: Sent | undefined;
    try {
      sent = await call("chat/send", params);
    } catch (error) {
      report(error);
    }
    const handedBack = this.publisher.answered(prompt, sent);
    // The extension answers once it has tried to open the other session.
    if (sent?.switchTo && !this.left) this.publisher.release();
    this.settle(sent ? handedBack : prompt);
    if (!this.left) this.publish();
  }

  private settle(back?: { text: string; attachments?: Attachment[] }): void {
    if (this.replaced) return;
    if (!this.parked) {
      this.answered(back);
      return;
    }
    if (back) {
      this.parked = merged({ ...noContent, text: back.text, attachments: back.attachments ?? [] }, this.parked);
      this.publisher.edit(this.parked);
    }
    keepUnshared(this.sessionId, this.unshared(this.parked));
  }

  private get replaced(): boolean {
    return latest.get(this.sessionId) !== this;
  }

  private publish(): void {
    if (this.replaced) return;
    for (let prompt = this.publisher.nextPrompt(); prompt; prompt = this.publisher.nextPrompt()) void this.send(prompt);
    const params = this.publisher.nextDraft();
    if (!params) return;
    clearTimeout(this.pause);
    if (!isOffline()) this.sent = params.text;
    call("draft/update", { sessionId: this.sessionId, ...params }).then(
      ({ version }) => {
        this.sent = undefined;
        this.publisher.acknowledged(version);
        this.pause = setTimeout(() => {
          this.publisher.pauseOver();
          this.publish();
        }, pauseMs);
        this.settle();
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
