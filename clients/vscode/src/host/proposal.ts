import * as vscode from "vscode";
import type { ReviewPublisher } from "../shared/review";
import { isUnsaved, openDocument } from "./editor";
import type { Side, Texts } from "./texts";

/** Keeps the right side of a proposal's diff editor and the approval's review in step. */
export class Proposal {
  /** The server's text, while it is on its way into the document. */
  private arriving?: string;
  /** The review has changed since the server was last asked for its text. */
  private stale = false;
  private fetching = false;

  constructor(
    private readonly uri: vscode.Uri,
    readonly side: Side,
    private readonly texts: Texts,
    private readonly publisher: ReviewPublisher,
  ) {}

  /** Publishes a change to the document, unless it came from the server. */
  async changed(document: vscode.TextDocument): Promise<void> {
    const content = document.getText();
    const arrived = sameLines(content) === this.arriving;
    this.arriving = undefined;
    if (!arrived) await this.publisher.change({ content });
    await this.catchUp();
  }

  /** Makes the document show what an answer would apply now. */
  follow(): Promise<void> {
    this.stale = true;
    return this.catchUp();
  }

  closed(): void {
    this.arriving = undefined;
  }

  private async catchUp(): Promise<void> {
    if (this.fetching) return;
    this.fetching = true;
    try {
      while (this.stale && this.arriving === undefined) {
        this.stale = false;
        await this.fetch();
      }
    } finally {
      this.fetching = false;
    }
  }

  private async fetch(): Promise<void> {
    const version = openDocument(this.uri)?.version;
    await this.publisher.flush();
    const [change] = (await this.texts.changes(this.side)).files;
    const document = openDocument(this.uri);
    // What the person has typed meanwhile is the later change.
    if (change && document?.version === version) await this.show(change.after, document);
  }

  private async show(text: string, document?: vscode.TextDocument): Promise<void> {
    if (document && sameLines(document.getText()) === sameLines(text)) return;
    if (document) this.arriving = sameLines(text);
    this.texts.replace(this.uri, text);
    // VS Code reads a changed file again only if its document has no unsaved changes.
    if (!document || !isUnsaved(document)) return;
    const edit = new vscode.WorkspaceEdit();
    edit.replace(this.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
    if (!(await vscode.workspace.applyEdit(edit))) this.arriving = undefined;
  }
}

/** A document has one kind of line ending, whatever it was given. */
function sameLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
