import type { FileChange, FilesResult, Location, Scope, Snapshot } from "../../../vscode/src/protocol";
import { mayChangeFiles, revertDetail, revertQuestion } from "../../../vscode/src/shared/changes";
import { messageOf } from "../../../vscode/src/shared/messages";
import { counted, revealed } from "../../../vscode/src/shared/plain";
import { serially } from "../../../vscode/src/shared/serial";
import { tally } from "../../../vscode/src/view/diff";
import { CommentRows } from "../../../vscode/src/view/dock";
import { fill, h, span } from "../../../vscode/src/view/dom";
import { onTouch, report } from "../../../vscode/src/view/host";
import type { Current } from "../current";
import { confirm } from "../dialogs";
import { header } from "../frame";
import type { Route, Screen } from "../router";
import type { Server } from "../server";
import { Closed } from "../socket";
import { Actions } from "./actions";
import type { Comments } from "./comments";
import { Files } from "./files";
import { ownScope, scopeOf, ScopePicker } from "./scopes";
import { spotOf } from "./spot";
import { Writer } from "./writer";

/** A session's changes, with the comments on them. */
export class ChangesScreen implements Screen {
  private readonly top = h("div");
  private readonly picker: ScopePicker;
  private readonly summary = h("div", { className: "summary muted" });
  private readonly files: Files;
  private readonly writer: Writer;
  private readonly commentRows = new CommentRows();
  private readonly actions: Actions;
  readonly element: HTMLElement;

  private readonly refresh = serially(() => this.list());
  /** It is absent while another screen is shown. */
  private route?: Route;
  /** What the list is of. */
  private of?: { sessionId: string; scope: Scope };
  private listed?: FilesResult;
  private commentsShown = 0;
  /** The place to show, once it is listed. */
  wanted?: Location;

  constructor(
    private readonly server: Server,
    private readonly current: Current,
    comments: Comments,
  ) {
    this.picker = new ScopePicker(server);
    this.writer = new Writer(server, () => this.mark());
    this.actions = new Actions(current, () => comments.review(this.scope));
    this.files = new Files({
      choose: (path, lines) => {
        const spot = spotOf(this.scope, path, lines);
        if (spot) this.writer.start(spot);
      },
      write: () => this.writer.focus(),
      revert: (file, line) => void this.revert(file, line).catch(report),
      drawComment: (comment, beside) => comments.draw(comment, beside, () => this.writer.edit(comment)),
    });
    const main = h("main", {}, h("div", { className: "page" }, this.summary, this.files.element));
    const below = h("footer", {}, this.writer.element, this.commentRows.element, this.actions.element);
    this.element = h("div", { className: "screen changes" }, this.top, main, below);
    // The field and a phone's keyboard take room from the lines that are being commented on.
    new ResizeObserver(() => main.querySelector(".chosen")?.scrollIntoView({ block: "nearest" })).observe(main);

    current.updated.on(({ changes }) => {
      if (!this.state) return;
      for (const { item } of changes) if (item) this.actions.tell(item);
      if (changes.some(({ type }) => type !== "append" && type !== "draft")) this.drawState();
      if (changes.some(({ type }) => type === "comments")) this.drawFiles();
      if (changes.some(mayChangeFiles)) void this.refresh();
    });
    // No update tells of the person's own saves.
    window.addEventListener("focus", () => void this.refresh());
  }

  async enter(route: Route): Promise<void> {
    const { sessionId = "", detail } = (this.route = route);
    if (sessionId !== this.of?.sessionId) {
      this.start(sessionId, scopeOf(detail ?? "session"));
      fill(this.top, header({ screen: "session", sessionId }, h("h1", {}, "Changes"), this.picker.element));
    }
    this.writer.open(sessionId);
    const { session } = await this.current.open(sessionId).catch((error: unknown) => {
      if (!this.listed) fill(this.summary, whyNone(error));
      throw error;
    });
    if (route !== this.route) return;
    const word = detail ?? ownScope(session);
    if (word !== (this.scope.branch ?? this.scope.kind)) this.start(sessionId, scopeOf(word));
    this.drawState();
    await Promise.all([this.refresh(), this.picker.show(sessionId, word)]);
  }

