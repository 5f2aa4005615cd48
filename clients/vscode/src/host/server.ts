import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import type { Notifications, Requests, ServerRequests, TaskEvent, TaskSummary, Update } from "../protocol";
import { type Fault, messageOf, reasonOf } from "../shared/messages";
import type { Client, Link } from "./client";

// The pause before a reconnection doubles each time: about 6 s in all.
const firstRetryMs = 50;
const maxRetries = 7;
/** How long a connection must have lasted for the pauses to start over. */
const steadyMs = 10_000;

type Result<M extends keyof ServerRequests> = ServerRequests[M]["result"] extends null
  ? unknown
  : ServerRequests[M]["result"];

/** The connection to the server, which outlasts the server's restarts. */
export class Server {
  private readonly connected = new vscode.EventEmitter<void>();
  private readonly failed = new vscode.EventEmitter<Fault>();
  private readonly updated = new vscode.EventEmitter<Update>();
  private readonly listChanged = new vscode.EventEmitter<void>();
  private readonly tasksChanged = new vscode.EventEmitter<TaskSummary>();
  private readonly taskEvent = new vscode.EventEmitter<TaskEvent>();
  readonly onConnected = this.connected.event;
  readonly onFailed = this.failed.event;
  readonly onUpdate = this.updated.event;
  readonly onListChanged = this.listChanged.event;
  readonly onTasksChanged = this.tasksChanged.event;
  readonly onTaskEvent = this.taskEvent.event;

  private readonly handlers = new Map<string, (params: never) => unknown>();
  private link: Promise<Link>;
  /** The link whose end would be a crash. */
  private live?: Link;
  private retries = 0;
  private followedPath: string;

  constructor(
    private readonly bundled: string,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.followedPath = this.path;
    // Starting waits for the activation to end.
    this.link = this.watch(delay(0).then(() => this.connect()));
  }

  /** Waits while the server starts. */
  async call<M extends keyof Requests>(
    method: M,
    params: Requests[M]["params"],
    token?: vscode.CancellationToken,
  ): Promise<Requests[M]["result"]> {
    const { client } = await this.link;
    // A token that is undefined would be sent as a second param.
    return token ? client.sendRequest(method, params, token) : client.sendRequest(method, params);
  }

  async notify<M extends keyof Notifications>(method: M, params: Notifications[M]["params"]): Promise<void> {
    await (await this.link).client.sendNotification(method, params);
  }

  /** Answers one of the server's requests. It must be called during the activation. */
  serve<M extends keyof ServerRequests>(
    method: M,
    handle: (params: ServerRequests[M]["params"]) => Result<M> | Promise<Result<M>>,
  ): void {
    this.handlers.set(method, handle);
  }

  /** A call that is harmless to repeat, and is made again if a crash cut it off. */
  async persist<M extends "chat/send" | "draft/update" | "approval/review">(
    method: M,
    params: Requests[M]["params"],
  ): Promise<Requests[M]["result"]> {
    for (;;) {
      const { client, ended } = await this.link;
      try {
        return await client.sendRequest(method, params);
      } catch (error) {
        if (reasonOf(error)) throw error;
        await ended;
      }
    }
  }

  restart(): void {
    this.retries = 0;
    this.link = this.watch(this.stop().then(() => this.connect()));
  }

  /** Restarts if the path has changed. VS Code also announces a workspace's value, which it then ignores. */
  followPath(): void {
    if (this.path === this.followedPath) return;
    this.followedPath = this.path;
    this.restart();
  }

  async stop(): Promise<void> {
    const link = await this.link.catch(() => undefined);
    this.live = undefined;
    await link?.client.stop().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  private get path(): string {
    return vscode.workspace.getConfiguration("agentls").get("path", "").trim() || this.bundled;
  }

  private async connect(): Promise<Link> {
    const { launch } = await import("./client.js");
    const { path } = this;
    this.log.info(`Starting ${path}`);
    const link = await launch(path, this.log, (client) => this.listen(client)).catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") throw new Error(`There is no server at ${path}.`);
      throw new Error(`The server at ${path} did not start: ${messageOf(error)}`);
    });
    const began = Date.now();
    this.live = link;
    void link.ended.then((cause) => {
      if (this.live !== link) return;
      if (Date.now() - began > steadyMs) this.retries = 0;
      this.link = this.watch(this.reconnect(`The server stopped: ${cause}`));
    });
    return link;
  }

  private async reconnect(cause: string): Promise<Link> {
    this.log.error(cause);
    if (this.retries >= maxRetries) throw new Error(cause);
    await delay(firstRetryMs << this.retries++);
    return this.connect().catch((error: unknown) => this.reconnect(messageOf(error)));
  }

  /** Announces how an attempt to connect ends. */
  private watch(attempt: Promise<Link>): Promise<Link> {
    attempt.then(
      () => this.connected.fire(),
      (error: unknown) => {
        const remedies: Fault["remedies"] = ["agentls.restart", "agentls.showLog"];
        if (this.path !== this.bundled) remedies.unshift("agentls.useBundled");
        this.log.error(messageOf(error));
        this.failed.fire({ message: messageOf(error), remedies });
      },
    );
    return attempt;
  }

  private listen(client: Client): void {
    client.onNotification("session/update", (update: Update) => this.updated.fire(update));
    client.onNotification("session/listChanged", () => this.listChanged.fire());
    client.onNotification("tasks/changed", (summary: TaskSummary) => this.tasksChanged.fire(summary));
    client.onNotification("tasks/event", (event: TaskEvent) => this.taskEvent.fire(event));
    for (const [method, handle] of this.handlers) client.answer(method, handle);
  }
}
