import type { Task } from "../../../vscode/src/protocol";
import { revealed } from "../../../vscode/src/shared/plain";
import * as words from "../../../vscode/src/shared/tasks";
import { button, fill, h, icon, span } from "../../../vscode/src/view/dom";
import { report } from "../../../vscode/src/view/host";
import { addressOf } from "../router";
import type { Actions } from "./actions";

const buttons: Record<words.Offer, [label: string, className: string]> = {
  diff: ["Changes", "flat link"],
  output: ["Check", "flat link"],
  land: ["Land", "primary"],
  stop: ["Stop", "flat"],
  dismiss: ["Dismiss", "flat"],
};

/** A list of tasks under a heading. It is hidden while it has none. */
export class Rows {
  private readonly list = h("ul");
  readonly element: HTMLElement;
  private rows = new Map<string, Row>();

  constructor(
    title: string,
    private readonly actions: Actions,
  ) {
    this.list.ariaLabel = title;
    this.element = h("section", { hidden: true }, h("h2", {}, title), this.list);
  }

  /** A row stays the same element while its task changes. */
  draw(tasks: Task[]): void {
    const before = this.rows;
    this.rows = new Map(tasks.map(({ session: { id } }) => [id, before.get(id) ?? new Row(this.actions)]));
    for (const [id, row] of before) if (!this.rows.has(id)) row.element.remove();
    for (const [i, task] of tasks.entries()) {
      const element = this.rows.get(task.session.id)?.draw(task);
      const present = this.list.children[i] ?? null;
      if (element && element !== present) this.list.insertBefore(element, present);
    }
    this.element.hidden = tasks.length === 0;
  }
}

class Row {
  private readonly link = h("a", { className: "row", tabIndex: 0 });
  private readonly buttons = h("div", { className: "offers" });
  readonly element = h("li", {}, this.link, this.buttons);
  private task?: Task;
  private shown = { texts: "", offers: "" };
  private busy = false;

  constructor(private readonly actions: Actions) {}

  draw(task: Task): HTMLElement {
    this.task = task;
    const { session, state, attempt } = task;
    const [look] = words.lookOf(task);
    const name = attempt?.name ?? words.titleOf(session);
    const doing = revealed(words.doingOf(task));
    const facts = attempt ? words.attemptFacts(task) : words.joined(words.taskFacts(task), lastUsed(task));
    const offers = words.offersOf(task);
    const shown = { texts: [look, name, doing, facts].join("\n"), offers: [name, ...offers].join() };

    Object.assign(this.element.dataset, { task: session.id, state });
    // An agent that runs as a program of its own has no conversation here.
    if (!session.external) this.link.href = addressOf({ screen: "session", sessionId: session.id });
    if (shown.texts !== this.shown.texts) {
      const lines = [span("title name", name), doing && span("doing", doing), span("title muted", facts)];
      fill(this.link, icon(look), span("grow", ...lines));
    }
    if (shown.offers !== this.shown.offers) fill(this.buttons, ...offers.map((offer) => this.button(offer, name)));
    this.shown = shown;
    return this.element;
  }

  private button(offer: words.Offer, name: string): HTMLElement {
    const [label, className] = buttons[offer];
    const element = button(label, className, () => {
      if (this.busy || !this.task) return;
      this.busy = true;
      element.ariaDisabled = "true";
      this.actions[offer](this.task)
        .catch(report)
        .finally(() => {
          this.busy = false;
          element.ariaDisabled = null;
        });
    });
    element.ariaLabel = `${label}: ${name}`;
    return element;
  }
}

function lastUsed({ state, session }: Task): string | false {
  return state === "done" && words.when(session.updatedAt ?? 0);
}
