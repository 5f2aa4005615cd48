import type { RespondParams, ReviewChange, ReviewParams } from "../../../vscode/src/protocol";
import { ReviewPublisher } from "../../../vscode/src/shared/review";
import type { Server } from "../server";
import { Stored } from "./stored";

/** Carries the cards' ticks and notes to the server, across dropped connections. */
export class Ticks {
  /** Both are by the approval's id. Ticks outlast the tab until the server has them. The composer keeps notes. */
  private readonly unconfirmed = new Stored<ReviewParams>("ticks");
  private readonly publishers = new Map<string, ReviewPublisher>();

  constructor(private readonly server: Server) {
    // The approval may have closed since, which is no error.
    for (const params of this.unconfirmed.all()) this.change(params).catch(() => undefined);
  }

  async change(params: ReviewParams): Promise<null> {
    const { sessionId, approvalId, ...change } = params;
    const send = (each: ReviewChange): Promise<unknown> =>
      this.server.persist("approval/review", { sessionId, approvalId, ...each });
    const publisher = this.publishers.get(approvalId) ?? new ReviewPublisher(send);
    this.publishers.set(approvalId, publisher);
    if (change.unticked) this.unconfirmed.set(approvalId, params);
    await publisher.change(change).finally(() => this.unconfirmed.delete(approvalId));
    return null;
  }

  /** The answer follows its note. It never waits for a connection: by then the person may think otherwise. */
  async respond(params: RespondParams): Promise<null> {
    const { server } = this;
    const publisher = this.publishers.get(params.approvalId);
    if (publisher && server.state === "online") {
      await Promise.race([publisher.flush(), server.changed.next()]).catch((error: unknown) => {
        if (params.optionId !== "deny") throw error;
      });
    }
    return server.call("approval/respond", params);
  }
}
