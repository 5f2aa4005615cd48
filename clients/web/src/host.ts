// The page's side of the view that it shares with the VS Code extension.

import type { Calls, ViewCommand } from "../../vscode/src/shared/messages";
import type { Unshared } from "../../vscode/src/shared/unshared";
import type { Host, Kept } from "../../vscode/src/view/host";
import { showNews } from "./frame";
import { Shelf } from "./shelf";

type Handlers = {
  [M in keyof Calls]?: (params: Calls[M]["params"]) => Calls[M]["result"] | Promise<Calls[M]["result"]>;
};

export class PageHost implements Host {
  readonly editor = false;
  offline = false;
  readonly shelf = new Shelf();
  private kept: Kept = {};
  private readonly commands: Partial<Record<ViewCommand, () => unknown>> = {};
  private readonly handlers: Handlers = {
    run: (command) => this.commands[command]?.(),
    copy: (text) => navigator.clipboard.writeText(text),
    openUrl: (url) => /^(https?|mailto):/i.test(url) && window.open(url, "_blank", "noopener,noreferrer"),
  };

  /** Each part of the page answers the view's calls that are its own. */
  serve(handlers: Handlers, commands: PageHost["commands"] = {}): void {
    Object.assign(this.handlers, handlers);
    Object.assign(this.commands, commands);
  }

  async call<M extends keyof Calls>(method: M, params: Calls[M]["params"]): Promise<Calls[M]["result"]> {
    return this.handlers[method]?.(params);
  }

  recall(): Kept {
    return this.kept;
  }

  keep(kept: Kept): void {
    const changed = kept.unshared !== this.kept.unshared;
    this.kept = kept;
    if (changed) this.shelf.put(kept.unshared ?? {});
  }

  takeUnshared(sessionId: string): Unshared[] {
    const own = this.kept.unshared?.[sessionId];
    return [...(own ? [own] : []), ...this.shelf.takeFromOthers(sessionId)];
  }

  showError(message: string): void {
    showNews(message, "error");
  }
}
