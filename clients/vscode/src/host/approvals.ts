import { basename } from "node:path";
import * as vscode from "vscode";
import { type AnswerKey, type Approval, OptionDeny, OptionInsert, type RespondParams, type Session } from "../protocol";
import { maxDiffTabs, reasonOf } from "../shared/messages";
import { revealed } from "../shared/plain";
import type { Actions } from "./actions";
import type { Chat } from "./chat";
import { allTabs, fileIn, isUnsaved, openDocument, uriIn } from "./editor";
import type { Reviews } from "./reviews";
import type { Server } from "./server";
import { showError } from "./text";
import { type Side, sideOf, type Texts, uriOf } from "./texts";

const maxNamedFiles = 10;

interface Target {
  sessionId: string;
  approvalId: string;
  inEditor: boolean;
}

interface ProposalTab {
  tab: vscode.Tab;
  uri: vscode.Uri;
  side: Side;
}

/** Returns the first right side in an editor of several diffs. Its type is not in the stable API. */
function firstOfSeveral({ input }: vscode.Tab): vscode.Uri | undefined {
  return (input as { textDiffs?: vscode.TabInputTextDiff[] } | undefined)?.textDiffs?.[0]?.modified;
}

/** After a reload, VS Code gives a proposal with unsaved changes a plain tab beside its diff. */
function proposalTabs(): ProposalTab[] {
  return allTabs().flatMap((tab) => {
    const uri = uriIn(tab) ?? firstOfSeveral(tab);
    const side = sideOf(uri);
    return uri && side?.approvalId ? [{ tab, uri, side }] : [];
  });
}

/** Answers approvals, and opens and closes the diff editors of those that propose edits. */
export class Approvals {
  private closing = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly chat: Chat,
    private readonly texts: Texts,
    private readonly reviews: Reviews,
    private readonly actions: Actions,
  ) {
    chat.onChanged(() => this.tidy());
    server.onTasksChanged(() => this.tidy());
  }

  async open(approvalId: string, preserveFocus: boolean): Promise<void> {
    const { session, approvals } = await this.chat.current();
    const approval = approvals.find(({ id }) => id === approvalId);
    if (approval) await this.show(session, approval, preserveFocus);
  }

  /** Opens an approval's diffs. It may be of any session. */
  async show(session: Session, approval: Approval, preserveFocus: boolean): Promise<void> {
    const { id: approvalId, diffs = [], revisable } = approval;
    const files = diffs.map(({ path, deleted }) => {
      const side = { sessionId: session.id, approvalId, path };
      return {
        title: `${deleted ? "Delete " : ""}${basename(path)} (Proposed)`,
        file: fileIn(session, path),
        before: uriOf(session.cwd, { ...side, text: "before" }),
        after: uriOf(session.cwd, { ...side, text: "after", editable: revisable }),
      };
    });
    if (files.length <= maxDiffTabs) {
      for (const { before, after, title } of files)
        await vscode.commands.executeCommand("vscode.diff", before, after, title, { preserveFocus, preview: false });
    } else {
      const entries = files.map(({ file, before, after }) => [file, before, after]);
      await vscode.commands.executeCommand("vscode.changes", "Proposed", entries);
    }
    // The approval may have been answered while its editor opened.
    this.tidy();
  }

  /** Returns the approval of a diff editor, or else the oldest one that is no question. */
  target(uri = vscode.window.activeTextEditor?.document.uri): Target | undefined {
    const side = sideOf(uri);
    if (side?.approvalId) return { sessionId: side.sessionId, approvalId: side.approvalId, inEditor: true };
    const { state } = this.chat;
    const oldest = state?.approvals.find(({ kind }) => kind !== "question");
    return state && oldest && { sessionId: state.session.id, approvalId: oldest.id, inEditor: false };
  }

  /** Gives the target the answer that a key stands for. */
  async decide(key: AnswerKey, uri?: vscode.Uri): Promise<void> {
    const target = this.target(uri);
    if (!target) return;
    const { sessionId, approvalId, inEditor } = target;
    const approval = this.chat.state?.approvals.find(({ id }) => id === approvalId);
    const answers = approval?.answers;
    // An edit of a session that is not shown has no rows here. Its options are named as its keys are.
    const optionId = answers ? answers.find((row) => row.key === key)?.optionId : key;
    if (!optionId) throw new Error("Allowing all edits would not cover this request.");
    if (inEditor && key !== OptionDeny && !(await this.meansAll(target, optionId, approval))) return;
    await this.respond({ sessionId, approvalId, optionId });
  }

  /** A diff editor shows one file, and its Allow would answer for the others too. So the person is asked. */
  private async meansAll(target: Target, optionId: string, approval?: Approval): Promise<boolean> {
    const diffs = approval?.diffs ?? (await this.texts.changes(target)).files.map(({ diff }) => diff);
    if (diffs.length < 2) return true;
    const named = diffs.slice(0, maxNamedFiles).map(({ path }) => path);
    if (diffs.length > named.length) named.push("…");
    const detail = revealed([approval?.title, approval?.reason, named.join("\n")].filter(Boolean).join("\n\n"));
    const label = approval?.options.find(({ id }) => id === optionId)?.label ?? "Allow";
    const message = "This answers for all of these files, and not only for the one in view.";
    return (await vscode.window.showWarningMessage(message, { modal: true, detail }, label)) !== undefined;
  }

  /** The server adds the review to the answer, so it must have all of that first. */
  async respond(params: RespondParams): Promise<null> {
    const { approvalId, optionId } = params;
    await this.reviews.flush(approvalId).catch((error: unknown) => {
      if (optionId !== OptionDeny) throw error;
    });
    this.actions.inserting = optionId === OptionInsert;
    // Of a session that is not shown, no update tells that the approval has closed.
    return this.server.call("approval/respond", params).finally(() => this.tidy());
  }

  private tidy(): void {
    this.closing = this.closing.then(() => this.closeAnswered()).catch(showError);
  }

  private async closeAnswered(): Promise<void> {
    const known = [...proposalTabs().map(({ side }) => side), ...this.reviews.sides];
    for (const side of new Map(known.map((each) => [each.approvalId, each])).values()) {
      if (await this.answered(side)) await this.close(side);
    }
  }

  private async close(answered: Side): Promise<void> {
    const itsTabs = (): ProposalTab[] => proposalTabs().filter(({ side }) => side.approvalId === answered.approvalId);
    for (const { uri } of itsTabs()) {
      // Otherwise VS Code would ask whether to save it.
      const document = openDocument(uri);
      if (document && isUnsaved(document)) await document.save();
    }
    const tabs = itsTabs().map(({ tab }) => tab);
    await vscode.window.tabGroups.close(tabs, true);
    this.texts.forget(answered);
    this.reviews.forget(answered);
  }

  private async answered(side: Side): Promise<boolean> {
    const { state } = this.chat;
    if (side.sessionId === state?.session.id) return !state.approvals.some(({ id }) => id === side.approvalId);
    const reason = await this.texts.changes(side).then(() => undefined, reasonOf);
    return reason === "approvalClosed" || reason === "sessionNotFound";
  }
}
