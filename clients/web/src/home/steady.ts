import { h } from "../../../vscode/src/view/dom";

/** How long a list stands still after each event. A finger that rests on it sends none. */
const holdsMs = { pointerdown: 3000, pointerup: 700, pointermove: 700, touchmove: 700 };

/** A screen's scrolling part. It does not change under a thumb or a moving pointer, and its rows keep the focus. */
export class Steady {
  readonly element: HTMLElement;
  private hold?: number;
  private due = false;

  constructor(
    private readonly draw: () => void,
    ...content: HTMLElement[]
  ) {
    this.element = h("main", { tabIndex: -1 }, h("div", { className: "page lists" }, ...content));
    for (const [type, ms] of Object.entries(holdsMs)) {
      this.element.addEventListener(type, () => this.holdFor(ms), { passive: true });
    }
  }

  redraw(): void {
    this.due = this.hold !== undefined;
    if (this.due) return;
    const focused = document.activeElement as HTMLElement | null;
    const place = this.targets().findIndex((target) => target === focused);
    const id = focused?.closest<HTMLElement>("[data-task]")?.dataset.task;
    this.draw();
    if (place < 0 || document.activeElement === focused) return;
    // Its row has moved, or is gone. A link then takes its place, and never a button that Enter would press.
    const links = this.targets().map((target) => target.closest("li")?.querySelector("a"));
    const own = links.find((link) => link?.parentElement?.dataset.task === id);
    const next = focused?.isConnected ? focused : (own ?? links[place] ?? links.at(-1) ?? this.element);
    next.focus({ preventScroll: true });
  }

  private targets(): HTMLElement[] {
    return [...this.element.querySelectorAll<HTMLElement>("li :is(a, button)")];
  }

  private holdFor(ms: number): void {
    clearTimeout(this.hold);
    this.hold = setTimeout(() => {
      this.hold = undefined;
      if (this.due) this.redraw();
    }, ms);
  }
}
