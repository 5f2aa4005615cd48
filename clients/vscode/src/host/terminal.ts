import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import * as vscode from "vscode";
import type { RegisterParams } from "../protocol";

const maxOutput = 100_000;
/** How long VS Code may take to see that the shell's line has been emptied. */
const clearLagMs = 150;
const shells = /(^|[\\/-])(bash|zsh|fish|pwsh|sh|dash|ash|ksh|t?csh|nu)$/;

/**
 * A command in a terminal, with the end of its output. VS Code opens the stream of that output a moment after it is
 * asked to, and drops what comes before: for a command that ends at once, all of it.
 */
export class Command {
  private tail = "";
  /** The stream began with the shell's mark of the command's start. Absent until it has begun. */
  private whole?: boolean;
  readonly read: Promise<void>;
  /** Its line was known at its start, and was not given up with Ctrl+C, which bash reports as a command. */
  readonly announced: boolean;

  constructor(readonly execution: vscode.TerminalShellExecution) {
    this.announced = this.line !== "" && !this.line.endsWith("^C");
    this.read = this.collect();
  }

  get line(): string {
    return this.execution.commandLine.value.trim();
  }

  get output(): string {
    return this.tail.replace(/^[\udc00-\udfff]/, ""); // The cut may have split a character.
  }

  get outputMissed(): boolean {
    return !this.whole;
  }

  private async collect(): Promise<void> {
    for await (const data of this.execution.read()) {
      if (data) this.whole ??= /\][16]33;C/.test(data);
      this.tail = (this.tail + data).slice(-maxOutput);
    }
  }
}

/** One of the window's terminals. */
export class WindowTerminal {
  running?: Command;
  pid?: number;
  /** What the server was last told of it. */
  registered?: RegisterParams;
  /** A command has been seen to end, so the shell's integration can be relied on. */
  integrated = false;
  /** The command that run has asked for, until it starts. */
  private asked?: Command;
  private shell?: string;
  private cwd: string;

  constructor(
    readonly terminal: vscode.Terminal,
    readonly id: string,
    /** Its first process is known to be no shell. */
    private readonly program: boolean,
  ) {
    const { shellPath, cwd } = terminal.creationOptions as vscode.TerminalOptions;
    this.shell = shellPath;
    const folder = typeof cwd === "string" ? cwd : cwd?.fsPath;
    this.cwd = folder ?? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
    this.look();
  }

  /** Notes the shell and its folder. While a command runs, VS Code reports that command's instead. */
  look(): void {
    if (this.running) return;
    this.shell ??= this.terminal.state.shell?.replace("gitbash", "bash");
    this.cwd = this.terminal.shellIntegration?.cwd?.fsPath ?? this.cwd;
  }

  describe(sessionId: string | undefined): RegisterParams {
    const { id: terminalId, shell = vscode.env.shell, cwd, pid } = this;
    return { terminalId, sessionId, shell, cwd, pid, silent: !this.terminal.shellIntegration };
  }

  get busy(): boolean {
    return this.program || (this.running?.announced ?? false);
  }

  /** Notes that a command has started. */
  start(execution: vscode.TerminalShellExecution): Command {
    this.running = this.asked?.execution === execution ? this.asked : new Command(execution);
    return this.running;
  }

  /** Empties the shell's line and runs a command. Only executeCommand lets its output be read from before its start. */
  async run(clear: string, line: string): Promise<void> {
    const { terminal } = this;
    if (!terminal.shellIntegration) {
      terminal.sendText(clear + line);
      return;
    }
    // executeCommand presses Ctrl+C on a line that is half typed, which would lose that text.
    terminal.sendText(clear, false);
    await delay(clearLagMs);
    await this.requirePrompt();
    this.asked = new Command(terminal.shellIntegration.executeCommand(line));
  }

  /** Fails unless the shell waits at its prompt. */
  async requirePrompt(): Promise<void> {
    // After a reload, and without shell integration, VS Code tells nothing of what runs.
    const atPrompt = this.integrated || (await shellHasTheKeyboard(this.pid));
    if (!atPrompt || this.program || this.running)
      throw new Error("a program is running in the terminal, so nothing was typed");
  }
}

async function shellHasTheKeyboard(pid: number | undefined): Promise<boolean> {
  const { stdout } = await promisify(execFile)("ps", ["-o", "tpgid=", "-o", "comm=", "-p", String(pid)], {
    cwd: homedir(),
  }).catch((cause: unknown) => {
    const message = "VS Code cannot tell yet whether a program runs in the terminal; run any command in it first";
    throw new Error(message, { cause });
  });
  const [, foreground, name = ""] = /(\d+)\s+(.*\S)/.exec(stdout) ?? [];
  return Number(foreground) === pid && shells.test(name);
}

/** Tells a person's terminal from a task's, and from those that extensions keep for themselves. */
export function isPersonal({ creationOptions: options }: vscode.Terminal): boolean {
  if ("pty" in options || options.hideFromUser) return false;
  const words = typeof options.shellArgs === "string" ? options.shellArgs.split(" ") : (options.shellArgs ?? []);
  const runsCommand = words.some((word) => /^(-c|-command|\/c)$/i.test(word));
  const staysOpen = words.some((word) => /^(-noexit|\/k)$/i.test(word));
  return !runsCommand || staysOpen;
}
