import { Chat } from "../../vscode/src/view/chat";
import { h } from "../../vscode/src/view/dom";
import type { Current } from "./current";
import { header } from "./frame";
import type { PageHost } from "./host";
import { go, type Route, type Screen } from "./router";
import type { Server } from "./server";

/** The conversation, in the view that VS Code has too. */
export class SessionScreen implements Screen {
  private readonly chat = new Chat();
  private readonly title = h("h1");
  readonly element = h("div", { className: "screen" }, header({ screen: "" }, this.title), this.chat.element);

  constructor(
    server: Server,
    private readonly current: Current,
    host: PageHost,
  ) {
    host.serve({
      "draft/update": (params) => server.call("draft/update", params),
      "chat/send": (params) => current.send(params),
      "chat/complete": (params) => server.call("chat/complete", params),
      "chat/history": (params) => server.call("chat/history", params),
      "chat/takeBack": (params) => server.call("chat/takeBack", params),
      "session/items": (params) => server.call("session/items", params),
      "approval/review": (params) => server.call("approval/review", params),
      "approval/respond": (params) => server.call("approval/respond", params),
      openSession: (sessionId) => go({ screen: "session", sessionId }),
    });
    current.attached.on((snapshot) =>
      this.chat.receive({ type: "attached", snapshot: structuredClone(snapshot), draftSeq: 0, keepDraft: false }),
    );
    current.updated.on((update) => this.chat.receive({ type: "update", update }));
  }

  async enter({ sessionId = "" }: Route): Promise<void> {
    this.title.textContent = (await this.current.open(sessionId)).session.title;
  }
}
