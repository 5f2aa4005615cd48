import * as vscode from "vscode";
import type { Change, PreviewParams, ReviewParams } from "../protocol";
import { reasonOf } from "../shared/messages";
import { ReviewPublisher } from "../shared/review";
import type { Chat } from "./chat";
import { Proposal } from "./proposal";
import type { Server } from "./server";
import { showError } from "./text";
import { type Side, sideOf, type Texts } from "./texts";

/** Carries what the person does to open approvals, on cards and in diff editors, to the server and back. */
export class Reviews {
  /** Both are by the approval's id. */
  private readonly publishers = new Map<string, ReviewPublisher>();
  private readonly proposals = new Map<string, Proposal>();

  constructor(
    private readonly server: Server,
    private readonly chat: Chat,
    private readonly texts: Texts,
  ) {
    chat.onAttached(() => this.followAll());
    chat.onUpdate(({ changes }) => changes.forEach((change) => this.receive(change)));
  }

  /** The right sides of the proposals that have been opened, whether or not they still have a tab. */
  get sides(): Side[] {
    return [...this.proposals.values()].map(({ side }) => side);
  }

  watch(): vscode.Disposable {
    for (const document of vscode.workspace.textDocuments) this.follow(this.proposalOf(document));
    return vscode.Disposable.from(
      vscode.workspace.onDidOpenTextDocument((document) => this.follow(this.proposalOf(document))),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.proposals.get(editedIn(uri) ?? "")?.closed()),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0) this.proposalOf(document)?.changed(document).catch(reportUnlessClosed);
      }),
    );
  }

  /** Publishes a change from a card. */
  async change({ sessionId, approvalId, ...change }: ReviewParams): Promise<null> {
    await this.publisher({ sessionId, approvalId }).change(change);
    if (change.unticked) this.follow(this.proposals.get(approvalId));
    return null;
  }

  /** Returns once the server has all that was done to an approval. */
  async flush(approvalId: string): Promise<void> {
    await this.publishers.get(approvalId)?.flush();
  }

  async flushAll(): Promise<void> {
    await Promise.allSettled([...this.publishers.values()].map((publisher) => publisher.flush()));
  }

  forget({ approvalId = "" }: Side): void {
    this.publishers.delete(approvalId);
    this.proposals.delete(approvalId);
  }

  private receive({ type, approvalId = "", own }: Change): void {
    if (type === "snapshot") this.followAll();
    else if (type === "review" && !own) this.follow(this.proposals.get(approvalId));
    else if (type === "approvalClosed") this.publishers.delete(approvalId);
  }

  private followAll(): void {
    for (const { id } of this.chat.state?.approvals ?? []) this.follow(this.proposals.get(id));
  }

  private follow(proposal?: Proposal): void {
    proposal?.follow().catch(reportUnlessClosed);
  }

  private publisher(approval: PreviewParams): ReviewPublisher {
    const publisher =
      this.publishers.get(approval.approvalId) ??
      new ReviewPublisher((change) => this.server.persist("approval/review", { ...approval, ...change }));
    this.publishers.set(approval.approvalId, publisher);
    return publisher;
  }

  private proposalOf({ uri }: vscode.TextDocument): Proposal | undefined {
    const side = sideOf(uri);
    const approvalId = editedIn(uri);
    if (!side || !approvalId) return undefined;
    const proposal =
      this.proposals.get(approvalId) ??
      new Proposal(uri, side, this.texts, this.publisher({ sessionId: side.sessionId, approvalId }));
    this.proposals.set(approvalId, proposal);
    return proposal;
  }
}

/** Returns the id of the approval whose text a document holds, if the person may change it there. */
function editedIn(uri: vscode.Uri): string | undefined {
  const side = sideOf(uri);
  return side?.editable ? side.approvalId : undefined;
}

/** An approval can be answered elsewhere at any moment, which is no error. */
function reportUnlessClosed(error: unknown): void {
  if (reasonOf(error) !== "approvalClosed") showError(error);
}
