import { setTimeout as delay } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { ExitInterrupted, type Opening } from "../protocol";
import { messageOf } from "../shared/messages";
import type { Chat } from "./chat";
import { WindowTerminal, isPersonal } from "./terminal";
import { isSplitFor, openSplit, openTab } from "./opening";
import type { Server } from "./server";

/** A shell tells its folder just after a command's end. */
const folderLagMs = 100;

/** The window's terminals, each reported to the server under the chat's session. */
export class Terminals {
  private readonly all = new Map<vscode.Terminal, WindowTerminal>();
  /** The splits that VS Code has been asked for, and has not yet announced. */
  private readonly expected = new Set<Opening>();
  /** Reports go out one at a time, in the order of their events. */
  private reported = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly chat: Chat,
    private readonly log: vscode.LogOutputChannel,
  ) {
    server.onConnected(() => {
      for (const known of this.all.values()) known.registered = undefined;
      this.registerAll();
    });
    chat.onAttached(() => this.registerAll());
  }

  watch(): vscode.Disposable {
    const { window } = vscode;
    const adopt = (terminal: vscode.Terminal): void => {
      const asked = [...this.expected].find((opening) => isSplitFor(opening, terminal));
      if (asked && this.expected.delete(asked)) void this.add(terminal, asked);
      else if (!this.all.has(terminal) && isPersonal(terminal))
        void this.add(terminal, { terminalId: crypto.randomUUID() });
    };
    window.terminals.forEach(adopt);
    return vscode.Disposable.from(
      window.onDidOpenTerminal(adopt),
      window.onDidChangeTerminalState((terminal) => this.changed(terminal)),
      window.onDidChangeTerminalShellIntegration(({ terminal }) => this.changed(terminal)),
      window.onDidChangeActiveTerminal(() => this.focused()),
      window.onDidStartTerminalShellExecution((event) => this.started(event)),
      window.onDidEndTerminalShellExecution((event) => this.finished(event)),
      window.onDidCloseTerminal((terminal) => this.closed(terminal)),
    );
  }

  find(terminalId: string | undefined): WindowTerminal | undefined {
    return [...this.all.values()].find(({ id }) => id === terminalId);
  }

  /** Splits the parent, or without one opens a tab. It returns once the server knows the terminal. */
  async open(opening: Opening, parent?: vscode.Terminal): Promise<void> {
    if (!parent) return this.add(openTab(opening), opening);
    this.expected.add(opening);
    await openSplit(opening, parent);
    if (this.expected.delete(opening)) throw new Error("VS Code did not split the terminal; ask for a tab");
    return this.reported;
  }

  private add(terminal: vscode.Terminal, { terminalId, argv }: Pick<Opening, "terminalId" | "argv">): Promise<void> {
    const known = new WindowTerminal(terminal, terminalId, argv !== undefined);
    this.all.set(terminal, known);
    void terminal.processId.then((pid) => {
      known.pid = pid;
      this.changed(terminal);
    });
    this.report(known);
    return this.reported;
  }

  private registerAll(): void {
    for (const known of this.all.values()) this.report(known);
    this.focused();
  }

  private changed(terminal: vscode.Terminal): void {
    const known = this.all.get(terminal);
    known?.look();
    if (known) this.report(known);
  }

  private focused(): void {
    const { activeTerminal } = vscode.window;
    const known = activeTerminal && this.all.get(activeTerminal);
    if (known) this.report(known, () => this.server.notify("terminal/focused", { terminalId: known.id }));
  }

  private started({ terminal, execution }: vscode.TerminalShellExecutionStartEvent): void {
    const known = this.all.get(terminal);
    if (!known) return;
    const { announced, line: command } = known.start(execution);
    if (announced)
      this.report(known, () => this.server.notify("terminal/commandStarted", { terminalId: known.id, command }));
  }

  private finished({ terminal, execution, exitCode, shellIntegration }: vscode.TerminalShellExecutionEndEvent): void {
    const known = this.all.get(terminal);
    const command = known?.running;
    if (!known || command?.execution !== execution) return;
    known.running = undefined;
    known.integrated = true;
    if (!command.announced && exitCode === undefined) return; // An empty line, or one that was given up.
    this.report(known, async () => {
      await Promise.all([command.read, exitCode && delay(folderLagMs)]);
      await this.server.notify("terminal/commandFinished", {
        terminalId: known.id,
        command: command.line,
        // An outcome that is not known must be neither a failure nor a success.
        exitCode: exitCode ?? ExitInterrupted,
        output: command.output,
        outputMissed: command.outputMissed,
        cwd: shellIntegration.cwd?.fsPath,
      });
    });
    this.changed(terminal);
  }

  private closed(terminal: vscode.Terminal): void {
    const known = this.all.get(terminal);
    this.all.delete(terminal);
    if (known) this.report(known, () => this.server.notify("terminal/closed", { terminalId: known.id }));
  }

  /** Registers the terminal again if it has changed, and then reports an event. */
  private report(known: WindowTerminal, tell?: () => Promise<void>): void {
    const description = known.describe(this.chat.state?.session.id);
    const { busy } = known;
    this.reported = this.reported
      .then(async () => {
        if (!isDeepStrictEqual(description, known.registered)) {
          await this.server.call("terminal/register", { ...description, busy });
          known.registered = description;
        }
        await tell?.();
      })
      .catch((error: unknown) => this.log.warn(`A terminal was not reported: ${messageOf(error)}`));
  }
}
