import type { Requests, ServerNotifications } from "../../vscode/src/protocol";
import { report } from "../../vscode/src/view/host";
import { Connection, type Message } from "./connection";
import { knownDevice } from "./device";
import { Signal } from "./signal";
import { Closed, type Ending, openSocket } from "./socket";

export type State = "connecting" | "online" | "unpaired" | Ending;

const firstRetryMs = 250;
const lastRetryMs = 30_000;
/** How long a connection must have lasted for the pauses to start over. */
const steadyMs = 10_000;
const firstPatienceMs = 3000;
const lastPatienceMs = 120_000;

/** The connection to the server, which outlasts a dropped network. */
export class Server {
  /** Each new connection starts with no session attached and nothing watched. */
  readonly connected = new Signal();
  readonly changed = new Signal<State>();
  state: State = "connecting";
  /** A sentence that says whose environment the page's turns use. */
  environment = "";

  private readonly notified = new Signal<Message>();
  private connection?: Connection;
  private attempt?: AbortController;
  private retry?: number;
  private retryMs = firstRetryMs;
  private connectedAt = 0;
  /** It grows with each socket that falls silent: a slow network may need long for one large frame. */
  private patienceMs = firstPatienceMs;

  constructor() {
    window.addEventListener("online", () => this.wake());
    window.addEventListener("focus", () => this.wake());
    window.addEventListener("offline", () => this.connection?.probe()); // Loopback needs no network.
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) this.wake();
    });
  }

  /** It is never repeated: while there is no connection, and if that ends first, it fails with Closed. */
  async call<M extends keyof Requests>(method: M, params: Requests[M]["params"]): Promise<Requests[M]["result"]> {
    if (!this.connection) throw new Closed("offline", "You are offline, so that was not sent. Try again later.");
    return (await this.connection.request(method, params)) as Requests[M]["result"];
  }

  /** A call that is harmless to repeat and to make late. It waits for a connection, and outlasts one. */
  async persist<M extends keyof Requests>(method: M, params: Requests[M]["params"]): Promise<Requests[M]["result"]> {
    for (;;) {
      try {
        return await this.call(method, params);
      } catch (error) {
        if (!(error instanceof Closed)) throw error;
        await this.connected.next();
      }
    }
  }

  on<M extends keyof ServerNotifications>(method: M, handle: (params: ServerNotifications[M]["params"]) => void): void {
    this.notified.on((message) => {
      if (message.method === method) handle(message.params as ServerNotifications[M]["params"]);
    });
  }

  /** Makes sure of the connection now. A phone's sleep may have ended it without a word. */
  wake(): void {
    if (this.state === "revoked") return;
    this.retryMs = firstRetryMs;
    this.patienceMs = firstPatienceMs;
    if (this.connection) this.connection.probe();
    else this.connect().catch(report);
  }

  /** Ends the connection for good. */
  revoke(): void {
    clearTimeout(this.retry);
    this.attempt?.abort();
    if (this.connection) this.connection.end("revoked");
    else this.enter("revoked");
  }

  private async connect(): Promise<void> {
    clearTimeout(this.retry);
    this.attempt?.abort();
    const { signal } = (this.attempt = new AbortController());
    const device = knownDevice(); // Another tab may have paired anew.
    if (!device) {
      this.enter("unpaired");
      return;
    }
    const opened = await openSocket(device, signal).catch((error: unknown) => {
      if (!signal.aborted) this.ended((error as Closed).ending);
    });
    if (!opened) return;
    this.environment = opened.environment;
    this.connectedAt = Date.now();
    this.connection = new Connection(
      opened.socket,
      () => this.patienceMs,
      (message) => this.notified.fire(message),
      (ending, silent) => this.ended(ending, silent),
    );
    await this.initialize(this.connection).catch((error: unknown) => {
      if (!(error instanceof Closed)) throw error;
    });
  }

  private async initialize(connection: Connection): Promise<void> {
    await connection.request("initialize", {
      capabilities: { experimental: { agentls: { version: 1, views: true } } },
    });
    this.enter("online");
    this.connected.fire();
  }

  private ended(ending: Ending, silent = false): void {
    if (this.connection && Date.now() - this.connectedAt > steadyMs) this.retryMs = firstRetryMs;
    this.connection = undefined;
    if (silent) this.patienceMs = Math.min(2 * this.patienceMs, lastPatienceMs);
    // A page that was turned off refuses the attempts that follow, as a dropped network would.
    if (ending !== "offline" || !["off", "unknown"].includes(this.state)) this.enter(ending);
    // Too many tabs would take each other's places for ever.
    if (ending === "revoked" || ending === "crowded") return;
    this.retry = setTimeout(() => void this.connect().catch(report), this.retryMs);
    this.retryMs = Math.min(2 * this.retryMs, lastRetryMs);
  }

  private enter(state: State): void {
    if (state === this.state) return;
    this.state = state;
    this.changed.fire(state);
  }
}
