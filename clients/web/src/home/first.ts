import type { Session, Task, TaskEvent, TaskState } from "../../../vscode/src/protocol";
import { serially } from "../../../vscode/src/shared/serial";
import { doingOf, joined, nameOf } from "../../../vscode/src/shared/tasks";
import { button, h } from "../../../vscode/src/view/dom";
import { report } from "../../../vscode/src/view/host";
import { header, newsLine, showNews } from "../frame";
import type { Screen } from "../router";
import type { Server } from "../server";
import type { Actions } from "./actions";
import { Rows } from "./rows";
import { startSession } from "./start";
import { Steady } from "./steady";
import { reportUnlessOffline, type Watch } from "./watch";

const groups: [title: string, ...states: TaskState[]][] = [
  ["Waiting for you", "waiting"],
  ["Failed", "failed"],
  ["Ready to land", "ready"],
  ["Running", "running", "serving"],
];

const pageSize = 20;
/** The line of news has room for this many ends. */
const maxEnds = 3;

/** All that waits for the person, what runs, and then the other sessions. */
export class FirstScreen implements Screen {
  readonly element: HTMLElement;
  private readonly groups: { states: TaskState[]; rows: Rows }[];
  private readonly recent: Rows;
  private readonly calm = h("p", { className: "calm muted", hidden: true });
  private readonly search = h("input", {
    type: "search",
    placeholder: "Search sessions",
    ariaLabel: "Search sessions",
  });
  private readonly noMatch = h("p", { className: "muted", role: "status" });
  private readonly more = button("Show More", "secondary", () => this.find(this.limit + 5 * pageSize));
  private readonly environment = h("p", { className: "environment muted" });
  private readonly announcer = h("div", { className: "unseen", ariaLive: "polite" });
  private readonly steady: Steady;

  private shown = false;
  private limit = pageSize;
  private tasks?: Task[];
  /** The sentences for the rows, unless those are yet to be drawn on this visit. */
  private announced?: string[];
  private ends: TaskEvent[] = [];
  private found?: { query: string; sessions: Session[]; hasMore: boolean };
  private readonly loadTasks = this.loader(async () => (this.tasks = await this.watch.list()));
  private readonly loadSessions = this.loader(async () => {
    const [query, { limit }] = [this.search.value.trim(), this];
    const { sessions } = await this.server.call("session/list", { query, limit: limit + 1, used: true, watch: true });
    this.found = { query, sessions: sessions.slice(0, limit), hasMore: sessions.length > limit };
  });

  constructor(
    private readonly server: Server,
    private readonly watch: Watch,
    actions: Actions,
    bell: HTMLElement,
    unsent: HTMLElement,
  ) {
    this.groups = groups.map(([title, ...states]) => ({ states, rows: new Rows(title, actions) }));
    this.recent = new Rows("Sessions", actions);
    this.recent.element.classList.add("recent");
    this.recent.element.firstChild?.after(this.search, this.noMatch);
    this.recent.element.append(this.more);
    const lists = [...this.groups.map(({ rows }) => rows.element), this.recent.element];
    this.steady = new Steady(() => this.draw(), unsent, this.calm, ...lists, this.environment);
    const start = button("New Session", "primary", () => void startSession(server).catch(report));
    const top = header(undefined, h("h1", {}, "agentls"), bell, start);
    this.element = h("div", { className: "screen" }, top, this.steady.element, this.announcer);

    this.search.oninput = () => this.find(pageSize);
    watch.changed.on(this.loadTasks);
    server.on("session/listChanged", this.loadSessions);
    document.addEventListener("visibilitychange", this.loadSessions);
    server.on("tasks/event", (event) => {
      if (this.shown && event.kind !== "waiting") this.tell(event);
    });
  }

  enter(): Promise<void> {
    this.shown = true;
    this.watch.showRows(true);
    this.loadSessions();
    return Promise.resolve();
  }

  leave(): void {
    this.shown = false;
    this.announced = undefined;
    this.watch.showRows(false);
  }

  /** Nothing is loaded for a screen that nobody sees. */
  private loader(load: () => Promise<unknown>): () => void {
    const run = serially(async () => {
      if (!this.shown || document.hidden) return;
      await load();
      this.steady.redraw();
    });
    return () => void run().catch(reportUnlessOffline);
  }

  /** A task that ends leaves its list, and would do so without a word. After a phone's sleep, several come at once. */
  private tell(end: TaskEvent): void {
    const others = this.ends.filter(({ sessionId }) => sessionId !== end.sessionId);
    this.ends = [...(newsLine.hasChildNodes() ? others : []), end];
    const lines = this.ends.slice(-maxEnds).map(({ text }) => text);
    if (this.ends.length > maxEnds) lines.push(`and ${this.ends.length - maxEnds} more`);
    showNews(lines.join("\n"), this.ends.some(({ kind }) => kind === "failed") ? "error" : "info");
  }

  /** Tells a screen reader of the rows that are new in their lists, or ask something else. */
  private announce(tasks: Task[]): void {
    const sentences = tasks.map((task) => {
      const [title] = groups.find(([, ...states]) => states.includes(task.state)) ?? [];
      return joined(title, nameOf(task), task.state === "waiting" && doingOf(task));
    });
    const arrived = sentences.filter((sentence) => this.announced && !this.announced.includes(sentence));
    if (arrived.length > 0) this.announcer.textContent = arrived.join("\n");
    this.announced = sentences;
  }

  private find(limit: number): void {
    this.limit = limit;
    this.loadSessions();
  }

  private draw(): void {
    const { tasks, found } = this;
    if (!tasks || !found) return;
    for (const { states, rows } of this.groups) rows.draw(tasks.filter(({ state }) => states.includes(state)));
    this.announce(tasks);
    const { query, sessions, hasMore } = found;
    const others = sessions.filter(({ id }) => query !== "" || !tasks.some(({ session }) => session.id === id));
    this.recent.draw(others.map((session) => ({ session, state: "done" })));
    this.recent.element.hidden = query === "" && sessions.length === 0;
    this.noMatch.textContent = query && sessions.length === 0 ? `No session has “${query}”.` : "";
    this.more.hidden = !hasMore;
    this.calm.hidden = tasks.some(({ state }) => state === "waiting");
    this.calm.textContent =
      tasks.length > 0
        ? "Nothing waits for your answer."
        : "Nothing waits, and nothing runs. Whatever an agent asks, in any folder, will show here. " +
          "Start a session with the button above, or in your terminal or editor.";
    this.environment.textContent = this.server.environment;
  }
}
