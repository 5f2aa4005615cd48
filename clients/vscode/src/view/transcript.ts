import type { Item, Snapshot } from "../protocol";
import { button, h, icon } from "./dom";
import { Follower } from "./follower";
import { call, report } from "./host";
import { type ItemView, itemView } from "./items";

/** Items are grouped, so that the browser skips the layout of whole groups that are out of sight. */
const groupSize = 40;

export function isQueued({ kind, status }: Item): boolean {
  return kind === "user" && status === "pending";
}

interface Row {
  item: Item;
  view: ItemView;
}

/** The conversation. It draws only the items that are new objects. */
export class Transcript {
  private readonly groups = h("div", { role: "log", ariaLive: "off", ariaLabel: "Conversation" });
  private readonly earlier = button("Show Earlier", "secondary earlier", () => void this.showEarlier().catch(report));
  private readonly welcome = h(
    "div",
    { className: "welcome" },
    icon("comment-discussion"),
    h("p", {}, "Ask about this folder, or describe a change."),
    h("p", {}, h("code", {}, "/"), " commands  ", h("code", {}, "@"), " files  ", h("code", {}, "!"), " shell"),
    h("p", {}, h("code", {}, "?"), " delegate  ", h("code", {}, "&"), " background"),
  );
  private readonly page = h("div", { className: "page" }, this.earlier, this.groups);
  readonly element = h("main", { tabIndex: 0 }, this.page, this.welcome);
  private readonly follower = new Follower(this.element, this.page);
  private readonly rows: Row[] = [];
  private state?: Snapshot;

  constructor() {
    this.earlier.hidden = true;
  }

  draw(state: Snapshot): void {
    this.state = state;
    const items = state.items.filter((item) => !isQueued(item));
    const moved = this.rows.findIndex((row, i) => row.item.id !== items[i]?.id);
    const displaced = moved < 0 ? undefined : this.cut(moved);
    for (const [i, item] of items.entries()) {
      const row = this.rows[i] ?? this.add(displaced?.get(item.id) ?? newRow(item));
      if (row.item !== item) row.view.draw((row.item = item));
    }
    this.earlier.toggleAttribute("hidden", !state.hasMore);
    this.welcome.toggleAttribute("hidden", items.length > 0);
  }

  follow(): void {
    this.follower.follow();
  }

  private add(row: Row): Row {
    if (this.rows.length % groupSize === 0) this.groups.append(h("div", { className: "group" }));
    this.groups.lastElementChild?.append(row.view.element);
    this.rows.push(row);
    return row;
  }

  /** Takes out the rows from an index on. */
  private cut(from: number): Map<string, Row> {
    const rows = this.rows.splice(from);
    for (const { view } of rows) view.element.remove();
    while (this.groups.lastElementChild?.childElementCount === 0) this.groups.lastElementChild.remove();
    return new Map(rows.map((row) => [row.item.id, row]));
  }

  private async showEarlier(): Promise<void> {
    const {
      state,
      rows: [first],
    } = this;
    if (!state || !first) return;
    const { items, hasMore } = await call("session/items", { sessionId: state.session.id, before: first.item.id });
    if (this.rows[0] !== first) return;
    state.items.unshift(...items);
    state.hasMore = hasMore;
    this.draw(state);
    this.follower.show(first.view.element);
  }
}

function newRow(item: Item): Row {
  const view = itemView(item);
  view.draw(item);
  return { item, view };
}
