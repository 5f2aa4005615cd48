import type { Task, TaskSummary } from "../../../vscode/src/protocol";
import { report } from "../../../vscode/src/view/host";
import type { Server } from "../server";
import { Signal } from "../signal";
import { Closed } from "../socket";

/** Without a touch or a key for this long, the person counts as away. A phone may lose its network before it says so. */
const presenceMs = 60_000;

export function isLookedAt(): boolean {
  return !document.hidden && document.hasFocus();
}

/** For work that nobody has asked for. A lost connection has its own line, and the next one does the work again. */
export function reportUnlessOffline(error: unknown): void {
  if (!(error instanceof Closed)) report(error);
}

/** Follows the tasks of all folders. It tells the server whether their rows, and the page, are being looked at. */
export class Watch {
  /** What waits may have changed and, while a screen shows them, the rows. So may the person's attention. */
  readonly changed = new Signal();
  /** The ids of the sessions that need an answer. */
  waiting: string[] = [];

  private rows = false;
  private renewedAt = 0;
  /** The latest end that this page knows of. A new connection is told of the later ones. */
  private since?: number;
  private listing?: Promise<Task[]>;

  constructor(private readonly server: Server) {
    const renew = (): void => this.renew();
    server.connected.on(renew);
    server.on("tasks/changed", (summary) => this.take(summary));
    server.on("tasks/event", ({ endedAt }) => (this.since = endedAt ?? this.since));
    for (const type of ["focus", "blur", "visibilitychange"]) addEventListener(type, renew);
    const stay = (): void => {
      if (Date.now() - this.renewedAt > presenceMs / 4) this.renew();
    };
    for (const type of ["pointerdown", "keydown", "input", "wheel"]) addEventListener(type, stay, { passive: true });
  }

  /** Asks for the rows' changes, or no longer. */
  showRows(rows: boolean): void {
    this.rows = rows;
    this.renew();
  }

  /** All who ask between two changes share one answer. */
  list(): Promise<Task[]> {
    return (this.listing ??= this.server.call("tasks/list", {}).then(({ tasks }) => tasks));
  }

  private renew(): void {
    this.renewedAt = Date.now();
    const rows = this.rows && !document.hidden;
    this.server
      .call("tasks/watch", { rows, away: !isLookedAt(), awayInMs: presenceMs, since: this.since })
      .then((summary) => this.take(summary), reportUnlessOffline);
  }

  private take({ waiting, lastEnd = 0 }: TaskSummary): void {
    this.since ??= lastEnd;
    this.waiting = waiting;
    this.listing = undefined;
    this.changed.fire();
  }
}
