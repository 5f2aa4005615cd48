/** Safari lays its keyboard over the page, where other browsers make the page smaller. */
export function stayAboveKeyboard(): void {
  const viewport = window.visualViewport;
  const fit = (): void => {
    const covered = viewport?.scale === 1 && viewport.height < document.documentElement.clientHeight - 1;
    document.body.style.height = covered ? `${viewport.height}px` : "";
    if (covered) window.scrollTo(0, 0);
  };
  viewport?.addEventListener("resize", fit);
  viewport?.addEventListener("scroll", fit);
}
