import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as vscode from "vscode";

const key = "sessionId";

/**
 * Remembers a window's session over a reload. All windows on a folder share VS Code's own memory, which thus has the
 * session that any of them opened last. So a window that goes also leaves a note, for the next one that comes.
 */
export class Memory implements vscode.Disposable {
  private current?: string;

  constructor(private readonly context: Pick<vscode.ExtensionContext, "workspaceState" | "globalStorageUri">) {}

  recall(): string | undefined {
    return (this.current ??= this.takeNote() ?? this.context.workspaceState.get<string>(key));
  }

  keep(id: string): void {
    this.current = id;
    void this.context.workspaceState.update(key, id);
  }

  /** The window is gone by now, and the process is about to end, so only a write that does not wait can count. */
  dispose(): void {
    if (!this.current) return;
    mkdirSync(dirname(this.note), { recursive: true });
    writeFileSync(this.note, this.current);
  }

  private takeNote(): string | undefined {
    try {
      const id = readFileSync(this.note, "utf8");
      rmSync(this.note);
      return id || undefined;
    } catch {
      return undefined; // The last window left none, or another has taken it.
    }
  }

  private get note(): string {
    const workspace = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri;
    const name = createHash("sha256").update(String(workspace)).digest("hex");
    return join(this.context.globalStorageUri.fsPath, "left", name);
  }
}
