// What every screen is made of.

import { h, icon } from "../../vscode/src/view/dom";
import { addressOf, type Route } from "./router";

/** Returns a screen's top row. The first screen has no way back. */
export function header(back: Route | undefined, title: HTMLHeadingElement, ...buttons: HTMLElement[]): HTMLElement {
  const arrow = back && h("a", { className: "flat", href: addressOf(back), ariaLabel: "Back" }, icon("arrow-left"));
  title.classList.add("grow", "title");
  return h("header", { className: "row" }, arrow, title, ...buttons);
}
