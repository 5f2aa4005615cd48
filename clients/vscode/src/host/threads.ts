import * as vscode from "vscode";
import type { AddCommentParams, Comment, Session } from "../protocol";
import type { Changes } from "./changes";
import type { Chat } from "./chat";
import { fileIn } from "./editor";
import { sideOf } from "./texts";
import { rangeOf, Thread } from "./thread";

/** Where a new comment goes. */
type Spot = Omit<AddCommentParams, "text">;

/** Draws the comments of the chat's session as threads, and tells VS Code where new ones may go. */
export class Threads implements vscode.CommentingRangeProvider {
  readonly controller = vscode.comments.createCommentController("agentls", "agentls");
  /** By the comment's id. */
  private readonly shown = new Map<string, Thread>();
  /** The session and the files for which VS Code last asked. */
  private offered?: string;

  constructor(
    private readonly chat: Chat,
    private readonly changes: Changes,
  ) {
    this.controller.options = { prompt: "Comment for the agent", placeHolder: "Comment for the agent" };
    chat.onAttached(() => this.draw());
    chat.onUpdate(({ changes }) => {
      if (changes.some(({ type }) => type === "comments" || type === "snapshot")) this.draw();
    });
    changes.onDidChangeTreeData(() => this.offerRanges());
    changes.onListed(() => this.draw());
  }

  async provideCommentingRanges({ uri, lineCount }: vscode.TextDocument): Promise<vscode.Range[]> {
    return (await this.fileAt(uri)) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [];
  }

  /** Returns the lines on which the person has started a thread. */
  async spotOf({ uri, range }: vscode.CommentThread): Promise<Spot> {
    const file = await this.fileAt(uri);
    if (!file || !range) throw new Error("This file is not among the changes of the chat's session.");
    const line = range.start.line + 1;
    return { ...file, line, endLine: Math.max(line, range.end.line + (range.end.character > 0 ? 1 : 0)) };
  }

  /** Setting the provider makes VS Code ask again. That takes the + from under the pointer, so it needs a cause. */
  private async offerRanges(): Promise<void> {
    const now = JSON.stringify([await this.paths(), this.chat.state?.session.id]);
    if (now !== this.offered) this.controller.commentingRangeProvider = this;
    this.offered = now;
  }

  /** Returns the files that take comments. */
  private async paths(): Promise<string[]> {
    const changed = await this.changes.files().catch(() => []);
    const all = [...changed.map(({ diff }) => diff), ...(this.chat.state?.comments ?? [])];
    return [...new Set(all.map(({ path }) => path))];
  }

  private async fileAt(uri: vscode.Uri): Promise<Omit<Spot, "line"> | undefined> {
    if (!this.chat.state) return undefined;
    const { session } = this.chat.state;
    const side = sideOf(uri);
    if (side?.text === "before" && side.sessionId === session.id && !side.approvalId)
      return { sessionId: session.id, path: side.path, before: side.scope ?? { kind: "session" } };
    if (uri.scheme !== "file") return undefined;
    const path = (await this.paths()).find((each) => fileIn(session, each).toString() === uri.toString());
    return path === undefined ? undefined : { sessionId: session.id, path };
  }

  private draw(): void {
    if (!this.chat.state) return;
    const { session, comments = [] } = this.chat.state;
    const wanted = new Map(comments.map((comment) => [comment.id, comment]));
    for (const [id, thread] of this.shown) {
      const comment = wanted.get(id);
      const uri = comment && this.changes.rightSide(session, comment.path);
      if (uri && (thread.editing || uri.toString() === thread.widget.uri.toString())) continue;
      this.shown.delete(id);
      // VS Code does not give out what is being typed, so that thread stays until it is saved or cancelled.
      if (thread.editing) thread.orphaned = true;
      else thread.widget.dispose();
    }
    for (const comment of comments) {
      const thread = this.shown.get(comment.id) ?? this.create(session, comment);
      this.shown.set(comment.id, thread);
      thread.show(comment);
    }
    const findings = comments.filter(({ proposed }) => proposed).length;
    void vscode.commands.executeCommand("setContext", "agentls.findings", findings > 0);
    void vscode.commands.executeCommand("setContext", "agentls.comments", findings < comments.length);
  }

  private create(session: Session, comment: Comment): Thread {
    const uri = this.changes.rightSide(session, comment.path);
    const makeWidget = (comments: vscode.Comment[]): vscode.CommentThread =>
      this.controller.createCommentThread(uri, rangeOf(comment), comments);
    return new Thread(session.id, makeWidget, comment.author);
  }
}
