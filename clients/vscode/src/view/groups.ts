import { h } from "./dom";

/** A list that grows at its ends. Its children are grouped, so that the browser can skip those out of sight. */
export class Groups {
  private length = 0;

  constructor(
    readonly element: HTMLElement,
    private readonly groupSize: number,
  ) {}

  /** It counts on full groups, so it is not for a list that has grown at its start. */
  at(index: number): Element | undefined {
    return this.element.children[Math.floor(index / this.groupSize)]?.children[index % this.groupSize];
  }

  push(child: Element): void {
    this.length++;
    if ((this.element.lastElementChild?.childElementCount ?? Infinity) >= this.groupSize) {
      // :nth-last-child would have every group styled again for each new one.
      this.element.lastElementChild?.previousElementSibling?.classList.add("old");
      this.element.append(h("div", { className: "group" }));
    }
    this.element.lastElementChild?.append(child);
  }

  unshift(children: Element[]): void {
    this.length += children.length;
    for (let end = children.length; end > 0; end -= this.groupSize) {
      const group = h("div", { className: "group old" }, ...children.slice(Math.max(0, end - this.groupSize), end));
      this.element.prepend(group);
    }
  }

  truncate(length: number): void {
    for (; this.length > length; this.length--) {
      const group = this.element.lastElementChild;
      group?.lastElementChild?.remove();
      if (!group?.hasChildNodes()) group?.remove();
    }
  }
}
