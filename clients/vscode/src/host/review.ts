import { basename } from "node:path";
import * as vscode from "vscode";
import { OptionAllow, OptionDeny, OptionInsert, type RespondParams } from "../protocol";
import type { Actions } from "./actions";
import type { Chat } from "./chat";
import { openDocument } from "./editor";
import { reasonOf, type Server } from "./server";
import { showError } from "./text";
import { type Side, sideOf, type Texts, uriOf } from "./texts";

interface OpenProposal {
  tab: vscode.Tab;
  diff: vscode.TabInputTextDiff;
  side: Side;
}

function openProposals(): OpenProposal[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap((tab) => {
      if (!(tab.input instanceof vscode.TabInputTextDiff)) return [];
      const side = sideOf(tab.input.modified);
      return side?.approvalId ? [{ tab, diff: tab.input, side }] : [];
    });
}

/** Shows proposed edits in the diff editor, and answers approvals with what was changed there. */
export class Review {
  private closing = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly chat: Chat,
    private readonly texts: Texts,
    private readonly actions: Actions,
  ) {
    chat.onChanged(() => this.tidy());
  }

  async open(approvalId: string, preserveFocus: boolean): Promise<void> {
    const { session, approvals } = await this.chat.current();
    const { diffs = [], revisable } = approvals.find(({ id }) => id === approvalId) ?? {};
    for (const { path } of diffs) {
      const side = { sessionId: session.id, approvalId, path };
      const before = uriOf(session.cwd, { ...side, text: "before" });
      const after = uriOf(session.cwd, { ...side, text: "after", editable: revisable });
      await vscode.commands.executeCommand("vscode.diff", before, after, `${basename(path)} (Proposed)`, {
        preserveFocus,
        preview: false,
      });
    }
    // The approval may have been answered while its editor opened.
    this.tidy();
  }

  /** Answers the approval of a diff editor, or else the oldest one that is no question. */
  async decide(yes: boolean, uri?: vscode.Uri): Promise<void> {
    const { session, approvals } = await this.chat.current();
    const side = sideOf(uri ?? vscode.window.activeTextEditor?.document.uri);
    if (side?.approvalId) {
      await this.respond({ sessionId: side.sessionId, approvalId: side.approvalId, optionId: yes ? OptionAllow : OptionDeny });
      return;
    }
    const oldest = approvals.find(({ kind }) => kind !== "question");
    if (oldest)
      await this.respond({ sessionId: session.id, approvalId: oldest.id, optionId: yes ? oldest.options[0]?.id : OptionDeny });
  }

  /** Wherever an edit is allowed from, the person's changes in the diff editor count. */
  async respond(params: RespondParams): Promise<null> {
    const content = params.optionId === OptionDeny ? undefined : await this.revision(params.approvalId);
    if (content !== undefined && params.hunks) {
      throw new Error("You changed this edit in the diff editor. Tick all of its hunks, and revert the unwanted ones there.");
    }
    this.actions.inserting = params.optionId === OptionInsert;
    return this.server.call("approval/respond", { ...params, content });
  }

  private async revision(approvalId: string): Promise<string | undefined> {
    // A version that was saved counts after its tab has closed, too.
    const uri = [...this.texts.loaded(), ...openProposals().map(({ diff }) => diff.modified)].find((each) => {
      const side = sideOf(each);
      return side?.approvalId === approvalId && side.editable;
    });
    const side = sideOf(uri);
    if (!uri || !side) return undefined;
    const text = (await vscode.workspace.openTextDocument(uri)).getText();
    const [change] = await this.texts.changes(side);
    return text.replaceAll("\r\n", "\n") === change?.after ? undefined : text;
  }

  private tidy(): void {
    this.closing = this.closing.then(() => this.closeAnswered()).catch(showError);
  }

  private async closeAnswered(): Promise<void> {
    for (const { tab, diff, side } of openProposals()) {
      if (!(await this.answered(side))) continue;
      // Otherwise VS Code would ask whether to save it.
      if (tab.isDirty) await openDocument(diff.modified)?.save();
      await vscode.window.tabGroups.close(tab, true);
      this.texts.delete(diff.original);
      this.texts.delete(diff.modified);
    }
  }

  private async answered(side: Side): Promise<boolean> {
    const { state } = this.chat;
    if (side.sessionId === state?.session.id) return !state.approvals.some(({ id }) => id === side.approvalId);
    const reason = await this.texts.changes(side).then(() => undefined, reasonOf);
    return reason === "approvalClosed" || reason === "sessionNotFound";
  }
}
