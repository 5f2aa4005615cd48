import type { Opening, PlacedResult, TypeParams } from "../protocol";
import type { WindowTerminal } from "./terminal";
import type { Keyboard } from "./keyboard";
import type { Server } from "./server";
import type { Terminals } from "./terminals";

const splitNote = "VS Code chooses a split's side itself: usually the right, or below where its panel is upright.";
const tabNote = "There was no terminal to split, so it is a tab.";

/** What the server asks of the window's terminals. It has the person's consent already. */
export class Actions {
  /** The person has chosen Insert in this window, and will want the keyboard in the terminal. */
  inserting = false;

  constructor(
    server: Server,
    private readonly terminals: Terminals,
    private readonly keyboard: Keyboard,
  ) {
    server.serve("terminal/send", (params) => this.send(params));
    server.serve("terminal/open", (opening) => this.open(opening));
    server.serve("terminal/focus", ({ terminalId }) => this.named(terminalId).terminal.show());
    server.serve("terminal/close", ({ terminalId }) => this.named(terminalId).terminal.dispose());
    // No extension can read a terminal's screen. At a prompt, the server uses the commands that it has recorded.
    server.serve("terminal/read", ({ terminalId }) => {
      const { running } = this.named(terminalId);
      if (!running) return { text: "" };
      const gap = running.outputMissed ? "[the start of its output may not have been captured]\n" : "";
      return { text: `$ ${running.line}\n${gap}${running.output}\n[still running]` };
    });
  }

  private named(terminalId: string): WindowTerminal {
    const known = this.terminals.find(terminalId);
    if (!known) throw new Error("the terminal has been closed");
    return known;
  }

  private async send({ terminalId, clear = "", text, run }: TypeParams): Promise<void> {
    const known = this.named(terminalId);
    const takeKeyboard = this.inserting && !run;
    this.inserting = false;
    await known.requirePrompt();
    if (run) await known.run(clear, text);
    else known.terminal.sendText(clear + text, false);
    known.terminal.show(!takeKeyboard);
  }

  private async open(opening: Opening): Promise<PlacedResult> {
    const { terminalId, near, placement, text } = opening;
    const parent = placement === "new_split" ? this.terminals.find(near)?.terminal : undefined;
    const giveBack = parent && this.keyboard.borrow(parent);
    await this.terminals.open(opening, parent);
    await giveBack?.();
    if (text) this.named(terminalId).terminal.sendText(text);
    return placement === "new_split" ? { note: parent ? splitNote : tabNote } : {};
  }
}
