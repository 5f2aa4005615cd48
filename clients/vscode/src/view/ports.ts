import type { Port } from "../protocol";
import { fill, h, icon, link } from "./dom";
import { inEditor, onTouch } from "./host";

/** Links to the servers in the sandbox. Many wrap, and then scroll. */
export class Ports {
  readonly element = h("nav", { className: "ports", ariaLabel: "Servers in the sandbox", hidden: true });
  private shown = "[]";

  /** A link that is drawn again would lose the focus, or a click. */
  draw(ports: Port[] = []): void {
    const key = JSON.stringify(ports);
    if (key === this.shown || !onSameMachine()) return;
    this.shown = key;
    this.element.hidden = ports.length === 0;
    fill(this.element, ports.length > 0 && icon("plug"), ...ports.map(portLink));
  }
}

/** Another device's localhost is its own. */
function onSameMachine(): boolean {
  return inEditor() || (!onTouch() && ["127.0.0.1", "[::1]", "localhost"].includes(location.hostname));
}

function portLink({ local, inside }: Port): HTMLElement {
  return link({ url: `http://localhost:${local}` }, `localhost:${local}`, local !== inside && ` (${inside} inside)`);
}
