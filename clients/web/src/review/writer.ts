import type { Comment, FileChange, Scope } from "../../../vscode/src/protocol";
import { headingOf } from "../../../vscode/src/shared/changes";
import { messageOf } from "../../../vscode/src/shared/messages";
import { revealed } from "../../../vscode/src/shared/plain";
import { button, fill, h, span } from "../../../vscode/src/view/dom";
import { confirm } from "../dialogs";
import type { Server } from "../server";
import { locate, type Spot } from "./spot";
import { Stored } from "./stored";

/** A comment that is being written. */
interface Writing {
  /** A new comment has it from the start, so that saving again adds no second one. */
  commentId: string;
  text: string;
  /** It is absent for a comment that the server has. */
  spot?: Spot;
}

/** The field for a comment. It stands below the diffs, so that no redrawing touches it. */
export class Writer {
  private readonly heading = span("grow");
  private readonly field = h("textarea", { ariaLabel: "Comment", placeholder: "Comment for the agent", rows: 2 });
  private readonly failure = h("div", { className: "banner error", role: "alert" });
  readonly element = h(
    "div",
    { className: "writer", hidden: true },
    h("div", { className: "row muted", ariaLive: "polite" }, this.heading),
    this.field,
    this.failure,
    h(
      "div",
      { className: "buttons" },
      button("Cancel", "secondary", () => void this.cancel()),
      button("Save", "primary", () => void this.save()),
    ),
  );
  /** By the session's id. */
  private readonly stored = new Stored<Writing>("comment");
  private sessionId = "";
  private comments: Comment[] = [];
  private writing?: Writing;

  constructor(
    private readonly server: Server,
    /** It is told when the spot has changed, and when the field has closed. */
    private readonly moved: () => void,
  ) {
    this.field.oninput = () => this.keep(this.writing && { ...this.writing, text: this.field.value });
    this.field.onkeydown = ({ key, ctrlKey, metaKey, isComposing }) => {
      if (key === "Enter" && (ctrlKey || metaKey)) void this.save();
      else if (key === "Escape" && !isComposing) setTimeout(() => void this.cancel()); // The key would end a dialog.
    };
  }

  get spot(): Spot | undefined {
    return this.writing?.spot;
  }

  open(sessionId: string): void {
    if (sessionId === this.sessionId) return;
    this.sessionId = sessionId;
    this.comments = [];
    this.show(this.stored.get(sessionId));
  }

  focus(): void {
    this.field.focus();
  }

  /** Starts a comment on some lines, or takes the one that is being written there. */
  start(spot: Spot): void {
    if (this.edited && this.refuses()) return;
    const { commentId = crypto.randomUUID(), text = "" } = (this.edited ? undefined : this.writing) ?? {};
    this.show({ commentId, text, spot });
  }

  edit({ id, text }: Comment): void {
    if (!this.refuses()) this.show({ commentId: id, text });
    this.focus();
  }

  /** A comment may have arrived although the answer to saving it did not. */
  followComments(comments: Comment[]): void {
    this.comments = comments;
    const { writing, edited } = this;
    if (writing?.spot && edited) this.show(this.unsaved ? { ...writing, spot: undefined } : undefined);
    else this.drawHeading();
  }

  followLines(scope: Scope, files: FileChange[]): void {
    const { writing, spot } = this;
    if (!writing || JSON.stringify(spot?.scope) !== JSON.stringify(scope)) return;
    this.keep({ ...writing, spot: spot && (locateAmong(spot, files) ?? spot) });
    this.drawHeading();
  }

  private get edited(): Comment | undefined {
    return this.comments.find(({ id }) => id === this.writing?.commentId);
  }

  private get unsaved(): boolean {
    return this.writing !== undefined && this.writing.text.trim() !== (this.edited?.text ?? "");
  }

  /** Reports whether there is text that another comment would displace, and says so. */
  private refuses(): boolean {
    if (this.unsaved) this.failure.textContent = "Save or cancel this comment first.";
    return this.unsaved;
  }

  private async cancel(): Promise<void> {
    if (!this.unsaved || (await confirm("Discard what you wrote?", this.field.value, "Discard", "Keep Writing")))
      this.show(undefined);
  }

  private async save(): Promise<void> {
    const { writing, sessionId } = this;
    if (!writing || this.element.ariaBusy) return;
    this.element.ariaBusy = "true";
    try {
      await this.publish(sessionId, writing);
      // What was typed meanwhile stays, as a change to the comment.
      if (this.writing?.commentId === writing.commentId && this.writing.text === writing.text) this.show(undefined);
    } catch (error) {
      this.failure.textContent = messageOf(error);
    } finally {
      this.element.ariaBusy = null;
    }
  }

  private async publish(sessionId: string, { commentId, text, spot }: Writing): Promise<unknown> {
    if (this.edited) return this.server.call("comment/edit", { sessionId, commentId, text });
    if (!spot) throw new Error("That comment was sent or dropped. Choose lines to make this a new one.");
    // The server counts lines in the file as it is now, and not every change to that is announced.
    const { scope, path, removed } = spot;
    const { files } = await this.server.call("session/changes", { sessionId, scope, diffsOnly: true });
    const found = locateAmong(spot, files);
    if (!found) throw new Error("These lines have changed since you chose them. Choose them again.");
    const lines = { line: found.line, endLine: found.endLine, before: removed ? scope : undefined };
    return this.server.call("comment/add", { sessionId, commentId, path, text, ...lines });
  }

  private show(writing?: Writing): void {
    this.keep(writing);
    if (this.field.value !== writing?.text) this.field.value = writing?.text ?? "";
    this.element.hidden = !writing;
    fill(this.failure);
    this.drawHeading();
    this.moved();
  }

  private keep(writing?: Writing): void {
    this.writing = writing;
    if (writing?.text) this.stored.set(this.sessionId, writing);
    else this.stored.delete(this.sessionId);
  }

  private drawHeading(): void {
    const place = this.edited ?? this.spot;
    const heading = place ? revealed(`${headingOf(place)} of ${place.path}`) : "Comment";
    if (heading !== this.heading.textContent) this.heading.textContent = heading;
  }
}

function locateAmong(spot: Spot, files: FileChange[]): Spot | undefined {
  return locate(spot, files.find(({ diff }) => diff.path === spot.path)?.diff);
}
