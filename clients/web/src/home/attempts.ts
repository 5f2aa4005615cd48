import type { AttemptsResult } from "../../../vscode/src/protocol";
import { serially } from "../../../vscode/src/shared/serial";
import { describeSet } from "../../../vscode/src/shared/tasks";
import { fill, h } from "../../../vscode/src/view/dom";
import { header } from "../frame";
import type { Route, Screen } from "../router";
import type { Server } from "../server";
import type { Actions } from "./actions";
import { Rows } from "./rows";
import { Steady } from "./steady";
import { reportUnlessOffline, type Watch } from "./watch";

/** The attempts of a session's latest /try. */
export class AttemptsScreen implements Screen {
  readonly element = h("div", { className: "screen" });
  private readonly about = h("p", { className: "muted" });
  private readonly rows: Rows;
  private readonly steady: Steady;
  private readonly refresh = serially(() => this.load());
  private sessionId?: string;
  private set?: AttemptsResult;

  constructor(
    private readonly server: Server,
    private readonly watch: Watch,
    actions: Actions,
  ) {
    this.rows = new Rows("Agents", actions);
    this.steady = new Steady(() => this.draw(), this.about, this.rows.element);
    watch.changed.on(() => void this.refresh().catch(reportUnlessOffline));
  }

  enter({ sessionId }: Route): Promise<void> {
    if (sessionId !== this.sessionId) {
      this.sessionId = sessionId;
      this.set = undefined;
      this.draw();
      fill(this.element, header({ screen: "session", sessionId }, h("h1", {}, "Attempts")), this.steady.element);
    }
    this.watch.showRows(true);
    return Promise.resolve();
  }

  leave(): void {
    this.sessionId = undefined;
    this.watch.showRows(false);
  }

  private async load(): Promise<void> {
    const { sessionId } = this;
    if (!sessionId || document.hidden) return;
    const set = await this.server.call("attempts/list", { sessionId });
    if (sessionId !== this.sessionId) return;
    this.set = set;
    this.steady.redraw();
  }

  private draw(): void {
    const { set } = this;
    const none = "There are none. /try NAMES PROMPT gives one task to several agents.";
    this.about.textContent = set ? (set.attempts.length > 0 ? describeSet(set) : none) : "";
    this.rows.draw(set?.attempts ?? []);
  }
}
