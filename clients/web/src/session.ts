import type { Session } from "../../vscode/src/protocol";
import { messageOf, reasonOf } from "../../vscode/src/shared/messages";
import { textsOf } from "../../vscode/src/shared/unshared";
import { Chat } from "../../vscode/src/view/chat";
import { button, fill, h, span } from "../../vscode/src/view/dom";
import type { Current } from "./current";
import { header } from "./frame";
import type { PageHost } from "./host";
import { Relay } from "./relay";
import { addressOf, currentRoute, type Route, type Screen } from "./router";
import type { Server } from "./server";
import { Closed } from "./socket";

/** The conversation, in the view that VS Code has too. */
export class SessionScreen implements Screen {
  readonly chat = new Chat();
  private readonly title = span("title");
  private readonly folder = span("title muted folder");
  private readonly changes = h("a", { className: "flat link changes-link" }, "Changes");
  /** It stands in for the chat until the session has opened. */
  private readonly obstacle = h("main", { className: "obstacle", hidden: true });
  /** Without the attribute capture, a phone offers both its camera and its library. */
  private readonly photos = h("input", { type: "file", accept: "image/*", multiple: true, hidden: true });
  readonly element = h(
    "div",
    { className: "screen session" },
    header({ screen: "" }, h("h1", {}, this.title, this.folder), this.changes),
    this.chat.element,
    this.obstacle,
    this.photos,
  );
  private shown?: Session;

  constructor(
    server: Server,
    private readonly current: Current,
    private readonly host: PageHost,
  ) {
    new Relay(server, current, host, this.chat);
    current.updated.on(() => this.drawHeader());
    this.acceptPhotos();
  }

  async enter(route: Route): Promise<void> {
    const { sessionId = "" } = route;
    const { chat, current, obstacle } = this;
    // What is typed must not go to the session that was shown before.
    chat.element.hidden = sessionId !== current.state?.session.id;
    obstacle.hidden = !chat.element.hidden;
    fill(obstacle, h("p", { className: "page muted" }, "Loading…"));
    this.drawHeader();
    try {
      await current.open(sessionId);
    } catch (error) {
      const stillReadable = error instanceof Closed && !chat.element.hidden;
      if (currentRoute().sessionId === sessionId && !stillReadable) this.showObstacle(route, error);
      return;
    }
    if (currentRoute().sessionId !== sessionId) return;
    const arrived = chat.element.hidden;
    chat.element.hidden = false;
    obstacle.hidden = true;
    this.drawHeader();
    if (arrived) chat.composer.focus();
  }

  private drawHeader(): void {
    const session = this.chat.element.hidden ? undefined : this.current.state?.session;
    this.changes.hidden = !session;
    if (session && session === this.shown) return;
    this.shown = session;
    const folder = session?.origin ?? session?.cwd ?? "";
    this.title.textContent = session?.title === "" ? "New session" : (session?.title ?? "Session");
    this.folder.textContent = folder.split(/[\\/]/).findLast(Boolean) ?? folder;
    this.folder.title = folder;
    this.changes.href = addressOf({ screen: "changes", sessionId: session?.id });
  }

  private showObstacle(route: Route, error: unknown): void {
    const offline = error instanceof Closed;
    const gone = reasonOf(error) === "sessionNotFound";
    let message = offline ? "This session opens once agentls can be reached." : messageOf(error);
    if (gone)
      message = "This session was deleted, or belongs to an agent's own program, which only its terminal shows.";
    const kept = this.host.shelf.list().flatMap(([id, unshared]) => (id === route.sessionId ? textsOf(unshared) : []));
    const page = h(
      "div",
      { className: "page" },
      h("p", { role: "status" }, message),
      !offline && !gone && button("Try Again", "secondary", () => void this.enter(route)),
      kept.length > 0 && h("h2", {}, "Not sent"),
      ...kept.map((text) => h("div", { className: "user" }, text)),
    );
    fill(this.obstacle, page);
    this.obstacle.hidden = false;
    this.chat.element.hidden = true;
    this.drawHeader();
  }

  private acceptPhotos(): void {
    const { element, photos } = this;
    const add = (files?: FileList | null): void => void this.chat.composer.addImages([...(files ?? [])]);
    this.host.serve({}, { "agentls.attachFiles": () => photos.click() });
    photos.onchange = () => {
      add(photos.files);
      photos.value = ""; // The same photo may be picked again.
    };
    element.ondragover = element.ondrop = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault(); // The browser would show the file in place of the page.
      if (event.type === "drop" && !this.chat.element.hidden) add(event.dataTransfer.files);
    };
  }
}
