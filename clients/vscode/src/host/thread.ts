import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Comment } from "../protocol";
import { headingOf, severityOf } from "../shared/changes";

const { Editing, Preview } = vscode.CommentMode;

/**
 * A thread with its one comment. VS Code hands this object to the comment's commands, with what was typed as the body.
 * A body that is a string is drawn as plain text.
 */
export class Thread implements vscode.Comment {
  body = "";
  mode = Preview;
  /** VS Code draws it once, and never again. */
  readonly author: vscode.CommentAuthorInformation;
  label?: string;
  contextValue = "own";
  /** Absent until the server has taken the comment. */
  comment?: Comment;
  /** The chat's session no longer lists the comment: it was sent or dropped, or the chat shows another session. */
  orphaned = false;

  readonly widget: vscode.CommentThread;

  /** The widget is made with its comment, since the Comments view leaves out a thread that starts empty. */
  constructor(
    readonly sessionId: string,
    makeWidget: (comments: vscode.Comment[]) => vscode.CommentThread,
    author = "You",
  ) {
    this.author = { name: author };
    this.widget = makeWidget([this]);
    this.widget.canReply = false;
    this.widget.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  }

  get editing(): boolean {
    return this.mode === Editing;
  }

  /** Follows the server. What is being typed stays. */
  show(comment: Comment): void {
    if (isDeepStrictEqual(comment, this.comment)) return;
    this.comment = comment;
    this.widget.range = rangeOf(comment);
    this.widget.label = headingOf(comment);
    if (!this.editing) this.preview();
  }

  edit(text = this.comment?.text ?? ""): void {
    this.draw(Editing, text);
  }

  /** Shows a text while it is on its way to the server. */
  saving(text: string): void {
    this.draw(Preview, text);
  }

  preview(): void {
    if (!this.comment || this.orphaned) {
      this.widget.dispose();
      return;
    }
    const { text, quote, proposed, outdated, removed } = this.comment;
    this.label = [severityOf(this.comment), outdated && "outdated"].filter(Boolean).join(", ");
    this.contextValue = proposed ? "proposed" : "own";
    // The editor no longer shows the lines that it is about.
    this.draw(Preview, quote && (outdated || removed) ? `${text}\n\n${quote.trimEnd().replace(/^/gm, "│ ")}` : text);
  }

  private draw(mode: vscode.CommentMode, body: string): void {
    this.mode = mode;
    this.body = body;
    this.widget.comments = [this];
  }
}

export function rangeOf({ line, endLine }: Comment): vscode.Range {
  return new vscode.Range(Math.max(line - 1, 0), 0, Math.max(line - 1, endLine - 1, 0), 0);
}
