import type { SendParams, Sent, Snapshot, Update } from "../../vscode/src/protocol";
import { reduce } from "../../vscode/src/shared/reducer";
import { go } from "./router";
import type { Server } from "./server";
import { Signal } from "./signal";

/** The session that the page is attached to. The screens of one session share it. */
export class Current {
  /** Another session has taken the place of the present one. */
  readonly attached = new Signal<Snapshot>();
  /** A session has opened: another, or the same again. With switched, a slash command asked for it. */
  readonly opened = new Signal<{ snapshot: Snapshot; switched: boolean }>();
  readonly updated = new Signal<Update>();
  /** The answer to a slash command asks for a picker. */
  readonly pickAsked = new Signal<string>();
  state?: Snapshot;
  /** The session whose snapshot is on its way. */
  opening?: string;
  /** The session that the present connection is attached to, once the requests so far have run. */
  private held?: string;

  constructor(private readonly server: Server) {
    server.connected.on(() => (this.held = undefined));
    server.on("session/update", (update) => this.apply(update));
  }

  /** While the page is offline, the session that it was attached to stays as it was last seen. */
  async open(sessionId: string, switched = false): Promise<Snapshot> {
    const { held, opening } = this;
    if (!opening && sessionId === held && sessionId === this.state?.session.id) return this.state;
    this.held = this.opening = sessionId;
    const { snapshot } = await this.server
      .call("session/open", { sessionId, only: true })
      .catch((error: unknown) => {
        if (this.held === sessionId) this.held = held === sessionId ? undefined : held;
        throw error;
      })
      .finally(() => {
        if (this.opening === sessionId) this.opening = undefined;
      });
    if (sessionId === this.state?.session.id) {
      this.apply({ sessionId, seq: snapshot.seq, changes: [{ type: "snapshot", snapshot }] });
    } else {
      this.state = snapshot;
      this.attached.fire(snapshot);
    }
    this.opened.fire({ snapshot, switched });
    return this.state;
  }

  /** Detaches, so that an idle session can close. */
  close(): void {
    const sessionId = this.held;
    this.held = undefined;
    // It fails only where the connection or the session is gone.
    if (sessionId) this.server.call("session/detach", { sessionId }).catch(() => undefined);
  }

  /** Sends a prompt, and shows what its answer asks for. */
  async send(params: SendParams): Promise<Sent> {
    const sent = await this.server.call("chat/send", { messageId: crypto.randomUUID(), ...params });
    await this.follow(params.sessionId, sent);
    return sent;
  }

  async follow(sessionId: string, { switchTo, pick, view }: Sent): Promise<void> {
    if (switchTo) {
      await this.open(switchTo, true);
      go({ screen: "session", sessionId: switchTo });
    }
    if (pick) this.pickAsked.fire(pick);
    if (!view) return;
    const detail = view.scope?.branch ?? view.scope?.kind;
    go(view.kind === "tasks" ? { screen: "" } : { screen: view.kind, sessionId: switchTo ?? sessionId, detail });
  }

  private apply(update: Update): void {
    if (update.sessionId !== this.state?.session.id) return;
    reduce(this.state, update);
    this.updated.fire(update);
  }
}
