// The address names the screen, so that Back and reloading work: #NAME or #NAME/SESSION/DETAIL.

import { fill, h } from "../../vscode/src/view/dom";

export interface Route {
  screen: string;
  sessionId?: string;
  /** What else the screen needs, such as a scope. */
  detail?: string;
}

export interface Screen {
  readonly element: HTMLElement;
  /** It also runs after each reconnection. */
  enter(route: Route): Promise<void>;
  leave?(): void;
}

export function addressOf({ screen, sessionId, detail }: Route): string {
  const parts = [screen, sessionId, detail].filter((part) => part !== undefined);
  return `#${parts.map(encodeURIComponent).join("/")}`;
}

export function go(route: Route): void {
  location.hash = addressOf(route);
}

/** Runs a function once the address is no longer the present one. */
export function onLeaving(leave: () => void): void {
  const { hash } = location;
  const check = (): void => {
    if (location.hash === hash) return;
    removeEventListener("hashchange", check);
    leave();
  };
  addEventListener("hashchange", check);
}

export function currentRoute(): Route {
  const [screen = "", sessionId, detail] = location.hash.slice(1).split("/").map(decoded);
  return { screen, sessionId, detail };
}

/** An address that was cut or typed may have a stray percent sign. */
function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** Shows one screen at a time. The first screen's name is empty. */
export class Router {
  readonly element = h("div", { className: "screen" });
  private shown?: Screen;

  constructor(private readonly screens: Map<string, Screen>) {}

  async follow(): Promise<void> {
    const route = currentRoute();
    const screen = this.screens.get(route.screen) ?? this.screens.get("");
    if (screen !== this.shown) {
      this.shown?.leave?.();
      this.shown = screen;
      fill(this.element, screen?.element);
    }
    const entering = screen?.enter(route);
    // The focus has gone with the screen before. A screen reader goes on at this one's name.
    if (document.activeElement === document.body) this.element.querySelector("h1")?.focus();
    await entering;
  }
}
