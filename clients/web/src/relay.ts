import type { Requests, SendParams, Sent, Unsent } from "../../vscode/src/protocol";
import { reasonOf } from "../../vscode/src/shared/messages";
import { strandedBetween } from "../../vscode/src/shared/stranded";
import { textsOf } from "../../vscode/src/shared/unshared";
import { keepUnshared } from "../../vscode/src/view/backup";
import type { Chat } from "../../vscode/src/view/chat";
import { report } from "../../vscode/src/view/host";
import type { Current } from "./current";
import type { PageHost } from "./host";
import { currentRoute, go } from "./router";
import type { Server } from "./server";
import { Closed } from "./socket";

/** Carries the chat's calls to the server and the session's changes back, over a connection that may end at any time. */
export class Relay {
  /** The sessions whose draft the composer has seen on the present connection. */
  private readonly synced = new Set<string>();

  constructor(
    private readonly server: Server,
    private readonly current: Current,
    private readonly host: PageHost,
    private readonly chat: Chat,
  ) {
    this.serve();
    server.changed.on((state) => {
      this.synced.clear();
      host.offline = state !== "online";
      if (state === "revoked") host.shelf.closed = true;
    });
    current.opened.on(({ snapshot, switched }) => {
      this.synced.add(snapshot.session.id);
      const copy = structuredClone(snapshot);
      chat.receive({ type: "attached", snapshot: copy, draftSeq: 0, keepDraft: false, stays: !switched });
    });
    server.on("session/update", (update) => {
      if (update.sessionId === current.state?.session.id) chat.receive({ type: "update", update });
    });
    server.connected.on(() => void this.rest());
    window.addEventListener("hashchange", () => void this.rest());
  }

  private serve(): void {
    const { server, current } = this;
    const noChoices = { start: 0, choices: [] };
    this.host.serve(
      {
        "draft/update": (params) => this.resumable("draft/update", params),
        "chat/send": (params) => this.send(params),
        "chat/complete": (params) => server.call("chat/complete", params).catch(ifClosed(() => noChoices)),
        "chat/history": (params) => server.call("chat/history", params),
        "chat/takeBack": (params) => this.handBack("chat/takeBack", params),
        "session/items": (params) => server.call("session/items", params),
        openSession: (sessionId) => go({ screen: "session", sessionId }),
      },
      {
        "agentls.stop": () => this.stop(),
        "agentls.retry": () => current.send({ sessionId: this.sessionId, text: "/retry", force: true }),
      },
    );
  }

  private get sessionId(): string {
    return this.current.state?.session.id ?? "";
  }

  /** Without a connection it never answers. The composer takes the call up again once it has seen the draft anew. */
  private resumable<M extends "draft/update" | "chat/send">(
    method: M,
    params: Requests[M]["params"],
  ): Promise<Requests[M]["result"]> {
    const never = (): Promise<never> => new Promise(() => undefined);
    const synced = this.synced.has(params.sessionId) && this.current.opening !== params.sessionId;
    return synced ? this.server.call(method, params).catch(ifClosed(never)) : never();
  }

  private async send(params: SendParams): Promise<Sent> {
    const sent = await this.resumable("chat/send", params);
    // The server has the prompt now, so no failure may hand it back.
    if (currentRoute().sessionId === params.sessionId) await this.current.follow(params.sessionId, sent).catch(report);
    return sent;
  }

  private async stop(): Promise<void> {
    const { unsent, attachments = [] } = await this.handBack("chat/cancel", { sessionId: this.sessionId });
    this.chat.receive({ type: "compose", prompts: unsent, attachments });
  }

  /** If the answer is lost, its prompts are those that have left the queue and are not in the conversation. */
  private async handBack<M extends "chat/cancel" | "chat/takeBack">(
    method: M,
    params: Requests[M]["params"],
  ): Promise<Unsent> {
    const { server, current } = this;
    const before = server.state === "online" && current.state && { ...current.state, items: [...current.state.items] };
    try {
      return await server.call(method, params);
    } catch (error) {
      if (!before || !(error instanceof Closed)) throw error;
      report(error);
      let after = (await current.opened.next()).snapshot;
      while (after.session.id !== params.sessionId) after = (await current.opened.next()).snapshot;
      const { prompts, attachments } = strandedBetween({ ...before, approvals: [] }, after, () => "");
      return { unsent: prompts, attachments };
    }
  }

  /** While no session is on the screen, it delivers what is kept for any, and leaves none open. */
  private async rest(): Promise<void> {
    const resting = (): boolean => !currentRoute().sessionId;
    if (this.server.state === "online") {
      for (const sessionId of new Set(this.host.shelf.list().map(([id]) => id))) {
        if (resting()) await this.current.open(sessionId).catch((error: unknown) => this.giveUp(sessionId, error));
      }
    }
    if (resting()) this.current.close();
  }

  private giveUp(sessionId: string, error: unknown): void {
    if (reasonOf(error) !== "sessionNotFound") return;
    const texts = this.host.takeUnshared(sessionId).flatMap(textsOf);
    keepUnshared(sessionId);
    if (texts.length > 0) report(`A session was deleted before it got this: ${texts.join("\n\n")}`);
  }
}

function ifClosed<T>(instead: () => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof Closed) return instead();
    throw error;
  };
}
