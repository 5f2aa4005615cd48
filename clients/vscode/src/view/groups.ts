import { h } from "./dom";

/** A list that grows at its end. Its children are grouped, so that the browser can skip those out of sight. */
export class Groups {
  private length = 0;

  constructor(
    readonly element: HTMLElement,
    private readonly groupSize: number,
  ) {}

  at(index: number): Element | undefined {
    return this.element.children[Math.floor(index / this.groupSize)]?.children[index % this.groupSize];
  }

  push(child: Element): void {
    if (this.length++ % this.groupSize === 0) {
      // :nth-last-child would have every group styled again for each new one.
      this.element.lastElementChild?.previousElementSibling?.classList.add("old");
      this.element.append(h("div", { className: "group" }));
    }
    this.element.lastElementChild?.append(child);
  }

  truncate(length: number): void {
    for (; this.length > length; this.length--) {
      const group = this.element.lastElementChild;
      group?.lastElementChild?.remove();
      if (!group?.hasChildNodes()) group?.remove();
    }
  }
}
