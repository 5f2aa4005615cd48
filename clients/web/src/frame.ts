// What every screen is made of.

import { fill, h, icon, iconButton, span } from "../../vscode/src/view/dom";
import type { Icon } from "../../vscode/src/view/icons";
import { addressOf, onLeaving, type Route } from "./router";

/** Returns a screen's top row. The first screen has no way back. */
export function header(back: Route | undefined, title: HTMLHeadingElement, ...buttons: HTMLElement[]): HTMLElement {
  const arrow = back && h("a", { className: "flat", href: addressOf(back), ariaLabel: "Back" }, icon("arrow-left"));
  title.classList.add("grow", "title");
  title.tabIndex = -1;
  return h("header", { className: "row" }, arrow, title, ...buttons);
}

/** The outcome of the person's last action. It stays below every screen until they close it or go to another. */
export const newsLine = h("div", { className: "news row", role: "status" });

/** An empty text clears the line. */
export function showNews(text: string, iconName: Icon = "info"): void {
  const close = iconButton("close", "Dismiss", () => showNews(""));
  fill(newsLine, ...(text ? [icon(iconName), span("grow", text), close] : []));
  if (text) onLeaving(() => fill(newsLine));
}
