// Buttons for slash commands. Each command that changes files asks first, on a card of the session's.

import type { Item, Snapshot } from "../../../vscode/src/protocol";
import { button, h, icon, span } from "../../../vscode/src/view/dom";
import { report } from "../../../vscode/src/view/host";
import type { Icon } from "../../../vscode/src/view/icons";
import type { Current } from "../current";
import { showNews } from "../frame";
import { go } from "../router";

/** The row below the changes. */
export class Actions {
  private readonly waiting = action("shield", "Answer", () => show(this.current, "session"));
  private readonly redo = action("redo", "Redo", () => ask(this.current, "/redo"));
  private readonly land = action("git-merge", "Land…", () => ask(this.current, "/worktree"));
  readonly element = h("div", { className: "row actions" });
  private news = "";
  /** A revert on this screen leaves no notice. It can be redone until something follows the item with this id. */
  private revertedAfter?: string;

  constructor(
    private readonly current: Current,
    askForReview: () => Promise<void>,
  ) {
    const review = action("eye", "Ask for a Review…", askForReview);
    this.element.append(review, span("grow"), this.redo, this.land, this.waiting);
    this.waiting.hidden = this.redo.hidden = this.land.hidden = true;
  }

  draw({ session, approvals, items }: Snapshot): void {
    const idle = session.status === "idle";
    this.waiting.hidden = approvals.length === 0;
    this.land.hidden = !idle || !session.origin;
    const last = lastOutcome(items);
    this.redo.hidden = !idle || !last || (last.id !== this.revertedAfter && !last.redoable);
  }

  /** The transcript is out of sight here, so what happens beside the turns comes as news: a review, above all. */
  tell({ turnId, kind, status, tool, text, notice }: Item): void {
    const outcome = status === "running" ? "running…" : (tool?.summary ?? status);
    const news = tool?.name === "review" ? `Review: ${outcome}` : kind === "notice" && !notice && text;
    if (turnId || !news || news === this.news) return;
    this.news = tool ? news : "";
    showNews(news, status === "failed" ? "error" : "info");
  }

  offerRedo(sessionId: string): void {
    const { state } = this.current;
    if (state?.session.id !== sessionId) return;
    this.revertedAfter = lastOutcome(state.items)?.id;
    this.draw(state);
  }
}

/** Returns the row above the composer, which shows between turns. */
export function turnActions(current: Current): HTMLElement {
  const changes = action("eye", "Review", () => show(current, "changes"));
  const undo = action("discard", "Undo", () => ask(current, "/undo"));
  const redo = action("redo", "Redo", () => ask(current, "/redo"));
  const land = action("git-merge", "Land…", () => ask(current, "/worktree"));
  const element = h("div", { className: "row actions", hidden: true }, changes, land, span("grow"), redo, undo);
  const draw = (): void => {
    if (!current.state) return;
    const { session, items, hasMore } = current.state;
    const idle = session.status === "idle";
    const mayUndo = idle && (hasMore || items.some(({ kind }) => kind === "user"));
    const mayRedo = idle && lastOutcome(items)?.redoable;
    for (const each of [undo, changes]) each.toggleAttribute("hidden", !mayUndo);
    land.toggleAttribute("hidden", !session.unlanded);
    redo.toggleAttribute("hidden", !mayRedo);
    element.toggleAttribute("hidden", !mayUndo && !mayRedo);
  };
  current.attached.on(draw);
  current.updated.on(draw);
  return element;
}

/** Returns the last item, but for the notices of what was cancelled or has failed. */
function lastOutcome(items: Item[]): Item | undefined {
  return items.findLast(({ kind, status }) => kind !== "notice" || status === "done");
}

/** The server asks, and lets nothing else run until the first answer. So what it says is what is done, and once. */
async function ask(current: Current, text: string): Promise<void> {
  await current.send({ sessionId: current.state?.session.id ?? "", text, force: true, confirm: true });
  show(current, "session");
}

function show({ state }: Current, screen: string): void {
  go({ screen, sessionId: state?.session.id });
}

function action(mark: Icon, label: string, run: () => Promise<void> | void): HTMLElement {
  const element = button(label, "flat link", () => void run()?.catch(report));
  element.prepend(icon(mark));
  return element;
}
