import type { Task, TaskEvent } from "../../../vscode/src/protocol";
import { revealed } from "../../../vscode/src/shared/plain";
import { serially } from "../../../vscode/src/shared/serial";
import { folderOf, joined, nameOf } from "../../../vscode/src/shared/tasks";
import { iconButton } from "../../../vscode/src/view/dom";
import { report } from "../../../vscode/src/view/host";
import { showNews } from "../frame";
import { addressOf, currentRoute } from "../router";
import type { Server } from "../server";
import { isLookedAt, reportUnlessOffline, type Watch } from "./watch";

/** What a notification carries. The worker reads the address. */
interface Data {
  address: string;
  /** It is absent on the news of an end. */
  question?: string;
}

const answers: Record<NotificationPermission | "none", string> = {
  granted: "Notifications are on. A phone shows them only while it lets this page run.",
  default: "Notifications stay off.",
  denied: "Notifications are blocked. Allow them in the browser's settings for this site.",
  none: "This browser has no notifications for the page. On an iPhone, put it on the home screen first.",
};

function permission(): keyof typeof answers {
  return "Notification" in window && "serviceWorker" in navigator ? Notification.permission : "none";
}

/** Tells of the sessions that are out of sight, with one notification for each at most. */
export class Notifications {
  readonly bell = iconButton("bell", "Turn On Notifications", () => void this.ask().catch(report));
  /** The open questions that the person has seen or been told of. */
  private told = new Set<string>();
  private ends: TaskEvent[] = [];
  private readonly update = serially(() => this.bringUpToDate());

  constructor(
    private readonly server: Server,
    private readonly watch: Watch,
  ) {
    const update = (): void => void this.update().catch(reportUnlessOffline);
    watch.changed.on(update);
    server.changed.on((state) => state === "revoked" && update());
    addEventListener("hashchange", update);
    server.on("tasks/event", (event) => {
      if (event.kind !== "waiting") this.ends.push(event);
      update();
    });
  }

  private async ask(): Promise<void> {
    if (permission() === "default") await Notification.requestPermission();
    showNews(answers[permission()]);
    await this.update();
  }

  /** It goes by the list and not by events, so that it also finds what began while there was no connection. */
  private async bringUpToDate(): Promise<void> {
    const ends = this.ends.splice(0);
    this.bell.hidden = permission() === "granted";
    if (!this.bell.hidden) return;
    const worker = await navigator.serviceWorker.ready;
    const revoked = this.server.state === "revoked";
    const tasks = this.watch.waiting.length > 0 && !revoked ? await this.watch.list() : [];
    const waiting = new Map(tasks.filter(({ state }) => state === "waiting").map((task) => [questionOf(task), task]));

    for (const notification of await worker.getNotifications()) {
      const { question } = notification.data as Data;
      if (revoked || inSight(notification.tag) || (question && !waiting.has(question))) notification.close();
    }
    const show = async (tag: string, title: string, body: string, data: Data): Promise<void> => {
      if (!inSight(tag)) await worker.showNotification(title, { tag, body, data, icon: "/icon-192.png" });
    };
    for (const { sessionId, text, external } of ends) {
      const asks = [...waiting.values()].some(({ session }) => session.id === sessionId);
      if (!asks) await show(sessionId, "agentls", text, { address: addressFor(sessionId, external) });
    }
    for (const [question, task] of waiting) {
      if (this.told.has(question)) continue;
      const { session, doing = "" } = task;
      const body = `${revealed(doing)}\n${joined(folderOf(session), session.agent)}`;
      const address = addressFor(session.id, session.external);
      await show(session.id, `“${nameOf(task)}” needs your answer`, body, { address, question });
    }
    this.told = new Set(waiting.keys());
  }
}

/** A row has no approval if that is too large for a list, or is asked in a terminal. */
function questionOf({ session, approval, doing }: Task): string {
  return joined(session.id, approval?.id ?? doing);
}

/** The first screen has every session that waits. */
function inSight(id: string): boolean {
  const { screen, sessionId } = currentRoute();
  return isLookedAt() && (screen === "" || (screen === "session" && sessionId === id));
}

function addressFor(sessionId: string, external = false): string {
  return addressOf(external ? { screen: "" } : { screen: "session", sessionId });
}