  leave(): void {
    this.route = undefined;
  }

  private get scope(): Scope {
    return this.of?.scope ?? { kind: "session" };
  }

  private get state(): Snapshot | undefined {
    const { state } = this.current;
    return this.route && state?.session.id === this.of?.sessionId ? state : undefined;
  }

  private start(sessionId: string, scope: Scope): void {
    this.of = { sessionId, scope };
    this.listed = undefined;
    this.files.draw([], false, []);
    this.commentRows.draw([]);
    fill(this.summary, "Loading…");
  }

  private async list(): Promise<void> {
    const { of } = this;
    if (!of || !this.state) return;
    const listed = await this.server
      .call("session/changes", { ...of, diffsOnly: true })
      // What was listed stays while the page is offline.
      .catch((error: unknown) => (error instanceof Closed && this.listed) || { files: [], remark: whyNone(error) });
    if (of !== this.of) return;
    this.listed = listed;
    this.writer.followLines(of.scope, listed.files);
    fill(this.summary, ...summaryOf(listed));
    this.drawFiles();
    if (this.wanted) this.files.reveal(this.wanted);
    this.wanted = undefined;
  }

  private drawState(): void {
    const { state } = this;
    if (!state) return;
    this.writer.followComments(state.comments ?? []);
    this.commentRows.draw(state.comments ?? []);
    this.actions.draw(state);
  }

  private drawFiles(): void {
    const { state, listed } = this;
    if (!state || !listed) return;
    // A revert takes back all that the session did, which is more than another scope may show.
    this.files.draw(listed.files, this.scope.kind === "session", state.comments ?? []);
    this.mark();
  }

  private mark(): void {
    const { spot, element } = this.writer;
    const closed = element.hidden && [document.body, ...element.querySelectorAll("*")].some(hasFocus);
    if (closed) this.files.focus();
    this.files.mark(JSON.stringify(spot?.scope) === JSON.stringify(this.scope) ? spot : undefined);
  }

  /** Brings the next comment into view. */
  showComment(): void {
    const { comments = [] } = this.state ?? {};
    const comment = comments[this.commentsShown++ % comments.length];
    if (comment) this.files.reveal({ path: comment.path, line: comment.outdated ? 0 : comment.endLine });
  }

  private async revert(file: FileChange, line?: number): Promise<void> {
    const { path, patch } = file.diff;
    const sessionId = this.of?.sessionId ?? "";
    const question = line ? `Revert the change at line ${line} of ${path}?` : revertQuestion(file);
    if (!(await confirm(revealed(question), revertDetail(file), "Revert"))) return;
    await this.refresh();
    if (!this.listed?.files.some(({ diff }) => diff.path === path && diff.patch === patch))
      throw new Error("The file has changed meanwhile, so nothing was reverted. Look at it again.");
    await this.server.call("session/revert", { sessionId, path, line });
    this.actions.offerRedo(sessionId);
  }
}

function hasFocus(element: Element): boolean {
  return element === document.activeElement;
}

function whyNone(error: unknown): string {
  return error instanceof Closed ? "The changes show once agentls can be reached." : messageOf(error);
}

function summaryOf({ files, remark }: FilesResult): (HTMLElement | false)[] {
  const hint = onTouch()
    ? "Tap a line to comment, and another for a range."
    : "Click a line to comment, and another for a range. On a line, Enter comments and Shift+↓ selects.";
  const total = span("row", counted(files.length, "file"), tally(files.map(({ diff }) => diff)));
  return [files.length > 0 && total, files.length > 0 && span("", hint), !!remark && span("", revealed(remark))];
}
