import type { Problem } from "../../vscode/src/protocol";
import { Closed, type Ending, endingOf } from "./socket";

export interface Message {
  id?: number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string; data?: Problem };
}

interface Call {
  method: string;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** A request that has had no answer for this long makes the page ask whether the server is still there. */
const quietMs = 3000;
/** Their answers may be large, and a socket shows nothing of a frame until it has all of it. */
const bulky = new Set(["session/open", "session/items", "session/changes", "approval/preview"]);
const bulkyQuietMs = 90_000;
/** What a poor mobile network uploads in a millisecond. A photo holds up the frames behind it. */
const slowBytesPerMs = 10;

/** JSON-RPC on one socket. A socket can die without closing, so silence counts as its end too. */
export class Connection {
  private readonly waiting = new Map<number, Call>();
  private lastId = 0;
  /** It runs only while an answer is due. */
  private timer?: ReturnType<typeof setTimeout>;
  private probing = false;
  /** What has been sent since nothing was due. */
  private sentBytes = 0;

  constructor(
    private readonly socket: WebSocket,
    /** How long the answer to a probe may take. */
    private readonly patienceMs: () => number,
    private readonly notified: (message: Message) => void,
    private readonly ended: (ending: Ending, silent: boolean) => void,
  ) {
    socket.onmessage = ({ data }: MessageEvent<string>) => this.receive(data);
    socket.onclose = (event) => this.end(endingOf(event));
  }

  request(method: string, params: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      const frame = JSON.stringify({ jsonrpc: "2.0", id, method, params });
      // Only a socket that lives is worth the long wait. A second probe would wait behind the first answer.
      if (bulky.has(method) && !this.loading) this.probe();
      this.waiting.set(id, { method, resolve, reject });
      this.sentBytes += frame.length;
      this.socket.send(frame);
      if (this.timer === undefined) this.watch();
    });
  }

  /** The server answers an empty frame at once, also while a slow command holds up its requests. */
  probe(): void {
    if (this.probing) return;
    this.probing = true;
    this.socket.send("");
    this.watch();
  }

  end(ending: Ending, silent = false): void {
    clearTimeout(this.timer);
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    for (const call of this.waiting.values()) call.reject(new Closed(ending));
    this.ended(ending, silent);
  }

  private receive(frame: string): void {
    const message = JSON.parse(frame || "{}") as Message;
    const { id = 0, method, result, error } = message;
    const call = method ? undefined : this.waiting.get(id);
    if (call) this.waiting.delete(id);
    // Any other frame may have waited in a buffer since before the socket died.
    if (frame === "") this.probing = false;
    this.watch();
    if (method) this.notified(message);
    else if (error) call?.reject(Object.assign(new Error(error.message), { data: error.data }));
    else call?.resolve(result);
  }

  /** Starts the wait for the next frame, if one is due. */
  private watch(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.probing)
      this.timer = setTimeout(() => this.end("offline", true), this.patienceMs() + this.sentBytes / slowBytesPerMs);
    else if (this.waiting.size > 0) this.timer = setTimeout(() => this.probe(), this.loading ? bulkyQuietMs : quietMs);
    else this.sentBytes = 0;
  }

  private get loading(): boolean {
    return [...this.waiting.values()].some(({ method }) => bulky.has(method));
  }
}
