import type { Item, Snapshot } from "../protocol";
import { isQueued } from "../shared/reducer";
import { button, h, icon } from "./dom";
import { Follower } from "./follower";
import { Groups } from "./groups";
import { call, inEditor, report } from "./host";
import { type ItemView, itemView } from "./items";

const itemsInGroup = 40;

interface Row {
  item: Item;
  view: ItemView;
}

/** The conversation. It draws only the items that are new objects. */
export class Transcript {
  private readonly groups = new Groups(
    h("div", { role: "log", ariaLive: "off", ariaLabel: "Conversation" }),
    itemsInGroup,
  );
  private readonly earlier = button("Show Earlier", "secondary earlier", () => void this.showEarlier().catch(report));
  private readonly welcome = h(
    "div",
    { className: "welcome" },
    icon("comment-discussion"),
    h("p", {}, "Ask about this folder, or describe a change."),
    h("p", {}, h("code", {}, "/"), " commands  ", h("code", {}, "@"), " files  ", h("code", {}, "!"), " shell"),
    h("p", {}, ...(inEditor() ? [h("code", {}, "?"), " delegate  "] : []), h("code", {}, "&"), " background"),
  );
  private readonly page = h("div", { className: "page" }, this.earlier, this.groups.element);
  readonly element = h("main", { tabIndex: 0 }, this.page, this.welcome);
  private readonly follower = new Follower(this.element, this.page);
  /** Earlier items are asked for two screens ahead, so that scrolling back seldom meets the top. */
  private readonly nearTop = new IntersectionObserver(
    (entries) => {
      if (entries.at(-1)?.isIntersecting) this.earlier.click();
    },
    { root: this.element, rootMargin: "200% 0px" },
  );
  private readonly rows: Row[] = [];
  private state?: Snapshot;
  private offersRetry?: HTMLElement;

  constructor() {
    this.earlier.hidden = this.welcome.hidden = true;
    this.nearTop.observe(this.earlier);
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
    this.offerRetry(state.session.status === "idle");
    this.earlier.toggleAttribute("hidden", !state.hasMore);
    this.welcome.toggleAttribute("hidden", items.length > 0);
  }

  /** Lays out and scrolls now, rather than in a second pass of the next frame. */
  keepUp(): void {
    this.follower.keepUp();
  }

  follow(): void {
    this.follower.follow();
  }

  /** Shows the button of the notice that ends the latest turn, and no other. */
  private offerRetry(idle: boolean): void {
    const last = idle ? this.rows.findLast(({ item }) => item.retryable || item.kind === "user") : undefined;
    const element = last?.item.retryable ? last.view.element : undefined;
    if (element === this.offersRetry) return;
    this.offersRetry?.classList.remove("offers-retry");
    element?.classList.add("offers-retry");
    this.offersRetry = element;
  }

  private add(row: Row): Row {
    this.groups.push(row.view.element);
    this.rows.push(row);
    return row;
  }

  /** Takes out the rows from an index on. */
  private cut(from: number): Map<string, Row> {
    this.groups.truncate(from);
    return new Map(this.rows.splice(from).map((row) => [row.item.id, row]));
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
    const rows = items.filter((item) => !isQueued(item)).map(newRow);
    this.follower.hold(this.groups.element.firstElementChild ?? first.view.element, () => {
      this.rows.unshift(...rows);
      this.groups.unshift(rows.map(({ view }) => view.element));
      this.draw(state);
    });
    // The top may be near still, which is no change that the observer would report.
    this.nearTop.unobserve(this.earlier);
    this.nearTop.observe(this.earlier);
  }
}

function newRow(item: Item): Row {
  const view = itemView(item);
  view.draw(item);
  return { item, view };
}
