import type { Problem, Requests, ServerNotifications } from "../../vscode/src/protocol";
import type { Device } from "./device";
import { Signal } from "./signal";
import { Closed, openSocket } from "./socket";

interface Message {
  id?: number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string; data?: Problem };
}

const retryMs = 1000;

/** The connection to the server, which outlasts a dropped network. */
export class Server {
  /** Each new connection starts with no session attached and nothing watched. */
  readonly connected = new Signal();
  /** A sentence that says whose environment the page's turns use. */
  environment = "";

  private readonly notified = new Signal<Message>();
  private readonly waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  private lastId = 0;
  private socket?: WebSocket;

  /** It is never repeated: while there is no connection, and if that ends first, it fails with Closed. */
  call<M extends keyof Requests>(method: M, params: Requests[M]["params"]): Promise<Requests[M]["result"]> {
    return this.request(method, params) as Promise<Requests[M]["result"]>;
  }

  on<M extends keyof ServerNotifications>(method: M, handle: (params: ServerNotifications[M]["params"]) => void): void {
    this.notified.on((message) => {
      if (message.method === method) handle(message.params as ServerNotifications[M]["params"]);
    });
  }

  async connect(device: Device): Promise<void> {
    const retry = (): void => void setTimeout(() => void this.connect(device), retryMs);
    const opened = await openSocket(device).catch(retry);
    if (!opened) return;
    const { socket } = opened;
    this.socket = socket;
    this.environment = opened.environment;
    socket.onmessage = ({ data }: MessageEvent<string>) => this.receive(JSON.parse(data) as Message);
    socket.onclose = ({ code }) => {
      this.socket = undefined;
      for (const call of this.waiting.values()) call.reject(new Closed(code));
      this.waiting.clear();
      retry();
    };
    await this.request("initialize", { capabilities: { experimental: { agentls: { version: 1, views: true } } } });
    this.connected.fire();
  }

  private request(method: string, params: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (!this.socket) throw new Closed(0);
      const id = ++this.lastId;
      this.waiting.set(id, { resolve, reject });
      this.socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    });
  }

  private receive(message: Message): void {
    const { id = 0, method, result, error } = message;
    if (method) {
      this.notified.fire(message);
      return;
    }
    const call = this.waiting.get(id);
    this.waiting.delete(id);
    if (error) call?.reject(Object.assign(new Error(error.message), { data: error.data }));
    else call?.resolve(result);
  }
}
