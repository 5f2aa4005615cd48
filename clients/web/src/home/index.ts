// All that spans the sessions: the first screen, the attempts, and the ways in which the page tells what waits.

import type { Chat } from "../../../vscode/src/view/chat";
import type { Current } from "../current";
import type { PageHost } from "../host";
import { currentRoute, go, type Screen } from "../router";
import type { Server } from "../server";
import { Actions } from "./actions";
import { AttemptsScreen } from "./attempts";
import { FirstScreen } from "./first";
import { install } from "./installed";
import { Notifications } from "./notifications";
import { unsentTexts } from "./unsent";
import { Watch } from "./watch";

export function homeScreens(server: Server, current: Current, host: PageHost, chat: Chat): [string, Screen][] {
  const watch = new Watch(server);
  const actions = new Actions(server);
  const { bell } = new Notifications(server, watch);
  showCounts(server, watch, current, chat);
  host.serve({}, { "agentls.showTasks": () => go({ screen: "" }) });
  install(server).catch(console.warn);
  return [
    ["", new FirstScreen(server, watch, actions, bell, unsentTexts(server, host.shelf))],
    ["attempts", new AttemptsScreen(server, watch, actions)],
  ];
}

/** Counts what waits in the tab's title, on the app's icon and under the composer. */
function showCounts(server: Server, watch: Watch, current: Current, chat: Chat): void {
  const draw = (): void => {
    const known = server.state !== "revoked";
    const waiting = known ? watch.waiting : [];
    const session = current.state?.session;
    const name = known && session?.title && session.id === currentRoute().sessionId ? `${session.title} · ` : "";
    document.title = `${waiting.length > 0 ? `(${waiting.length}) ` : ""}${name}agentls`;
    chat.receive({ type: "elsewhere", waiting: waiting.filter((id) => id !== session?.id).length });
    if ("setAppBadge" in navigator) navigator.setAppBadge(waiting.length).catch(() => undefined); // It may be refused.
  };
  for (const signal of [watch.changed, current.attached, server.changed]) signal.on(draw);
  current.updated.on(({ changes }) => changes.some(({ type }) => type === "session") && draw());
  addEventListener("hashchange", draw);
}
