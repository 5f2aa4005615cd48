import * as vscode from "vscode";
import type { OpenParams, Snapshot, Update } from "../protocol";
import { type Fault, messageOf } from "../shared/messages";
import { reduce } from "../shared/reducer";
import type { Memory } from "./memory";
import type { Server } from "./server";
import { showError } from "./text";

/** The session that this window shows. */
export class Chat {
  private readonly attached = new vscode.EventEmitter<{ keepDraft: boolean }>();
  private readonly updated = new vscode.EventEmitter<Update>();
  private readonly changed = new vscode.EventEmitter<void>();
  /** Another session takes the place of the present one. */
  readonly onAttached = this.attached.event;
  readonly onUpdate = this.updated.event;
  /** The session, its approvals or the fault have changed. Streamed text does not count. */
  readonly onChanged = this.changed.event;

  state?: Snapshot;
  fault?: Fault;
  private resuming?: Promise<void>;

  constructor(
    private readonly server: Server,
    private readonly memory: Memory,
  ) {
    server.onConnected(() => void this.resume());
    server.onFailed((fault) => this.fail(fault));
    server.onUpdate((update) => this.apply(update));
  }

  /** Returns the state once there is one. */
  async current(): Promise<Snapshot> {
    if (!this.state) await this.resume();
    if (!this.state) throw new Error(this.fault?.message);
    return this.state;
  }

  async open(sessionId: string): Promise<void> {
    if (sessionId !== this.state?.session.id) await this.show({ sessionId }, false);
  }

  async create(folder: vscode.WorkspaceFolder): Promise<void> {
    await this.show({ cwd: folder.uri.fsPath }, false);
  }

  /** Attaches to the window's last session, or to a new one if that is gone. */
  resume(): Promise<void> {
    this.resuming ??= this.attachLast()
      .catch((error: unknown) =>
        this.fail(this.fault ?? { message: messageOf(error), remedies: ["agentls.restart", "agentls.showLog"] }),
      )
      .finally(() => (this.resuming = undefined));
    return this.resuming;
  }

  private async attachLast(): Promise<void> {
    const sessionId = this.state?.session.id ?? this.memory.recall();
    const active = vscode.window.activeTextEditor?.document.uri;
    const folder = (active && vscode.workspace.getWorkspaceFolder(active)) ?? vscode.workspace.workspaceFolders?.[0];
    if (folder) {
      await this.show(
        { sessionId, cwd: folder.uri.fsPath, newIf: ["sessionNotFound", "sessionLocked", "failed"] },
        true,
      );
      return;
    }
    // Without a folder there is no place for a new session, but the last one can go on.
    this.fail({ message: "Open a folder for the agent to work in.", remedies: ["workbench.action.files.openFolder"] });
    if (sessionId) await this.show({ sessionId }, true);
  }

  private async show(params: OpenParams, keepDraft: boolean): Promise<void> {
    const { snapshot, cause } = await this.server.call("session/open", { ...params, only: true });
    if (cause && cause.reason !== "sessionNotFound") showError(cause.message);
    const sessionId = snapshot.session.id;
    const previous = this.state?.session.id;
    this.fault = undefined;
    if (sessionId === previous) {
      this.apply({ sessionId, seq: snapshot.seq, changes: [{ type: "snapshot", snapshot }] });
      return;
    }
    this.state = snapshot;
    this.memory.keep(sessionId);
    this.attached.fire({ keepDraft });
    this.changed.fire();
  }

  private apply(update: Update): void {
    if (update.sessionId !== this.state?.session.id) return;
    reduce(this.state, update);
    this.updated.fire(update);
    if (update.changes.some(({ type }) => ["session", "approval", "approvalClosed", "snapshot"].includes(type)))
      this.changed.fire();
  }

  private fail(fault: Fault): void {
    this.fault = fault;
    this.changed.fire();
  }
}
