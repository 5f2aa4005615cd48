import type * as vscode from "vscode";
import type { Scope } from "../protocol";
import { findingIds, reviewCommand } from "../shared/changes";
import type { Chat } from "./chat";
import type { Prompts } from "./prompts";
import type { Server } from "./server";
import { Thread } from "./thread";
import type { Threads } from "./threads";
import type { ChatView } from "./view";

type Verdict = "comment/keep" | "comment/drop";

/** What the person does to comments. A text that the server refuses goes back into its field. */
export class Comments {
  constructor(
    private readonly server: Server,
    private readonly chat: Chat,
    private readonly threads: Threads,
    private readonly prompts: Prompts,
    private readonly view: ChatView,
  ) {}

  /** VS Code empties the field whatever happens, so the thread becomes one with a comment to save. */
  async add({ thread: widget, text }: vscode.CommentReply): Promise<void> {
    await this.save(new Thread(this.chat.state?.session.id ?? "", () => widget), text);
  }

  async save(thread: Thread, text = thread.body): Promise<void> {
    thread.saving(text);
    try {
      await this.publish(thread, text);
    } catch (error) {
      thread.edit(text);
      throw error;
    }
    thread.preview();
  }

  async judge(verdict: Verdict, thread: Thread): Promise<void> {
    const { sessionId, comment } = thread;
    if (verdict === "comment/drop") thread.preview();
    if (comment) await this.server.call(verdict, { sessionId, commentIds: [comment.id] });
  }

  async judgeFindings(verdict: Verdict): Promise<void> {
    const { session, comments } = await this.chat.current();
    const commentIds = findingIds(comments);
    if (commentIds.length > 0) await this.server.call(verdict, { sessionId: session.id, commentIds });
  }

  async send(agent?: string): Promise<void> {
    const sessionId = (await this.chat.current()).session.id;
    await this.view.reveal();
    await this.prompts.follow(await this.server.call("comment/send", { sessionId, agent }));
  }

  async sendToAnother(): Promise<void> {
    const { session } = await this.chat.current();
    const agent = await this.prompts.argument(session.id, "/agent ", "Send the comments to");
    if (agent !== undefined) await this.send(agent);
  }

  /** Asks for a review of the changes in view. */
  async review(scope: Scope): Promise<void> {
    const sessionId = (await this.chat.current()).session.id;
    const agent = await this.prompts.argument(sessionId, "/agent ", "Who reviews the changes");
    if (agent === undefined) return;
    await this.view.reveal();
    await this.prompts.send({ sessionId, text: reviewCommand(agent, scope), force: true });
  }

  private async publish({ sessionId, comment, widget }: Thread, text: string): Promise<void> {
    // A comment that was sent or dropped while it was being edited comes back as a new one.
    const { session, comments = [] } = await this.chat.current();
    const gone = sessionId === session.id && !comments.some(({ id }) => id === comment?.id);
    if (comment && !gone) await this.server.call("comment/edit", { sessionId, commentId: comment.id, text });
    else await this.server.call("comment/add", { ...(await this.threads.spotOf(widget)), text });
  }
}
