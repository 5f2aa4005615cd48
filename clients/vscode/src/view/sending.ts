import type { Prompt } from "../shared/publisher";
import { fill, h, span } from "./dom";
import { inEditor } from "./host";

/** The prompts whose answer is long in coming. In an editor the server is never that far. */
export class Sending {
  readonly element = h("div", { className: "list", role: "status" });
  private shown = "";

  draw(prompts: Prompt[]): void {
    const key = prompts.map(({ messageId }) => messageId).join();
    if (key === this.shown || inEditor()) return;
    this.shown = key;
    fill(this.element, ...prompts.map(row));
  }
}

function row({ text }: Prompt): HTMLElement {
  return h("div", { className: "row unsent" }, span("muted", "Sending"), span("grow title", text));
}
