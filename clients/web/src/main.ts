import { report, useHost } from "../../vscode/src/view/host";
import { Current } from "./current";
import { newsLine } from "./frame";
import { homeScreens } from "./home";
import { PageHost } from "./host";
import { stayAboveKeyboard } from "./keyboard";
import { Pairing } from "./pairing";
import { servePickers } from "./pickers";
import { startReviewing } from "./review";
import { Router, type Screen } from "./router";
import { Server } from "./server";
import { SessionScreen } from "./session";
import { Closed } from "./socket";
import { connectionLine } from "./status";

const host = new PageHost();
useHost(host);
const server = new Server();
new Pairing(server).start();
const current = new Current(server);

const session = new SessionScreen(server, current, host);
const screens = new Map<string, Screen>(homeScreens(server, current, host, session.chat));
screens.set("session", session);
screens.set("changes", startReviewing(server, current, host, session.chat));
servePickers(server, current, host);

const router = new Router(screens);
server.connected.on(follow);
// A page that starts offline still shows what it can.
void server.changed.next().then((state) => {
  if (state !== "online") follow();
});
window.addEventListener("hashchange", follow);
document.body.append(connectionLine(server), host.shelf.warning, router.element, newsLine);
stayAboveKeyboard();

function follow(): void {
  router.follow().catch((error: unknown) => {
    if (!(error instanceof Closed)) report(error); // The connection's line tells of that.
  });
}
