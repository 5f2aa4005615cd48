import { textsOf } from "../../../vscode/src/shared/unshared";
import { fill, h } from "../../../vscode/src/view/dom";
import { addressOf } from "../router";
import type { Server } from "../server";
import type { Shelf } from "../shelf";

/** Returns the list of what was typed and has not reached the server. It shows while there is no connection. */
export function unsentTexts(server: Server, shelf: Shelf): HTMLElement {
  const section = h("section", { hidden: true });
  const draw = (): void => {
    const links = (server.state === "online" ? [] : shelf.list()).flatMap(([sessionId, unshared]) => {
      const href = addressOf({ screen: "session", sessionId });
      return textsOf(unshared).map((text) => h("a", { className: "user", href }, text));
    });
    fill(section, h("h2", {}, "Not sent"), ...links);
    section.hidden = links.length === 0;
  };
  server.changed.on(draw);
  addEventListener("hashchange", draw);
  return section;
}
