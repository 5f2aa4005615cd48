import type { Page, WebSocketRoute } from "playwright-core";

/** What lies between a device's tabs and the server. */
export class Network {
  /** The frames that the server has got. */
  readonly delivered: string[] = [];
  private down = false;
  private lastHeard?: string;
  private readonly links = new Set<{ ends: WebSocketRoute[]; losing?: "answers" | "all" }>();

  private constructor(private readonly page: Page) {}

  static async of(page: Page): Promise<Network> {
    const network = new Network(page);
    await page.context().routeWebSocket("**/socket", (socket) => network.carry(socket));
    await page.reload();
    return network;
  }

  /** The open sockets lose frames from now on, and do not close. */
  lose(what: "answers" | "all"): void {
    for (const link of this.links) link.losing = what;
  }

  /** The next call of a method reaches the server, and its socket loses the answers from then on. */
  loseAnswerTo(method: string): void {
    this.lastHeard = method;
  }

  /** Closes the sockets, and refuses new ones. */
  async cut(): Promise<void> {
    this.down = true;
    const ends = [...this.links].flatMap((link) => link.ends);
    this.links.clear();
    await Promise.all(ends.map((end) => end.close()));
  }

  /** Returns once a tab is connected again. */
  async mend(page = this.page): Promise<void> {
    await page.locator(".connection[data-state=offline]").waitFor();
    this.down = false;
    await page.evaluate(() => window.dispatchEvent(new Event("online")));
    await page.locator(".connection[data-state=online]").waitFor({ state: "attached" });
  }

  private async carry(socket: WebSocketRoute): Promise<void> {
    if (this.down) return socket.close();
    const server = socket.connectToServer();
    const link: { ends: WebSocketRoute[]; losing?: "answers" | "all" } = { ends: [socket, server] };
    this.links.add(link);
    socket.onMessage((frame) => {
      if (link.losing === "all") return;
      if (this.lastHeard && String(frame).includes(`"${this.lastHeard}"`)) {
        link.losing = "answers";
        this.lastHeard = undefined;
      }
      this.delivered.push(String(frame));
      server.send(frame);
    });
    server.onMessage((frame) => {
      if (!link.losing) socket.send(frame);
    });
  }
}
