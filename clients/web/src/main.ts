import { report, useHost } from "../../vscode/src/view/host";
import { Current } from "./current";
import { knownDevice, pair } from "./device";
import { newsLine } from "./frame";
import { PageHost } from "./host";
import { Router, type Screen } from "./router";
import { Server } from "./server";
import { SessionScreen } from "./session";

const host = new PageHost();
useHost(host);
const server = new Server();
const current = new Current(server);

const screens = new Map<string, Screen>();
screens.set("session", new SessionScreen(server, current, host));

const router = new Router(screens);
const follow = (): void => void router.follow().catch(report);
server.connected.on(follow);
window.addEventListener("hashchange", follow);
document.body.append(router.element, newsLine);
start().catch(report);

async function start(): Promise<void> {
  const link = /^#link=(.*)/.exec(location.hash)?.[1];
  if (link) {
    history.replaceState(null, "", "/");
    await pair(link);
  }
  const device = knownDevice();
  if (device) await server.connect(device);
}
