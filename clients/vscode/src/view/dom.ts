// Elements are built and never parsed, so that text stays text.

import type { Target } from "../shared/links";
import { act, inEditor } from "./host";
import type { Icon } from "./icons";

type Child = Node | string | false | undefined;

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function span(className: string, ...children: Child[]): HTMLElement {
  return h("span", { className }, ...children);
}

/** Lets the keyboard reach something that may scroll. VS Code's Chromium does so by itself, but Safari does not. */
export function scroller(element: HTMLElement): HTMLElement {
  if (!inEditor()) element.tabIndex = 0;
  return element;
}

/** Without a label, an icon is hidden from screen readers. */
export function icon(name: Icon, label?: string): HTMLElement {
  return h("span", {
    className: `codicon codicon-${name}`,
    ...(label ? { role: "img", ariaLabel: label, title: label } : { ariaHidden: "true" }),
  });
}

export function button(label: string, className: string, press: () => void): HTMLButtonElement {
  // The second half of a double click may land on what has taken the button's place.
  return h(
    "button",
    {
      className,
      title: label,
      onclick: ({ detail }) => {
        if (detail < 2) press();
      },
    },
    label,
  );
}

export function iconButton(name: Icon, label: string, onclick: () => void): HTMLButtonElement {
  return h("button", { className: "flat", title: label, ariaLabel: label, onclick }, icon(name));
}

/** A link has no href, which VS Code would follow by itself. */
export function link(target: Target, ...children: Child[]): HTMLElement {
  const follow = (event: Event): void => {
    event.preventDefault();
    if ("url" in target) act("openUrl", target.url);
    else if ("sessionId" in target) act("openSession", target.sessionId);
    else act("openFile", target);
  };
  const onkeydown = (event: KeyboardEvent): void => {
    if (event.key === "Enter") follow(event);
  };
  const title = "url" in target ? target.url : "path" in target ? target.path : "Open the session";
  return h("a", { role: "link", tabIndex: 0, title, onclick: follow, onkeydown }, ...children);
}
