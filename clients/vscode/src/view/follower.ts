/**
 * Keeps a scroller at its end while the content grows, until the person scrolls up.
 * A layout from the bottom needs no script, but moves every line with each new one.
 */
export class Follower {
  private following = true;
  private top = 0;

  constructor(
    private readonly scroller: HTMLElement,
    content: HTMLElement,
  ) {
    const resized = new ResizeObserver(() => this.keepUp());
    resized.observe(scroller);
    resized.observe(content);
    scroller.addEventListener("scroll", () => this.scrolled(), { passive: true });
  }

  keepUp(): void {
    if (this.following) this.follow();
  }

  follow(): void {
    this.following = true;
    this.scroller.scrollTop = this.scroller.scrollHeight;
    this.top = this.scroller.scrollTop;
  }

  /** Keeps an element where it is on the screen, while something is added above it. */
  hold(element: Element, add: () => void): void {
    const { top } = element.getBoundingClientRect();
    add();
    this.scroller.scrollTop += element.getBoundingClientRect().top - top;
  }

  private scrolled(): void {
    const { scrollTop, scrollHeight, clientHeight } = this.scroller;
    if (scrollHeight - scrollTop - clientHeight < 2) this.following = true;
    else if (scrollTop < this.top) this.following = false;
    this.top = scrollTop;
  }
}
