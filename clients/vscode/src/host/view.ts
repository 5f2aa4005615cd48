import { basename } from "node:path";
import * as vscode from "vscode";
import type { Attachment, Session } from "../protocol";
import { type Calls, type FromView, messageOf, reasonOf, type ToView, viewCommands } from "../shared/messages";
import type { Approvals } from "./approvals";
import type { Chat } from "./chat";
import { insertCode, showLocation } from "./editor";
import type { Keyboard } from "./keyboard";
import { Outbox } from "./outbox";
import type { Prompts } from "./prompts";
import type { Reviews } from "./reviews";
import type { Server } from "./server";

type Handlers = {
  [M in keyof Calls]: (params: Calls[M]["params"]) => Calls[M]["result"] | Thenable<Calls[M]["result"]>;
};

/** The extension's side of the chat's web view. */
export class ChatView implements vscode.WebviewViewProvider {
  private readonly shownOrHidden = new vscode.EventEmitter<void>();
  readonly onShownOrHidden = this.shownOrHidden.event;

  private view?: vscode.WebviewView;
  /** Set once the page's script listens. */
  private outbox?: Outbox;
  /** What is to go into the composer once the page is ready. */
  private waiting: ToView[] = [];
  /** Kept here, because it must count up for longer than a page lasts. */
  private draftSeq = 0;
  private keyedApproval?: string;
  private elsewhere = 0;
  private readonly handlers: Handlers;

  constructor(
    private readonly root: vscode.Uri,
    private readonly chat: Chat,
    server: Server,
    prompts: Prompts,
    approvals: Approvals,
    reviews: Reviews,
    keyboard: Keyboard,
  ) {
    this.handlers = {
      "draft/update": (params) => {
        this.outbox?.typed();
        return server.persist("draft/update", this.counted(params));
      },
      "chat/send": (params) => prompts.send(this.counted(params)),
      "chat/complete": (params) => server.call("chat/complete", params),
      "chat/history": (params) => server.call("chat/history", params),
      "chat/takeBack": (params) => server.call("chat/takeBack", params),
      "session/items": (params) => server.call("session/items", params),
      "approval/preview": (params) => server.call("approval/preview", params),
      "approval/review": (params) => {
        this.outbox?.typed();
        return reviews.change(params);
      },
      "approval/respond": (params) => approvals.respond(params),
      focused: (focused) => (keyboard.inChat = focused),
      ready: this.greet.bind(this),
      run: (command) =>
        Object.hasOwn(viewCommands, command) && vscode.commands.executeCommand(command).then(() => null),
      settle: (reason) => prompts.settle(reason),
      review: ({ approvalId }) => approvals.open(approvalId, true),
      openFile: async (location) => showLocation((await chat.current()).session, location),
      openSession: (sessionId) => chat.open(sessionId),
      openUrl: (url) => /^(https?|mailto):/i.test(url) && vscode.env.openExternal(vscode.Uri.parse(url)),
      copy: (text) => vscode.env.clipboard.writeText(text),
      insert: insertCode,
    };
    chat.onAttached(({ keepDraft }) => this.postSession(keepDraft));
    chat.onUpdate((update) => this.post({ type: "update", update }));
    chat.onChanged(() => this.post({ type: "fault", fault: chat.fault }));
  }

  get visible(): boolean {
    return this.view?.visible ?? false;
  }

  set badge(badge: vscode.ViewBadge) {
    if (this.view) this.view.badge = badge;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    this.outbox = undefined;
    const dist = vscode.Uri.joinPath(this.root, "dist");
    view.webview.options = { enableScripts: true, localResourceRoots: [dist] };
    view.webview.html = page(view.webview, dist);
    view.webview.onDidReceiveMessage((call: FromView) => this.answer(call, view.webview));
    view.onDidChangeVisibility(() => this.shownOrHidden.fire());
    view.onDidDispose(() => {
      if (this.view === view) this.view = this.outbox = undefined;
    });
    this.shownOrHidden.fire();
  }

  /** Shows the view, and leaves the keyboard where it is. */
  async reveal(): Promise<void> {
    if (!this.visible) await vscode.commands.executeCommand("agentls.chat.focus", { preserveFocus: true });
  }

  /** Shows the view, adds to its composer and puts the caret there. */
  async compose(prompts: string[] = [], attachments: Attachment[] = []): Promise<void> {
    await vscode.commands.executeCommand("agentls.chat.focus");
    const message: ToView = { type: "compose", prompts, attachments };
    if (this.outbox) this.post(message);
    else this.waiting.push(message);
  }

  /** Has one card show the keys that answer it, or none. */
  showKeys(approvalId?: string): void {
    this.keyedApproval = approvalId;
    this.post({ type: "keys", approvalId });
  }

  showElsewhere(waiting: number): void {
    if (waiting !== this.elsewhere) this.post({ type: "elsewhere", waiting });
    this.elsewhere = waiting;
  }

  private greet(): void {
    this.outbox = this.view && new Outbox(this.view.webview);
    this.postSession(true);
    this.post({ type: "fault", fault: this.chat.fault });
    this.post({ type: "elsewhere", waiting: this.elsewhere });
    this.showKeys(this.keyedApproval);
    for (const message of this.waiting.splice(0)) this.post(message);
  }

  private postSession(keepDraft: boolean): void {
    const snapshot = structuredClone(this.chat.state); // It may wait in the outbox while updates come.
    if (!snapshot) return;
    this.post({ type: "attached", snapshot, draftSeq: this.draftSeq, keepDraft, folder: folderName(snapshot.session) });
  }

  private post(message: ToView): void {
    this.outbox?.post(message);
  }

  private counted<Params extends { draftSeq?: number }>(params: Params): Params {
    this.draftSeq = Math.max(this.draftSeq, params.draftSeq ?? 0);
    return params;
  }

  private async answer<M extends keyof Calls>(
    { id, method, params }: FromView<M>,
    asker: vscode.Webview,
  ): Promise<void> {
    const answer: ToView = { type: "answer", id };
    try {
      answer.result = await this.handlers[method](params);
    } catch (error) {
      answer.error = messageOf(error);
      // Another client has deleted the session.
      if (reasonOf(error) === "sessionNotFound") void this.chat.resume();
    }
    if (asker === this.view?.webview) this.post(answer);
  }
}

function folderName({ origin, cwd }: Session): string | undefined {
  const [name, folders] = [basename(origin ?? cwd), vscode.workspace.workspaceFolders];
  return folders?.length === 1 && basename(folders[0]?.uri.fsPath ?? "") === name ? undefined : name;
}

function page(webview: vscode.Webview, dist: vscode.Uri): string {
  const url = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <link rel="stylesheet" href="${url("view.css")}">
  <title>agentls chat</title>
</head>
<body><script nonce="${nonce}" src="${url("view.js")}"></script></body>
</html>`;
}
