import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import type { Requests, Snapshot } from "../../vscode/src/protocol";
import { eventually, workspace } from "../../vscode/test/bed";

interface Answer {
  id?: number;
  result?: unknown;
  error?: { message: string };
}

/** The client on the person's desk, with a session of its own. */
export class Editor {
  sessionId = "";
  private readonly server = spawn("agentls", ["serve"], { cwd: workspace, stdio: ["pipe", "pipe", "inherit"] });
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private unread = Buffer.alloc(0);
  private lastId = 0;

  static async during(body: (editor: Editor) => Promise<void>): Promise<void> {
    const editor = new Editor();
    editor.server.stdout.on("data", (data: Buffer) => editor.read(data));
    try {
      await editor.request("initialize", { capabilities: { experimental: { agentls: { version: 1 } } } });
      editor.sessionId = (await editor.call("session/new", {})).session.id;
      await body(editor);
    } finally {
      editor.server.stdin.end();
    }
  }

  call<M extends keyof Requests>(
    method: M,
    params: Omit<Requests[M]["params"], "sessionId">,
  ): Promise<Requests[M]["result"]> {
    return this.request(method, { sessionId: this.sessionId, ...params }) as Promise<Requests[M]["result"]>;
  }

  state(): Promise<Snapshot> {
    return this.call("session/attach", {});
  }

  /** Returns the prompts in the conversation and the queue. */
  async prompts(): Promise<string[]> {
    return (await this.state()).items.filter(({ kind }) => kind === "user").map(({ text }) => text);
  }

  async type(text: string): Promise<void> {
    await this.call("draft/update", { draftSeq: this.lastId, text, baseVersion: (await this.state()).draft.version });
  }

  async send(text: string): Promise<void> {
    await this.call("chat/send", { draftSeq: this.lastId, text });
  }

  holds(text: string): Promise<void> {
    return eventually(async () => assert.equal((await this.state()).draft.text, text));
  }

  idle(): Promise<void> {
    return eventually(async () => assert.equal((await this.state()).session.status, "idle"));
  }

  private async request(method: string, params: object): Promise<unknown> {
    const id = ++this.lastId;
    const body = JSON.stringify({ jsonrpc: "2.0", id, method, params });
    this.server.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
    const { result, error } = await new Promise<Answer>((resolve) => this.waiting.set(id, resolve));
    if (error) throw new Error(error.message);
    return result;
  }

  private read(data: Buffer): void {
    this.unread = Buffer.concat([this.unread, data]);
    for (;;) {
      const header = /^Content-Length: (\d+)\r\n\r\n/.exec(this.unread.toString("latin1", 0, 64));
      const end = header ? header[0].length + Number(header[1]) : Infinity;
      if (!header || this.unread.length < end) return;
      const answer = JSON.parse(this.unread.toString("utf8", header[0].length, end)) as Answer;
      this.unread = this.unread.subarray(end);
      this.waiting.get(answer.id ?? 0)?.(answer);
    }
  }
}
