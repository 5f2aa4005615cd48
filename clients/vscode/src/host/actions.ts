import * as vscode from "vscode";
import type { Opening, TypeParams } from "../protocol";
import { Hosted } from "./hosted";
import type { Server } from "./server";
import type { Terminals } from "./terminals";

/** What the server asks of the window's terminals. It has the person's consent already. */
export class Actions {
  /** The person has chosen Insert in this window, and will want the keyboard in the terminal. */
  inserting = false;

  constructor(
    server: Server,
    private readonly terminals: Terminals,
  ) {
    server.serve("terminal/send", (params) => this.send(params));
    server.serve("terminal/open", (opening) => this.open(opening));
    server.serve("terminal/focus", ({ terminalId }) => this.named(terminalId).terminal.show());
    server.serve("terminal/close", ({ terminalId }) => this.named(terminalId).terminal.dispose());
    // No extension can read a terminal's screen. At a prompt, the server makes do with the commands that it has recorded.
    server.serve("terminal/read", ({ terminalId }) => {
      const { running } = this.named(terminalId);
      return { text: running ? `$ ${running.line}\n${running.output}\n[still running]` : "" };
    });
  }

  private named(terminalId: string): Hosted {
    const hosted = this.terminals.find(terminalId);
    if (!hosted) throw new Error("the terminal has been closed");
    return hosted;
  }

  private async send({ terminalId, clear = "", text, run }: TypeParams): Promise<void> {
    const hosted = this.named(terminalId);
    const takeKeyboard = this.inserting && !run;
    this.inserting = false;
    await hosted.requirePrompt();
    hosted.terminal.sendText(clear + text, run);
    hosted.terminal.show(!takeKeyboard);
  }

  private async open({ terminalId, near, placement, cwd, title, argv, env = [], text }: Opening): Promise<void> {
    // VS Code 1.114 loses track of the parent, and makes a tab.
    const parentTerminal = placement === "new_split" ? this.terminals.find(near)?.terminal : undefined;
    const [shellPath, ...shellArgs] = argv?.map(literal) ?? [];
    const terminal = vscode.window.createTerminal({
      name: title,
      cwd: cwd && vscode.Uri.file(cwd),
      env: Object.fromEntries(env.map((entry) => entry.split(/=(.*)/s, 2) as [string, string])),
      location: parentTerminal && { parentTerminal },
      // VS Code would start a lasting terminal's program, and so its task, again after a restart.
      ...(argv && { shellPath, shellArgs, isTransient: true }),
    });
    terminal.show(true);
    await this.terminals.add(new Hosted(terminal, terminalId, argv !== undefined));
    if (text) terminal.sendText(text);
  }
}

/** VS Code fills in ${env:KEY} and the like in a terminal's arguments, and has no escape. An empty variable parts the two signs. */
function literal(argument: string): string {
  return argument.replaceAll("${", () => "$${env:AGENTLS_NEVER_SET}{");
}
