// The page's side of the view that it shares with the VS Code extension.

import type { Calls, ViewCommand } from "../../vscode/src/shared/messages";
import type { Host, Kept } from "../../vscode/src/view/host";

type Handlers = {
  [M in keyof Calls]?: (params: Calls[M]["params"]) => Calls[M]["result"] | Promise<Calls[M]["result"]>;
};

export class PageHost implements Host {
  private readonly commands: Partial<Record<ViewCommand, () => unknown>> = {};
  private readonly handlers: Handlers = { run: (command) => this.commands[command]?.() };

  /** Each part of the page answers the view's calls that are its own. */
  serve(handlers: Handlers, commands: PageHost["commands"] = {}): void {
    Object.assign(this.handlers, handlers);
    Object.assign(this.commands, commands);
  }

  async call<M extends keyof Calls>(method: M, params: Calls[M]["params"]): Promise<Calls[M]["result"]> {
    return this.handlers[method]?.(params);
  }

  recall(): Kept | undefined {
    return JSON.parse(localStorage.getItem("view") ?? "{}") as Kept;
  }

  keep(kept: Kept): void {
    localStorage.setItem("view", JSON.stringify(kept));
  }
}
