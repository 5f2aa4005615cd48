import type { Comment, Scope } from "../../../vscode/src/protocol";
import { findingIds, headingOf, reviewCommand, severityOf } from "../../../vscode/src/shared/changes";
import { revealed } from "../../../vscode/src/shared/plain";
import { button, h, span } from "../../../vscode/src/view/dom";
import { report } from "../../../vscode/src/view/host";
import type { Current } from "../current";
import { confirm } from "../dialogs";
import { pickArgument } from "../pickers";
import { go } from "../router";
import type { Server } from "../server";

type Verdict = "comment/keep" | "comment/drop";

/** What the person does to the comments of the current session. */
export class Comments {
  constructor(
    private readonly server: Server,
    private readonly current: Current,
  ) {}

  private get sessionId(): string {
    return this.current.state?.session.id ?? "";
  }

  /** Away from its lines, a comment shows their quote. */
  draw(comment: Comment, besideItsLines: boolean, edit: () => void): HTMLElement {
    const { id, author = "You", proposed, quote, text } = comment;
    const heading = headingOf(comment);
    const action = (label: string, run: () => Promise<void>): HTMLElement =>
      button(label, "flat link", () => void run().catch(report));
    return h(
      "div",
      { className: proposed ? "comment proposed" : "comment", role: "group", ariaLabel: heading },
      span("muted", [heading, author, severityOf(comment)].filter(Boolean).join(" · ")),
      !besideItsLines && quote !== "" && h("pre", {}, revealed(quote)),
      h("p", {}, revealed(text)),
      h(
        "div",
        { className: "row" },
        proposed && action("Keep", () => this.judge("comment/keep", [id])),
        button("Edit", "flat link", edit),
        action("Drop", () => this.drop(comment)),
      ),
    );
  }

  async judgeFindings(verdict: Verdict): Promise<void> {
    await this.judge(verdict, findingIds(this.current.state?.comments));
  }

  async send(agent?: string): Promise<void> {
    const { sessionId } = this;
    const sent = await this.server.call("comment/send", { sessionId, agent });
    go({ screen: "session", sessionId });
    await this.current.follow(sessionId, sent);
  }

  async sendToAnother(): Promise<void> {
    const agent = await this.pickAgent("Send the comments to");
    if (agent) await this.send(agent);
  }

  /** The findings appear among the diffs, so the person stays there. */
  async review(scope: Scope): Promise<void> {
    const { sessionId } = this;
    const agent = await this.pickAgent("Who reviews the changes");
    if (agent) await this.current.send({ sessionId, text: reviewCommand(agent, scope), force: true });
  }

  private pickAgent(title: string): Promise<string | undefined> {
    return pickArgument(this.server, this.sessionId, "/agent ", title);
  }

  private async drop({ id, author, text }: Comment): Promise<void> {
    // Nothing brings back what the person wrote themselves.
    if (author || (await confirm("Drop this comment?", text, "Drop"))) await this.judge("comment/drop", [id]);
  }

  private async judge(verdict: Verdict, commentIds: string[]): Promise<void> {
    await this.server.call(verdict, { sessionId: this.sessionId, commentIds });
  }
}
