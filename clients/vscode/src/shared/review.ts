import type { ReviewChange } from "../protocol";

/** Publishes the changes to one approval's review, a request at a time. The latest state of each field wins. */
export class ReviewPublisher {
  /** By field, in the order of their latest changes. */
  private readonly pending = new Map<string, ReviewChange>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly send: (change: ReviewChange) => Promise<unknown>) {}

  /** Takes a change to one field, and returns once the server has it. */
  change(change: ReviewChange): Promise<void> {
    const field = Object.keys(change).join();
    this.pending.delete(field);
    this.pending.set(field, change);
    return this.flush();
  }

  /** Returns once the server has every change so far. */
  flush(): Promise<void> {
    const sent = this.queue.then(() => this.sendPending());
    this.queue = sent.catch(() => undefined);
    return sent;
  }

  private async sendPending(): Promise<void> {
    for (const [field, change] of this.pending) {
      this.pending.delete(field);
      try {
        await this.send(change);
      } catch (error) {
        // Text stays pending, so that no answer goes without it. Refused ticks fall back to the server's.
        if (!change.unticked && !this.pending.has(field)) this.pending.set(field, change);
        throw error;
      }
    }
  }
}
